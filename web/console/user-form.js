// Creates a user, or edits one.
import { h } from '../shared/dom.js';
import { findUser, request } from './client.js';
import { formDialog } from './dialog.js';
import { differences, reapply } from './edits.js';
import { field, fieldGrid, input, jsonInput, listInput, typed } from './fields.js';
import { button } from './parts.js';
import { go, refresh } from './route.js';
import { listBoards, suggestAttribute } from './suggestions.js';

/**
 * @typedef {import('./client.js').User} User
 * @typedef {{ name?: string, metadata: unknown, attributes: Record<string, string[]> }} Profile
 */

const MOST_VALUES = 16;
const SAVE = `mutation ($id: ID!, $user: UserInput!, $only: UserExistence) {
  saveUser(id: $id, user: $user, only: $only) { id }
}`;

/**
 * @param {Partial<User>} user
 * @returns {Profile}
 */
function profileOf({ name, metadata = null, attributes = [] }) {
  if (new Set(attributes.map((attribute) => attribute.name)).size < attributes.length) {
    throw new Error('An attribute is listed twice. List it once, and use Add value.');
  }
  return {
    name,
    metadata,
    attributes: Object.fromEntries(attributes.map(({ name, values }) => [name, values])),
  };
}

/**
 * The `UserInput` that turns one profile into the other, and touches nothing else.
 * @param {Profile} before
 * @param {Profile} after
 */
function patchBetween(before, after) {
  const attributes = Object.entries(differences(before.attributes, after.attributes));
  return {
    ...differences(before, after),
    attributes: attributes.map(([name, values]) => (values ? { name, values } : { name, value: null })),
  };
}

export function newUserDialog() {
  const id = input('', { required: true });
  const { fields, read } = userFields({}, id);
  const action = async () => {
    await request(SAVE, { id: typed(id), user: patchBetween(profileOf({}), read()), only: 'NEW' });
    go('user', { id: typed(id) });
  };
  formDialog({ title: 'New user', submit: 'Save user', action }, ...fields);
}

/** @param {User} user */
export function editUserDialog(user) {
  const lock = h('input', { type: 'checkbox', checked: user.nameLocked });
  const lockField = h('label', { class: 'check alone' }, lock, 'Lock the name, so that the player can’t change it');
  const { fields, read } = userFields(user, input(user.id, { disabled: true }), lockField);
  const opened = read();
  const action = async () => {
    const stored = await findUser(user.id);
    if (!stored)
      throw new Error(`${user.name} has been erased since this page opened, so nothing was saved.`);
    const present = profileOf(stored);
    const patch = patchBetween(present, reapply(opened, read(), present));
    const nameLocked = lock.checked === lock.defaultChecked ? undefined : lock.checked;
    await request(SAVE, { id: user.id, user: { ...patch, nameLocked }, only: 'EXISTING' });
    refresh();
  };
  formDialog({ title: `Edit ${user.name}`, submit: 'Save user', action }, ...fields);
}

/**
 * @param {Partial<User>} user
 * @param {HTMLInputElement} id
 * @param {HTMLElement} [lockField]
 */
function userFields(user, id, lockField) {
  const name = input(user.name, { required: true });
  const metadata = jsonInput(user.metadata);
  const attributes = listInput({
    noun: 'attribute',
    most: 16,
    values: user.attributes ?? [],
    edit: editAttribute,
  });
  const example = h('span', {}, 'Shown with their entries, such as ', h('code', {}, '{"avatar": "🦊"}'));
  return {
    fields: [
      fieldGrid(field('Id', id), field('Name', name)),
      lockField,
      field('Metadata', metadata.element, example),
      attributes.element,
    ],
    read: () => profileOf({ name: typed(name), metadata: metadata.read(), attributes: attributes.read() }),
  };
}

/**
 * A name and its values. A value is removed by emptying its field.
 * @param {import('./client.js').Attribute} [attribute]
 */
function editAttribute(attribute) {
  const name = input(attribute?.name, { required: true });
  /** @type {HTMLInputElement[]} */
  const controls = [];
  const values = () => [...new Set(controls.map(typed).filter(Boolean))];

  /** @param {string} [value] */
  function valueField(value) {
    const control = input(value, { required: !controls.length });
    control.oninput = () => (controls[0].required = !values().length);
    controls.push(control);
    suggestAttribute(name, control, listBoards);
    add.hidden = controls.length >= MOST_VALUES;
    advice.hidden = controls.length < 2;
    return field(controls.length > 1 ? `Value ${controls.length}` : 'Value', control);
  }
  const addValue = () => {
    more.before(valueField());
    controls.at(-1)?.focus();
  };
  const add = button('Add value', addValue, 'small');
  const advice = h('small', { class: 'muted' }, 'Empty a value to remove it.');
  const more = h('div', { class: 'row whole-row' }, add, advice);
  // On a row of its own, so that Remove stands beside the name and not beside one of the values.
  const nameField = h('div', { class: 'whole-row' }, field('Attribute', name));

  return {
    fields: [nameField, ...(attribute?.values ?? ['']).map(valueField), more],
    read: () => ({ name: typed(name), values: values() }),
  };
}
