// Merges one user into another: asks who remains, and then says what will happen.
import { findUser, request } from './client.js';
import { confirmDialog, formDialog } from './dialog.js';
import { field, input, typed } from './fields.js';
import { toast } from './parts.js';
import { go } from './route.js';
import { suggestUsers } from './suggestions.js';

/** @typedef {import('./user-status.js').UserWithStatus} User */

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
  confirmDialog({
    title: `Merge ${from.name} into ${into.name}?`,
    consequence: describeMerge(from, into),
    submit: 'Merge users',
    id: from.id,
    async action() {
      // They may have been erased while the dialog was open.
      await existingUser(into.id);
      await request(MERGE, { from: from.id, into: into.id });
      toast(`${from.name} is being merged into ${into.name}.`);
      go('user', { id: into.id });
    },
  });
}

/**
 * @param {User} from
 * @param {User} into
 */
function describeMerge(from, into) {
  // With their ids, since two accounts of one person often have the same name.
  const [leaving, remaining] = [from, into].map(({ id, name }) => `${name} (${id})`);
  const sentences = [
    `${leaving} is removed, and their tokens end.`,
    `${remaining} remains, and gets all their writes, with their times, and their prizes, on every board.`,
    'On a board with attempts or a league, in a period where both wrote, the user who remains keeps only their own.',
    into.hidden && 'The user who remains is hidden, so none of these scores will be ranked.',
    from.hidden && !into.hidden && 'The scores that are hidden now will be ranked.',
    from.banned && 'The ban stays on the removed id, and does not pass to the user who remains.',
  ];
  return sentences.filter(Boolean).join(' ');
}
