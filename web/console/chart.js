// A value over time, as steps: each holds until the next.
import { assign, h, setText } from '../shared/dom.js';
import { describeTime } from './words.js';

/** @typedef {{ time: number, value: number }} Point */

/**
 * @param {string} tag
 * @param {Record<string, unknown>} attributes
 */
function svg(tag, attributes) {
  return assign(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);
}

/**
 * A round distance between grid lines, of which about four cover this range.
 * @param {number} range
 */
export function roundStep(range) {
  const rough = (range || 4) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

/**
 * @param {object} options
 * @param {string} options.title
 * @param {string} options.label What a screen reader is told in place of the drawing.
 * @param {Point[]} options.points At least one, oldest first.
 * @param {number[]} options.lines The values of the grid lines, from the bottom one up.
 * @param {number} options.floor The value that the shading reaches to.
 * @param {(value: number) => string} options.format
 * @param {(value: number) => string} options.formatLine
 */
export function chart({ title, label, points, lines, floor, format, formatLine }) {
  const [first, last] = [points[0], points[points.length - 1]];
  const [bottom, top] = [lines[0], lines[lines.length - 1]];

  // In percent of the plot, which then stretches to any width while its labels keep their size.
  const x = (/** @type {Point} */ point) =>
    last.time > first.time ? (97 * (point.time - first.time)) / (last.time - first.time) : 0;
  const y = (/** @type {number} */ value) => (100 * (top - value)) / (top - bottom);
  const steps = `${points.map((point) => `H${x(point)}V${y(point.value)}`).join('')}H100`;
  const drawing = svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none' });
  drawing.append(
    svg('path', { class: 'grid', d: lines.map((line) => `M0 ${y(line)}H100`).join('') }),
    svg('path', { class: 'area', d: `M0 ${y(floor)}${steps}V${y(floor)}Z` }),
    svg('path', { class: 'line', d: `M0 ${y(first.value)}${steps}` }),
  );

  const marker = h('span', { class: 'marker' });
  const reading = h('span', { class: 'muted' });
  const mark = (/** @type {Point} */ point) => {
    Object.assign(marker.style, { left: `${x(point)}%`, top: `${y(point.value)}%` });
    setText(reading, `${format(point.value)} on ${describeTime(point.time)}`);
  };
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
    h('figcaption', { class: 'row spread' }, h('h2', {}, title), reading),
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
