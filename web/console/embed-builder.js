// Builds a board's embed code, beside a preview of it.
import { SERVER } from '../shared/api.js';
import { assign, h, setText } from '../shared/dom.js';
import { createToken, session } from './client.js';
import { field, fieldGrid, input, select } from './fields.js';
import { button, copyBox, panel, toast } from './parts.js';
import { scopePicker } from './scope-picker.js';

const TOKEN_PLACEHOLDER = 'READER_TOKEN';

/** @type {import('./board.js').Tab} */
export function embedTab(board) {
  const isPrivate = board.visibility !== 'PUBLIC';
  const picker = scopePicker(board, {}, update);
  const rows = input(10, { type: 'number', min: 1, max: 1000 });
  const theme = select({ '': 'The reader’s', light: 'Light', dark: 'Dark' });
  const highlight = input('', { placeholder: 'A user id' });
  const token = input('', { placeholder: TOKEN_PLACEHOLDER });
  const preview = document.createElement('rankwire-board');
  const boxes = {
    widget: copyBox('On your page'),
    frame: copyBox('In an iframe'),
    screen: copyBox('On a big screen'),
    overlay: copyBox('Over a stream'),
  };

  function update() {
    const { window, attribute, value, totals } = picker.read();
    const options = {
      rows: rows.value === '10' ? undefined : rows.value || undefined,
      window: board.windows.length > 1 ? window : undefined,
      segment: value && `${attribute}:${value}`,
      totals,
      highlight: highlight.value || undefined,
      theme: theme.value || undefined,
    };
    assign(preview, { board: board.id, ...options, token: token.value || session.token });
    // The console's own token never goes into the code.
    const code = embedCode(board.id, options, isPrivate ? token.value || TOKEN_PLACEHOLDER : undefined);
    for (const [name, box] of Object.entries(boxes)) setText(box.code, code[name]);
  }

  async function createReaderToken() {
    const { attribute, value } = picker.read();
    const segments = value ? [{ attribute, value }] : undefined;
    token.value = await createToken({
      role: 'READER',
      label: 'Embedded widget',
      boards: [board.id],
      segments,
    });
    toast(`Created a token that reads only ${value ? 'this segment' : 'this board'}.`);
    update();
  }

  for (const control of [rows, theme, highlight, token]) control.oninput = update;
  update();
  const options = panel(
    'Options',
    fieldGrid(...picker.fields, field('Rows', rows), field('Theme', theme), field('Highlight', highlight)),
    isPrivate &&
      field(
        'Token',
        h(
          'div',
          { class: 'pair' },
          token,
          session.writesScores && button('Create a reader token', createReaderToken),
        ),
        'This board is private. Everyone who can open your page can read the token in it, so use a reader’s.',
      ),
  );
  return h(
    'div',
    { class: 'columns' },
    h('div', { class: 'stack' }, options, panel('Code', ...Object.values(boxes).map((box) => box.element))),
    h('section', { class: 'preview', 'aria-label': 'Preview' }, preview),
  );
}

/**
 * @param {string} board
 * @param {Record<string, string | undefined>} options
 * @param {string} [token]
 * @returns {Record<string, string>}
 */
function embedCode(board, options, token) {
  const address = (/** @type {string | undefined} */ mode) => {
    const url = new URL(`embed/${encodeURIComponent(board)}`, SERVER);
    for (const [name, value] of Object.entries({ ...options, mode }))
      if (value) url.searchParams.set(name, value);
    return url.href + (token ? `#token=${encodeURIComponent(token)}` : '');
  };
  // The browser writes the markup, and so escapes the values.
  const widget = assign(document.createElement('rankwire-board'), { board, ...options, token }).outerHTML;
  const height = 120 + 46 * Number(options.rows ?? 10) + (options.highlight ? 154 : 0);
  const frame = h('iframe', {
    src: address(undefined),
    title: 'Leaderboard',
    width: 420,
    height,
  });
  // A frame whose colour scheme differs from its page's gets an opaque background.
  frame.style.cssText = 'max-width: 100%; border: 0; color-scheme: normal';
  return {
    widget: `<script src="${new URL('widget.js', SERVER)}"></script>\n${widget}`,
    frame: frame.outerHTML,
    screen: address('screen'),
    overlay: address('overlay'),
  };
}
