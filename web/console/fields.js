// Form controls, and the reading of what was typed into them.
import { assign, fill, h } from '../shared/dom.js';
import { button } from './parts.js';
import { DURATION_UNITS, splitDuration } from './words.js';

/** @typedef {import('../shared/dom.js').Child} Child */

let lastId = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control A control, or a group whose first control takes the label.
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  const id = `field-${++lastId}`;
  assign(control.querySelector('input') ?? control, { id, 'aria-describedby': !!hint && `${id}-hint` });
  return h(
    'div',
    { class: 'field' },
    h('label', { for: id }, label),
    control,
    !!hint && h('small', { id: `${id}-hint` }, hint),
  );
}

/** @param {Child[]} fields */
export function fieldGrid(...fields) {
  return h('div', { class: 'fields' }, ...fields);
}

/**
 * @param {string | number | null} [value]
 * @param {Record<string, unknown>} [attributes]
 */
export function input(value, attributes) {
  return h('input', { class: 'input', value, autocomplete: 'off', spellcheck: 'false', ...attributes });
}

/**
 * A score is read as text: as a number it would keep only 15 digits.
 * @param {string | number | null} [value]
 * @param {Record<string, unknown>} [attributes]
 */
export function scoreInput(value, attributes) {
  return input(value, {
    pattern: '-?\\d+(\\.\\d+)?',
    title: 'A number, such as 1200 or -4.5',
    ...attributes,
  });
}

/**
 * @param {Record<string, string> | [value: string, label: string][]} choices
 * @param {string?} [value]
 */
export function select(choices, value) {
  const pairs = Array.isArray(choices) ? choices : Object.entries(choices);
  const options = pairs.map(([key, label]) => h('option', { value: key, selected: key === value }, label));
  return h('select', { class: 'input' }, ...options);
}

/**
 * Offers values for a text input. Returns the list, which must be in the page too.
 * @param {HTMLInputElement} control
 * @param {string[]} values
 */
export function suggest(control, values) {
  const list = control.list ?? h('datalist', { id: `list-${++lastId}` });
  assign(control, { list: list.id });
  return fill(list, ...values.map((value) => h('option', { value })));
}

/** @param {unknown} value */
export function jsonInput(value) {
  const text = value == null ? '' : JSON.stringify(value, null, 2);
  const element = h('textarea', { class: 'input mono', rows: 3, spellcheck: 'false' }, text);
  const read = () => {
    try {
      return element.value.trim() ? JSON.parse(element.value) : null;
    } catch (cause) {
      throw new Error(`The metadata is not JSON: ${/** @type {Error} */ (cause).message}`, { cause });
    }
  };
  return { element, read };
}

/**
 * A count and a unit, read as an ISO 8601 duration, or as null when empty.
 * @param {string?} [value]
 * @param {Record<string, unknown>} [attributes]
 */
export function durationInput(value, attributes) {
  const start = value ? splitDuration(value) : undefined;
  const count = input(start?.count, { type: 'number', min: 1, ...attributes });
  const units = select(
    DURATION_UNITS.map(({ name, pattern }) => [pattern, `${name}s`]),
    start?.unit.pattern,
  );
  return {
    element: h('div', { class: 'pair' }, count, assign(units, { 'aria-label': 'Unit' })),
    read: () => (count.value ? units.value.replace('#', String(count.valueAsNumber)) : null),
  };
}

/**
 * A time in the reader's zone, read as RFC 3339, or as null when empty.
 * @param {string?} value
 */
export function timeInput(value) {
  const element = input('', { type: 'datetime-local' });
  if (value) {
    const minutes = Math.floor(Date.parse(value) / 60_000) - new Date(value).getTimezoneOffset();
    element.valueAsNumber = minutes * 60_000;
  }
  return { element, read: () => (element.value ? new Date(element.value).toISOString() : null) };
}

/**
 * Rows that can be added and removed.
 * @template Value, Result
 * @param {object} options
 * @param {string} options.noun
 * @param {number} options.most
 * @param {Value[]} options.values
 * @param {(value?: Value) => { fields: Child[], read: () => Result }} options.edit
 */
export function listInput({ noun, most, values, edit }) {
  /** @type {Set<() => Result>} */
  const readers = new Set();
  const addRow = (/** @type {Value | undefined} */ value) => {
    const { fields, read } = edit(value);
    const remove = button('Remove', () => {
      readers.delete(read);
      item.remove();
      add.disabled = false;
      add.focus();
    });
    const item = h(
      'div',
      { class: 'list-item', role: 'group', 'aria-label': noun },
      fieldGrid(...fields),
      remove,
    );
    add.before(item);
    add.disabled = readers.add(read).size >= most;
    return item;
  };
  const add = button(`Add ${noun}`, () => addRow(undefined).querySelector('input')?.focus(), 'small');
  const element = h('div', { class: 'list' }, add);
  for (const value of values) addRow(value);
  return { element, read: () => [...readers].map((read) => read()) };
}

/**
 * `a, b` as a list.
 * @param {string} text
 */
export function commaList(text) {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}
