// Forms that show the server's refusal beside their button, and dialogs made of them.
import { fill, h } from '../shared/dom.js';
import { field, input } from './fields.js';
import { button, messageOf } from './parts.js';

/**
 * @typedef {import('../shared/dom.js').Child} Child
 * @typedef {object} FormOptions
 * @property {string} submit The button's label.
 * @property {() => unknown} action
 * @property {boolean} [danger]
 */

/**
 * @param {FormOptions & { cancel?: Child }} options
 * @param {Child[]} content
 */
export function form({ submit, action, danger, cancel }, ...content) {
  const problem = h('p', { class: 'problem', role: 'alert' });
  const send = h('button', { class: `button primary${danger ? ' danger' : ''}` }, submit);
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    send.disabled = true;
    fill(problem);
    try {
      await action();
    } catch (error) {
      fill(problem, messageOf(error)).scrollIntoView({ block: 'nearest' });
    }
    send.disabled = false;
  };
  return h(
    'form',
    { class: 'stack', onsubmit },
    ...content,
    problem,
    h('div', { class: 'row end' }, cancel, send),
  );
}

/**
 * @param {string} title
 * @param {(close: () => void) => Child} content
 */
export function openDialog(title, content) {
  const dialog = h('dialog', { class: 'panel', 'aria-label': title, onclose: () => dialog.remove() });
  document.body.append(
    fill(
      dialog,
      h('h2', {}, title),
      content(() => dialog.close()),
    ),
  );
  dialog.showModal();
}

/**
 * A form in a dialog, which closes once its action has succeeded.
 * @param {FormOptions & { title: string }} options
 * @param {Child[]} content
 */
export function formDialog(options, ...content) {
  openDialog(options.title, (close) => {
    const action = async () => {
      await options.action();
      close();
    };
    return form({ ...options, action, cancel: button('Cancel', close) }, ...content);
  });
}

/**
 * Asks before something that cannot be undone.
 * @param {FormOptions & { title: string, consequence: string, id?: string }} options With `id`, the
 *   reader must type it: a reflex click should not be able to erase a board or a person.
 */
export function confirmDialog({ consequence, id, ...options }) {
  const typed = input('', { required: true });
  const action = () => {
    if (id && typed.value !== id) throw new Error(`That is not the id. Type ${id} to go on.`);
    return options.action();
  };
  formDialog(
    { ...options, action, danger: true },
    h('p', {}, `${consequence} This cannot be undone.`),
    !!id && field('Type the id to confirm', typed, h('code', {}, id)),
  );
}
