// Offers the users, boards, segments and stages that exist, so that a slip of the hand does not make a new one.
import { request, session, WINDOW_NAME_FIELDS } from './client.js';
import { suggest, typed } from './fields.js';
import { afterPause } from './parts.js';

/** @typedef {import('./client.js').Board} Board */

const USERS = 'query ($search: String) { users(search: $search, first: 20) { nodes { id name } } }';
const LEADERS = 'query ($board: ID) { top(board: $board, first: 200) { nodes { user { id name } } } }';
const SEGMENTS = `query ($board: ID, $attribute: String!, $scope: RankingScope) {
  topSegments(board: $board, attribute: $attribute, scope: $scope, first: 200) { nodes { value } }
}`;
const STAGES = 'query ($board: ID) { scoreEvents(board: $board, last: 200) { nodes { stage } } }';
const BOARDS = `{ boards(first: 1000) {
  nodes { id title metadata segmentBy windows { ${WINDOW_NAME_FIELDS} } access { manageScores } }
} }`;

/** @returns {Promise<Board[]>} The first thousand, with just enough to name their rankings and show scores. */
export async function listBoards() {
  return (await request(BOARDS)).boards.nodes;
}

/**
 * A token that may not search users is offered the board's leaders.
 * @param {HTMLInputElement} control Takes a user's id.
 * @param {Board} [board]
 */
export function suggestUsers(control, board) {
  /** @returns {Promise<import('./client.js').User[]>} */
  const find = async () => {
    if (session.manageUsers) return (await request(USERS, { search: typed(control) })).users.nodes;
    const { top } = await request(LEADERS, { board: board?.id });
    return top.nodes.map((/** @type {any} */ entry) => entry.user);
  };
  const offer = async () => {
    const users = await find().catch(() => []);
    suggest(control, new Map(users.map(({ id, name }) => [id, name])));
  };
  control.addEventListener('focus', offer, { once: true });
  if (session.manageUsers) control.addEventListener('input', afterPause(offer));
}

/**
 * Offers the stages of the latest writes, to a token that may read the ledger. The API has no list of them all.
 * @param {HTMLInputElement} control
 * @param {Board} board
 */
export function suggestStages(control, board) {
  const offer = async () => {
    const reply = await request(STAGES, { board: board.id }).catch(() => undefined);
    /** @type {{ stage: string? }[]} */
    const events = reply?.scoreEvents.nodes ?? [];
    suggest(control, [...new Set(events.reverse().flatMap(({ stage }) => stage ?? []))]);
  };
  if (board.access.manageScores) control.addEventListener('focus', offer, { once: true });
}

/**
 * The segments of one period, leader first, and then those that only the board's other windows have.
 * @param {Board} board
 * @param {string} attribute
 * @param {{ window?: string, periodsAgo?: number, stage?: string }} [scope]
 * @returns {Promise<string[]>}
 */
export async function knownSegments(board, attribute, scope) {
  const granted = board.access.segments?.filter((segment) => segment.attribute === attribute);
  if (granted) return granted.map((segment) => segment.value);
  // A trending window has no totals to list its segments by.
  const windows = board.windows.filter((window) => !window.halfLife).map(({ key }) => ({ window: key }));
  const scopes = windows.some(({ window }) => window === scope?.window) ? [scope, ...windows] : windows;
  const list = async (/** @type {object | undefined} */ each) => {
    const reply = await request(SEGMENTS, { board: board.id, attribute, scope: each }).catch(() => undefined);
    return reply?.topSegments.nodes.map((/** @type {{ value: string }} */ node) => node.value) ?? [];
  };
  return [...new Set((await Promise.all(scopes.map(list))).flat())];
}

/**
 * A doubt about a segment in which none of these boards has a score.
 * @param {Board[]} boards
 * @param {import('./client.js').Segment} segment
 */
export async function doubtAboutSegment(boards, { attribute, value }) {
  const segmented = boards.filter((board) => board.segmentBy.includes(attribute));
  const known = (await Promise.all(segmented.map((board) => knownSegments(board, attribute)))).flat();
  if (known.includes(value)) return undefined;
  const others = known.length ? ` There are scores in: ${[...new Set(known)].slice(0, 10).join(', ')}.` : '';
  return `No score was found in the ${attribute} “${value}”.${others}`;
}

/**
 * Offers the attributes that boards rank by, and the values of the one that is typed.
 * @param {HTMLInputElement} attribute
 * @param {HTMLInputElement} value
 * @param {() => Promise<Board[]>} boards
 */
export function suggestAttribute(attribute, value, boards) {
  const known = () => boards().catch(() => []);
  // One handler, however many values the attribute has.
  attribute.onfocus = async () => {
    suggest(attribute, [...new Set((await known()).flatMap((board) => board.segmentBy))]);
  };
  value.addEventListener('focus', async () => {
    const name = typed(attribute);
    const board = (await known()).find(({ segmentBy }) => segmentBy.includes(name));
    suggest(value, board ? await knownSegments(board, name) : []);
  });
}
