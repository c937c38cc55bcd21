// What a moderator can do to a user.
import { request } from './client.js';
import { confirmDialog } from './dialog.js';
import { toast } from './parts.js';
import { go, refresh } from './route.js';
import { boardName } from './words.js';

/** @typedef {import('./client.js').User} User */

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
export async function toggleNameLock({ id, name, nameLocked }) {
  const save = 'mutation ($id: ID!, $user: UserInput!) { saveUser(id: $id, user: $user, only: EXISTING) { id } }';
  await request(save, { id, user: { nameLocked: !nameLocked } });
  toast(nameLocked ? `${name} can change their name again.` : `${name} can no longer change their name.`);
  refresh();
}

/** @param {User} user */
export function confirmErase({ id, name, banned }) {
  const ban = banned ? ' The ban stays: their id can’t be used again until you lift it.' : '';
  confirmDialog({
    title: `Erase ${name}?`,
    consequence:
      'Their name, metadata, scores and events go from every board, and their tokens end. Final rankings keep ' +
      `their place, as “Erased user”.${ban}`,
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
    consequence: 'Their scores go from every window and period of this board that is not final.',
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
