// Merges one user into another: asks who remains, and then says what will happen.
import { h } from '../shared/dom.js';
import { findUser, request } from './client.js';
import { confirmDialog, formDialog } from './dialog.js';
import { field, input, typed } from './fields.js';
import { toast } from './parts.js';
import { go } from './route.js';
import { suggestUsers } from './suggestions.js';

/** @typedef {import('./client.js').User} User */

const MERGE = 'mutation ($from: ID!, $into: ID!) { mergeUsers(from: $from, into: $into) { id } }';

/** @param {User} from */
export function mergeDialog(from) {
  const intoId = input('', { required: true });
  suggestUsers(intoId);
  const action = async () => {
    if (typed(intoId) === from.id) throw new Error('That is the same user. Choose the one who remains.');
    confirmMerge(from, await existingUser(typed(intoId)));
  };
  formDialog(
    { title: `Merge ${from.name} into another user`, submit: 'Continue', action },
    field('User who remains', intoId, 'An id. Type a name to find one.'),
  );
}

/**
 * The server would make a user for an unknown id, and a typo would then take all the scores.
 * @param {string} id
 */
async function existingUser(id) {
  const user = await findUser(id);
  if (!user) throw new Error(`No user has the id “${id}”, so nothing was merged.`);
  return user;
}

/**
 * @param {User} from
 * @param {User} into
 */
function confirmMerge(from, into) {
  const action = async () => {
    // They may have been erased while the dialog was open.
    await existingUser(into.id);
    await request(MERGE, { from: from.id, into: into.id });
    toast(`${from.name} is being merged into ${into.name}.`);
    go('user', { id: into.id });
  };
  confirmDialog(
    {
      title: `Merge ${from.name} into ${into.name}?`,
      // With their ids, since two accounts of one person often have the same name.
      consequence: `${from.name} (${from.id}) is removed, and ${into.name} (${into.id}) remains.`,
      submit: 'Merge users',
      id: from.id,
      action,
    },
    effectsOfMerge(from, into),
  );
}

/**
 * @param {User} from
 * @param {User} into
 */
function effectsOfMerge(from, into) {
  const effects = [
    'The user who remains gets all the other’s writes, with their times, and prizes, on every board.',
    'On a board with attempts or a league, in a period where both wrote, they keep only their own.',
    'The removed user’s tokens end.',
    into.hidden && 'The user who remains is hidden, so none of these scores will be ranked.',
    from.hidden && !into.hidden && 'The scores that are hidden now will be ranked.',
    from.banned && 'The ban stays on the removed id, and does not pass to the user who remains.',
  ];
  const items = effects.filter(Boolean).map((text) => h('li', {}, text));
  return h('div', { class: 'consequences' }, h('ul', {}, ...items));
}
