// The client for games. index.d.ts describes each member.
import { Courier } from './courier.js';
import { Errands, SAVE_USER } from './errands.js';
import { dataOf, post, RankwireError } from './http.js';
import { Outbox } from './outbox.js';
import { People } from './people.js';
import { NO_RANKING, watchRanking } from './ranking.js';
import { withRetries } from './retry.js';
import { browserStorage, Store } from './store.js';

export { RankwireError };

/** @typedef {import('./index.js').Rankwire} Declared */

/** Longer than the server lets a write wait. */
const REQUEST_MS = 20_000;

/** @implements {Declared} */
export class Rankwire {
  /** @type {Set<() => void>} */
  #listeners = new Set();
  /** @type {Set<() => void>} */
  #stops = new Set();
  /** @type {import('./index.js').Player | null} */
  #player = null;
  #announced = '';
  #server;
  #store;
  #people;
  #outbox;
  #courier;

  /**
   * @param {string | URL} server
   * @param {import('./index.js').ClientOptions} options
   */
  constructor(server, { storage = browserStorage(), onError = console.error } = {}) {
    this.#server = new URL(String(server).replace(/\/?$/, '/'), globalThis.location?.href);
    this.#store = new Store(storage, `rankwire ${this.#server} `, this.#changed);
    this.#people = new People(this.#store);
    this.#outbox = new Outbox(this.#store);

    /** @type {(error: any, score?: import('./outbox.js').Score) => void} */
    const report = (error, score) => {
      const refused = score && { board: score.change.board, value: score.change.value };
      queueMicrotask(() => onError(error, refused));
    };
    const errands = new Errands(this.#people, this.#outbox, this.#call, report);
    this.#courier = new Courier(() => this.#step(errands).finally(this.#changed), report);
    this.#courier.wake();

    this.#listen('online', () => this.#courier.hurry());
    this.#listen('storage', () => {
      this.#changed();
      this.#courier.wake();
    });
  }

  get player() {
    const person = this.#people.current;
    let player = null;
    if (person && (!person.isGuest || person.name !== null)) {
      const { id, name, isGuest } = person;
      player = { id, name, isGuest, needsSignIn: !isGuest && !this.#people.session };
    }
    // React wants the same object until something changes.
    if (JSON.stringify(player) !== JSON.stringify(this.#player)) this.#player = player;
    return this.#player;
  }

  get unsent() {
    return this.#outbox.unsent(this.#people.current?.key).length;
  }

  /** @param {() => void} listener */
  onChange(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** @param {string} name */
  async signInGuest(name) {
    if (!this.player) this.#people.enterAsGuest(String(name));
    if (!this.player?.id) await this.#courier.finish();
  }

  /** @type {Declared['signIn']} */
  async signIn(source, { name } = {}) {
    this.#people.session = { source, name };
    await this.#courier.finish();
  }

  signOut() {
    this.#people.leave();
    this.#courier.wake();
  }

  /** @type {Declared['submit']} */
  async submit(board, value, { operator = 'best', stage, tiebreaks, metadata } = {}) {
    const change = { board, value, operator: operator.toUpperCase(), options: { stage, tiebreaks, metadata } };
    const result = this.#outbox.add(this.#signedIn().key, change);
    this.#courier.wake();
    return result;
  }

  /** @type {Declared['watch']} */
  watch(options, listener) {
    let ranking = NO_RANKING;
    let watchingAs = '';
    let stopWatching = () => {};
    const follow = () => {
      const viewer = { token: this.#token, id: this.#people.current?.id ?? null };
      if (watchingAs === JSON.stringify(viewer)) return;
      watchingAs = JSON.stringify(viewer);
      stopWatching();
      stopWatching = watchRanking(this.#server, viewer, options, (changes) => {
        if (changes.error?.code === 'UNAUTHENTICATED') this.#renew(viewer.token);
        const latest = (ranking = { ...ranking, ...changes });
        queueMicrotask(() => this.#stops.has(stop) && listener(latest));
      });
    };
    const stopFollowing = this.onChange(follow);
    const stop = () => {
      this.#stops.delete(stop);
      stopFollowing();
      stopWatching();
    };
    this.#stops.add(stop);
    follow();
    return stop;
  }

  /** @param {string} name */
  async rename(name) {
    const person = this.#signedIn();
    const save = async () => {
      const { current } = this.#people;
      if (current?.key !== person.key) throw signInFirst();
      return (await this.#call(this.#token, SAVE_USER, { id: current.id, user: { name } })).saveUser;
    };
    this.#people.update(person, await withRetries(() => this.#withToken(save)));
  }

  async erase() {
    const { key, isGuest } = this.#signedIn();
    // In one turn, or the courier would replace the guest whose token ends.
    const erase = () => this.#store.inTurn(() => this.#erase(key));
    await withRetries(isGuest ? erase : () => this.#withToken(erase));
  }

  /** @param {string} key */
  async #erase(key) {
    const people = this.#people;
    const { current } = people;
    if (current?.key !== key) throw signInFirst();
    for (const person of [...people.guests.filter((guest) => guest.heir === key), current]) {
      const { id } = person;
      try {
        if (id) await this.#call(people.tokenOf(person), 'mutation($id:ID!){removeUser(id:$id)}', { id });
      } catch (/** @type {any} */ error) {
        // A guest's token ends only with the guest.
        if (!person.isGuest || error.code !== 'UNAUTHENTICATED') throw error;
      }
      this.#outbox.erase(person.key);
      people.remove(person);
    }
    people.leave();
  }

  /** @type {Declared['request']} */
  request(query, variables) {
    const attempt = () => this.#withToken(() => this.#call(this.#token, query, variables));
    return /\bmutation\b/.test(query) ? attempt() : withRetries(attempt);
  }

  close() {
    this.#courier.stop();
    this.#outbox.close();
    this.#listeners.clear();
    for (const stop of this.#stops) stop();
  }

  #signedIn() {
    const person = this.#people.current;
    if (!person || !this.player) throw signInFirst();
    return person;
  }

  get #token() {
    return this.#people.tokenOf(this.#people.current);
  }

  /**
   * Runs a task after any sign-in that is due, and once more if the token turns out to have ended.
   * @template Result
   * @param {() => Promise<Result>} task
   */
  async #withToken(task) {
    if (this.#token) {
      try {
        return await task();
      } catch (/** @type {any} */ error) {
        if (error.code !== 'UNAUTHENTICATED') throw error;
      }
    }
    await this.#courier.finish();
    const isSigningIn = !this.#token && (this.#people.session || this.player?.isGuest);
    if (isSigningIn) throw new RankwireError('OFFLINE', 'The player could not be signed in yet.');
    return task();
  }

  /** @param {Errands} errands */
  async #step(errands) {
    // Outside the turn, since a provider may take its time.
    await errands.signIn();
    return this.#store.inTurn(async () => {
      const errand = errands.next();
      await errand?.catch((error) => {
        // The next step replaces a token that has ended, so this is no refusal.
        throw error.code === 'UNAUTHENTICATED' ? new RankwireError('UNAVAILABLE', error.message) : error;
      });
      return Boolean(errand);
    });
  }

  /** @type {import('./errands.js').Call} */
  #call = async (token, query, variables) => {
    try {
      return dataOf(await post(this.#server, token, { query, variables }, { signal: AbortSignal.timeout(REQUEST_MS) }));
    } catch (/** @type {any} */ error) {
      if (error.code === 'UNAUTHENTICATED') this.#renew(token);
      throw error;
    }
  };

  /** @param {string} token */
  #renew(token) {
    if (!token) return;
    this.#people.dropToken(token);
    this.#courier.wake();
  }

  #changed = () => {
    queueMicrotask(() => {
      this.#outbox.announce();
      const state = JSON.stringify([this.player, this.unsent, this.#token]);
      if (state === this.#announced) return;
      this.#announced = state;
      for (const listener of this.#listeners) queueMicrotask(() => this.#listeners.has(listener) && listener());
    });
  };

  /**
   * @param {string} type
   * @param {() => void} listener
   */
  #listen(type, listener) {
    globalThis.addEventListener?.(type, listener);
    this.#stops.add(() => globalThis.removeEventListener?.(type, listener));
  }
}

function signInFirst() {
  return new RankwireError('UNAUTHENTICATED', 'Call signInGuest or signIn first.');
}
