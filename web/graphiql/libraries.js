// Loads GraphiQL and what it needs, from wherever the server says that they are.
import { h } from '../shared/dom.js';

/** @typedef {{ package: string, version: string, url: string, integrity?: string }} LibraryFile */

const PATIENCE_MS = 15_000;

/** @returns {Promise<LibraryFile[]>} */
export async function listFiles() {
  return (await fetch(new URL('files.json', import.meta.url))).json();
}

/**
 * Rejects with the address of the first file that fails. A firewall may drop a request without
 * refusing it, hence the time limit.
 * @param {LibraryFile[]} files
 */
export function loadFiles(files) {
  return Promise.all(
    files.map(
      ({ url, integrity }) =>
        new Promise((onload, reject) => {
          const onerror = () => reject(new Error(`${url} did not load.`));
          const attributes = { integrity, crossorigin: 'anonymous', onload, onerror };
          setTimeout(onerror, PATIENCE_MS);
          document.head.append(
            url.endsWith('.css')
              ? h('link', { ...attributes, rel: 'stylesheet', href: url })
              : // Fetched together, but run in order.
                Object.assign(h('script', { ...attributes, src: url }), { async: false }),
          );
        }),
    ),
  );
}

/**
 * What to do when the files cannot be had.
 * @param {LibraryFile[]} files
 * @param {Error} error
 */
export function loadFailure(files, error) {
  const packages = new Set(files.map((file) => `${file.package}@${file.version}`));
  return h(
    'div',
    { class: 'panel', role: 'alert' },
    h('h1', {}, 'GraphiQL could not load'),
    h('p', { class: 'problem' }, error.message),
    h(
      'p',
      {},
      'If this network cannot reach the CDN, install these versions beside the server, and start it with their folder:',
    ),
    h(
      'pre',
      { class: 'code' },
      `npm install ${[...packages].join(' ')}\n\nrankwire --graphiql-assets node_modules`,
    ),
    h('p', {}, 'The API at /graphql and the console do not need these files.'),
    h('button', { class: 'button primary', onclick: () => location.reload() }, 'Try again'),
    h('a', { class: 'button', href: './' }, 'Open the console'),
  );
}
