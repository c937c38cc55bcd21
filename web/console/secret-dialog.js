// A form in a dialog that makes a secret, and shows it the one time that it can be shown.
import { fill, h } from '../shared/dom.js';
import { form, openDialog } from './dialog.js';
import { button, copyBox } from './parts.js';
import { refresh } from './route.js';

/**
 * @param {object} options
 * @param {string} options.title
 * @param {string} options.submit
 * @param {string} options.advice Shown with the secret.
 * @param {() => Promise<string>} options.create
 * @param {import('../shared/dom.js').Child[]} fields
 */
export function secretDialog({ title, submit, advice, create }, ...fields) {
  openDialog(title, ({ close, reopen }) => {
    const content = h('div');
    const action = async () => {
      const secret = copyBox('Secret', await create());
      const done = h('div', { class: 'row end' }, button('Done', close, 'primary'));
      fill(content, h('div', { class: 'stack' }, h('p', {}, advice), secret.element, done));
      reopen();
      // A second press of Enter then copies the secret, where on Done it would throw it away.
      secret.copy.focus();
      refresh();
    };
    return fill(content, form({ submit, action, onFailure: reopen, cancel: button('Cancel', close) }, ...fields));
  });
}
