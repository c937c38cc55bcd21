// Everything else that users call, on Rankwire alone.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { GUESTS_AND_MODERATION } from './guests.js';
import { LEAGUES } from './leagues.js';
import { sendRequests, timeRequests, withSockets } from './load.js';
import * as request from './operations.js';
import { PERIODS } from './periods.js';
import { LOAD_COLUMNS, failed, figure, table } from './report.js';
import { askAll, seedBoard, seedBoards, skewedScore } from './seed.js';
import { STAGES } from './stages.js';

const { anyUser, increment, operation, rank, top } = request;
const WRITES_A_SECOND = 1000;
const LONG_AGO = { at: '20<10..19>-01-01T00:00:00Z' };

/**
 * A scenario of HTTP load. `operations` is given the options and a random `userId`; `prepare` may
 * seed data, and give fields of the load's plan.
 */
const load = (name, operations, prepare) => ({
  name,
  async measure(stack) {
    const plan = await prepare?.(stack);
    return timeRequests(stack, [operations({ ...stack.options, userId: anyUser(stack.options.size) })].flat(), plan);
  },
});

const hasRows = ({ nodes }) => assert.ok(nodes.length > 0);
const anyOffset = (size, rows) => `<0..${size - rows}>`;
const alone = () => ({ connections: 1 });

async function asPlayers(stack) {
  const grant = (n) => `createToken(grant: { role: PLAYER, userId: "u${n}", boards: ["default"] }) { secret }`;
  const tokens = await askAll(stack, 'mutation', 1000, grant);
  return { token: '<token>', lists: { token: tokens.map(({ secret }) => secret) } };
}

async function withCursors(stack) {
  const offset = () => 10 + Math.floor(Math.random() * (stack.options.size - 20));
  const pages = await askAll(
    stack,
    'query',
    20_000,
    () => `top(first: 1, offset: ${offset()}) { pageInfo { endCursor } }`,
  );
  return { lists: { cursor: pages.map(({ pageInfo }) => pageInfo.endCursor) } };
}

const reads = [
  load('read-top10', () => top({ first: 10 })),
  load('read-top10-uncached', () => request.uncachedTop({})),
  load('read-rank', ({ userId }) => rank({ userId })),
  load('read-rank-all-fields', ({ userId }) =>
    rank({ userId }, ' topPercent exactScore tiebreaks metadata achievedAt'),
  ),
  load('read-around', ({ userId }) => request.around({ userId })),
  load('read-offset', ({ size }) => top({ first: 10, offset: anyOffset(size, 10) })),
  load(
    'read-cursor',
    () => [top({ first: 10, after: '<cursor>' }), top({ last: 10, before: '<cursor>' })],
    withCursors,
  ),
  load('read-score-range', () => request.scoreRange({ max: '<500000..1000000>' })),
  load('read-among-200', ({ userId }) => request.among({ userIds: Array(200).fill(userId) })),
  load('read-page-1000', ({ size }) => top({ first: 1000, offset: anyOffset(size, 1000) })),
  load('read-rank-of-score', () =>
    operation('query', 'rankOfScore', { score: '<0..1000000>' }, '', (place) => assert.ok(place >= 1)),
  ),
  load('read-user', ({ userId }) =>
    operation('query', 'user', { id: userId }, 'id name', (user, { id }) => assert.equal(user.id, id)),
  ),
  load('read-user-search', ({ size }) =>
    operation('query', 'users', { search: `player <1..${size}>` }, 'nodes { id name }', hasRows),
  ),
  load('read-ledger-of-user', ({ userId }) =>
    operation('query', 'scoreEvents', { userId, last: 10 }, 'nodes { id kind value at }', hasRows),
  ),
  load('read-ledger-latest', () =>
    operation('query', 'scoreEvents', { last: 100 }, 'nodes { id kind value at user { id name } }', hasRows),
  ),
  load('read-scores-of', ({ userId }) =>
    operation('query', 'scoresOf', { userId }, 'window score', (scores) => assert.equal(scores.length, 1)),
  ),
  load('read-preview', ({ userId }) =>
    operation('query', 'previewScore', { change: { userId, value: 1 } }, 'score', ([{ score }]) => assert.ok(score > 0)),
  ),
  load('player-top10', () => top({ first: 10 }), asPlayers),
  load('player-rank', ({ userId }) => rank({ userId }), asPlayers),
  load('player-around', ({ userId }) => request.around({ userId }), asPlayers),
  load('single-top10', () => top({ first: 10 }), alone),
  load('single-rank', ({ userId }) => rank({ userId }), alone),
  load('single-increment', ({ userId }) => increment({ userId }), alone),
];

/** A ranking enters the index when it is first read, which is not what the scenarios time. */
const readOnce = (stack, count, ranking) =>
  stack.node.daemon.retry(() => askAll(stack, 'query', count, (n) => `top(${ranking(n)}) { totalCount }`));

async function manyBoards(stack) {
  await seedBoards(stack, { prefix: 'many', boards: 1000, size: 20 });
  await readOnce(stack, 1000, (n) => `board: "many${n}"`);
}

const onManyBoards = { board: 'many<1..1000>', userId: anyUser(20) };

const writes = [
  load('write-increment', ({ userId }) => increment({ userId })),
  load('write-set', ({ userId }) => request.write('setScore', { userId, score: '<1..1000000>' })),
  load('write-best', ({ userId }) => request.write('submitBestScore', { userId, score: '<1..1000000>' })),
  load('write-keyed', ({ userId }) => increment({ userId, idempotencyKey: `key-<0..${2 ** 53}>` })),
  load('write-ref-new', ({ userId }) => increment({ userId, options: { ref: `new-<0..${2 ** 53}>` } })),
  // Each gives one of these deals to another user, and so takes a user's latest write away from them.
  load('write-ref-moved', ({ userId }) => increment({ userId, options: { ref: 'moved-<1..1000>' } })),
  load('write-ref-edited', () => increment({ userId: 'u3', options: { ref: 'edited-<1..1000>' } })),
  load('write-late-increment', ({ userId }) => increment({ userId, options: LONG_AGO })),
  load('write-late-set', ({ userId }) => request.write('setScore', { userId, score: '<1..1000>', options: LONG_AGO })),
  load('write-hot-user', () => increment({ userId: 'u2' })),
  load('write-batch-100', ({ userId }) =>
    operation('mutation', 'applyScores', { changes: Array(100).fill({ userId, value: 1 }) }, 'score', (updates) =>
      assert.equal(updates.length, 100),
    ),
  ),
  load('write-under-top10', () => [...Array(9).fill(top({ first: 10 })), increment({ userId: 'u1', by: 1e6 })]),
  {
    name: 'write-two-nodes',
    needsStores: true,
    async measure(stack) {
      const other = await stack.startNode();
      const addresses = [stack.node.address, other.address];
      const writing = timeRequests(stack, [increment({ userId: anyUser(stack.options.size) })], { addresses });
      return { ...(await writing.finally(() => other.daemon.stop())), note: 'server CPU is that of one node' };
    },
  },
  load('boards-1000-rank', () => rank(onManyBoards), manyBoards),
  load('boards-1000-increment', () => increment(onManyBoards), manyBoards),
];

/** Reads and a write on a board of its own kind. */
function onBoard(board, kinds) {
  const where = ({ boardSize }) => ({ board: board.id, userId: anyUser(boardSize) });
  const operations = {
    rank: (options) => rank(where(options)),
    around: (options) => request.around(where(options)),
    offset: ({ boardSize }) => top({ board: board.id, first: 10, offset: anyOffset(boardSize, 10) }),
    increment: (options) => increment(where(options)),
  };
  const prepare = (stack) => seedBoard(stack, board);
  return (kinds ?? Object.keys(operations)).map((kind) => load(`${board.id}-${kind}`, operations[kind], prepare));
}

/** 10,000 regions, or as many as have ten users each. */
const regionCount = ({ boardSize }) => Math.min(10_000, Math.floor(boardSize / 10));
const attributes = (n, regions) => [
  { name: 'region', value: `r${1 + (n % regions)}` },
  { name: 'team', value: `t${1 + (n % 100)}` },
];
const withAttributes = (n, options) => ({ options: { user: { attributes: attributes(n, regionCount(options)) } } });
const regionScope = (number) => ({ segment: { attribute: 'region', value: `r${number}` } });

async function seedRegions(stack) {
  await seedBoard(stack, { id: 'regions', settings: { segmentBy: ['region'] }, change: withAttributes });
  await readOnce(
    stack,
    regionCount(stack.options),
    (n) => `board: "regions", scope: { segment: { attribute: "region", value: "r${n}" } }`,
  );
}

const regional = (options) => ({ board: 'regions', scope: regionScope(`<1..${regionCount(options)}>`) });
const oneScore = () => ({ value: 100 });
const positive = () => ({ value: 1 + skewedScore() });
const THREE_WINDOWS = [{ key: 'all' }, { key: 'week', every: 'WEEK' }, { key: 'day', every: 'DAY' }];

const boards = [
  ...onBoard({ id: 'shared', settings: { ties: 'SHARED' } }),
  ...onBoard({ id: 'dense', settings: { ties: 'DENSE' } }),
  ...onBoard({ id: 'tied-shared', settings: { ties: 'SHARED' }, change: oneScore }, ['rank', 'around', 'offset']),
  ...onBoard({ id: 'tied-dense', settings: { ties: 'DENSE' }, change: oneScore }, ['rank', 'around', 'offset']),
  ...onBoard({ id: 'rolling', settings: { windows: [{ key: 'day', rolling: 'P1D' }] }, change: positive }),
  ...onBoard({ id: 'trending', settings: { windows: [{ key: 'hot', halfLife: 'P7D' }] }, change: positive }),
  load('regions-national-top10', () => top({ board: 'regions', first: 10 }), seedRegions),
  load('regions-regional-top10', (options) => top({ ...regional(options), first: 10 }), seedRegions),
  load('regions-national-uncached', () => request.uncachedTop({ board: 'regions' }), seedRegions),
  load(
    'regions-one-region-uncached',
    () => request.uncachedTop({ board: 'regions', scope: regionScope(7) }),
    seedRegions,
  ),
  load('regions-regional-uncached', (options) => request.uncachedTop(regional(options)), seedRegions),
  load(
    'regions-totals',
    () =>
      operation(
        'query',
        'topSegments',
        { board: 'regions', attribute: 'region' },
        'nodes { rank value score }',
        hasRows,
      ),
    seedRegions,
  ),
  ...onBoard(
    { id: 'windows', settings: { windows: THREE_WINDOWS, segmentBy: ['region', 'team'] }, change: withAttributes },
    ['rank', 'increment'],
  ),
];

/** Sockets that each watch their own user, while others' scores change. */
const watchers = (field) => ({
  name: `watch-${field}`,
  async measure(stack) {
    const { size } = stack.options;
    const sockets = Math.min(stack.options.sockets ?? 10_000, Math.floor(size / 2));
    const seconds = 2 * stack.options.seconds;
    const others = [increment({ userId: `u<${sockets + 1}..${size}>` })];
    const unwatched = await timeRequests(stack, others);
    return withSockets(stack, { ...request.liveOwn(field), sockets }, async ({ probe }) => {
      const watched = await timeRequests(stack, others);
      const [paced, stale] = await Promise.all([
        sendRequests(stack, others, { rate: WRITES_A_SECOND, seconds }),
        probe({ writers: Math.min(20, sockets), seconds }),
      ]);
      const note =
        `${figure(sockets)} sockets; writes at ${figure((100 * watched.perSecond) / unwatched.perSecond)}% of their speed; ` +
        `at ${figure(paced.perSecond)} writes/s, stale by ${figure(stale.p50)} ms (p50), ${figure(stale.max)} ms at most`;
      return { ...watched, unwatched, paced, stale, note };
    });
  },
});

const reconnect = (name, live) => ({
  name,
  measure(stack) {
    const sockets = Math.min(stack.options.sockets ?? 5000, stack.options.size);
    return withSockets(stack, { ...live, sockets, connecting: sockets }, ({ opening }) => ({
      ...opening,
      perSecond: (1000 * sockets) / opening.max,
      note: `all ${figure(sockets)} had a result after ${figure(opening.max)} ms`,
    }));
  },
});

async function writeDuringClear(stack) {
  const size = Math.min(stack.options.size, 10 * stack.options.boardSize);
  await seedBoard(stack, { id: 'cleared', size });
  const others = [increment({ userId: anyUser(stack.options.size) })];
  const calm = await timeRequests(stack, others, { rate: WRITES_A_SECOND });
  const [result] = await Promise.all([
    sendRequests(stack, others, { rate: WRITES_A_SECOND, seconds: 5 * stack.options.seconds }),
    sleep(100).then(() => stack.ask('mutation { clearBoard(id: "cleared") { id } }')),
  ]);
  assert.equal(await stack.count('cleared'), 0);
  const note = `${figure(size)} entries cleared; slowest write ${figure(result.max)} ms; p99 before, ${figure(calm.p99)} ms`;
  return { ...result, calm, note };
}

async function idleBoards(stack) {
  await seedBoards(stack, {
    prefix: 'idle',
    boards: 10_000,
    size: 1,
    settings: '{ windows: [{ key: "day", every: DAY }] }',
  });
  const seconds = 5 * stack.options.seconds;
  await sleep(2000);
  const [, cpu] = await stack.withCpu(() => sleep(1000 * seconds));
  const shares = Object.entries(cpu).map(([name, used]) => `${name} ${figure((100 * used) / seconds)}%`);
  return { cpu, note: `of one core: ${shares.join(', ')}` };
}

export const scenarios = [
  ...reads,
  ...writes,
  reconnect('reconnect-top10', request.LIVE_TOP),
  reconnect('reconnect-rank', request.liveOwn('rank')),
  ...['rank', 'around'].map(watchers),
  ...boards,
  ...STAGES,
  ...PERIODS,
  ...LEAGUES,
  ...GUESTS_AND_MODERATION,
  { name: 'idle-boards', measure: idleBoards },
  // Last, as its rows may still be being deleted when it ends.
  { name: 'clear', measure: writeDuringClear },
];

/** Runs the scenarios, prints a row for each and gives their figures. One that fails stops no other. */
export async function run(picked, stack) {
  const print = table({ name: 'Scenario', ...LOAD_COLUMNS, note: 'Note' });
  const results = [];
  for (const { name, measure } of picked) {
    const result = await measure(stack).catch(failed);
    results.push({ name, ...result });
    print(results.at(-1));
  }
  return results;
}
