// What the server has yet to be told, one request at a time. Each errand starts from what is stored, so any tab can
// take over from another, and a reload loses nothing. One that throws a temporary error is tried again.
import { RankwireError } from './http.js';
import { DAY_MS } from './outbox.js';
import { isTemporary } from './retry.js';

/**
 * @typedef {import('./people.js').Person} Person
 * @typedef {import('./people.js').Session} Session
 * @typedef {import('./outbox.js').Score} Score
 * @typedef {(token: string, query: string, variables?: object) => Promise<any>} Call
 */

/** The server remembers a key for seven days. The rest allows for a clock that was put right. */
const KEY_LIFE_MS = 6.9 * DAY_MS;
const NAMELESS = 'Player';

const SIGN_IN_GUEST = 'mutation($name:String!){signInGuest(name:$name){secret token{userId}}}';
const MERGE = 'mutation($id:ID!,$heir:ID!,$token:String){mergeUsers(from:$id,into:$heir,fromToken:$token){id}}';
const SUBMIT = `mutation($change:ScoreChange!,$key:String){applyScores(changes:[$change],idempotencyKey:$key){
  score exactScore previousScore rank previousRank changed}}`;
export const SAVE_USER = 'mutation($id:ID!,$user:UserInput!){saveUser(id:$id,user:$user){name}}';

/**
 * Whose a JWT claims to be. Undefined for other tokens.
 * @param {string} token
 * @returns {string | undefined}
 */
function subjectOf(token) {
  try {
    const bytes = atob(token.split('.')[1].replaceAll('-', '+').replaceAll('_', '/'));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)))).sub;
  } catch {
    return undefined;
  }
}

export class Errands {
  #people;
  #outbox;
  #call;
  #report;

  /**
   * @param {import('./people.js').People} people
   * @param {import('./outbox.js').Outbox} outbox
   * @param {Call} call
   * @param {(error: RankwireError, score?: Score) => void} report
   */
  constructor(people, outbox, call, report) {
    this.#people = people;
    this.#outbox = outbox;
    this.#call = call;
    this.#report = report;
  }

  /** Gets the account's token if it has none, and asks whose it is. Throws if it is refused. */
  async signIn() {
    const people = this.#people;
    const { session } = people;
    if (!session || session.token) return;
    const { source } = session;
    let token;
    try {
      token = (typeof source === 'function' ? await source() : source) ?? '';
    } catch (error) {
      throw new RankwireError('OFFLINE', `The token could not be fetched: ${error}`);
    }
    if (people.session !== session) return;

    // Even while the server is away, a newcomer must not score for the last account on this device.
    const subject = subjectOf(token);
    if (subject && people.current?.isGuest === false) people.enterAsAccount((session.id = subject));
    try {
      const { viewer } = await this.#call(token, '{viewer{userId}}');
      if (!viewer?.userId) throw new RankwireError('UNAUTHENTICATED', 'Sign in with the token of a player.');
      if (people.session !== session) return;
      people.enterAsAccount(viewer.userId);
      Object.assign(session, { id: viewer.userId, token, hasUser: false });
    } catch (/** @type {any} */ error) {
      if (people.session !== session) throw error;
      if (!isTemporary(error)) people.session = undefined;
      // They can play meanwhile. A guest stays one until the server has accepted the token.
      else if (subject && !people.current) people.enterAsAccount((session.id = subject));
      throw error;
    }
  }

  /**
   * Starts the next errand, if there is one. Guests come first, since their scores are older than the account's.
   * @returns {Promise<void> | undefined}
   */
  next() {
    const { current, session, guests } = this.#people;
    for (const guest of guests) {
      const scores = this.#outbox.unsent(guest.key);
      const isCurrent = guest.key === current?.key;
      if (guest.token) {
        // Keys belong to a user id, so only the guest can learn whether a score of theirs was counted.
        if (scores.length) return this.#send(guest, scores[0]);
        if (!guest.heir && !isCurrent) this.#people.remove(guest);
        const mayMerge = session?.token && guest.heir === session.id && (guest.mergeAt ?? 0) <= Date.now();
        if (mayMerge) return this.#merge(guest);
      } else if (guest.heir) {
        for (const score of scores) this.#outbox.update(score, { owner: guest.heir });
        this.#people.remove(guest);
      } else if (guest.name !== null && (isCurrent || scores.length)) {
        return this.#register(guest);
      } else if (!isCurrent) {
        this.#outbox.erase(guest.key);
        this.#people.remove(guest);
      }
    }
    if (!current || !session?.token) return undefined;
    if (!session.hasUser) return this.#createUser(current, session);
    const [score] = this.#outbox.unsent(current.key);
    return score && this.#send(current, score);
  }

  /** @param {Person} guest */
  async #register(guest) {
    try {
      const { secret, token } = (await this.#call('', SIGN_IN_GUEST, { name: guest.name })).signInGuest;
      // One tab can see another's writes late, even when they take turns.
      const isTaken = this.#people.guests.some((other) => other.key === guest.key && other.token);
      if (!isTaken) this.#people.update(guest, { id: token.userId, token: secret });
    } catch (/** @type {any} */ error) {
      if (!isTemporary(error)) this.#people.update(guest, { name: null });
      throw error;
    }
  }

  /** @param {Person} guest */
  async #merge(guest) {
    const { id, heir, token } = guest;
    try {
      await this.#call(this.#people.session?.token ?? '', MERGE, { id, heir, token });
    } catch (/** @type {any} */ error) {
      // The limit on merges can last a day, so the account's own scores go ahead.
      if (error.retryAfter > 60) return this.#people.update(guest, { mergeAt: Date.now() + error.retryAfter * 1000 });
      if (mayPassLater(error)) throw error;
      // A guest who is gone has nothing left to give.
      if (error.code !== 'NOT_FOUND') this.#report(error);
    }
    this.#people.update(guest, { token: undefined });
  }

  /**
   * Also learns the name of an account that has a user already.
   * @param {Person} account
   * @param {Session} session
   */
  async #createUser(account, session) {
    const user = { defaultName: account.name ?? session.name ?? NAMELESS };
    try {
      const { saveUser } = await this.#call(session.token ?? '', SAVE_USER, { id: account.id, user });
      this.#people.update(account, saveUser);
    } catch (/** @type {any} */ error) {
      if (mayPassLater(error)) throw error;
      this.#report(error);
    }
    session.hasUser = true;
  }

  /**
   * @param {Person} person
   * @param {Score} score
   */
  async #send(person, score) {
    const { key, doubt } = score;
    const isKeyLost = doubt && (doubt.id !== person.id || doubt.at < Date.now() - KEY_LIFE_MS);
    // A best score is the same however often it is counted.
    if (isKeyLost && score.change.operator !== 'BEST') {
      return this.#giveUp(score, new RankwireError('OUTCOME_UNKNOWN', 'The score may have been counted already.'));
    }

    // The same on each try, as the key demands. It serves an account whose own name was refused.
    const user = person.isGuest ? undefined : { defaultName: NAMELESS };
    const change = { ...score.change, userId: person.id, options: { ...score.change.options, user } };
    this.#outbox.update(score, { doubt: doubt ?? { id: person.id, at: Date.now() } });
    try {
      const { applyScores } = await this.#call(this.#people.tokenOf(person), SUBMIT, { change, key });
      this.#outbox.update(score, { outcome: { at: Date.now(), result: applyScores[0] } });
    } catch (/** @type {any} */ error) {
      if (!mayPassLater(error)) return this.#giveUp(score, error);
      const wroteNothing = ['UNAUTHENTICATED', 'RATE_LIMITED', 'UNAVAILABLE'].includes(error.code);
      if (wroteNothing) this.#outbox.update(score, { doubt });
      throw error;
    }
  }

  /**
   * @param {Score} score
   * @param {RankwireError} error
   */
  #giveUp(score, error) {
    if (!this.#outbox.isAwaited(score)) this.#report(error, score);
    this.#outbox.update(score, { outcome: { at: Date.now(), code: error.code, message: error.message } });
  }
}

/**
 * After a wait, or with another token.
 * @param {RankwireError} error
 */
function mayPassLater(error) {
  return isTemporary(error) || error.code === 'UNAUTHENTICATED';
}
