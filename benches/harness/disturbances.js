// Ordinary uses of other boards, none of which the bystander should notice.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { insist } from './ask.js';
import { BYSTANDER } from './bystander.js';
import { withSockets } from './load.js';
import { increment, operation } from './operations.js';
import { largePeriod, largeSnapshot, manyPeriods } from './periods.js';
import { rebuildBusyBoard, rebuildQuietBoard } from './rebuilds.js';
import { figure } from './report.js';
import { askAll, range, seedBoards, seedPast, skewedScore } from './seed.js';
import { BATCH, TRICKLE_USERS, flood, trickle } from './traffic.js';

/**
 * @typedef {object} Scene
 * @property {import('./stack.js').Rankwire} stack
 * @property {(full: number) => number} scaled applies `--scale` to a size
 * @property {(disturb: Disturb) => Promise<void>} watch measures the bystander while `disturb` runs
 *
 * @callback Disturb
 * @param {import('./ask.js').Caller & { signal: AbortSignal }} admin its signal says that the time is up
 * @param {(note: string) => void} note sets the row's note
 * @returns {Promise<unknown>}
 *
 * @typedef {object} Disturbance
 * @property {string} name
 * @property {(scene: Scene) => Promise<void>} stage sets it up, and calls `watch` once
 * @property {number} [goalMs] for the bystander's p99, where it is not the usual one
 * @property {boolean} [cluster]
 */

const HOURS_A_YEAR = 8760;

/** @param {Scene} scene */
async function pastDays({ stack, scaled, watch }) {
  const days = 30;
  await seedPast(stack, { prefix: 'daily', users: scaled(50_000), every: 'DAY', periods: days });
  const field = (n) => `day${n}: rank(board: "daily1", userId: "daily-1", scope: { periodsAgo: ${n} }) { rank }`;
  await watch(async (admin) => {
    const ranks = await insist({ ...admin, token: undefined }, `{ ${range(1, days).map(field).join(' ')} }`);
    assert.ok(Object.values(ranks).every(Boolean), 'a day has no rank');
  });
}

/** @param {Scene} scene */
async function coldBoards({ stack, scaled, watch }) {
  const boards = scaled(500);
  const users = 10_000;
  await seedPast(stack, { prefix: 'cold', boards, users });
  await watch((admin, note) => {
    let served = 0;
    const read = async (n) => {
      const { top } = await insist(admin, `{ top(board: "cold${n}") { totalCount nodes { rank } } }`);
      assert.equal(top.totalCount, users);
      served += 1;
      note(`${served} of ${boards} boards served`);
    };
    return Promise.all(range(1, boards).map(read));
  });
}

/** @param {Scene} scene */
async function friendsLists({ stack, scaled, watch }) {
  const users = scaled(100_000);
  const sockets = scaled(2000);
  await seedPast(stack, { prefix: 'social', users });
  const board = 'social1';
  await stack.count(board);
  // Each list holds its owner, whose write therefore has to reach it.
  const userIds = ['social-<n>', ...Array(199).fill(`social-<1..${users}>`)];
  const subscription = operation('subscription', 'among', { board, userIds }, 'nodes { rank score user { id name } }').body;
  const write = increment({ board, userId: 'social-<n>' }).body;
  await withSockets(stack, { subscription, write, toAll: false, sockets }, ({ probe }) =>
    watch(async (_, note) => {
      const pushes = await probe({ pauseSeconds: 1 });
      note(`a write reached its list in ${figure(pushes.p50)} ms (p50)`);
    }),
  );
}

/** One player, with an entry and an event for every hour of a year on each board. */
function seedVeteran({ stack, scaled }, boards) {
  return seedPast(stack, { prefix: 'hourly', boards, users: 1, every: 'HOUR', periods: scaled(HOURS_A_YEAR), ledger: true });
}

/** @param {Scene} scene */
async function rename(scene) {
  await seedVeteran(scene, 20);
  const read = '{ rank(board: "hourly1", userId: "hourly-1", scope: { periodsAgo: 2 }) { user { name } } }';
  await scene.stack.ask(read);
  await scene.watch(async (admin) => {
    await insist(admin, 'mutation { saveUser(id: "hourly-1", user: { name: "Renamed" }) { id } }');
    assert.equal((await insist(admin, read)).rank.user.name, 'Renamed');
  });
}

/** @param {Scene} scene */
async function erase(scene) {
  await seedVeteran(scene, 40);
  const rowsIn = (table) => `EXISTS (SELECT FROM ${table} WHERE user_id = 'hourly-1')`;
  const anyLeft = `SELECT ${rowsIn('rankwire_entries')} OR ${rowsIn('rankwire_events')}`;
  await scene.watch(async (admin, note) => {
    const started = performance.now();
    assert.ok((await insist(admin, 'mutation { removeUser(id: "hourly-1") }')).removeUser);
    note(`answered in ${figure(performance.now() - started)} ms; timed until the last row left SQL`);
    while ((await scene.stack.sql(anyLeft)) === 't') await sleep(500, null, { signal: admin.signal });
  });
}

/** @param {Scene} scene */
async function voidEvents({ stack, scaled, watch }) {
  const users = 4;
  const increments = 1 + scaled(50_000);
  await seedPast(stack, { prefix: 'busy', users, increments, ledger: true });
  const ofUser = (n) => `board: "busy1", userId: "busy-${n}"`;
  const oldest = await askAll(stack, 'query', users, (n) => `scoreEvents(${ofUser(n)}, first: 1) { nodes { id value } }`);
  const events = oldest.map(({ nodes }) => nodes[0]);
  await watch(async (admin) => {
    const mutation = 'mutation($ids: [ID!]!) { voidScoreEvents(board: "busy1", ids: $ids) { id } }';
    await insist(admin, mutation, { ids: events.map(({ id }) => id) });
    const { rank } = await insist(admin, `{ rank(${ofUser(1)}) { score } }`);
    assert.equal(rank.score, events[0].value * (increments - 1));
  });
}

/** @param {Scene} scene */
async function hungShard({ stack, watch }) {
  // So many that some of those on the hung shard share the bystander's lane.
  const boards = range(1, 100).map((n) => `sharded${n}`);
  await seedBoards(stack, { prefix: 'sharded', boards: boards.length, size: TRICKLE_USERS });
  for (const board of [BYSTANDER.id, ...boards]) await stack.count(board);

  const keysByShard = await stack.redis.call('KEYS', '*');
  const holds = (keys, board) => keys.includes(`{${board}}`);
  const victim = keysByShard.findIndex((keys) => !holds(keys, BYSTANDER.id));
  const stranded = boards.filter((board) => holds(keysByShard[victim], board));
  assert.ok(stranded.length > 0, 'the shard holds no board');

  const { daemon } = stack.redis.shards[victim];
  await watch(async (admin, note) => {
    daemon.signal('SIGSTOP');
    const { reads, writes } = await trickle(admin, { boards: stranded, rate: 50, until: admin.signal });
    assert.ok(reads.errors > 0, 'the shard went on answering');
    note(`${stranded.length} boards on the shard were sent ${reads.count + writes.count} requests`);
  }).finally(() => daemon.signal('SIGCONT'));
}

/** @param {Scene} scene */
async function importers({ stack, scaled, watch }) {
  const count = scaled(24);
  await askAll(stack, 'mutation', count, (n) => `createBoard(id: "imported${n}") { id }`);
  // What `rankwire import` sends: keyed batches that make users and set their scores.
  const batchOf = (importer, batch) => ({
    key: `import-${importer}-${batch}`,
    changes: range(1, BATCH).map((n) => ({
      board: `imported${importer}`,
      userId: `imported-${importer}-${batch}-${n}`,
      operator: 'SET',
      value: skewedScore(),
      options: { user: { name: `Player ${batch * BATCH + n}` } },
    })),
  });
  await watch(async (admin, note) => note(`${figure(await flood(admin, count, batchOf))} rows/s imported`));
}

/** @type {Disturbance[]} */
export const DISTURBANCES = [
  { name: 'quiet', stage: ({ watch }) => watch(async () => {}) },
  { name: 'past-days', stage: pastDays },
  { name: 'cold-boards', stage: coldBoards },
  { name: 'friends-lists', stage: friendsLists },
  { name: 'rename', stage: rename },
  { name: 'erase', stage: erase },
  { name: 'void', stage: voidEvents },
  { name: 'hung-shard', stage: hungShard, cluster: true },
  { name: 'importers', stage: importers, goalMs: 250 },
  { name: 'rebuild-quiet', stage: rebuildQuietBoard },
  { name: 'rebuild-busy', stage: rebuildBusyBoard },
  { name: 'final-large', stage: largePeriod },
  { name: 'final-many', stage: manyPeriods },
  { name: 'snapshot', stage: largeSnapshot },
];
