// Steps that the client and access suites share.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { eventually } from '../support/process.js';
import { startServer } from '../support/server.js';

export const KIB = 1024;
export const MIB = 1024 * KIB;

/**
 * Starts a server that stops with the test `t`, or with the file, and must never have panicked.
 * @param {import('../support/server.js').Settings} [settings]
 * @param {{ after: Function }} [t]
 */
export async function serve(settings, t = { after }) {
  const server = await startServer(settings);
  t.after(async () => {
    await server.stop();
    assert.doesNotMatch(server.process.stderr, /panicked|overflowed its stack/);
  });
  return server;
}

/** `make(0)` to `make(count - 1)`. */
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** A selection of `field` under `count` aliases. */
export const aliases = (count, field) => times(count, (n) => `a${n}: ${field}`).join(' ');

/** The code of a reply's first error, or OK. */
export const codeOf = (reply) => (reply.errors ? reply.errors[0].extensions?.code : 'OK');

/** Sends an operation and checks its error code, or OK. Returns the reply. */
export async function expectCode(expected, client, query, variables) {
  const reply = await client.request(query, variables);
  assert.equal(codeOf(reply), expected, `${query.slice(0, 200)}\n${JSON.stringify(reply).slice(0, 400)}`);
  return reply;
}

/** Posts `body` (JSON, unless it is text or bytes already) and returns the Response. */
export function post(client, body, headers) {
  return fetch(client.graphqlUrl, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...bearer(client.token), ...headers },
    body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
}

/** The `authorization` header, which is also the payload of connection_init. */
export const bearer = (token) => (token ? { authorization: `Bearer ${token}` } : {});

export const APPLY = 'mutation($changes: [ScoreChange!]!) { applyScores(changes: $changes) { changed } }';

/** Sets scores, and makes each user with their id as their name, unless `users` has more to say. */
export function setScores(client, board, scores, users = {}) {
  const changes = Object.entries(scores).map(([userId, value]) => {
    return { board, userId, value, operator: 'SET', options: { user: { name: userId, ...users[userId] } } };
  });
  return client.query(APPLY, { changes });
}

/** Makes a board with these scores on it, and returns its id. */
export async function createBoard(admin, id, settings, scores, users) {
  await admin.query('mutation($id: ID!, $settings: BoardSettings) { createBoard(id: $id, settings: $settings) { id } }', { id, settings });
  if (scores) await setScores(admin, id, scores, users);
  return id;
}

export function updateBoard(admin, id, settings) {
  return admin.query('mutation($id: ID!, $settings: BoardSettings!) { updateBoard(id: $id, settings: $settings) { id } }', { id, settings });
}

export async function scoreOf(client, board, userId) {
  const { rank } = await client.query('query($board: ID, $userId: ID!) { rank(board: $board, userId: $userId) { score } }', { board, userId });
  return rank?.score;
}

export const CREATE_TOKEN = 'mutation($grant: Grant!) { createToken(grant: $grant) { secret token { id } } }';

/** A client that holds a new token, whose id is its `tokenId`. */
export async function signIn(maker, grant) {
  const { createToken } = await maker.query(CREATE_TOKEN, { grant });
  return Object.assign(maker.as(createToken.secret), { tokenId: createToken.token.id });
}

/** Subscribes until the test ends, and waits for the first result or error. */
export async function watch(t, client, query, variables) {
  const live = client.subscribe(query, variables);
  t.after(() => live.close());
  await eventually(() => live.results.length > 0 || live.error !== undefined, { interval: 5 });
  return live;
}

/** Waits until the newest result of a subscription is `expected`. */
export function settlesOn(live, expected) {
  return eventually(() => assert.deepEqual(live.results.at(-1), expected), { interval: 5 });
}
