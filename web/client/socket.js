// A graphql-transport-ws client for live queries. Each sends its whole result when it starts, so
// catching up after a break is subscribing again.

/**
 * @typedef {{ code: string, message: string }} Failure An error code of the API, or OFFLINE.
 * @typedef {object} Watcher
 * @property {string} [query] Without one, it only keeps the link open, and hears when the token ends.
 * @property {Record<string, unknown>} [variables]
 * @property {(data: any) => void} onData
 * @property {(failure: Failure) => void} onFailure
 * @typedef {Watcher & { id?: string, failures: number, timer?: number }} Operation
 */

const OPERATIONS_PER_SOCKET = 100;
const QUIET_MS = 15_000;
const REPLY_MS = 10_000;
const LINGER_MS = 1000;
const LONGEST_PAUSE_MS = 15_000;

/** @type {Set<Link>} */
const links = new Set();

/**
 * Runs a live query until the returned function is called. Failures are reported and retried, refusals
 * too: a screen on a wall should recover by itself when its board is made public or created again.
 * @param {URL} server The address that the server's routes are under.
 * @param {string} token Empty for none.
 * @param {Watcher} watcher
 */
export function watch(server, token, watcher) {
  const url = new URL('graphql', server).href.replace(/^http/, 'ws');
  const link = [...links].find((open) => open.takes(url, token)) ?? new Link(url, token);
  return link.add({ ...watcher, failures: 0 });
}

/**
 * Whether asking again is pointless until somebody changes something.
 * @param {Failure} failure
 */
export function isRefusal({ code }) {
  return !['OFFLINE', 'UNAVAILABLE', 'INTERNAL', 'RATE_LIMITED'].includes(code);
}

/**
 * Exponential back-off, with jitter so that a restarted server is not met by everyone at once.
 * @param {number} failures
 * @param {number} [retryAfter] The seconds that the server has asked for.
 */
export function pause(failures, retryAfter = 0) {
  return retryAfter * 1000 + Math.min(500 * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
}

/** One websocket, kept open for as long as it has operations. */
class Link {
  /** @type {Set<Operation>} */
  #operations = new Set();
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Failure | undefined} */
  #failure;
  #ready = false;
  #failures = 0;
  #lastId = 0;
  /** The next step in time: to ping, to give up on a silent peer, or to reconnect. */
  #timer = 0;
  #linger = 0;
  #url;
  #token;

  /**
   * @param {string} url
   * @param {string} token
   */
  constructor(url, token) {
    this.#url = url;
    this.#token = token;
    this.#connect();
    links.add(this);
    globalThis.addEventListener?.('online', this.#connect);
  }

  /**
   * @param {string} url
   * @param {string} token
   */
  takes(url, token) {
    return url === this.#url && token === this.#token && this.#operations.size < OPERATIONS_PER_SOCKET;
  }

  /** @param {Operation} operation */
  add(operation) {
    clearTimeout(this.#linger);
    this.#operations.add(operation);
    this.#subscribe(operation);
    if (this.#failure) operation.onFailure(this.#failure);
    return () => this.#remove(operation);
  }

  /** @param {Operation} operation */
  #remove(operation) {
    if (!this.#operations.delete(operation)) return;
    clearTimeout(operation.timer);
    if (this.#ready && operation.id) this.#send({ type: 'complete', id: operation.id });
    if (this.#operations.size) return;
    // A change of attributes removes every operation and adds new ones at once.
    this.#linger = setTimeout(() => {
      links.delete(this);
      globalThis.removeEventListener?.('online', this.#connect);
      this.#hangUp();
    }, LINGER_MS);
  }

  #connect = () => {
    this.#hangUp();
    const socket = (this.#socket = new WebSocket(this.#url, 'graphql-transport-ws'));
    const payload = this.#token ? { authorization: `Bearer ${this.#token}` } : {};
    socket.onopen = () => this.#send({ type: 'connection_init', payload });
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code }) => this.#lose(code === 4403);
    this.#after(REPLY_MS, () => this.#lose());
  };

  #hangUp() {
    clearTimeout(this.#timer);
    this.#ready = false;
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }

  #lose(refused = false) {
    this.#hangUp();
    this.#after(refused ? LONGEST_PAUSE_MS : pause(this.#failures++), this.#connect);
    const failure = (this.#failure = refused
      ? { code: 'UNAUTHENTICATED', message: 'The token is wrong, expired or revoked.' }
      : { code: 'OFFLINE', message: 'The server cannot be reached.' });
    for (const operation of [...this.#operations]) operation.onFailure(failure);
  }

  /** @param {{ type: string, id?: string, payload?: any }} message */
  #receive({ type, id, payload }) {
    // A link that dies without a word shows only to a ping.
    this.#after(QUIET_MS, () => {
      this.#send({ type: 'ping' });
      this.#after(REPLY_MS, () => this.#lose());
    });
    if (type === 'ping') this.#send({ type: 'pong' });
    if (type === 'connection_ack') {
      this.#ready = true;
      this.#failure = undefined;
      for (const operation of this.#operations) this.#subscribe(operation);
    }

    const operation = id && [...this.#operations].find((candidate) => candidate.id === id);
    if (!operation) return;
    const error = (type === 'error' ? payload : payload?.errors)?.[0];
    if (type !== 'next') {
      operation.id = undefined;
      const wait = pause(operation.failures++, error?.extensions?.retryAfter);
      operation.timer = setTimeout(() => this.#subscribe(operation), wait);
    }
    if (error) operation.onFailure({ code: error.extensions?.code ?? 'INTERNAL', message: error.message });
    else if (type === 'next') {
      this.#failures = operation.failures = 0;
      operation.onData(payload.data);
    }
  }

  /** @param {Operation} operation */
  #subscribe(operation) {
    if (!this.#ready || !operation.query) return;
    clearTimeout(operation.timer);
    operation.id = String(++this.#lastId);
    const { id, query, variables } = operation;
    this.#send({ type: 'subscribe', id, payload: { query, variables } });
  }

  /** @param {object} message */
  #send(message) {
    this.#socket?.send(JSON.stringify(message));
  }

  /**
   * @param {number} delay
   * @param {() => void} step
   */
  #after(delay, step) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(step, delay);
  }
}
