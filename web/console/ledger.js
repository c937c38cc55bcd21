// A board's events, newest first. The list holds still, so that the row under the pointer is the one voided.
import { h } from '../shared/dom.js';
import { request } from './client.js';
import { confirmDialog } from './dialog.js';
import { badge, button, emptyState, pagedList, table, toast, userLink } from './parts.js';
import { refresh } from './route.js';
import { boardFormatter, describeTime, OPERATORS } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {object} ScoreEvent
 * @property {string} id
 * @property {string} kind
 * @property {number?} value
 * @property {number?} score
 * @property {string} at
 * @property {boolean} voided
 * @property {string?} voids
 * @property {string?} tokenId
 * @property {import('./client.js').User} user
 */

const EVENTS = `query ($board: ID, $userId: ID, $before: String) {
  scoreEvents(board: $board, userId: $userId, last: 20, before: $before) {
    nodes { id kind value score at voided voids tokenId user { id name metadata } }
    pageInfo { hasNextPage: hasPreviousPage endCursor: startCursor }
  }
}`;
const VOID = 'mutation ($board: ID, $id: ID!) { voidScoreEvents(board: $board, ids: [$id]) { id } }';

/** @type {import('./board.js').Tab} */
export function activityTab(board) {
  return ledgerPanel(board);
}

/**
 * @param {Board} board
 * @param {string} [userId] Only this user's events.
 */
export async function ledgerPanel(board, userId) {
  const grid = table('Events', [
    ['Time', userId ? '' : 'wide'],
    userId ? ['Written by', 'wide muted'] : ['User'],
    ['Change', 'number strong'],
    ['Score after', 'number wide'],
    ['Event', 'number wide muted'],
    ['Undo', 'number fit'],
  ]);
  const loadPage = async (/** @type {string | undefined} */ before) => {
    const { nodes, pageInfo } = (await request(EVENTS, { board: board.id, userId, before })).scoreEvents;
    return { nodes: nodes.reverse(), pageInfo };
  };
  const more = await pagedList(grid.body, loadPage, (/** @type {ScoreEvent} */ event) =>
    grid.row([
      describeTime(event.at),
      userId ? (event.tokenId ?? 'Admin key') : userLink(event.user, board.id),
      h(
        event.voided ? 's' : 'span',
        { title: event.voids && `Undoes event ${event.voids}` },
        describeChange(board, event),
      ),
      event.score == null ? '' : boardFormatter(board, [event.score])(event.score),
      h('code', {}, event.id),
      event.voided
        ? badge('Voided')
        : event.kind in OPERATORS && button('Void', () => confirmVoid(board, event), 'small'),
    ]),
  );
  return h(
    'section',
    { class: 'panel stack' },
    h('div', { class: 'row spread' }, h('h2', {}, 'Events'), button('Refresh', refresh, 'small')),
    grid.body.hasChildNodes()
      ? grid.element
      : emptyState('No events', 'Every accepted write is listed here.'),
    more,
  );
}

/**
 * @param {Board} board
 * @param {ScoreEvent} event
 */
function describeChange(board, { kind, value }) {
  if (kind === 'VOID') return 'Void';
  if (value == null) return 'Removed';
  const amount = boardFormatter(board, [value])(value);
  if (kind === 'INCREMENT') return value < 0 ? amount : `+${amount}`;
  return `${kind === 'SET' ? 'Set to' : 'Submitted'} ${amount}`;
}

/**
 * @param {Board} board
 * @param {ScoreEvent} event
 */
function confirmVoid(board, event) {
  confirmDialog({
    title: 'Void this event?',
    consequence: `The scores of ${event.user.name} become what they would be without “${describeChange(board, event)}” of ${describeTime(event.at)}, in every window and period.`,
    submit: 'Void event',
    async action() {
      await request(VOID, { board: board.id, id: event.id });
      toast('The event is void.');
      refresh();
    },
  });
}
