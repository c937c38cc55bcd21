// The headline's results as an SVG that reads on light and dark pages.
import { shown } from './headline.js';
import { figure } from './report.js';

const [WIDTH, LABELS, BARS, TOP, ROW, BAR] = [760, 220, 380, 48, 48, 16];
const COLOURS = { Baseline: '#8c959f', Rankwire: '#2f81f7' };

const text = (x, y, words, more = '') => `<text x="${x}" y="${y}"${more}>${words}</text>`;
const bar = (x, y, width, server) =>
  `<rect x="${x}" y="${y}" width="${width.toFixed(1)}" height="${BAR}" rx="2" fill="${COLOURS[server]}"/>`;

/** Draws each operation's speed as a multiple of the baseline's. */
export function chart(contests) {
  const unit = BARS / Math.max(1, ...contests.map(({ ratio }) => ratio));
  const legend = Object.keys(COLOURS).flatMap((server, index) => [
    bar(LABELS + 110 * index, 14, BAR, server),
    text(LABELS + 110 * index + BAR + 6, 27, server),
  ]);
  const rows = contests.flatMap(({ title, ratio, Baseline, Rankwire }, index) => {
    const y = TOP + ROW * index;
    return [
      text(LABELS - 12, y + BAR + 5, title, ' text-anchor="end"'),
      bar(LABELS, y, unit, 'Baseline'),
      text(Math.round(LABELS + unit + 6), y + 13, shown(Baseline)),
      bar(LABELS, y + BAR + 2, unit * ratio, 'Rankwire'),
      text(
        Math.round(LABELS + unit * ratio + 6),
        y + BAR + 15,
        `${shown(Rankwire)} (${figure(ratio)}×)`,
        ' font-weight="600"',
      ),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${TOP + ROW * contests.length}" role="img"`,
    ' font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">',
    "<title>Speed as a multiple of the baseline's; longer is faster</title>",
    '<rect width="100%" height="100%" rx="8" fill="#fff"/>',
    ...legend,
    text(LABELS + 230, 27, 'Longer is faster'),
    ...rows,
    '</svg>\n',
  ].join('\n');
}
