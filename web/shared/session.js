// The token that the console and GraphiQL act with. It lasts as long as the browser tab.
import { fragmentToken } from './fragment.js';

const KEY = 'rankwire.token';

/** The saved token, after taking a new one out of the address bar, where it could be seen or copied. */
export function sessionToken() {
  const given = fragmentToken();
  if (given) {
    saveToken(given);
    history.replaceState(null, '', location.pathname + location.search);
  }
  return sessionStorage.getItem(KEY) ?? '';
}

/** @param {string} token Empty to sign out. */
export function saveToken(token) {
  sessionStorage.setItem(KEY, token);
}
