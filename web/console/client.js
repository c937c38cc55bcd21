// The console's use of the API, as whoever is signed in.
import { ApiError, execute, SERVER } from '../shared/api.js';
import { sessionToken } from '../shared/session.js';
import { identify } from '../shared/sign-in.js';
import { watch } from '../shared/socket.js';

/**
 * @typedef {{ id: string, name: string, metadata: any, hidden?: boolean, attributes?: Attribute[] }} User
 * @typedef {{ name: string, value: string }} Attribute
 * @typedef {{ name: string, order: string }} Tiebreaker
 * @typedef {{ operators: string[], minValue: number?, maxValue: number?, writesPerMinute: number }} PlayerRules
 * @typedef {object} BoardWindow
 * @property {string} key
 * @property {string?} [every]
 * @property {string?} [cron]
 * @property {string?} [rolling]
 * @property {string?} [halfLife]
 * @property {number?} [keepPeriods]
 * @typedef {object} Board
 * @property {string} id
 * @property {string?} title
 * @property {any} metadata
 * @property {string} visibility
 * @property {string} order
 * @property {string} ties
 * @property {number} decimals
 * @property {Tiebreaker[]} tiebreakers
 * @property {BoardWindow[]} windows
 * @property {string} timeZone
 * @property {string[]} segmentBy
 * @property {PlayerRules?} players
 * @property {string?} opensAt
 * @property {string?} closesAt
 * @property {string?} keepEvents
 */

export const BOARD_FIELDS = `id title metadata visibility order ties decimals timeZone segmentBy
  opensAt closesAt keepEvents tiebreakers { name order }
  windows { key every cron rolling halfLife keepPeriods }
  players { operators minValue maxValue writesPerMinute }`;
export const USER_FIELDS = 'id name metadata hidden attributes { name value }';

/** The rights only decide what is offered. The server decides what is allowed. */
export const session = {
  token: '',
  name: '',
  isAdmin: false,
  writesScores: false,
  managesUsers: false,
  /** @type {(reason: string) => void} */
  onEnded: () => {},
};

/** Fills in the session from the saved token. False if there is none; throws if it is refused. */
export async function resumeSession() {
  session.token = sessionToken();
  if (!session.token) return false;
  const { role, label, boards } = await identify(session.token);
  session.name = label ?? role.toLowerCase();
  session.isAdmin = role === 'ADMIN';
  session.writesScores = session.isAdmin || role === 'WRITER';
  session.managesUsers = session.writesScores && !boards;
  return true;
}

/**
 * @param {string} query
 * @param {Record<string, unknown>} [variables]
 */
export async function request(query, variables) {
  try {
    return await execute(session.token, query, variables);
  } catch (error) {
    if (error instanceof ApiError && error.code === 'UNAUTHENTICATED') session.onEnded(error.message);
    throw error;
  }
}

/**
 * Runs a live query until `signal` aborts.
 * @param {AbortSignal} signal
 * @param {import('../shared/socket.js').Watcher} watcher
 */
export function live(signal, watcher) {
  if (signal.aborted) return;
  const stop = watch(SERVER, session.token, {
    ...watcher,
    onFailure: (failure) =>
      failure.code === 'UNAUTHENTICATED' ? session.onEnded(failure.message) : watcher.onFailure(failure),
  });
  signal.addEventListener('abort', stop);
}

/**
 * @param {string} id
 * @returns {Promise<Board>}
 */
export async function loadBoard(id) {
  const { board } = await request(`query ($id: ID) { board(id: $id) { ${BOARD_FIELDS} } }`, { id });
  if (!board) throw new ApiError('NOT_FOUND', `There is no board “${id}”.`);
  return board;
}

/**
 * @param {Record<string, unknown>} grant
 * @returns {Promise<string>} The new token's secret.
 */
export async function createToken(grant) {
  const query = 'mutation ($grant: Grant!) { createToken(grant: $grant) { secret } }';
  return (await request(query, { grant })).createToken.secret;
}
