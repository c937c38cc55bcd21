// The frame of a board's pages: its name, its actions and the tabs that the token may use.
import { h } from '../shared/dom.js';
import { followBoard, openingBadge, takesWrites, visibilityBadge } from './board-state.js';
import { loadBoard, session } from './client.js';
import { embedTab } from './embed-builder.js';
import { input, typed } from './fields.js';
import { ledgerPanel } from './ledger.js';
import { badge, button, emptyState, pageHeader, row } from './parts.js';
import { rankingTab } from './ranking.js';
import { rebuildStatus } from './rebuild-status.js';
import { currentRoute, go, link } from './route.js';
import { scoreDialog } from './score-dialog.js';
import { settingsTab } from './settings.js';
import { webhooksTab } from './webhooks.js';
import { boardName, ORDERS } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {(board: Board, params: import('./route.js').Params, signal: AbortSignal) => Node | Promise<Node>} Tab
 */

const hasRankings = (/** @type {Board} */ { access }) => access.segments?.length !== 0;

/** @type {{ page: string, label: string, draw: Tab, isOffered: (board: Board) => boolean }[]} */
export const TABS = [
  { page: 'ranking', label: 'Ranking', draw: rankingTab, isOffered: hasRankings },
  {
    page: 'activity',
    label: 'Activity',
    draw: (board) => ledgerPanel(board),
    isOffered: (board) => board.access.manageScores,
  },
  { page: 'embed', label: 'Embed', draw: embedTab, isOffered: hasRankings },
  { page: 'webhooks', label: 'Webhooks', draw: webhooksTab, isOffered: () => session.administer },
  { page: 'settings', label: 'Settings', draw: settingsTab, isOffered: () => session.administer },
];

/** @type {import('./route.js').View} */
export async function boardView(params, signal) {
  const board = await loadBoard(params.board ?? 'default');
  const header = pageHeader(
    boardName(board),
    row(h('code', {}, board.id), visibilityBadge(board), badge(ORDERS[board.order]), openingBadge(board)),
    session.manageUsers && userSearch(board),
    takesWrites(board) && button('Add score', () => scoreDialog(board), 'primary'),
  );

  const offered = TABS.filter((tab) => tab.isOffered(board));
  const current = offered.find((tab) => tab.page === currentRoute().page);
  const links = offered.map((tab) =>
    h(
      'a',
      { href: link(tab.page, { board: board.id }), 'aria-current': tab === current && 'page' },
      tab.label,
    ),
  );
  const content =
    (await current?.draw(board, params, signal)) ??
    emptyState('This token may not see that', 'Sign in with another, or ask an admin for one.');
  followBoard(board, signal);
  return {
    title: boardName(board),
    content: [
      header,
      h('nav', { class: 'tabs', 'aria-label': 'Board' }, ...links),
      session.administer && rebuildStatus(board, signal),
      content,
    ],
  };
}

/** @param {Board} board */
function userSearch(board) {
  const label = 'Find a user';
  const search = input('', { type: 'search', placeholder: label, 'aria-label': label, 'data-place': label });
  // If the page is being redrawn, someone may be typing in the field that this one replaces.
  search.value = document.querySelector('[role=search]')?.querySelector('input')?.value ?? '';
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    go('users', { search: typed(search), board: board.id });
  };
  return h('form', { role: 'search', onsubmit }, search);
}
