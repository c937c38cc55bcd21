// Leagues: the first writes of a period beside plain ones, and reading groups.
import assert from 'node:assert/strict';
import { sendRequests, timeRequests } from './load.js';
import { anyUser, operation } from './operations.js';
import { figure } from './report.js';
import { range, seedBoard } from './seed.js';

const BOARD = 'league';
const tier = (number) => ({ name: `Tier ${number}`, promote: 7, relegate: 5, prizes: [{ upToRank: 3, value: number }] });
const SETTINGS = { windows: [{ key: 'season', manual: true }], league: { tiers: range(1, 5).map(tier) } };

/** It asks for no rank, which would load the whole period's ranking. */
const write = (board, userId) => operation('mutation', 'incrementScore', { board, userId, by: 1 }, 'score', ({ score }) => assert.ok(score > 0));

/** Every user writes once, from the instant that the season has ended, while the last one is being made final. */
async function turn(stack) {
  const { boardSize, seconds } = stack.options;
  await seedBoard(stack, { id: 'leagueless' });
  await seedBoard(stack, { id: BOARD, settings: SETTINGS });
  const plain = await timeRequests(stack, [write('leagueless', anyUser(boardSize))], { seconds: 4 * seconds });
  const seated = await timeRequests(stack, [write(BOARD, anyUser(boardSize))], { seconds: 4 * seconds });

  await stack.ask(`mutation { endPeriod(board: "${BOARD}") { endsAt } }`);
  const result = await sendRequests(stack, [write(BOARD, `u<each ${boardSize}>`)], { count: boardSize, seconds: 3600 });
  const { tierCounts } = await stack.ask(`{ tierCounts(board: "${BOARD}") { players } }`);
  assert.equal(tierCounts.reduce((sum, { players }) => sum + players, 0), boardSize);
  const [first, later] = [result, seated].map(({ perSecond }) => `${figure((100 * perSecond) / plain.perSecond)}%`);
  return { ...result, plain, seated, note: `first writes at ${first} of a plain board's ${figure(plain.perSecond)}/s, and later ones at ${later}` };
}

/** The groups of some users, each of which is loaded when it is first read. */
async function groups(stack) {
  const { boardSize } = stack.options;
  await seedBoard(stack, { id: BOARD, settings: SETTINGS });
  const keys = async () => Number(await stack.redis.call('DBSIZE'));
  const before = await keys();
  const readers = Math.min(boardSize, 3000);
  const variables = { board: BOARD, first: 30, scope: { groupOf: anyUser(readers) } };
  const top = operation('query', 'top', variables, 'tier nodes { rank score zone prize user { name } }', (page) => assert.ok(page.tier));
  const result = await timeRequests(stack, [top]);
  return { ...result, note: `reading the groups of ${figure(readers)} users added ${(await keys()) - before} keys to Redis's ${before}` };
}

export const LEAGUES = [
  { name: 'league-turn', measure: turn },
  { name: 'league-groups', measure: groups, needsStores: true },
];
