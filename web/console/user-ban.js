// Bans a user, and lifts a ban, also one that has outlived its user.
import { ApiError } from '../shared/api.js';
import { h } from '../shared/dom.js';
import { request } from './client.js';
import { formDialog } from './dialog.js';
import { button, emptyState, toast } from './parts.js';
import { refresh } from './route.js';

/** @typedef {import('./client.js').User} User */

const BAN = 'mutation ($id: ID!, $banned: Boolean!) { banUser(id: $id, banned: $banned) { id } }';

/** @param {User} user */
export function confirmBan({ id, name }) {
  const action = async () => {
    await request(BAN, { id, banned: true });
    toast(`${name} is banned.`);
    refresh();
  };
  const consequence =
    'They are hidden from every ranking, and every new score of theirs is refused, whoever sends it. ' +
    'Their scores are kept, and are ranked again if you lift the ban.';
  formDialog({ title: `Ban ${name}?`, submit: 'Ban user', danger: true, action }, h('p', {}, consequence));
}

/** @param {User} user */
export async function liftBan({ id, name }) {
  await request(BAN, { id, banned: false });
  toast(`${name} is ranked again, and can score.`);
  refresh();
}

/**
 * For an id that has no user. The API doesn't say whether it is banned, except by lifting the ban.
 * @param {string} id
 */
export function leftoverBanNotice(id) {
  const lift = async () => {
    try {
      await request(BAN, { id, banned: false });
      toast(`The ban on “${id}” is lifted.`);
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'NOT_FOUND')) throw error;
      toast(`There is no ban on “${id}”.`);
    }
  };
  return emptyState(
    `There is no user “${id}”`,
    'They may have been erased, or merged into another. If they were banned, the id still is.',
    button('Lift any ban', lift),
  );
}
