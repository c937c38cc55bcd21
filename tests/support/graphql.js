// A small GraphQL client: HTTP through fetch, subscriptions through the graphql-ws package.
import { createClient } from 'graphql-ws';
import WebSocket from 'ws';

/** The first error of a reply; `code` is its extensions.code. */
export class GraphQLFailure extends Error {
  constructor([error]) {
    super(`${error.extensions?.code}: ${error.message}`);
    this.code = error.extensions?.code;
  }
}

export class Client {
  /**
   * @param {string} url the server's origin
   * @param {string} [token]
   */
  constructor(url, token) {
    this.url = url;
    this.token = token;
  }

  get graphqlUrl() {
    return `${this.url}/graphql`;
  }

  get socketUrl() {
    return this.graphqlUrl.replace(/^http/, 'ws');
  }

  /** The same server as another caller; with no token, as anyone. */
  as(token) {
    return new Client(this.url, token);
  }

  /**
   * Returns the whole reply, errors included.
   * @returns {Promise<{ status: number, data?: any, errors?: any[] }>}
   */
  async request(query, variables, { timeout = 60_000 } = {}) {
    const response = await fetch(this.graphqlUrl, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(this.token && { authorization: `Bearer ${this.token}` }) },
      body: JSON.stringify({ query, variables }),
      signal: AbortSignal.timeout(timeout),
    });
    return { status: response.status, ...(await response.json()) };
  }

  /** Returns the reply's data, or throws a GraphQLFailure. */
  async query(query, variables, options) {
    const { data, errors } = await this.request(query, variables, options);
    if (errors) throw new GraphQLFailure(errors);
    return data;
  }

  /**
   * A graphql-ws client that is signed in as this caller and does not reconnect by itself.
   * @param {Partial<import('graphql-ws').ClientOptions>} [options]
   */
  socket(options) {
    const connectionParams = this.token ? { authorization: `Bearer ${this.token}` } : {};
    return createClient({ url: this.socketUrl, webSocketImpl: WebSocket, connectionParams, retryAttempts: 0, ...options });
  }

  /** Subscribes on a socket of its own. `results` gathers each message's data; `error` is what ended it. */
  subscribe(query, variables) {
    const socket = this.socket();
    const watch = { results: [], error: undefined, close: () => socket.terminate() };
    socket.subscribe(
      { query, variables },
      {
        next: ({ data, errors }) => (errors ? (watch.error = errors) : watch.results.push(data)),
        error: (error) => (watch.error ??= error),
        complete() {},
      },
    );
    return watch;
  }
}
