// Periods that end: how soon they are final, what a snapshot costs, and reading both.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { insist } from './ask.js';
import { sendRequests, timeRequests } from './load.js';
import { anyUser, increment, operation } from './operations.js';
import { figure } from './report.js';
import { askAll, range, seedBoard, seedPast } from './seed.js';

const PRIZES = 'prizes: [{ upToRank: 10, value: "gold" }, { topPercent: 10, value: "silver" }]';
const SECONDS_TO_SET_UP = 30;
const secondsSince = (time) => figure((performance.now() - time) / 1000);

/** Asks for a user's result, which unlike `isFinal` loads no ranking. */
async function untilFinal(admin, board, userId) {
  const query = `{ finalResults(board: "${board}", userId: "${userId}") { nodes { rank } } }`;
  while ((await insist(admin, query)).finalResults.nodes.length === 0) await sleep(100);
}

/** @param {import('./disturbances.js').Scene} scene */
export async function largePeriod({ stack, scaled, watch }) {
  const users = scaled(1_000_000);
  await seedPast(stack, { prefix: 'ended', users, every: 'DAY' });
  await watch(async (admin, note) => {
    const began = performance.now();
    await insist(admin, `mutation { updateBoard(id: "ended1", settings: { windows: [{ key: "period", finalAfter: "PT1S", ${PRIZES} }] }) { id } }`);
    await untilFinal(admin, 'ended1', 'ended-1');
    const untilStored = secondsSince(began);
    const { top } = await insist(admin, '{ top(board: "ended1", scope: { periodsAgo: 1 }) { isFinal totalCount } }');
    assert.deepEqual(top, { isFinal: true, totalCount: users });
    note(`final after ${untilStored} s, and loaded for its first reader after ${secondsSince(began)} s`);
  });
}

/** @param {import('./disturbances.js').Scene} scene */
export async function manyPeriods({ stack, scaled, watch }) {
  const boards = scaled(1000);
  await seedPast(stack, { prefix: 'closing', boards, users: 100 });
  const due = Date.now() + 1000 * SECONDS_TO_SET_UP;
  const settings = `{ closesAt: "${new Date(due - 1000).toISOString()}", windows: [{ key: "all", finalAfter: "PT1S", ${PRIZES} }] }`;
  await askAll(stack, 'mutation', boards, (n) => `updateBoard(id: "closing${n}", settings: ${settings}) { id }`);
  assert.ok(Date.now() < due, 'setting the boards up took too long');
  await sleep(due - Date.now());
  await watch(async (admin) => {
    for (const n of range(1, boards)) await untilFinal(admin, `closing${n}`, 'closing-1');
  });
}

/** @param {import('./disturbances.js').Scene} scene */
export async function largeSnapshot({ stack, scaled, watch }) {
  const users = scaled(1_000_000);
  await seedPast(stack, { prefix: 'charted', users });
  await stack.count('charted1');
  const write = increment({ board: 'charted1', userId: `charted-<1..${users}>` });
  await watch(async (admin, note) => {
    const [times, slowest] = [[], [0]];
    let isDone = false;
    const writing = async () => {
      while (!isDone) slowest.push((await sendRequests(stack, [write], { connections: 1, seconds: 2 })).max);
    };
    const taking = async () => {
      for (const top of [10_000, users]) {
        await insist(admin, `mutation { updateBoard(id: "charted1", settings: { windows: [{ key: "all", history: { top: ${top} } }] }) { id } }`);
        const began = performance.now();
        await insist(admin, 'mutation { takeSnapshot(board: "charted1") }');
        times.push(`${secondsSince(began)} s for ${figure(top)} ranks`);
      }
    };
    await Promise.all([writing(), taking().finally(() => (isDone = true))]);
    note(`${times.join(', ')}; the slowest write to that board took ${figure(Math.max(...slowest))} ms`);
  });
}

const BOARD = 'seasonal';
const SEASONS = 3;

/** A board whose last seasons are final, each with a snapshot, as the present one has. */
async function seedSeasons(stack) {
  const settings = { windows: [{ key: 'season', manual: true, history: {}, prizes: [{ topPercent: 10, value: 1 }] }] };
  await seedBoard(stack, { id: BOARD, settings });
  const { rankHistory } = await stack.ask(`{ rankHistory(board: "${BOARD}", userId: "u1") { rank } }`);
  const { finalResults } = await stack.ask(`{ finalResults(board: "${BOARD}", userId: "u1") { nodes { rank } } }`);
  if (rankHistory.length + finalResults.nodes.length > 0) return;
  const on = `board: "${BOARD}"`;
  for (let season = 0; season < SEASONS; season++) {
    await stack.ask(`mutation { takeSnapshot(${on}) endPeriod(${on}) { endsAt } finalize(${on}, scope: { periodsAgo: 1 }) }`);
    await seedBoard(stack, { id: BOARD });
  }
  await stack.ask(`mutation { takeSnapshot(${on}) }`);
}

/** The same read with `previousRank` and without. */
const movement = (name, read) => ({
  name,
  async measure(stack) {
    await seedSeasons(stack);
    const time = (more) => timeRequests(stack, [read(`rank score user { id name } ${more}`, stack.options)]);
    const plain = await time('');
    const result = await time('previousRank');
    return { ...result, plain, note: `${figure((100 * result.perSecond) / plain.perSecond)}% of the rate without previousRank` };
  },
});

const seasonal = (name, request) => ({
  name,
  async measure(stack) {
    await seedSeasons(stack);
    return timeRequests(stack, [request({ board: BOARD, userId: anyUser(stack.options.boardSize) })]);
  },
});

const hasTen = ({ nodes }) => assert.equal(nodes.length, 10);
/** Its bound is above every score, and never the same. */
const uncached = { board: BOARD, max: '<100000000000..900000000000>' };

export const PERIODS = [
  movement('periods-top10', (row) => operation('query', 'top', { board: BOARD }, `nodes { ${row} }`, hasTen)),
  movement('periods-top10-uncached', (row) => operation('query', 'scoreRange', uncached, `nodes { ${row} }`, hasTen)),
  movement('periods-rank', (row, { boardSize }) =>
    operation('query', 'rank', { board: BOARD, userId: anyUser(boardSize) }, row, ({ rank }) => assert.ok(rank >= 1)),
  ),
  seasonal('periods-results', (variables) =>
    operation('query', 'finalResults', variables, 'nodes { rank score prize }', ({ nodes }) => assert.equal(nodes.length, SEASONS)),
  ),
  seasonal('periods-history', (variables) =>
    operation('query', 'rankHistory', variables, 'at rank', (points) => assert.ok(points.length <= SEASONS + 1)),
  ),
  seasonal('periods-write', increment),
];
