// What the process tests share. Each starts its own stores, because it stops or flushes them.
import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { eventually, tempDir } from '../support/process.js';
import { startRedis } from '../support/redis.js';
import { rankwire, startServer } from '../support/server.js';
import { createDatabase, startMariadb, startPostgres } from '../support/sql.js';

export const EMBEDDED = { 'database-url': undefined, 'redis-url': undefined };

/** Starts these servers for the tests of one file. `fresh` gives the settings for a new database on one, with Redis. */
export function useStores(...names) {
  const starters = { postgres: startPostgres, mariadb: startMariadb, redis: startRedis };
  const stores = {
    fresh: async (name = 'postgres') => ({
      'database-url': name === 'sqlite' ? undefined : (await createDatabase(stores[name].url)).url,
      'redis-url': stores.redis?.url,
    }),
  };
  before(() => Promise.all(names.map(async (name) => (stores[name] = await starters[name]()))));
  after(() => Promise.all(names.map((name) => stores[name]?.stop())));
  return stores;
}

/** A server that lasts as long as the test `t`. */
export async function serve(t, settings, launch) {
  const server = await startServer({ ...EMBEDDED, ...settings }, launch);
  t.after(() => server.stop());
  return server;
}

/** Requires that a server with these settings does not start, and returns the one line that says why. */
export async function refusal(settings, launch) {
  const { code, stdout, stderr } = await rankwire(['serve'], { listen: '127.0.0.1:0', 'data-dir': tempDir(), ...settings }, { timeout: 30_000, ...launch });
  assert.notEqual(code, 0);
  assert.equal(stdout, '');
  assert.match(stderr, /^.+\n$/);
  return stderr;
}

/** Adds to a score, creating the user if need be. */
export async function increment(client, id, by = 1, board = 'default') {
  const mutation = `mutation($id: ID!, $name: String, $by: Score!, $board: ID) {
    incrementScore(userId: $id, by: $by, board: $board, options: { user: { name: $name } }) { score } }`;
  return (await client.query(mutation, { id, name: id, by, board })).incrementScore.score;
}

/** The ranking of the default board, as `[user id, score]` pairs. */
export async function standings(client) {
  const { top } = await client.query('{ top(first: 1000) { nodes { score user { id } } } }');
  return top.nodes.map(({ user, score }) => [user.id, score]);
}

export async function get(server, route) {
  const response = await fetch(server.url + route);
  return { status: response.status, type: response.headers.get('content-type'), text: await response.text() };
}

export const ready = (server) => eventually(async () => (await get(server, '/readyz')).status === 200);

export async function unready(server, reason) {
  await eventually(async () => {
    const { status, text } = await get(server, '/readyz');
    assert.equal(status, 503);
    assert.match(text, reason);
  });
  assert.equal((await get(server, '/healthz')).status, 200);
}

/** The samples of /metrics by name, without the prefix. */
export async function metrics(server) {
  const { text } = await get(server, '/metrics');
  return Object.fromEntries([...text.matchAll(/^rankwire_(\S+) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]));
}
