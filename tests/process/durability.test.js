import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/process.js';
import { TcpProxy } from '../support/proxy.js';
import { EMBEDDED, increment, serve, standings, useStores } from './helpers.js';

const stores = useStores('postgres', 'mariadb', 'redis');
const CONFIGURATIONS = {
  'SQLite and the in-process index': () => EMBEDDED,
  'PostgreSQL and Redis': () => stores.fresh('postgres'),
  'MariaDB and Redis': () => stores.fresh('mariadb'),
};

/** Sixteen clients each raise a score of their own by one, until the server fails them. Resolves to the last scores acknowledged. */
async function writeUntil(server, interrupt) {
  const acknowledged = new Map();
  const clients = Array.from({ length: 16 }, async (_, n) => {
    for (;;) acknowledged.set(`writer-${n}`, await increment(server, `writer-${n}`));
  });
  const ended = Promise.allSettled(clients);
  await eventually(() => acknowledged.size === clients.length && [...acknowledged.values()].every((score) => score >= 5));
  await interrupt();
  await ended;
  return acknowledged;
}

for (const [name, settings] of Object.entries(CONFIGURATIONS)) {
  test(`acknowledged writes and the order of ties survive kill -9 and FLUSHALL on ${name}`, async (t) => {
    const server = await serve(t, await settings());
    const tied = ['mia', 'zoe', 'abe'].map((id) => [id, 1e6]);
    for (const [id, score] of tied) await increment(server, id, score);
    const acknowledged = await writeUntil(server, () => server.kill('SIGKILL'));
    await stores.redis.command('FLUSHALL');
    await server.start();

    const rows = await standings(server);
    assert.deepEqual(rows.slice(0, 3), tied);
    for (const [id, score] of acknowledged) {
      // The write that was under way may have been committed with no reply.
      assert.ok([score, score + 1].includes(new Map(rows).get(id)), `${id} was told ${score}: ${rows}`);
    }
  });

  test(`after SIGTERM, exactly the acknowledged writes are stored on ${name}`, async (t) => {
    const server = await serve(t, await settings());
    const acknowledged = await writeUntil(server, () => server.kill('SIGTERM'));
    assert.deepEqual(await server.process.exited, { code: 0, signal: null });

    await server.start();
    assert.deepEqual(new Map(await standings(server)), acknowledged);
  });
}

test('SIGTERM waits for a write that is still in the database, and answers it', async (t) => {
  const settings = await stores.fresh();
  const link = await TcpProxy.start(settings['database-url']);
  t.after(() => link.stop());
  const server = await serve(t, { ...settings, 'database-url': link.url });
  await increment(server, 'mia');

  const committing = new Promise((resolve) => {
    link.onSent = (chunk) => chunk.includes('COMMIT') && resolve(link.stall());
  });
  const write = increment(server, 'mia');
  await committing;
  link.onSent = undefined;
  server.process.signal('SIGTERM');
  await eventually(() => fetch(`${server.url}/readyz`).then(({ ok }) => !ok, () => true));
  link.restore();

  assert.equal(await write, 2);
  assert.deepEqual(await server.process.exited, { code: 0, signal: null });
});

test('SIGTERM closes sockets with a code on which clients reconnect', async (t) => {
  const server = await serve(t);
  const watch = server.subscribe('subscription { top { totalCount } }');
  await eventually(() => watch.results.length > 0);

  await server.kill('SIGTERM');
  await eventually(() => watch.error !== undefined);
  assert.ok([1001, 1012].includes(watch.error.code), `closed with ${watch.error.code}`);
});
