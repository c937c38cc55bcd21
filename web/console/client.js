// The console's use of the API, as whoever is signed in.
import { isRefusal, watch } from '../client/socket.js';
import { ApiError, execute, SERVER } from '../shared/api.js';
import { explain } from '../shared/explain.js';
import { sessionToken } from '../shared/session.js';
import { identify } from '../shared/sign-in.js';

/**
 * @typedef {{ id: string, name: string, metadata: any, attributes?: Attribute[] } & Status} User
 * @typedef {{ hidden?: boolean, banned?: boolean, nameLocked?: boolean, isGuest?: boolean }} Status
 * @typedef {{ name: string, values: string[] }} Attribute
 * @typedef {{ name: string, order: string }} Tiebreaker
 * @typedef {{ attribute: string, value: string }} Segment
 * @typedef {import('../shared/json.js').ExactNumber} Score
 * @typedef {{ operators: string[], minValue: Score?, maxValue: Score?, writesPerMinute: number, attempts: number?, guests: boolean }} PlayerRules
 * @typedef {{ name: string, promote: number, relegate: number, groupSize: number?, prizes: Prize[] }} Tier
 * @typedef {{ window: string, groupSize: number, idleDrop: number, tiers: Tier[], isPending: boolean }} League
 * @typedef {{ combine: string, best: number?, atLeast: number, ids: string[]? }} StageRules
 * @typedef {{ startsAt: string, endsAt: string }} Period
 * @typedef {{ upToRank: number?, topPercent: number?, value: unknown }} Prize
 * @typedef {{ every: string?, cron: string?, keep: number, top: number }} History
 * @typedef {object} BoardWindow
 * @property {string} key
 * @property {string?} [every]
 * @property {number?} [times]
 * @property {string?} [from]
 * @property {string?} [cron]
 * @property {boolean} [manual]
 * @property {string?} [rolling]
 * @property {string?} [halfLife]
 * @property {number?} [keepPeriods]
 * @property {string?} [finalAfter]
 * @property {Prize[]} [prizes]
 * @property {History?} [history]
 * @property {string?} [countsFrom]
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
 * @property {string} transfers
 * @property {StageRules?} stages
 * @property {League?} league
 * @property {number?} maxEntries
 * @property {PlayerRules?} players
 * @property {string?} opensAt
 * @property {string?} closesAt
 * @property {string?} keepEvents
 * @property {{ manageScores: boolean, segments?: Segment[] | null }} access
 */

/** Enough to name a window. Lists of boards ask for no more, or they would exceed the limit on values. */
export const WINDOW_NAME_FIELDS = 'key every times cron manual rolling halfLife';
export const BOARD_FIELDS = `id generation title metadata visibility order ties decimals timeZone segmentBy
  transfers opensAt closesAt keepEvents tiebreakers { name order } stages { combine best atLeast ids }
  windows {
    ${WINDOW_NAME_FIELDS} from keepPeriods countsFrom finalAfter
    prizes { upToRank topPercent value } history { every cron keep top }
  }
  league {
    window groupSize idleDrop isPending
    tiers { name promote relegate groupSize prizes { upToRank topPercent value } }
  }
  maxEntries players { operators minValue maxValue writesPerMinute attempts guests }
  access { manageScores segments { attribute value } }`;
export const USER_FIELDS = 'id name metadata hidden banned nameLocked isGuest attributes { name values }';

/** How long a page waits before it asks a server that did not answer again. */
export const RETRY_MS = 3000;

/** @param {unknown} error */
export function isOutage(error) {
  return error instanceof ApiError && !isRefusal(error);
}

/** Who is signed in. The server says what they may do: here in general, and for each board in its `access`. */
export const session = {
  token: '',
  name: '',
  administer: false,
  manageUsers: false,
  /** @type {(reason: string) => void} */
  onEnded: () => {},
};
let sessionLife = new AbortController();

/** Fills in the session from the saved token. False if there is none; throws if it is refused. */
export async function resumeSession() {
  endSession();
  session.token = sessionToken();
  if (!session.token) return false;
  const { viewer, access } = await identify(session.token);
  Object.assign(session, access, { name: viewer.label ?? viewer.role.toLowerCase() });
  // The server closes a socket when its token ends, so one stays open whatever the page is.
  live(sessionLife.signal, { onData() {}, onFailure() {} });
  return true;
}

export function endSession() {
  session.token = '';
  sessionLife.abort();
  sessionLife = new AbortController();
}

/**
 * @param {string} query
 * @param {Record<string, unknown>} [variables]
 */
export async function request(query, variables) {
  const { token } = session;
  try {
    return await execute(token, query, variables);
  } catch (error) {
    const isRefused = error instanceof ApiError && error.code === 'UNAUTHENTICATED';
    if (isRefused && token && token === session.token) session.onEnded(error.message);
    throw error;
  }
}

/** For the tries of one action, so that pressing its button again after a lost reply cannot count twice. */
export function newIdempotencyKey() {
  return `console-${crypto.getRandomValues(new BigUint64Array(2)).join('-')}`;
}

/**
 * Runs a live query until `signal` aborts.
 * @param {AbortSignal} signal
 * @param {import('../client/socket.js').Watcher} watcher
 */
export function live(signal, watcher) {
  if (signal.aborted) return;
  const stop = watch(SERVER, session.token, {
    ...watcher,
    onFailure(failure) {
      if (signal.aborted) return;
      const message = explain(failure);
      if (failure.code === 'UNAUTHENTICATED') session.onEnded(message);
      else watcher.onFailure({ ...failure, message });
    },
  });
  // A link that has already failed says so at once, which may have ended the session.
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
}

/**
 * @param {string} id
 * @returns {Promise<Board | null>}
 */
export async function findBoard(id) {
  return (await request(`query ($id: ID) { board(id: $id) { ${BOARD_FIELDS} } }`, { id })).board;
}

/** @param {string} id */
export async function loadBoard(id) {
  const board = await findBoard(id);
  if (!board) throw new Error(`There is no board “${id}”. It may have been deleted.`);
  return board;
}

/**
 * @param {string} id
 * @returns {Promise<User | null>}
 */
export async function findUser(id) {
  return (await request(`query ($id: ID!) { user(id: $id) { ${USER_FIELDS} } }`, { id })).user;
}

/**
 * @param {Record<string, unknown>} grant
 * @returns {Promise<string>} The new token's secret.
 */
export async function createToken(grant) {
  const query = 'mutation ($grant: Grant!) { createToken(grant: $grant) { secret } }';
  return (await request(query, { grant })).createToken.secret;
}
