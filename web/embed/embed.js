// /embed/{board}: one widget, with its attributes in the query string and its token in the fragment.
import { assign } from '../shared/dom.js';
import { fragmentToken } from '../shared/fragment.js';
import { keepFitted } from './fit.js';

// Not `server`, which would let a link show another server's content here; not `token`, which would be logged.
const ATTRIBUTES = [
  ...['rows', 'window', 'periods-ago', 'stage', 'segment', 'totals', 'by', 'highlight', 'neighbours', 'zeros'],
  ...['group-of', 'movement', 'prizes'],
  ...['theme', 'heading', 'avatars', 'format', 'currency', 'decimals', 'unit', 'locale', 'words', 'dir'],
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
// A screen reader picks its voice by the page's language.
if (query.has('words')) document.documentElement.lang = query.get('locale') ?? '';
document.body.append(widget);
addEventListener('hashchange', () => assign(widget, { token: fragmentToken() }));

if (mode === 'screen' || mode === 'overlay') keepFitted(widget, mode);
