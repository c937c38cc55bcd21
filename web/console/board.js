// The frame of a board's pages: its name, its actions and its tabs.
import { h } from '../shared/dom.js';
import { loadBoard, session } from './client.js';
import { input } from './fields.js';
import { badge, button, pageHeader, row } from './parts.js';
import { currentRoute, go, link } from './route.js';
import { scoreDialog } from './score-dialog.js';
import { boardName, ORDERS } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {(board: Board, params: import('./route.js').Params, signal: AbortSignal) => Node | Promise<Node>} Tab
 */

/** @param {Board} board */
export function visibilityBadge({ visibility }) {
  return visibility === 'PUBLIC' ? badge('Public', 'good') : badge('Private');
}

/**
 * @param {Tab} tab
 * @returns {import('./route.js').View}
 */
export function boardView(tab) {
  return async (params, signal) => {
    const board = await loadBoard(params.board ?? 'default');
    const header = pageHeader(
      boardName(board),
      row(
        h('code', {}, board.id),
        visibilityBadge(board),
        badge(ORDERS[board.order]),
        isClosed(board) && badge('Closed', 'warn'),
      ),
      session.managesUsers && userSearch(board),
      session.writesScores && button('Add score', () => scoreDialog(board), 'primary'),
    );
    return { title: boardName(board), content: [header, tabs(board), await tab(board, params, signal)] };
  };
}

/** @param {Board} board */
function isClosed({ opensAt, closesAt }) {
  return Date.now() < Date.parse(opensAt ?? '') || Date.now() >= Date.parse(closesAt ?? '');
}

/** @param {Board} board */
function userSearch(board) {
  const search = input('', { type: 'search', placeholder: 'Find a user', 'aria-label': 'Find a user' });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    go('users', { search: search.value, board: board.id });
  };
  return h('form', { role: 'search', onsubmit }, search);
}

/** @param {Board} board */
function tabs(board) {
  const tab = (/** @type {string} */ label) => {
    const page = label.toLowerCase();
    return h(
      'a',
      { href: link(page, { board: board.id }), 'aria-current': currentRoute().page === page && 'page' },
      label,
    );
  };
  return h(
    'nav',
    { class: 'tabs', 'aria-label': 'Board' },
    tab('Ranking'),
    session.writesScores && tab('Activity'),
    tab('Embed'),
    session.isAdmin && tab('Settings'),
  );
}
