// A Redis Cluster whose slots move, or one of whose shards hangs.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { eventually, output } from '../support/process.js';
import { beginMigration, shardOf, startRedisCluster } from '../support/redis.js';
import { increment, serve } from './helpers.js';

let cluster;
before(async () => (cluster = await startRedisCluster({ args: ['--cluster-require-full-coverage', 'no'] })));
after(() => cluster.stop());

async function serveOnEmptyCluster(t) {
  await Promise.all(cluster.nodes.map((node) => node.command('FLUSHALL')));
  return serve(t, { 'redis-url': cluster.url });
}

/** A board that remembers what was written to it, and so knows the ranking that it must give. */
async function createBoard(server, id) {
  await server.query(`mutation { createBoard(id: "${id}") { id } }`);
  const scores = new Map();
  let writes = 0;
  const board = {
    id,
    /** Its user becomes the leader, so each write changes the order and most leave the size as it was. */
    async write() {
      writes += 1;
      const user = `user${writes % 3}`;
      scores.set(user, await increment(server, user, writes - (scores.get(user) ?? 0), id));
    },
    async check() {
      const { top } = await server.query(`{ top(board: "${id}") { nodes { score user { id } } } }`);
      const expected = [...scores].sort((left, right) => right[1] - left[1]);
      assert.deepEqual(top.nodes.map(({ user, score }) => [user.id, score]), expected);
    },
    async exercise() {
      await board.write();
      await Promise.all([board.check(), board.check(), board.check()]);
    },
  };
  return board;
}

async function loadedBoards(server, ids) {
  const boards = await Promise.all([...ids].map((id) => createBoard(server, id)));
  await Promise.all(boards.map((board) => board.exercise()));
  return boards;
}

const HEAD = /}:\d+$/;
for (const [name, moved, count] of [
  ['no key', /^$/, 0],
  ["only the board's hash", HEAD, 1],
  ['only the sorted set', /:sorted:/, 1],
  ["all but the board's hash", /:sorted:|:rows:/, 2],
  ['every key', /{/, 3],
]) {
  test(`a board is read and written while its slot's migration is held with ${name} moved`, async (t) => {
    const server = await serveOnEmptyCluster(t);
    const [board] = await loadedBoards(server, ['held']);
    for (let round = 0; round < 3; round++) await board.exercise();

    const shard = await shardOf(cluster, '*{held}*');
    const [key] = (await shard.command('KEYS', '*{held}*')).split('\n');
    const migration = await beginMigration(cluster, key);
    assert.equal(await migration.move(moved), count);
    for (let round = 0; round < 5; round++) await board.exercise();
    await migration.finish();
    await board.check();
    await board.exercise();
    await eventually(() => output('redis-cli', ['--cluster', 'check', `127.0.0.1:${shard.port}`]));
  });
}

test("a subscription follows its board's slot to the new shard", async (t) => {
  const server = await serveOnEmptyCluster(t);
  await loadedBoards(server, ['watched']);
  const watch = server.subscribe('subscription { top(board: "watched") { totalCount } }');
  t.after(watch.close);
  const shard = await shardOf(cluster, '*{watched}*');
  const listensOn = async (node) => (await node.command('PUBSUB', 'SHARDCHANNELS')).includes('{watched}');
  await eventually(() => listensOn(shard));

  const migration = await beginMigration(cluster, await shard.command('KEYS', '*{watched}*:sorted:*'));
  await migration.finish();
  await eventually(() => listensOn(migration.target), { timeout: 10_000 });
  await eventually(() => output('redis-cli', ['--cluster', 'check', `127.0.0.1:${shard.port}`]));
});

test('every read and write is right throughout a resharding', async (t) => {
  const server = await serveOnEmptyCluster(t);
  // A resharding takes a shard's lowest slots, and the slots of these boards are among the first 300.
  const candidates = Array.from({ length: 400 }, (_, number) => `b${number}`);
  const input = candidates.map((id) => `CLUSTER KEYSLOT ${id}\n`).join('');
  const slots = (await output('redis-cli', ['-u', cluster.nodes[0].url], { input })).split('\n');
  const boards = await loadedBoards(server, candidates.filter((_, index) => slots[index] < 300));
  assert.ok(boards.length >= 4);

  const [source, target] = cluster.nodes;
  const from = ['--cluster-from', await source.command('CLUSTER', 'MYID')];
  const to = ['--cluster-to', await target.command('CLUSTER', 'MYID')];
  const how = ['--cluster-slots', '300', '--cluster-pipeline', '1', '--cluster-yes'];
  let resharding = true;
  const reshard = output('redis-cli', ['--cluster', 'reshard', `127.0.0.1:${source.port}`, ...from, ...to, ...how]);
  const traffic = boards.map(async (board) => {
    while (resharding) await board.exercise();
    await board.exercise();
  });
  await Promise.all([reshard.finally(() => (resharding = false)), ...traffic]);
  for (const { id } of boards) assert.equal(await shardOf(cluster, `*{${id}}*`), target);
});

test('a hung shard leaves the node ready, and the boards of other shards at work', async (t) => {
  const server = await serveOnEmptyCluster(t);
  const boards = await loadedBoards(server, 'abcdefghijkl');
  // Every load writes to this set, whichever shard its board is on.
  const hung = await shardOf(cluster, '*:kept');
  const shards = await Promise.all(boards.map(({ id }) => shardOf(cluster, `*{${id}}*`)));
  const stranded = boards[shards.indexOf(hung)];
  const others = boards.filter((_, index) => shards[index] !== hung);

  hung.signal('SIGSTOP');
  t.after(() => hung.signal('SIGCONT'));
  for (let round = 0; round < 3; round++) {
    const refused = assert.rejects(stranded.check(), { code: 'UNAVAILABLE' });
    await Promise.all([refused, ...others.map((board) => board.exercise())]);
    assert.equal((await fetch(`${server.url}/readyz`)).status, 200);
  }
  for (const node of cluster.nodes.filter((node) => node !== hung)) await node.command('FLUSHALL');
  await Promise.all(others.map((board) => board.exercise()));

  hung.signal('SIGCONT');
  await eventually(() => stranded.check());
});
