// Form controls, and the reading of what was typed into them.
import { assign, fill, h } from '../shared/dom.js';
import { parseJson } from '../shared/json.js';
import { button, messageOf } from './parts.js';
import { readScore } from './score-text.js';
import { DURATION_UNITS, formatScore, splitDuration } from './words.js';

/** @typedef {import('../shared/dom.js').Child} Child */

let lastId = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control A control, or a group whose first control takes the label.
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  const id = `field-${++lastId}`;
  const attributes = { id, 'aria-describedby': !!hint && `${id}-hint`, 'data-place': label };
  assign(control.querySelector('input') ?? control, attributes);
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
 * What was typed, without the spaces around it that nobody sees. A value that the server gave, as the
 * field's first or as a suggestion, is left as it is: ids are compared byte for byte.
 * @param {HTMLInputElement} control
 */
export function typed({ value, defaultValue, list }) {
  const isGiven =
    value === defaultValue || [...(list?.options ?? [])].some((option) => option.value === value);
  return isGiven ? value : value.trim();
}

/**
 * Tells the form of a change that was not typed.
 * @param {HTMLElement} control
 */
export function announceEdit(control) {
  control.dispatchEvent(new Event('input', { bubbles: true }));
}

/**
 * The first control on screen whose value will not do, with a message that names it.
 * @param {HTMLElement} container
 */
export function firstInvalid(container) {
  /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */
  const controls = container.querySelectorAll('input, select');
  const control = [...controls].find(
    (each) => !each.closest('[hidden]') && each.willValidate && !each.validity.valid,
  );
  if (!control) return undefined;
  const reason = control.validity.patternMismatch ? control.title : control.validationMessage;
  return { control, message: `${control.dataset.place}: ${reason}` };
}

/**
 * A score, typed as it is shown, and read as decimal text or as null when empty.
 * @param {import('./client.js').Score | null | undefined} value
 * @param {() => import('./score-text.js').Hints} hints If they change, call `check`.
 * @param {Record<string, unknown>} [attributes]
 */
export function scoreInput(value, hints, attributes) {
  const element = input('', attributes);
  const read = () => (element.value.trim() ? readScore(element.value, hints()) : null);
  const check = () => {
    try {
      element.setCustomValidity(read() === null && element.value ? 'Remove the spaces.' : '');
    } catch (error) {
      element.setCustomValidity(messageOf(error));
    }
  };
  const write = (/** @type {import('./client.js').Score | string | null | undefined} */ score) => {
    element.value = score == null ? '' : formatScore({ metadata: hints() }, score);
    check();
  };
  element.addEventListener('input', check);
  write(value);
  return { element, read, write, check };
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
 * Offers values for a text input, once that has been put in a field.
 * @param {HTMLInputElement} control
 * @param {string[] | Map<string, string>} values A map also gives each a label.
 */
export function suggest(control, values) {
  const list = control.parentElement?.querySelector('datalist') ?? h('datalist', { id: `list-${++lastId}` });
  const labelled = Array.isArray(values) ? values.map((value) => [value]) : [...values];
  fill(list, ...labelled.map(([value, label]) => h('option', { value, label })));
  assign(control, { list: list.id }).after(list);
}

/** @param {unknown} value */
export function jsonInput(value) {
  const text = value == null ? '' : JSON.stringify(value, null, 2);
  const element = h('textarea', { class: 'input mono', rows: 3, spellcheck: 'false' }, text);
  const read = () => {
    try {
      return element.value.trim() ? parseJson(element.value) : null;
    } catch (cause) {
      throw new Error(`The metadata is not JSON: ${/** @type {Error} */ (cause).message}`, { cause });
    }
  };
  return { element, read };
}

/**
 * Values, one a line, read as a list, or as null when empty. As in `typed`, those that the server gave stay as
 * they are.
 * @param {string[]} values
 * @param {Record<string, unknown>} [attributes]
 */
export function linesInput(values, attributes) {
  const element = h('textarea', { class: 'input', rows: 4, spellcheck: 'false', ...attributes });
  element.value = values.join('\n');
  const untouched = element.value;
  const readLines = () =>
    element.value
      .split('\n')
      .map((line) => (values.includes(line) ? line : line.trim()))
      .filter(Boolean);
  const read = () => {
    const lines = element.value === untouched ? values : readLines();
    return lines.length ? lines : null;
  };
  return { element, read };
}

/**
 * A count and a unit, read as an ISO 8601 duration, or as null when empty. Untouched, it keeps its fractions.
 * @param {string?} [value]
 * @param {Record<string, unknown>} [attributes]
 */
export function durationInput(value, attributes) {
  const start = value ? splitDuration(value) : undefined;
  const count = input(start?.count, { type: 'number', min: 1, max: 1e6, ...attributes });
  const units = select(
    DURATION_UNITS.map(({ name, pattern }) => [pattern, `${name}s`]),
    start?.unit.pattern,
  );
  const readTyped = () => (count.value ? units.value.replace('#', String(count.valueAsNumber)) : null);
  const untouched = readTyped();
  return {
    element: h('div', { class: 'pair' }, count, assign(units, { 'aria-label': 'Unit of time' })),
    read: () => (value && readTyped() === untouched ? value : readTyped()),
  };
}

/**
 * A time in the reader's zone, read as RFC 3339, or as null when empty. Untouched, it keeps its seconds.
 * @param {string?} value
 */
export function timeInput(value) {
  const element = input('', { type: 'datetime-local' });
  if (value) {
    const minutes = Math.floor(Date.parse(value) / 60_000) - new Date(value).getTimezoneOffset();
    element.valueAsNumber = minutes * 60_000;
  }
  const untouched = element.value;
  const read = () => {
    if (element.value === untouched) return value;
    return element.value ? new Date(element.value).toISOString() : null;
  };
  return { element, read };
}

/**
 * Rows that can be added and removed.
 * @template Value, Result
 * @param {object} options
 * @param {string} options.noun
 * @param {number} options.most
 * @param {Value[]} options.values
 * @param {boolean} [options.canReorder]
 * @param {(value?: Value) => { fields: Child[], read: () => Result }} options.edit
 */
export function listInput({ noun, most, values, canReorder, edit }) {
  /** @type {Map<Element, () => Result>} */
  const readers = new Map();
  const addRow = (/** @type {Value | undefined} */ value) => {
    const { fields, read } = edit(value);
    const remove = button('Remove', () => {
      readers.delete(item);
      item.remove();
      add.disabled = false;
      add.focus();
      announceEdit(element);
    });
    const moveUp = () => {
      // Moving the other row leaves this one the focus.
      if (item.previousElementSibling) item.after(item.previousElementSibling);
      announceEdit(element);
    };
    const item = h(
      'div',
      { class: 'list-item', role: 'group', 'aria-label': noun },
      fieldGrid(...fields),
      canReorder && button('Move up', moveUp, 'move-up'),
      remove,
    );
    add.before(item);
    add.disabled = readers.set(item, read).size >= most;
    return item;
  };
  const add = button(
    `Add ${noun}`,
    () => {
      addRow(undefined).querySelector('input')?.focus();
      announceEdit(element);
    },
    'small repeats',
  );
  const element = h('div', { class: 'list' }, add);
  for (const value of values) addRow(value);
  const read = () => [...element.children].flatMap((item) => readers.get(item) ?? []).map((each) => each());
  return { element, read };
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
