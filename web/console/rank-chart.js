// A user's rank in the snapshots of each window that keeps some, with the best rank at the top.
import { h } from '../shared/dom.js';
import { chart, roundStep } from './chart.js';
import { request } from './client.js';
import { messageOf } from './parts.js';
import { counted, describeWindow } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {import('./client.js').User} User
 */

const RANKS = `query ($board: ID, $id: ID!, $window: String) {
  rankHistory(board: $board, userId: $id, window: $window) { at rank }
}`;

/** @type {(board: Board, user: User) => Promise<(HTMLElement | undefined)[]>} */
export function rankCharts(board, user) {
  const charts = board.windows
    .filter((window) => window.history)
    .map(async (window) => {
      try {
        const { rankHistory } = await request(RANKS, { board: board.id, id: user.id, window: window.key });
        return rankChart(window, rankHistory);
      } catch (error) {
        return h('p', { class: 'note' }, `The chart of rank cannot be shown. ${messageOf(error)}`);
      }
    });
  return Promise.all(charts);
}

/**
 * @param {import('./client.js').BoardWindow} window
 * @param {{ at: string, rank: number }[]} history
 */
function rankChart(window, history) {
  if (!history.length) return undefined;
  const ranks = history.map(({ rank }) => rank);
  const lines = gridLines(Math.max(...ranks));
  return chart({
    title: `Rank: ${describeWindow(window).toLowerCase()}`,
    label: `Rank from ${ranks[0]} to ${ranks.at(-1)} over ${counted(ranks.length, 'snapshot')}`,
    points: history.map(({ at, rank }) => ({ time: Date.parse(at), value: rank })),
    lines,
    floor: lines[0],
    format: (rank) => `Rank ${rank.toLocaleString()}`,
    formatLine: (rank) => rank.toLocaleString(),
  });
}

/**
 * Evenly spaced whole ranks, from beyond the worst up to 1.
 * @param {number} worst
 */
function gridLines(worst) {
  const step = Math.max(1, roundStep(worst));
  const count = Math.ceil(worst / step);
  return Array.from({ length: count + 1 }, (_, index) => 1 + (count - index) * step);
}
