// The boards of a fault run, and the views of them that readers and subscribers ask for.
import { createHash } from 'node:crypto';

const PLAYERS = 30;
export const REGIONS = ['east', 'west', 'north'];

/**
 * @typedef {object} Board
 * @property {string} id
 * @property {{ order?: string, ties?: string, windows?: object[], segmentBy?: string[] }} settings
 * @property {string[]} users
 * @property {string[]} operators
 * @property {number} ballast entries far below the players, so that a load and a rebuild take several steps
 */

/** @returns {Board} */
function board(id, settings, { prefix = 'player', players = PLAYERS, operators = ['INCREMENT', 'SET', 'BEST'], ballast = 0 } = {}) {
  return { id, settings, operators, ballast, users: Array.from({ length: players }, (_, n) => `${prefix}-${n}`) };
}

/** Many writers at once. The ledger tells the order of their writes. */
export const CONTENDED = [
  board('points', {}, { ballast: 5000 }),
  board('laps', { order: 'LOWEST_FIRST', ties: 'DENSE' }),
  board('recent', { windows: [{ key: 'day', rolling: 'P1D' }] }, { operators: ['INCREMENT'] }),
];

/** One writer each, so that the order is known also of the writes that leave no event, such as hiding. */
export const MODERATED = [
  board('sales', { ties: 'SHARED', segmentBy: ['region'] }, { prefix: 'seller' }),
  board('league', { ties: 'DENSE', segmentBy: ['region'] }, { prefix: 'club' }),
];

/** The boards that the model replays. */
export const BOARDS = [...CONTENDED, ...MODERATED];

/** New users make their first writes here while they are renamed. */
export const RACED = ['chess', 'darts', 'golf'].map((id) => board(id, {}, { players: 0 }));

export const BRIEF_WINDOW_MS = 1000;

/** Few users, so that each has several increments inside the window at a time. */
export const BRIEF = board('brief', { windows: [{ key: 'now', rolling: `PT${BRIEF_WINDOW_MS / 1000}S` }] }, { prefix: 'sprinter', players: 4 });

export const FINAL_AFTER_MS = 1000;

export const PRIZES = [
  { upToRank: 1, value: { medal: 'gold' } },
  { upToRank: 2, value: { medal: 'silver' } },
];

/** Ties are shared, so that a season's ranks and prizes follow from its scores alone. */
export const SEASONAL = board(
  'seasons',
  { ties: 'SHARED', windows: [{ key: 'season', manual: true, finalAfter: `PT${FINAL_AFTER_MS / 1000}S`, prizes: PRIZES }] },
  { prefix: 'rival', players: 5 },
);

export const ALL_BOARDS = [...BOARDS, ...RACED, BRIEF, SEASONAL];

/**
 * @typedef {{ totalCount: number, nodes: object[] }} Page
 * @typedef {object} View
 * @property {string} name
 * @property {Board} board
 * @property {string} selection the same for a query and a subscription; its result is named `page`
 * @property {(model: import('./model.js').Model) => Page} expected
 */

/** @returns {View} */
function topView(board, region) {
  const scope = region ? `, scope: { segment: { attribute: "region", value: "${region}" } }` : '';
  return {
    name: `top of ${board.id}${region ? ` in ${region}` : ''}`,
    board,
    selection: `{ page: top(board: "${board.id}", first: ${PLAYERS}${scope}) { totalCount nodes { rank score user { id name } } } }`,
    expected: (model) => model.top(region),
  };
}

/** @returns {View} */
function totalsView(board) {
  return {
    name: `totals of ${board.id}`,
    board,
    selection: `{ page: topSegments(board: "${board.id}", attribute: "region") { totalCount nodes { rank score value memberCount } } }`,
    expected: (model) => model.totals(),
  };
}

export const VIEWS = [
  ...BOARDS.map((board) => topView(board)),
  ...MODERATED.flatMap((board) => [topView(board, REGIONS[0]), totalsView(board)]),
];

/**
 * Stands for a page in the history, which would not fit in memory whole.
 * @param {Page} page
 */
export function fingerprint({ totalCount, nodes }) {
  const rows = nodes.map(({ rank, score, user, value, memberCount }) => [rank, score, user?.id ?? value, user?.name ?? memberCount].join());
  // The API does not say how segments with equal totals are listed.
  if (nodes[0]?.value) rows.sort();
  return `${totalCount} entries, ${createHash('sha1').update(rows.join(';')).digest('base64url')}`;
}
