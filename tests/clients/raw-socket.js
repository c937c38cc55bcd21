// A websocket that sends exactly what a test says, for what well-behaved clients never do.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import WebSocket from 'ws';
import { eventually } from '../support/process.js';
import { bearer } from './fixtures.js';

export const MODERN = 'graphql-transport-ws';
export const LEGACY = 'graphql-ws';

export class RawSocket {
  /** Every message so far. */
  messages = [];
  /** @type {number | undefined} */
  closeCode;
  #taken = 0;

  /**
   * Opens a socket that closes with the test.
   * @param {{ after: Function }} t
   * @param {import('../support/graphql.js').Client} client
   * @param {{ protocols?: string | string[] } & import('ws').ClientOptions} [options]
   */
  static async open(t, client, { protocols = MODERN, ...options } = {}) {
    const socket = new RawSocket();
    const wire = (socket.wire = new WebSocket(client.socketUrl, protocols, options));
    wire.on('message', (data) => socket.messages.push(JSON.parse(data)));
    wire.on('close', (code) => (socket.closeCode = code));
    // An error is followed by `close`.
    wire.on('error', () => {});
    t.after(() => wire.terminate());
    await once(wire, 'open');
    return socket;
  }

  /** Opens a socket and signs in as `client`. */
  static async connect(t, client, options) {
    const socket = await RawSocket.open(t, client, options);
    socket.send({ type: 'connection_init', payload: bearer(client.token) });
    assert.equal((await socket.take()).type, 'connection_ack');
    return socket;
  }

  send(message) {
    this.wire.send(typeof message === 'string' ? message : JSON.stringify(message));
  }

  subscribe(id, query, variables) {
    this.send({ id, type: this.wire.protocol === LEGACY ? 'start' : 'subscribe', payload: { query, variables } });
  }

  /** The next message, other than a keep-alive. */
  async take() {
    for (;;) {
      await eventually(() => this.#taken < this.messages.length || this.closeCode !== undefined, { interval: 1 });
      assert.ok(this.#taken < this.messages.length, `the socket closed with ${this.closeCode}`);
      const message = this.messages[this.#taken++];
      if (message.type !== 'ka' && message.type !== 'ping') return message;
    }
  }

  /** Waits for the end, and returns the close code. */
  closed() {
    return eventually(() => this.closeCode ?? null, { interval: 1 });
  }
}

/** The error code in a message of either protocol, or OK. */
export function messageCode({ type, payload }) {
  const errors = type === 'error' ? [payload].flat() : payload?.errors;
  return errors ? errors[0].extensions?.code : 'OK';
}
