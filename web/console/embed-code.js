// The code that puts a widget on a page, in a frame, on a big screen or over a stream.
import { SERVER } from '../shared/api.js';
import { assign, h } from '../shared/dom.js';

/**
 * @param {string} board
 * @param {Record<string, string | undefined>} options
 * @param {string} [token]
 * @returns {Record<string, string>}
 */
export function embedCode(board, options, token) {
  const address = (/** @type {string | undefined} */ mode) => {
    const url = new URL(`embed/${encodeURIComponent(board)}`, SERVER);
    for (const [name, value] of Object.entries({ ...options, mode }))
      if (value) url.searchParams.set(name, value);
    return url.href + (token ? `#token=${encodeURIComponent(token)}` : '');
  };
  // The browser writes the markup, and so escapes the values.
  const widget = assign(document.createElement('rankwire-board'), { board, ...options, token }).outerHTML;
  const zoneNames = options['group-of'] ? 52 : 0;
  const height = 120 + 46 * Number(options.rows ?? 10) + (options.highlight ? 154 : 0) + zoneNames;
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
