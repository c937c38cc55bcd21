// The first page: every board, with its leaders moving.
import { h } from '../shared/dom.js';
import { followBoard, visibilityBadge } from './board-state.js';
import { request, session, WINDOW_NAME_FIELDS } from './client.js';
import { pagedList } from './paged-list.js';
import { emptyState, pageHeader } from './parts.js';
import { link } from './route.js';
import { boardName, describeSegments, describeWindow } from './words.js';

/** @typedef {import('./client.js').Board} Board */

const CARD_FIELDS = `id title visibility windows { ${WINDOW_NAME_FIELDS} } access { segments { attribute value } }`;
const BOARDS = `query ($first: Int, $after: String) {
  boards(first: $first, after: $after) { nodes { ${CARD_FIELDS} } pageInfo { hasNextPage endCursor } }
}`;

/** @type {import('./route.js').View} */
export async function boardsView(_, signal) {
  const cards = h('div', { class: 'cards' });
  const more = await pagedList(cards, {
    pageSize: 24,
    load: async (first, after) => (await request(BOARDS, { first, after })).boards,
    draw(/** @type {Board} */ board) {
      followBoard(board, signal, CARD_FIELDS);
      return boardCard(board);
    },
  });
  const create =
    session.administer && h('a', { class: 'button primary', href: link('new-board') }, 'New board');
  return {
    title: 'Boards',
    content: [
      pageHeader('Boards', 'The leaders of each board, as they change.', create),
      cards.hasChildNodes() ? cards : emptyState('No boards', 'This token has no board to read.'),
      more,
    ],
  };
}

/** @param {Board} board */
function boardCard(board) {
  const name = h('h2', {}, h('a', { href: link('ranking', { board: board.id }) }, boardName(board)));
  const granted = board.access.segments;
  const segment = granted?.[0];
  const scope = [describeWindow(board.windows[0]), segment && describeSegments([segment])].filter(Boolean);
  const leaders = h(/** @type {'div'} */ ('rankwire-board'), {
    board: board.id,
    token: session.token,
    segment: segment && `${segment.attribute}:${segment.value}`,
    rows: 5,
    heading: '',
  });
  return h(
    'article',
    { class: 'panel card' },
    h('div', { class: 'row' }, name, visibilityBadge(board)),
    h('p', { class: 'muted' }, h('code', {}, board.id), ' · ', scope.join(' · ')),
    granted && !segment
      ? emptyState('Nothing to show', 'The token’s segments are not on this board.')
      : leaders,
  );
}
