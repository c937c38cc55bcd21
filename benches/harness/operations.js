// The requests that the benchmark sends, each with a check of its reply. Variables may hold the
// holes of load/template.rs.
import assert from 'node:assert/strict';

/**
 * @typedef {object} Operation
 * @property {string} body
 * @property {(result: any, variables: any, stack: import('./stack.js').Stack) => void} check
 *   is given the root field's value
 */

const ROW = 'rank score user { id name }';
const PAGE = `nodes { ${ROW} }`;
const TYPES = {
  userId: 'ID!',
  id: 'ID!',
  userIds: '[ID!]!',
  board: 'ID',
  scope: 'RankingScope',
  first: 'Int',
  last: 'Int',
  offset: 'Int',
  after: 'String',
  before: 'String',
  search: 'String',
  name: 'String!',
  attribute: 'String!',
  idempotencyKey: 'String',
  max: 'Score',
  min: 'Score',
  by: 'Score!',
  score: 'Score!',
  changes: '[ScoreChange!]!',
  change: 'ScoreChange!',
  options: 'WriteOptions',
};

/** A random one of the first `size` users. */
export const anyUser = (size) => `u<1..${size}>`;

/**
 * One root field, with all its arguments passed as variables. A value that is only a hole for a
 * number is sent as a number.
 * @returns {Operation}
 */
export function operation(kind, field, variables, selection, check) {
  const names = Object.keys(variables);
  const declared = names.map((name) => `$${name}: ${TYPES[name]}`).join(', ');
  const passed = names.map((name) => `${name}: $${name}`).join(', ');
  const query = `${kind}(${declared}) { ${field}(${passed}) ${selection && `{ ${selection} }`} }`;
  return { body: JSON.stringify({ query, variables }).replace(/"(<\d+\.\.\d+>)"/g, '$1'), check };
}

function checkRow({ rank, score, user }) {
  assert.ok(rank >= 1 && score >= 0);
  assert.equal(user.name, `Player ${user.id.slice(1)}`);
}

function checkRows(rows, count) {
  assert.equal(rows.length, count);
  assert.equal(new Set(rows.map((row) => row.user.id)).size, count);
  rows.forEach(checkRow);
  rows.slice(1).forEach((row, index) => assert.ok(row.rank >= rows[index].rank && row.score <= rows[index].score));
}

/** A page of `top`, which must be full unless `rows` says how long it is. */
export const top = (variables, rows = variables.first ?? variables.last) =>
  operation('query', 'top', variables, PAGE, ({ nodes }, { offset = 0, after, before }) => {
    checkRows(nodes, rows);
    if (!after && !before) assert.ok(nodes[0].rank <= offset + 1);
  });

/** A user's entry, and `more` of its fields. */
export const rank = (variables, more = '') =>
  operation('query', 'rank', variables, ROW + more, (entry, { userId }) => {
    checkRow(entry);
    assert.equal(entry.user.id, userId);
  });

/** The eleven entries around a user. */
export const around = (variables) =>
  operation('query', 'around', variables, PAGE, ({ nodes }, { userId }, { exactAround }) => {
    checkRows(nodes, exactAround ? 11 : nodes.length);
    assert.ok(nodes.some((row) => !exactAround || row.user.id === userId));
  });

/** Ten entries, or as many as `rows`, from a highest score down. */
export const scoreRange = (variables, rows = 10) =>
  operation('query', 'scoreRange', variables, PAGE, ({ nodes }, { max }) => {
    checkRows(nodes, rows);
    assert.ok(nodes[0].score <= max);
  });

/** A top ten that no cache holds: its bound is above every score, and never the same. */
export const uncachedTop = (variables, rows) => scoreRange({ ...variables, max: '<100000000000..900000000000>' }, rows);

/** A friends list. */
export const among = (variables) =>
  operation('query', 'among', variables, PAGE, ({ nodes }, { userIds }) => checkRows(nodes, new Set(userIds).size));

/** `field` is one of the three mutations that write one score. */
export const write = (field, variables) =>
  operation('mutation', field, variables, 'rank score', (update) => assert.ok(update.rank >= 1 && update.score > 0));

/** Raises a score a little. */
export const increment = (variables) => write('incrementScore', { by: '<1..100>', ...variables });

/** Four top tens, three ranks, two neighbourhoods and one increment. */
export function mix(size) {
  const userId = anyUser(size);
  const shares = [
    [4, top({ first: 10 })],
    [3, rank({ userId })],
    [2, around({ userId })],
    [1, increment({ userId })],
  ];
  return shares.flatMap(([share, request]) => Array(share).fill(request));
}

/** Sockets that share the top ten, and a write that changes it. */
export const LIVE_TOP = {
  subscription: operation('subscription', 'top', { first: 10 }, PAGE).body,
  write: increment({ userId: 'u1', by: 1e6 }).body,
  toAll: true,
};

/** Sockets that each watch `rank` or `around` of their own user, and a write that moves that user. */
export const liveOwn = (field) => ({
  subscription: operation('subscription', field, { userId: 'u<n>' }, field === 'rank' ? ROW : PAGE).body,
  write: increment({ userId: 'u<n>', by: '<1000..9000>' }).body,
  toAll: false,
});
