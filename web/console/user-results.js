// A user's places in a board's final rankings, with what they won. Like the ledger, the list holds still.
import { h } from '../shared/dom.js';
import { request } from './client.js';
import { pagedList } from './paged-list.js';
import { badge, emptyState, messageOf, panel, row, table } from './parts.js';
import { describePeriod, describePrize, describeTime, describeWindow, formatScore } from './words.js';
import { outcomeBadge } from './zone.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {object} FinalResult
 * @property {string} id
 * @property {string} window
 * @property {import('./client.js').Period?} period
 * @property {number} rank
 * @property {string} exactScore
 * @property {string?} tier
 * @property {import('./zone.js').Zone?} zone
 * @property {unknown} prize
 * @property {string?} claimedAt
 */

const TITLE = 'Final results';
const RESULTS = `query ($board: ID, $id: ID!, $first: Int, $after: String) {
  finalResults(board: $board, userId: $id, first: $first, after: $after) {
    nodes { id window period { startsAt endsAt } rank exactScore tier zone prize claimedAt }
    pageInfo { hasNextPage endCursor }
  }
}`;

/**
 * Nothing, for a user who has none.
 * @param {Board} board
 * @param {import('./client.js').User} user
 */
export async function finalResultsPanel(board, user) {
  const grid = table(TITLE, [['Ranking'], ['Prize'], ['Rank', 'number'], ['Score', 'number strong']]);
  try {
    const more = await pagedList(grid.body, {
      name: 'results',
      pageSize: 10,
      load: async (first, after) =>
        (await request(RESULTS, { board: board.id, id: user.id, first, after })).finalResults,
      draw: (/** @type {FinalResult} */ result) =>
        grid.row([
          rankingOf(result, board),
          prizeOf(result),
          result.rank.toLocaleString(),
          formatScore(board, result.exactScore),
        ]),
    });
    return grid.body.hasChildNodes() ? panel(TITLE, grid.element, more) : undefined;
  } catch (error) {
    return panel(TITLE, emptyState('They cannot be shown', messageOf(error)));
  }
}

/** @type {(result: FinalResult, board: Board) => HTMLElement} */
function rankingOf({ window: key, period, tier, zone }, board) {
  const window = board.windows.find((each) => each.key === key);
  const dates = period && h('div', { class: 'muted detail' }, describePeriod(period, board.timeZone));
  const name = window ? describeWindow(window) : key;
  if (!tier) return h('div', {}, name, dates);
  const inTier = h('span', { class: 'breaks' }, `${name} · `, h('bdi', {}, tier));
  return h('div', {}, row(inTier, outcomeBadge(zone)), dates);
}

/** @param {FinalResult} result */
function prizeOf({ prize, claimedAt }) {
  if (prize == null) return '–';
  const claim = claimedAt ? badge(`Claimed ${describeTime(claimedAt)}`, 'good') : badge('Not claimed', 'warn');
  return row(h('bdi', { class: 'breaks' }, describePrize(prize)), claim);
}
