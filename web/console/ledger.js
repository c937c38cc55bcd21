// A board's events, newest first. The list holds still, so that the row under the pointer is the one voided.
import { h } from '../shared/dom.js';
import { request } from './client.js';
import { confirmDialog } from './dialog.js';
import { pagedList } from './paged-list.js';
import { badge, button, emptyState, table, toast, userLink } from './parts.js';
import { refresh } from './route.js';
import { describeTiebreaks, describeTime, formatScore, inStage, OPERATORS, signed } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {import('./client.js').Score} Score
 * @typedef {object} ScoreEvent
 * @property {string} id
 * @property {string} kind
 * @property {Score?} value
 * @property {Score[]} tiebreaks
 * @property {Score?} score
 * @property {string} at
 * @property {boolean} voided
 * @property {ScoreEvent?} voidedEvent
 * @property {string?} tokenId
 * @property {string?} ref
 * @property {string?} stage
 * @property {import('./client.js').User} user
 */

const EVENTS = `query ($board: ID, $userId: ID, $last: Int, $before: String) {
  scoreEvents(board: $board, userId: $userId, last: $last, before: $before) {
    nodes {
      id kind value tiebreaks score at voided tokenId ref stage
      user { id name metadata } voidedEvent { kind value at }
    }
    pageInfo { hasNextPage: hasPreviousPage endCursor: startCursor }
  }
}`;
const VOID = 'mutation ($board: ID, $id: ID!) { voidScoreEvents(board: $board, ids: [$id]) { id } }';

/**
 * @param {Board} board
 * @param {string} [userId] Only this user's events.
 */
export async function ledgerPanel(board, userId) {
  const grid = table('Events', [
    ['Time', userId ? '' : 'wide'],
    userId ? ['Written by', 'wide muted'] : ['User'],
    ['Change', 'number strong'],
    [board.stages ? 'Stage score after' : 'Score after', 'number wide'],
    ['Event', 'number wide muted'],
    ['Undo', 'number fit'],
  ]);
  const more = await pagedList(grid.body, {
    pageSize: 20,
    async load(last, before) {
      const { scoreEvents } = await request(EVENTS, { board: board.id, userId, last, before });
      return { ...scoreEvents, nodes: scoreEvents.nodes.reverse() };
    },
    draw: (/** @type {ScoreEvent} */ event) =>
      grid.row([
        describeTime(event.at),
        userId ? (event.tokenId ?? 'Admin key') : userLink(event.user, board.id),
        changeCell(board, event),
        event.score == null ? '' : formatScore(board, event.score),
        h('code', {}, event.id),
        event.voided
          ? badge('Voided')
          : event.kind in OPERATORS && button('Void', () => confirmVoid(board, event), 'small'),
      ]),
  });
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
function changeCell(board, event) {
  const undone = event.voidedEvent && `from ${describeTime(event.voidedEvent.at)}`;
  const details = [
    event.stage && `stage ${event.stage}`,
    undone,
    describeTiebreaks(board, event.tiebreaks),
    event.ref && `ref ${event.ref}`,
  ].filter(Boolean);
  return h(
    'div',
    {},
    h(event.voided ? 's' : 'span', {}, describeChange(board, event)),
    ...details.map((detail) => h('div', { class: 'muted detail' }, detail)),
  );
}

/**
 * @param {Board} board
 * @param {ScoreEvent} event
 * @returns {string}
 */
function describeChange(board, { kind, value, voidedEvent }) {
  if (voidedEvent) return `Undid “${describeChange(board, voidedEvent)}”`;
  if (value == null) return kind === 'VOID' ? 'Undid a removal' : 'Removed';
  if (kind === 'INCREMENT') return signed(board, value);
  return `${{ SET: 'Set to', BEST: 'Submitted' }[kind] ?? 'Undid'} ${formatScore(board, value)}`;
}

/**
 * @param {Board} board
 * @param {ScoreEvent} event
 */
function confirmVoid(board, event) {
  confirmDialog({
    title: 'Void this event?',
    consequence: `The scores of ${event.user.name} become what they would be without “${describeChange(board, event)}”${inStage(event.stage)} of ${describeTime(event.at)}, in every window and period that is not final.`,
    submit: 'Void event',
    async action() {
      await request(VOID, { board: board.id, id: event.id });
      toast('The event is void.');
      refresh();
    },
  });
}
