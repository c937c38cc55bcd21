// Whether a board admits guests. That opens it to anyone, so saving it asks first.
import { h } from '../shared/dom.js';
import { formDialog } from './dialog.js';

/** @typedef {Record<string, any>} Settings As the board's form reads them. */

/**
 * Saves at once, unless the edit lets guests in.
 * @param {Settings} opened
 * @param {Settings} edited
 * @param {() => Promise<void>} save
 */
export async function askBeforeAdmitting(opened, edited, save) {
  if (opened.players.guests || !edited.players.guests) return save();
  const consequence =
    'Anyone on the internet can then sign in as a guest, read this board even if it is private, and write to ' +
    'it by the players’ rules.';
  formDialog({ title: 'Admit guests?', submit: 'Admit guests', action: save }, h('p', {}, consequence));
}
