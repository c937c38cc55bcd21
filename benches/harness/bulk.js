// Taking in a large file, loading it and reading it out, beside the plain way: COPY and `redis-cli --pipe`.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { output } from '../../tests/support/process.js';
import { table } from './report.js';
import { range, skewedScore } from './seed.js';
import { Rankwire } from './stack.js';

const ROWS = 1_000_000;
const BOARD = 'imported';

export const scenarios = [
  { name: 'postgres', stackFor: async (stack) => stack },
  {
    name: 'embedded',
    async stackFor({ options }) {
      const stack = new Rankwire({ ...options, embedded: true, data: join(options.data, 'embedded') });
      rmSync(join(stack.folder, stack.database), { recursive: true, force: true });
      await stack.setUp();
      return stack;
    },
  },
];

async function seconds(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

const randomHex = (bytes) => randomBytes(bytes).toString('hex');
const redisCommand = (...words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`;

/** The same rows as a CSV file and as commands for Redis. Ids and names are in random order. */
function writeFiles(folder, count) {
  const rows = range(1, count).map(() => [randomHex(8), `Player ${randomHex(4)}`, String(skewedScore())]);
  const files = { csv: join(folder, 'rows.csv'), commands: join(folder, 'rows.resp') };
  writeFileSync(files.csv, `user_id,name,score\n${rows.join('\n')}\n`);
  const commands = rows.map(([id, name, score]) => redisCommand('ZADD', 'board', score, id) + redisCommand('HSET', 'names', id, name));
  writeFileSync(files.commands, commands.join(''));
  return files;
}

/** Runs a program on the server's cores, with its output thrown away. */
const pinned = ({ options }, script, args, env = {}) =>
  output('taskset', ['-c', options.serverCpus, 'sh', '-c', `${script} >/dev/null`, 'sh', ...args], {
    timeout: 0,
    env: { ...process.env, ...env },
  });

async function plainWay(stack, files) {
  await stack.sql('CREATE TABLE plain (user_id text PRIMARY KEY, name text, score bigint); CREATE INDEX ON plain (score, user_id)');
  const copy = await seconds(() => stack.sql(`\\copy plain FROM '${files.csv}' CSV HEADER`));
  const pipe = await seconds(() => pinned(stack, 'redis-cli -u "$1" --pipe <"$2"', [stack.redis.url, files.commands]));
  await stack.sql('DROP TABLE plain');
  await stack.redis.call('DEL', 'board', 'names');
  return { copy, pipe };
}

async function measure(stack, files, { count, copy, pipe }, report) {
  const command = (...args) =>
    pinned(stack, '"$@"', [stack.options.serverBin, ...args, '--url', `http://${stack.node.address}`], {
      RANKWIRE_ADMIN_KEY: stack.token,
      RANKWIRE_STATE_DIR: stack.folder,
    });
  const served = async () => assert.equal(await stack.count(BOARD), count);

  await stack.ask(`mutation { createBoard(id: "${BOARD}") { id } }`);
  const importing = () => command('import', files.csv, '--board', BOARD).then(served);
  report('import, until it is served', await seconds(importing), copy + pipe);
  await stack.settle();
  report('export', await seconds(() => command('export', '--board', BOARD)));
  report('check', await seconds(() => command('check')));

  const startAfter = async (signal) => {
    await stack.node.daemon.stop(signal);
    await stack.redis?.call('FLUSHALL');
    return seconds(async () => {
      stack.node = await stack.startNode();
      await served();
    });
  };
  report(stack.redis ? 'a start with an empty Redis' : 'a start after a stop', await startAfter('SIGTERM'), pipe);
  if (!stack.redis) report('a start after a crash', await startAfter('SIGKILL'), pipe);
}

/** Runs the scenarios, prints a row for each step and gives their figures. */
export async function run(picked, main) {
  const count = Math.round(ROWS * main.options.scale);
  const files = writeFiles(main.folder, count);
  const plain = { count, ...(await plainWay(main, files)) };

  const print = table({ name: 'Stores', step: 'Step', seconds: 'Seconds', ratio: 'Times the plain way' });
  const results = [];
  const reportOf = (name) => (step, seconds, plainSeconds) => {
    results.push({ name, step, seconds, ratio: plainSeconds && seconds / plainSeconds });
    print(results.at(-1));
  };
  reportOf('plain')('COPY', plain.copy);
  reportOf('plain')('redis-cli --pipe', plain.pipe);
  for (const { name, stackFor } of picked) {
    const stack = await stackFor(main);
    await measure(stack, files, plain, reportOf(name));
    await stack.node.daemon.stop();
  }
  return results;
}
