// A user's score over time, as steps: a score holds until the next write.
import { chart, roundStep } from './chart.js';
import { boardFormatter, describeWindow } from './words.js';

/**
 * Round values that take in zero and every score, lowest first.
 * @param {number[]} scores
 */
function gridLines(scores) {
  const [low, high] = [Math.min(0, ...scores), Math.max(0, ...scores)];
  const step = roundStep(high - low);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first);
  return Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
}

/**
 * @param {import('./client.js').Board} board
 * @param {{ at: string, exactScore: string? }[]} events In the order of commit.
 * @param {string} [present] The score in the first window now, if there is one.
 */
export function scoreChart(board, events, present) {
  if (!events.length) return undefined;
  // Scores follow the order of commit, so a late write is drawn where it arrived.
  let time = -Infinity;
  const points = events.map(({ at, exactScore }) => ({
    time: (time = Math.max(time, Date.parse(at))),
    value: Number(exactScore),
  }));
  // A reset, decay or a write to an ended period leaves the score elsewhere than the last event did.
  const now = { time: Math.max(time, Date.now()), value: Number(present ?? 0) };
  if (now.value !== points[points.length - 1].value) points.push(now);
  const scores = points.map((point) => point.value);
  const lines = gridLines(scores);
  const format = boardFormatter(board, scores);
  return chart({
    title: `Score: ${describeWindow(board.windows[0]).toLowerCase()}`,
    label: `Score from ${format(scores[0])} to ${format(scores[scores.length - 1])} over ${events.length} events`,
    points,
    lines,
    floor: 0,
    format,
    formatLine: boardFormatter(board, lines, true),
  });
}
