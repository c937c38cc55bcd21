// /embed/{board}: one widget, with its attributes in the query string and its token in the fragment.
import { assign } from '../shared/dom.js';
import { fragmentToken } from '../shared/fragment.js';

// Not `server`, which would let a link show another server's content here; not `token`, which would be logged.
const ATTRIBUTES = [
  ...['rows', 'window', 'periods-ago', 'segment', 'totals', 'highlight', 'neighbours'],
  ...['theme', 'heading', 'avatars', 'format', 'currency', 'decimals', 'unit', 'locale'],
];

const query = new URLSearchParams(location.search);
const mode = query.get('mode') ?? (self === top ? 'page' : 'frame');
const board = decodeURIComponent(location.pathname.slice(location.pathname.lastIndexOf('/') + 1));
const theme = query.get('theme') ?? (mode === 'overlay' ? 'dark' : null);
const widget = assign(document.createElement('rankwire-board'), {
  ...Object.fromEntries(ATTRIBUTES.map((name) => [name, query.get(name)])),
  board,
  theme,
  token: fragmentToken(),
});

document.title = query.get('heading') || board;
assign(document.documentElement, { 'data-mode': mode, 'data-theme': theme });
document.body.append(widget);
addEventListener('hashchange', () => assign(widget, { token: fragmentToken() }));

if (mode === 'screen') {
  const observer = new ResizeObserver(() => requestAnimationFrame(fitToScreen));
  observer.observe(widget);
  observer.observe(document.body);
}

/** Tells the style sheet how many lines tall the widget is, from which it works out the largest type. */
function fitToScreen() {
  const lines = widget.offsetHeight / parseFloat(getComputedStyle(widget).fontSize);
  const current = Number(widget.style.getPropertyValue('--lines'));
  // Rounding to pixels changes the measure a little at each size, which must not start another round.
  if (Math.abs(lines - current) > 0.5) widget.style.setProperty('--lines', String(lines));
}
