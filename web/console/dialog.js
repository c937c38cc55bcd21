// Forms that show a refusal beside their button, and dialogs made of them.
import { assign, fill, h } from '../shared/dom.js';
import { session } from './client.js';
import { field, firstInvalid, input, typed } from './fields.js';
import { focusPlace, placeOf } from './focus.js';
import { button, messageOf, toast } from './parts.js';

/**
 * @typedef {import('../shared/dom.js').Child} Child
 * @typedef {object} FormOptions
 * @property {string} submit The button's label.
 * @property {() => unknown} action
 * @property {boolean} [danger]
 */

/**
 * @param {FormOptions & { cancel?: Child, onFailure?: () => void }} options
 * @param {Child[]} content
 */
export function form({ submit, action, danger, cancel, onFailure }, ...content) {
  const problem = h('p', { class: 'problem', role: 'alert' });
  const send = h(
    'button',
    { class: `button primary${danger ? ' danger' : ''}`, 'data-place': submit },
    submit,
  );
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    // A disabled button would drop the keyboard's focus.
    if (send.ariaDisabled) return;
    send.ariaDisabled = 'true';
    fill(problem);
    try {
      const invalid = firstInvalid(element);
      invalid?.control.focus();
      if (invalid) throw new Error(invalid.message);
      await action();
    } catch (error) {
      onFailure?.();
      fill(problem, messageOf(error)).scrollIntoView({ block: 'nearest' });
      if (!element.isConnected) toast(`“${submit}” failed. ${messageOf(error)}`, 'bad');
    }
    send.ariaDisabled = null;
  };
  const oninput = () => assign(element, { 'data-edited': true });
  // The browser's own check would also stop at fields that are hidden, and then say nothing.
  const element = h('form', { class: 'stack', novalidate: true, onsubmit, oninput });
  return fill(element, ...content, problem, h('div', { class: 'row end' }, cancel, send));
}

/**
 * @param {string} title
 * @param {(dialog: { close: () => void, reopen: () => void }) => Child} content `reopen` is for an answer
 *   that must be seen, and came after the dialog was closed.
 */
export function openDialog(title, content) {
  const { token } = session;
  const openedFrom = placeOf(document.activeElement);
  const dialog = h('dialog', { class: 'panel', 'aria-label': title });
  const open = () => {
    if (!dialog.open && session.token === token) document.body.appendChild(dialog).showModal();
  };
  dialog.onclose = () => {
    if (dialog.open) return;
    dialog.remove();
    // The browser can't return the focus to a button that has been redrawn meanwhile.
    if (document.activeElement === document.body) focusPlace(openedFrom);
  };
  fill(dialog, h('h2', {}, title), content({ close: () => dialog.close(), reopen: open }));
  open();
}

/**
 * A form in a dialog, which closes once its action has succeeded.
 * @param {FormOptions & { title: string }} options
 * @param {Child[]} content
 */
export function formDialog(options, ...content) {
  openDialog(options.title, ({ close, reopen }) => {
    const action = async () => {
      await options.action();
      close();
    };
    return form({ ...options, action, onFailure: reopen, cancel: button('Cancel', close) }, ...content);
  });
}

/**
 * For input that is allowed, but is more often a slip. The function that it gives throws each doubt the first
 * time only, so pressing the button again goes on.
 */
export function doubts() {
  const raised = new Set();
  return (/** @type {string | undefined} */ doubt) => {
    if (!doubt || raised.has(doubt)) return;
    raised.add(doubt);
    throw new Error(`${doubt} If that is as you mean it, press again.`);
  };
}

/**
 * Asks before something that cannot be undone.
 * @param {FormOptions & { title: string, consequence: string, id?: string }} options With `id`, the
 *   reader must type it: a reflex click should not be able to erase a board or a person.
 * @param {Child[]} details
 */
export function confirmDialog({ consequence, id, ...options }, ...details) {
  const answer = input('', { required: true });
  const action = () => {
    if (id && typed(answer) !== id.trim()) throw new Error(`That is not the id. Type ${id} to go on.`);
    return options.action();
  };
  formDialog(
    { ...options, action, danger: true },
    h('p', {}, `${consequence} This cannot be undone.`),
    ...details,
    !!id && field('Type the id to confirm', answer, h('code', {}, id)),
  );
}
