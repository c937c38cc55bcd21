// A user's score over time, as steps: a score holds until the next write.
import { assign, h, setText } from '../shared/dom.js';
import { boardFormatter, describeTime, describeWindow } from './words.js';

/** @typedef {{ time: number, score: number }} Point */

/**
 * @param {string} tag
 * @param {Record<string, unknown>} attributes
 */
function svg(tag, attributes) {
  return assign(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);
}

/**
 * Round values that take in zero and every score, lowest first.
 * @param {number[]} scores
 */
function gridLines(scores) {
  const [low, high] = [Math.min(0, ...scores), Math.max(0, ...scores)];
  const rough = (high - low || 4) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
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
    score: Number(exactScore),
  }));
  // A reset, decay or a write to an ended period leaves the score elsewhere than the last event did.
  const now = { time: Math.max(time, Date.now()), score: Number(present ?? 0) };
  if (now.score !== points[points.length - 1].score) points.push(now);
  const [first, last] = [points[0], points[points.length - 1]];
  const lines = gridLines(points.map((point) => point.score));
  const [bottom, top] = [lines[0], lines[lines.length - 1]];
  const format = boardFormatter(
    board,
    points.map((point) => point.score),
  );
  const formatLine = boardFormatter(board, lines, true);

  // In percent of the plot, which then stretches to any width while its labels keep their size.
  const x = (/** @type {Point} */ point) =>
    last.time > first.time ? (97 * (point.time - first.time)) / (last.time - first.time) : 0;
  const y = (/** @type {number} */ score) => (100 * (top - score)) / (top - bottom);
  const steps = `${points.map((point) => `H${x(point)}V${y(point.score)}`).join('')}H100`;
  const drawing = svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none' });
  drawing.append(
    svg('path', { class: 'grid', d: lines.map((line) => `M0 ${y(line)}H100`).join('') }),
    svg('path', { class: 'area', d: `M0 ${y(0)}${steps}V${y(0)}Z` }),
    svg('path', { class: 'line', d: `M0 ${y(first.score)}${steps}` }),
  );

  const marker = h('span', { class: 'marker' });
  const reading = h('span', { class: 'muted' });
  const mark = (/** @type {Point} */ point) => {
    Object.assign(marker.style, { left: `${x(point)}%`, top: `${y(point.score)}%` });
    setText(reading, `${format(point.score)} on ${describeTime(point.time)}`);
  };
  const label = `Score from ${format(first.score)} to ${format(last.score)} over ${events.length} events`;
  const plot = h('div', { class: 'plot', role: 'img', 'aria-label': label }, drawing, marker);
  plot.onpointerleave = () => mark(last);
  plot.onpointermove = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    mark(points.findLast((point) => x(point) <= (100 * (clientX - left)) / width) ?? first);
  };
  mark(last);

  return h(
    'figure',
    { class: 'chart' },
    h(
      'figcaption',
      { class: 'row spread' },
      h('h2', {}, `Score: ${describeWindow(board.windows[0]).toLowerCase()}`),
      reading,
    ),
    h(
      'div',
      { class: 'scale', 'aria-hidden': 'true' },
      ...lines.toReversed().map((line) => h('span', {}, formatLine(line))),
    ),
    plot,
    h(
      'div',
      { class: 'span', 'aria-hidden': 'true' },
      ...[first, last].map((point) => h('span', {}, describeTime(point.time))),
    ),
  );
}
