// Addresses read `#/page?name=value`. Ids are opaque, so they go in the query, never in the path.

/**
 * @typedef {Record<string, string | undefined>} Params
 * @typedef {{ title: string, content: import('../shared/dom.js').Child[] }} Page
 * @typedef {(params: Params, signal: AbortSignal) => Promise<Page>} View `signal` aborts on leaving the page.
 */

/**
 * @param {string} page
 * @param {Params} [params]
 */
export function link(page, params = {}) {
  const given = /** @type {string[][]} */ (Object.entries(params).filter(([, value]) => value));
  return `#/${page}${given.length ? `?${new URLSearchParams(given)}` : ''}`;
}

export function currentRoute() {
  const [, page = '', query] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { page: page || 'boards', params: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * @param {string} page
 * @param {Params} [params]
 */
export function go(page, params) {
  location.hash = link(page, params);
}

/**
 * Keeps the address in step with a page's controls, without drawing the page again.
 * @param {Params} params
 */
export function remember(params) {
  history.replaceState(null, '', link(currentRoute().page, params));
}

/** Draws the page again, from fresh data. */
export function refresh() {
  dispatchEvent(new Event('hashchange'));
}
