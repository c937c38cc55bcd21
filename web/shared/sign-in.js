import { execute } from './api.js';
import { h } from './dom.js';

/**
 * @typedef {object} Identity
 * @property {{ role: string, label: string | null }} viewer
 * @property {{ manageUsers: boolean, administer: boolean }} access
 */

/**
 * Who a token is. Throws if the server does not accept it.
 * @param {string} token
 * @returns {Promise<Identity>}
 */
export function identify(token) {
  return execute(token, '{ viewer { role label } access { manageUsers administer } }');
}

/**
 * A form that asks for a token, and hands it on once the server has accepted it.
 * @param {object} options
 * @param {string} options.title
 * @param {string} [options.problem] Why it is being asked for again.
 * @param {(token: string) => void} options.onToken
 * @param {Node} [options.extra]
 */
export function signInForm({ title, problem = '', onToken, extra }) {
  const input = h('input', {
    class: 'input',
    id: 'token',
    type: 'password',
    required: true,
    autocomplete: 'off',
  });
  const alert = h('p', { class: 'problem', role: 'alert' }, problem);
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const token = input.value.trim().replace(/^Bearer /i, '');
    if (!token) return;
    try {
      await identify(token);
      onToken(token);
    } catch (error) {
      alert.textContent = /** @type {Error} */ (error).message;
    }
  };
  queueMicrotask(() => input.focus());
  return h(
    'form',
    { class: 'panel', onsubmit },
    h('h1', {}, title),
    h(
      'div',
      { class: 'field' },
      h('label', { for: 'token' }, 'Admin key or token'),
      input,
      h(
        'small',
        {},
        'The admin key is RANKWIRE_ADMIN_KEY, or else in the file admin.key of the server’s data directory.',
      ),
    ),
    alert,
    h('button', { class: 'button primary' }, 'Sign in'),
    extra,
  );
}
