import { ApiError } from '../shared/api.js';
import { fill, h } from '../shared/dom.js';
import { fragmentToken } from '../shared/fragment.js';
import { saveToken, sessionToken, signOutEverywhere, whenTokenMayChange } from '../shared/session.js';
import { identify, signInForm } from '../shared/sign-in.js';
import { EXAMPLES } from './examples.js';
import { createFetcher } from './fetcher.js';
import { listFiles, loadFailure, loadFiles } from './libraries.js';
import { forgetStoredHeaders, storage } from './storage.js';

const gate = /** @type {HTMLElement} */ (document.getElementById('gate'));
const editor = /** @type {HTMLElement} */ (document.getElementById('graphiql'));

/**
 * The session's token if the server still accepts it, or else the one that the reader gives.
 * @returns {Promise<string>}
 */
async function chooseToken() {
  const token = sessionToken();
  let problem = '';
  try {
    if (token && (await identify(token))) return token;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    problem = error.message;
  }
  return new Promise((onToken) => {
    const extra = h(
      'button',
      { class: 'button', type: 'button', onclick: () => onToken('') },
      'Continue without a token',
    );
    fill(gate, signInForm({ title: 'Sign in to GraphiQL', problem, onToken, extra }));
  });
}

/** The editor goes at once, so that nothing can be run or read while the page loads again. */
function restart() {
  editor.remove();
  location.reload();
}

/** @param {string} token */
function showEditor(token) {
  const { React, ReactDOM, GraphiQL, graphqlWs } = /** @type {any} */ (window);
  const changeToken = () => {
    if (token) signOutEverywhere();
    restart();
  };
  whenTokenMayChange(() => sessionToken() !== token && restart());
  const links = React.createElement(
    GraphiQL.Logo,
    null,
    // Opened by script, a window inherits the session's token.
    React.createElement(
      'button',
      { onClick: () => open(location.href, '', 'width=1000,height=700') },
      'Second window',
    ),
    React.createElement('a', { href: './' }, 'Console'),
    React.createElement('button', { onClick: changeToken }, token ? 'Sign out' : 'Sign in'),
  );
  const properties = {
    fetcher: createFetcher(token, graphqlWs.createClient),
    defaultTabs: EXAMPLES.map((query) => ({ query })),
    // That setting would write a token typed as a header to the disk.
    showPersistHeadersSettings: false,
    storage,
  };
  ReactDOM.createRoot(editor).render(React.createElement(GraphiQL, properties, links));
  gate.hidden = true;
  editor.hidden = false;
}

// Takes the token out of the address bar before anything can fail, and again if a new one is pasted in.
sessionToken();
addEventListener('hashchange', () => fragmentToken() && restart());
forgetStoredHeaders();

/** @type {import("./libraries.js").LibraryFile[]} */
let files = [];
try {
  files = await listFiles();
  await loadFiles(files);
  const token = await chooseToken();
  saveToken(token);
  showEditor(token);
} catch (error) {
  fill(gate, loadFailure(files, /** @type {Error} */ (error)));
}
