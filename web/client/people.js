// Who plays on this device, and the tokens that speak for them.
import { randomKey } from './store.js';

/**
 * @typedef {object} Person
 * @property {string} key Owns their scores. An account's is its id; a guest needs one before they have an id.
 * @property {boolean} isGuest
 * @property {string | null} id
 * @property {string | null} name A guest has none once the server has refused it.
 * @property {string} [token] A guest's. An account's is never stored.
 * @property {string} [heir] The account that this guest signed in to, and is yet to be merged into.
 * @property {number} [mergeAt] When the server will take that merge.
 *
 * @typedef {object} Session An account's sign-in, which lasts as long as the page.
 * @property {import('./index.js').TokenSource} source
 * @property {string} [name] For an account that is new.
 * @property {string} [id] Whose the server said that the token is.
 * @property {string} [token] Unset until the server has accepted it, and when it has ended.
 * @property {boolean} [hasUser]
 */

export class People {
  /** @type {Session | undefined} */
  #session;
  #store;

  /** @param {import('./store.js').Store} store */
  constructor(store) {
    this.#store = store;
  }

  /** @returns {Person | null} */
  get current() {
    return this.#store.get(`person:${this.#store.get('current')}`);
  }

  /** @returns {Person[]} Also those who have left, and still have something to send. */
  get guests() {
    return this.#store.all('person:').filter((person) => person.isGuest);
  }

  get session() {
    // Another tab may have signed out.
    if (this.#session?.id && this.#session.id !== this.current?.key) this.#session = undefined;
    return this.#session;
  }

  set session(session) {
    this.#session = session;
  }

  /** @param {Person | null} person */
  tokenOf(person) {
    return (person?.isGuest ? person.token : this.session?.token) ?? '';
  }

  /** @param {string} name */
  enterAsGuest(name) {
    // One whose name was refused keeps their scores under the next.
    this.#enter({ key: this.current?.key ?? randomKey(), isGuest: true, id: null, name });
  }

  /** @param {string} id */
  enterAsAccount(id) {
    const previous = this.current;
    if (previous?.key === id) return;
    if (previous?.isGuest) this.update(previous, { heir: id });
    else if (previous) this.remove(previous);
    this.#enter({ key: id, isGuest: false, id, name: previous?.isGuest ? previous.name : null });
  }

  /** @param {Person} person */
  #enter(person) {
    this.#store.set(`person:${person.key}`, person);
    this.#store.set('current', person.key);
  }

  leave() {
    const person = this.current;
    if (person && !person.isGuest) this.remove(person);
    this.#session = undefined;
    this.#store.remove('current');
  }

  /**
   * Drops a token that has ended, so that the courier gets another.
   * @param {string} token
   */
  dropToken(token) {
    if (this.session?.token === token) this.session.token = undefined;
    for (const guest of this.guests) {
      if (guest.token === token) this.update(guest, { id: null, token: undefined });
    }
  }

  /**
   * @param {Person} person
   * @param {Partial<Person>} changes
   */
  update(person, changes) {
    this.#store.update(`person:${person.key}`, changes);
  }

  /** @param {Person} person */
  remove(person) {
    this.#store.remove(`person:${person.key}`);
  }
}
