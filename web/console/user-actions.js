// What a moderator can do to a user.
import { h } from '../shared/dom.js';
import { request } from './client.js';
import { confirmDialog, formDialog } from './dialog.js';
import { field, fieldGrid, input, jsonInput, listInput } from './fields.js';
import { toast } from './parts.js';
import { go, refresh } from './route.js';
import { boardName } from './words.js';

/** @typedef {import('./client.js').User} User */

/** @param {User} [user] Without one, the dialog creates a user. */
export function editUserDialog(user) {
  const id = input(user?.id, { required: true, disabled: !!user });
  const name = input(user?.name, { required: true });
  const metadata = jsonInput(user?.metadata);
  const attributes = listInput({
    noun: 'attribute',
    most: 16,
    values: user?.attributes ?? [],
    edit(attribute) {
      const [key, value] = [attribute?.name, attribute?.value].map((text) => input(text, { required: true }));
      return {
        fields: [field('Attribute', key), field('Value', value)],
        read: () => ({ name: key.value, value: value.value }),
      };
    },
  });

  const action = async () => {
    // saveUser would quietly overwrite whoever has the id.
    if (!user && (await request('query ($id: ID!) { user(id: $id) { id } }', { id: id.value })).user) {
      throw new Error('A user with this id exists already.');
    }
    const kept = attributes.read();
    const removed = (user?.attributes ?? []).filter(
      (old) => !kept.some((attribute) => attribute.name === old.name),
    );
    const changes = {
      name: name.value,
      // Unedited JSON is not sent back, which would round its long numbers.
      metadata: metadata.element.value === metadata.element.defaultValue ? undefined : metadata.read(),
      attributes: [...kept, ...removed.map((old) => ({ name: old.name, value: null }))],
    };
    const mutation = 'mutation ($id: ID!, $user: UserInput!) { saveUser(id: $id, user: $user) { id } }';
    await request(mutation, { id: user?.id ?? id.value, user: changes });
    if (user) refresh();
    else go('user', { id: id.value });
  };
  formDialog(
    { title: user ? `Edit ${user.name}` : 'New user', submit: 'Save user', action },
    fieldGrid(field('Id', id), field('Name', name)),
    field(
      'Metadata',
      metadata.element,
      h('span', {}, 'Shown with their entries, such as ', h('code', {}, '{"avatar": "🦊"}')),
    ),
    attributes.element,
  );
}

/**
 * Needs no confirmation: showing them again puts everything back.
 * @param {User} user
 */
export async function toggleHidden({ id, name, hidden }) {
  await request('mutation ($id: ID!, $hidden: Boolean!) { hideUser(id: $id, hidden: $hidden) { id } }', {
    id,
    hidden: !hidden,
  });
  toast(hidden ? `${name} is ranked again.` : `${name} is hidden from every ranking.`);
  refresh();
}

/** @param {User} user */
export function confirmErase({ id, name }) {
  confirmDialog({
    title: `Erase ${name}?`,
    consequence: 'Their name, metadata, scores and events go from every board, and their tokens end.',
    submit: 'Erase user',
    id,
    async action() {
      await request('mutation ($id: ID!) { removeUser(id: $id) }', { id });
      toast(`${name} is erased.`);
      go('users');
    },
  });
}

/**
 * @param {User} user
 * @param {import('./client.js').Board} board
 */
export function confirmRemoveScore({ id, name }, board) {
  confirmDialog({
    title: `Remove ${name} from ${boardName(board)}?`,
    consequence: 'Their scores go from every window and period of this board.',
    submit: 'Remove scores',
    async action() {
      await request('mutation ($id: ID!, $board: ID) { removeScore(userId: $id, board: $board) }', {
        id,
        board: board.id,
      });
      refresh();
    },
  });
}

/** @param {User} user */
export function confirmRevokeTokens({ id, name }) {
  confirmDialog({
    title: `Revoke the tokens of ${name}?`,
    consequence: 'Every player token issued to them so far stops working.',
    submit: 'Revoke tokens',
    async action() {
      await request('mutation ($id: ID!) { revokePlayerTokens(userId: $id) }', { id });
      toast('Their tokens are revoked.');
    },
  });
}
