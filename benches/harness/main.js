import { chmodSync, mkdtempSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { output, removeDir } from '../../tests/support/process.js';
import { chart } from './chart.js';
import { pick, readOptions } from './options.js';
import { stopAll } from './processes.js';
import { say } from './report.js';
import { Baseline, Rankwire } from './stack.js';

/** The paths of the server and the load generator, built unless both are given. */
async function programs() {
  const { RANKWIRE_BIN, LOAD_BIN } = process.env;
  if (RANKWIRE_BIN && LOAD_BIN) return { serverBin: RANKWIRE_BIN, loadBin: LOAD_BIN };
  say('Building Rankwire and the load generator');
  const args = 'build --release --locked --bin rankwire --bench load --message-format json-render-diagnostics';
  const lines = await output('cargo', args.split(' '), { cwd: new URL('../..', import.meta.url), timeout: 0 });
  const built = lines.split('\n').map((line) => JSON.parse(line));
  const pathOf = (name) => built.find(({ executable, target }) => executable && target.name === name).executable;
  return { serverBin: RANKWIRE_BIN ?? pathOf('rankwire'), loadBin: LOAD_BIN ?? pathOf('load') };
}

/** Not in /tmp, which is often held in memory, where fsync costs nothing. */
function scratchFolder() {
  const folder = mkdtempSync('/var/tmp/rankwire-bench-');
  chmodSync(folder, 0o755);
  process.on('exit', () => removeDir(folder));
  return folder;
}

async function measure(mode, picked, options) {
  Object.assign(options, await programs());
  const machine = `${cpus()[0].model}, ${cpus().length} cores`;
  await output('taskset', ['--all-tasks', '--pid', '--cpu-list', options.loadCpus, String(process.pid)]);

  const stacks = [];
  const withBaseline = options.baseline || picked.some(({ needsBaseline }) => needsBaseline);
  for (const Server of withBaseline ? [Baseline, Rankwire] : [Rankwire]) {
    await stacks[0]?.suspend();
    stacks.unshift(new Server(options));
    say(`Setting up ${stacks[0].name} with ${options.size} users; its log is ${stacks[0].log}`);
    await stacks[0].setUp();
  }
  const results = await mode.run(picked, ...stacks);

  if (!options.out) return;
  const { size, boardSize, seconds, rounds, connections, sockets, embedded, scale, hold, relay } = options;
  const conditions = { machine, size, boardSize, seconds, rounds, connections, sockets, embedded, scale, hold, relay };
  writeFileSync(options.out, `${JSON.stringify({ conditions, results }, null, 2)}\n`);
  if (options.baseline) writeFileSync(options.out.replace(/(\.json)?$/, '.svg'), chart(results.contests));
}

async function main() {
  const options = readOptions();
  const mode = await import(`./${options.mode}.js`);
  const picked = pick(mode.scenarios, options);
  if (options.list) return console.log(picked.map(({ name }) => name).join('\n'));

  options.data = options.data ? resolve(options.data) : scratchFolder();
  await measure(mode, picked, options).finally(stopAll);
}

main().catch((error) => {
  say(`benches/run: ${error.message}${error.cause ? `\n${error.cause.message}` : ''}`);
  process.exitCode = 1;
});
