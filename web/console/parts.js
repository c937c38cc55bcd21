// The pieces that every page is made of.
import { drawAvatar } from '../shared/avatar.js';
import { fill, h } from '../shared/dom.js';
import { link } from './route.js';

/**
 * @typedef {import('../shared/dom.js').Child} Child
 * @typedef {'' | 'good' | 'warn' | 'bad' | 'accent'} Tone
 */

const TOAST_MS = 5000;
const PAUSE_MS = 200;

export const toasts = h('div', { class: 'toasts', role: 'status' });

/**
 * @param {string} text
 * @param {'' | 'bad'} [tone]
 */
export function toast(text, tone = '') {
  const note = toasts.appendChild(h('div', { class: `toast ${tone}` }, text));
  setTimeout(() => note.remove(), tone === 'bad' ? 3 * TOAST_MS : TOAST_MS);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Runs an action that has no form to show its error in.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(messageOf(error), 'bad');
  }
}

/**
 * Runs `action` once for a burst of calls, such as someone's typing.
 * @param {() => unknown} action
 * @param {{ isPostponed?: boolean }} [options] Whether each call starts the wait again.
 */
export function afterPause(action, { isPostponed = true } = {}) {
  /** @type {number | undefined} */
  let timer;
  return () => {
    if (timer && !isPostponed) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = undefined;
      action();
    }, PAUSE_MS);
  };
}

/**
 * The second click of a double click lands on whatever the first one brought up: Show where Hide was, or a
 * dialog's last word. Only buttons of the class `repeats` take it.
 */
export function ignoreDoubleClicks() {
  const ignore = (/** @type {MouseEvent} */ event) => {
    const target = /** @type {Element} */ (event.target);
    if (event.detail < 2 || !target.closest('button:not(.repeats)')) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('click', ignore, { capture: true });
}

/**
 * A button that ignores clicks while its action runs.
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [look] Any of `primary`, `danger`, `small` and `repeats`.
 */
export function button(label, action, look = '') {
  let busy = false;
  const onclick = async () => {
    if (busy || element.ariaDisabled) return;
    busy = true;
    await attempt(action);
    busy = false;
  };
  const element = h(
    'button',
    { class: `button ${look}`, type: 'button', 'data-place': label, onclick },
    label,
  );
  return element;
}

/**
 * Unlike `disabled`, this leaves a button the keyboard's focus.
 * @param {HTMLButtonElement} element
 * @param {boolean} isEnabled
 */
export function enable(element, isEnabled) {
  element.ariaDisabled = isEnabled ? null : 'true';
}

/**
 * @param {string} text
 * @param {Tone} [tone]
 */
export function badge(text, tone = '') {
  return h('span', { class: `badge ${tone}` }, text);
}

/** @param {Child[]} children */
export function row(...children) {
  return h('div', { class: 'row' }, ...children);
}

/**
 * @param {Child} title
 * @param {Child} summary
 * @param {Child[]} actions
 */
export function pageHeader(title, summary, ...actions) {
  const words = h('div', {}, h('h1', {}, title), h('div', { class: 'muted' }, summary));
  return h('div', { class: 'page-header' }, words, row(...actions));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function panel(title, ...children) {
  return h('section', { class: 'panel stack' }, h('h2', {}, title), ...children);
}

/**
 * @param {string} title
 * @param {string} advice
 * @param {Child} [action]
 */
export function emptyState(title, advice, action) {
  return h('div', { class: 'empty' }, h('strong', {}, title), h('p', { class: 'muted' }, advice), action);
}

/**
 * A column's class is `number` to align it right, `fit` to keep it narrow, and `wide` to drop it on a phone.
 * @param {string} label
 * @param {[heading: string, className?: string][]} columns
 */
export function table(label, columns) {
  const head = h(
    'tr',
    {},
    ...columns.map(([heading, look]) => h('th', { class: look, scope: 'col' }, heading)),
  );
  const body = h('tbody');
  return {
    element: h('div', { class: 'scroller' }, h('table', { 'aria-label': label }, h('thead', {}, head), body)),
    body,
    row: (/** @type {Child[]} */ cells) =>
      h('tr', {}, ...cells.map((cell, index) => h('td', { class: columns[index][1] }, cell))),
  };
}

/** @param {import('./client.js').User} user */
export function avatarOf(
  { id, name, metadata },
  element = h('span', { class: 'avatar', 'aria-hidden': 'true' }),
) {
  return drawAvatar(element, id, name, metadata?.avatar);
}

/**
 * @param {import('./client.js').User} user
 * @param {string} [board] The board that their page opens on.
 */
export function userLink(user, board) {
  return h(
    'a',
    { class: 'person', href: link('user', { id: user.id, board }) },
    avatarOf(user),
    h('bdi', {}, user.name),
  );
}

/**
 * Text to be copied, with a button that does it.
 * @param {string} label
 * @param {string} [text]
 */
export function copyBox(label, text = '') {
  const code = h('pre', { class: 'code' }, text);
  const copy = button(
    'Copy',
    async () => {
      getSelection()?.selectAllChildren(code);
      // The clipboard API is missing on plain HTTP, which is how a server on a private network is reached.
      fill(copy, document.execCommand('copy') ? 'Copied' : 'Selected');
      setTimeout(() => fill(copy, 'Copy'), TOAST_MS / 2);
    },
    'small',
  );
  const element = h(
    'div',
    { class: 'copy-box', role: 'group', 'aria-label': label },
    row(h('strong', {}, label), copy),
    code,
  );
  return { element, code, copy };
}
