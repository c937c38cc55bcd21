// Whether a user is banned, has a locked name or is a guest. A ranking's rows don't say, so it is asked apart.
import { request } from './client.js';
import { badge } from './parts.js';

/**
 * @typedef {{ banned?: boolean, nameLocked?: boolean, isGuest?: boolean }} Status
 * @typedef {import('./client.js').User & Status} UserWithStatus
 */

export const STATUS_FIELDS = 'banned nameLocked isGuest';

/**
 * @param {string} id
 * @returns {Promise<Status | null>}
 */
export async function findStatus(id) {
  return (await request(`query ($id: ID!) { user(id: $id) { ${STATUS_FIELDS} } }`, { id })).user;
}

/** @param {UserWithStatus} user */
export function statusBadges({ banned, hidden, nameLocked, isGuest }) {
  return [
    banned ? badge('Banned', 'bad') : hidden && badge('Hidden', 'warn'),
    nameLocked && badge('Name locked', 'warn'),
    isGuest && badge('Guest', 'accent'),
  ];
}
