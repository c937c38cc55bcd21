// The fields of a window's or a tier's prizes.
import { assign, h } from '../shared/dom.js';
import { parseJson } from '../shared/json.js';
import { field, input, listInput, select } from './fields.js';

/** @typedef {import('./client.js').Prize} Prize */

const CUTOFFS = { upToRank: 'Ranks', topPercent: 'Top percent' };
const LIMITS = {
  upToRank: { min: '1', max: '2147483647', step: '1' },
  topPercent: { min: '0', max: '100', step: 'any' },
};
/** Text that starts like this is meant as JSON, so a slip in it is refused and not saved as text. */
const STARTS_AS_JSON = /^[{["]/;

/** @param {Prize[]} prizes */
export function prizeSettings(prizes) {
  const list = listInput({ noun: 'prize', most: 100, values: prizes, canReorder: true, edit: editPrize });
  const hint = h('small', { class: 'muted' }, 'A place wins the first prize that fits it. A prize is text or JSON.');
  return { element: h('div', { class: 'whole-row prizes' }, list.element, hint), read: list.read };
}

/** @param {Prize} [prize] */
function editPrize(prize) {
  const cutoff = select(CUTOFFS, prize?.topPercent ? 'topPercent' : 'upToRank');
  const limit = input(prize?.topPercent ?? prize?.upToRank, { type: 'number', required: true });
  const value = input(prize && prizeText(prize.value), { required: true });
  const isPercent = () => cutoff.value === 'topPercent';
  const setLimits = () => void Object.assign(limit, isPercent() ? LIMITS.topPercent : LIMITS.upToRank);
  cutoff.onchange = setLimits;
  setLimits();
  value.oninput = () =>
    value.setCustomValidity(readPrize(value.value) === undefined ? 'Give some text, or valid JSON.' : '');

  return {
    fields: [field('For', cutoff), field('Up to', limit), assign(field('Prize', value), { class: 'field whole-row' })],
    read: () => ({
      upToRank: isPercent() ? null : limit.valueAsNumber,
      topPercent: isPercent() ? limit.valueAsNumber : null,
      value: readPrize(value.value),
    }),
  };
}

/**
 * JSON as its value, and anything else as text. Undefined if it is blank, or is broken JSON.
 * @param {string} typed
 */
function readPrize(typed) {
  const text = typed.trim();
  try {
    return parseJson(text) ?? text;
  } catch {
    return text && !STARTS_AS_JSON.test(text) ? text : undefined;
  }
}

/**
 * What `readPrize` reads as this value. Text goes without quotes where it can.
 * @param {unknown} value
 */
function prizeText(value) {
  const isPlain = typeof value === 'string' && !/\p{Cc}/u.test(value) && readPrize(value) === value;
  return isPlain ? value : JSON.stringify(value);
}
