// The token that the console and GraphiQL act with. It lasts until the tab closes, or any tab signs out.
import { SERVER } from './api.js';
import { fragmentToken } from './fragment.js';

/**
 * @typedef {object} Session
 * @property {string} token
 * @property {string | null} afterSignOut The last sign-out before it began. The next one ends it.
 * @property {Record<string, any>} drafts Unfinished work, which may hold secrets too.
 */

// Two servers can share an origin under different prefixes.
const SESSION = `rankwire.session:${SERVER.pathname}`;
/** Kept where every tab sees it, also one that was asleep in the browser's history at the time. */
const LAST_SIGN_OUT = `rankwire.signed-out:${SERVER.pathname}`;

/** @returns {Session | undefined} */
function readSession() {
  const session = JSON.parse(sessionStorage.getItem(SESSION) ?? '{}');
  if (session.afterSignOut === localStorage.getItem(LAST_SIGN_OUT)) return session;
  forgetToken();
  return undefined;
}

/** @param {Session} session */
function writeSession(session) {
  sessionStorage.setItem(SESSION, JSON.stringify(session));
}

/** The saved token, after taking a new one out of the address bar, where it could be seen or copied. */
export function sessionToken() {
  const given = fragmentToken();
  if (given) {
    saveToken(given);
    history.replaceState(null, '', location.pathname + location.search);
  }
  return readSession()?.token ?? '';
}

/** @param {string} token */
export function saveToken(token) {
  if (token === readSession()?.token) return;
  writeSession({ token, afterSignOut: localStorage.getItem(LAST_SIGN_OUT), drafts: {} });
}

/** Ends this tab's session only. */
export function forgetToken() {
  sessionStorage.removeItem(SESSION);
}

export function signOutEverywhere() {
  forgetToken();
  localStorage.setItem(LAST_SIGN_OUT, String(Math.random()));
}

/**
 * Calls `check` whenever the token may have changed behind the page's back: in another window, or
 * while the browser kept the page for its Back button.
 * @param {() => void} check
 */
export function whenTokenMayChange(check) {
  addEventListener('storage', check);
  addEventListener('pageshow', ({ persisted }) => persisted && check());
}

/** @param {string} name */
export function readDraft(name) {
  return readSession()?.drafts[name];
}

/**
 * @param {string} name
 * @param {unknown} draft
 */
export function saveDraft(name, draft) {
  const session = readSession();
  if (session) writeSession({ ...session, drafts: { ...session.drafts, [name]: draft } });
}
