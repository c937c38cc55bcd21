// What the client remembers. Each record has a key of its own, so that tabs never overwrite each other's.
//
//   current        The key of the person who is signed in.
//   person:<key>   A guest or an account: see people.js.
//   score:<key>    A score on its way: see outbox.js.

/** Not `randomUUID`, which pages on plain HTTP lack. */
export function randomKey() {
  return crypto.getRandomValues(new BigUint64Array(2)).join('-');
}

export function browserStorage() {
  try {
    return globalThis.window?.localStorage;
  } catch {
    // The browser denies it to this page.
    return undefined;
  }
}

export class Store {
  /** @type {Map<string, string>} What the storage had no room for, or everything if there is none. */
  #memory = new Map();
  /** @type {Promise<unknown>} */
  #lastTurn = Promise.resolve();
  #storage;
  #prefix;
  #onChange;

  /**
   * @param {import('./index.js').ClientStorage | null | undefined} storage
   * @param {string} prefix
   * @param {() => void} onChange
   */
  constructor(storage, prefix, onChange) {
    this.#storage = storage;
    this.#prefix = prefix;
    this.#onChange = onChange;
  }

  /** @param {string} name */
  get(name) {
    const key = this.#prefix + name;
    try {
      return JSON.parse(this.#memory.get(key) ?? this.#storage?.getItem(key) ?? 'null');
    } catch {
      return null;
    }
  }

  /** @param {'person:' | 'score:'} kind */
  all(kind) {
    const keys = new Set(this.#memory.keys());
    for (let index = 0; index < (this.#storage?.length ?? 0); index++) keys.add(this.#storage?.key(index) ?? '');
    return [...keys]
      .filter((key) => key.startsWith(this.#prefix + kind))
      .map((key) => this.get(key.slice(this.#prefix.length)))
      .filter(Boolean);
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  set(name, value) {
    const key = this.#prefix + name;
    const text = JSON.stringify(value);
    this.#memory.set(key, text);
    try {
      this.#storage?.setItem(key, text);
      if (this.#storage) this.#memory.delete(key);
    } catch {
      // The storage is full.
    }
    this.#onChange();
  }

  /**
   * Never brings back a record that was removed while a request was under way.
   * @param {string} name
   * @param {object} changes
   */
  update(name, changes) {
    const record = this.get(name);
    if (record) this.set(name, { ...record, ...changes });
  }

  /** @param {string} name */
  remove(name) {
    const key = this.#prefix + name;
    this.#memory.delete(key);
    this.#storage?.removeItem(key);
    this.#onChange();
  }

  /**
   * Runs one task at a time, across all tabs that share the storage.
   * @template Result
   * @param {() => Promise<Result>} task
   * @returns {Promise<Result>}
   */
  inTurn(task) {
    // A sandboxed frame has `locks` but may not use them. It has no storage either.
    const locks = this.#storage && globalThis.navigator?.locks;
    const start = () => (locks ? locks.request(this.#prefix, task) : task());
    return (this.#lastTurn = this.#lastTurn.then(start, start));
  }
}
