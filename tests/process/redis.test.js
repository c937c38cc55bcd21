// A Redis that answers and won't do the work, and a connection to it that falls silent.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, freePort } from '../support/process.js';
import { TcpProxy } from '../support/proxy.js';
import { startRedis } from '../support/redis.js';
import { increment, refusal, serve, standings } from './helpers.js';

const ENOUGH = ['~rankwire:*', '&rankwire:*', '+@all', '-@dangerous', '+info'];

/** A Redis that lasts as long as the test, and the settings that reach it as a user with the documented ACL. */
async function redisFor(t) {
  const redis = await startRedis({ args: ['--user', 'scores', 'on', '>hunter2', ...ENOUGH] });
  t.after(() => redis.stop());
  return { redis, settings: { 'redis-url': `redis://scores:hunter2@127.0.0.1:${redis.port}` } };
}

async function readiness(server, status, reason) {
  const check = async () => {
    const response = await fetch(`${server.url}/readyz`);
    assert.equal(response.status, status);
    assert.match(await response.text(), reason);
  };
  await eventually(check, { timeout: 10_000 });
}

const follow = async (redis) => redis.command('REPLICAOF', '127.0.0.1', await freePort());

test("a replica's address is refused at start", async (t) => {
  const { redis, settings } = await redisFor(t);
  await follow(redis);
  assert.match(await refusal(settings), /replica.*address of the primary/);
});

for (const [rules, named] of [
  [['-@scripting'], /'eval'/],
  [['-evalsha'], /EVALSHA/],
  [['-zrank'], /ZRANK/],
  [['resetkeys', '~other:*'], /HSET.*rankwire:/],
  [['resetkeys', '%R~rankwire:*'], /HSET/],
  [['resetchannels'], /PUBLISH, SUBSCRIBE/],
]) {
  test(`an ACL with ${rules.join(' ')} is refused at start, and what it lacks is named`, async (t) => {
    const { redis, settings } = await redisFor(t);
    await redis.command('ACL', 'SETUSER', 'scores', ...rules);
    const line = await refusal(settings);
    assert.match(line, named);
    assert.ok(line.includes(ENOUGH.join(' ')), line);
    assert.doesNotMatch(line, /hunter2/);
  });
}

const TROUBLES = [
  {
    name: 'turns replica',
    reason: /read-only replica/,
    begin: follow,
    end: (redis) => redis.command('REPLICAOF', 'NO', 'ONE'),
  },
  {
    name: 'takes away a command that only scripts use',
    reason: /denies a command/,
    begin: (redis) => redis.command('ACL', 'SETUSER', 'scores', '-hset'),
    end: (redis) => redis.command('ACL', 'SETUSER', 'scores', '+hset'),
  },
  {
    name: 'changes the password',
    reason: /user or password/,
    async begin(redis) {
      await redis.command('ACL', 'SETUSER', 'scores', 'resetpass', '>another');
      await redis.command('CLIENT', 'KILL', 'USER', 'scores');
    },
    end: (redis) => redis.command('ACL', 'SETUSER', 'scores', '>hunter2'),
  },
  {
    name: 'is full',
    reason: /out of memory/,
    begin: (redis) => redis.command('CONFIG', 'SET', 'maxmemory', 1),
    end: (redis) => redis.command('CONFIG', 'SET', 'maxmemory', 0),
  },
  {
    name: "can't save",
    reason: /can't save/,
    async begin(redis) {
      rmSync(redis.dir, { recursive: true });
      await redis.command('CONFIG', 'SET', 'save', '3600 1');
      await redis.command('BGSAVE');
    },
    end: (redis) => redis.command('CONFIG', 'SET', 'save', ''),
  },
  {
    name: 'has too few replicas',
    reason: /too few replicas/,
    begin: (redis) => redis.command('CONFIG', 'SET', 'min-replicas-to-write', 1),
    end: (redis) => redis.command('CONFIG', 'SET', 'min-replicas-to-write', 0),
  },
];

for (const { name, reason, begin, end } of TROUBLES) {
  test(`when Redis ${name}, an idle node turns unready, says why, and recovers`, async (t) => {
    const { redis, settings } = await redisFor(t);
    const server = await serve(t, settings);
    await increment(server, 'mia');
    await standings(server);

    await begin(redis);
    await readiness(server, 503, reason);
    await increment(server, 'mia');
    await assert.rejects(standings(server), { code: 'UNAVAILABLE', message: reason });

    await end(redis);
    await readiness(server, 200, /./);
    assert.deepEqual(await standings(server), [['mia', 2]]);
  });
}

test('a node starts on a full Redis, and is ready once there is room', async (t) => {
  const { redis, settings } = await redisFor(t);
  await redis.command('CONFIG', 'SET', 'maxmemory', 1);
  const server = await serve(t, settings);
  await readiness(server, 503, /out of memory/);
  await redis.command('CONFIG', 'SET', 'maxmemory', 0);
  await readiness(server, 200, /./);
});

test('commands that wait on a dead connection end with it, and take no later connection along', async (t) => {
  const { redis } = await redisFor(t);
  const link = await TcpProxy.start(redis.url);
  t.after(() => link.stop());
  const server = await serve(t, { 'redis-url': link.url });
  await increment(server, 'mia', 1);
  const connections = async () => Number(/total_connections_received:(\d+)/.exec(await redis.command('INFO', 'stats'))[1]);
  const before = await connections();

  link.abandon();
  const reads = [];
  for (let n = 0; n < 30; n++) {
    reads.push(server.request('{ top { totalCount } }'));
    await sleep(100);
  }
  await Promise.all(reads);
  await readiness(server, 200, /ready/);

  // One for commands, one for notices, and this test's own.
  const opened = (await connections()) - before;
  assert.ok(opened <= 3, `${opened} new connections`);
});
