// The first page: every board, with its leaders moving.
import { h } from '../shared/dom.js';
import { visibilityBadge } from './board.js';
import { BOARD_FIELDS, request, session } from './client.js';
import { emptyState, pagedList, pageHeader } from './parts.js';
import { link } from './route.js';
import { boardName, describeWindow } from './words.js';

const BOARDS = `query ($after: String) {
  boards(first: 24, after: $after) { nodes { ${BOARD_FIELDS} } pageInfo { hasNextPage endCursor } }
}`;

/** @type {import('./route.js').View} */
export async function boardsView() {
  const cards = h('div', { class: 'cards' });
  const more = await pagedList(cards, async (after) => (await request(BOARDS, { after })).boards, boardCard);
  const create = session.isAdmin && h('a', { class: 'button primary', href: link('new-board') }, 'New board');
  return {
    title: 'Boards',
    content: [
      pageHeader('Boards', 'The leaders of each board, as they change.', create),
      cards.hasChildNodes() ? cards : emptyState('No boards', 'This token has no board to read.'),
      more,
    ],
  };
}

/** @param {import('./client.js').Board} board */
function boardCard(board) {
  const name = h('h2', {}, h('a', { href: link('ranking', { board: board.id }) }, boardName(board)));
  return h(
    'article',
    { class: 'panel card' },
    h('div', { class: 'row' }, name, visibilityBadge(board)),
    h('p', { class: 'muted' }, h('code', {}, board.id), ' · ', describeWindow(board.windows[0])),
    h(/** @type {'div'} */ ('rankwire-board'), {
      board: board.id,
      token: session.token,
      rows: 5,
      heading: '',
    }),
  );
}
