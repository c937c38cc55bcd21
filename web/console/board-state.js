// Whether a board is open and who may read it, and how a page that shows it stays true.
import { sameJson } from '../shared/json.js';
import { BOARD_FIELDS, live, session } from './client.js';
import { badge } from './parts.js';
import { refresh } from './route.js';
import { describeTime } from './words.js';

/** @typedef {import('./client.js').Board} Board */

/** A longer timer would overflow, and fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** @param {Board} board */
function hasYetToOpen({ opensAt }) {
  return !!opensAt && Date.now() < Date.parse(opensAt);
}

/** @param {Board} board */
export function hasClosed({ closesAt }) {
  return !!closesAt && Date.now() >= Date.parse(closesAt);
}

/**
 * Whether this token may write to it now.
 * @param {Board} board
 */
export function takesWrites(board) {
  return board.access.manageScores && (session.administer || !(hasYetToOpen(board) || hasClosed(board)));
}

/** @param {Board} board */
export function openingBadge(board) {
  if (hasClosed(board)) return badge('Closed', 'warn');
  return hasYetToOpen(board) && badge(`Opens ${describeTime(board.opensAt ?? '')}`, 'warn');
}

/** @param {Board} board */
export function visibilityBadge({ visibility }) {
  return visibility === 'PUBLIC' ? badge('Public', 'good') : badge('Private');
}

/**
 * Draws the page again when the board is edited, cleared, deleted, opens or closes, unless that would
 * throw away what someone is typing into its settings.
 * @param {Board} board
 * @param {AbortSignal} signal
 * @param {string} [fields] Those that `board` was read with.
 */
export function followBoard(board, signal, fields = BOARD_FIELDS) {
  const redraw = () => !signal.aborted && !document.querySelector('main form[data-edited]') && refresh();
  // Long numbers in the metadata come rounded over the socket.
  const shown = JSON.parse(JSON.stringify(board));
  live(signal, {
    query: `subscription ($id: ID) { board(id: $id) { ${fields} } }`,
    variables: { id: board.id },
    onData: (data) => sameJson(data.board, shown) || redraw(),
    onFailure: ({ code }) => ['NOT_FOUND', 'FORBIDDEN'].includes(code) && redraw(),
  });
  for (const time of [board.opensAt, board.closesAt]) {
    const wait = Date.parse(time ?? '') - Date.now();
    if (wait > 0 && wait < LONGEST_TIMER_MS) setTimeout(redraw, wait + 1);
  }
}
