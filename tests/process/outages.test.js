// A database that answers, but can't serve: the errors and /readyz say why, and the node recovers by itself.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/process.js';
import { TcpProxy } from '../support/proxy.js';
import { sql, startPostgres } from '../support/sql.js';
import { increment, ready, refusal, serve, standings, unready, useStores } from './helpers.js';

const stores = useStores('postgres', 'mariadb', 'redis');

/** Far below the half hour for which a pool keeps a connection, and enough for a busy machine. */
const SOON = { timeout: 15_000 };

async function assertWritesWaitFor(server, reason) {
  await unready(server, reason);
  await assert.rejects(increment(server, 'mia'), { code: 'UNAVAILABLE', message: reason });
}

/** Makes PostgreSQL fail each event of the user "doomed" with this condition. Returns what stops that. */
async function failWith(url, condition, { atCommit = false } = {}) {
  await sql(url, `CREATE FUNCTION fail() RETURNS trigger AS 'BEGIN RAISE ${condition}; END' LANGUAGE plpgsql;
    CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON rankwire_events ${atCommit ? 'INITIALLY DEFERRED' : ''}
    FOR EACH ROW WHEN (NEW.user_id = 'doomed') EXECUTE FUNCTION fail()`);
  return () => sql(url, 'DROP FUNCTION fail CASCADE');
}

test('after a failover in which the address leads to a standby for a while, writes go on by themselves', async (t) => {
  const primary = await startPostgres();
  const standbys = [await primary.copy({ standby: true }), await primary.copy({ standby: true })];
  const address = await TcpProxy.start(primary.url);
  t.after(() => Promise.all([primary, ...standbys, address].map((server) => server.stop())));
  const server = await serve(t, { 'database-url': address.url, 'redis-url': stores.redis.url });
  await increment(server, 'mia');
  await eventually(async () => (await sql(standbys[1].url, 'SELECT count(*) FROM rankwire_entries')) === '1');

  address.targetPort = standbys[0].port;
  await primary.kill();
  await assertWritesWaitFor(server, /standby/);
  assert.match(await refusal({ 'database-url': address.url }), /standby/);

  // Connections to the first standby stay open, and it stays a standby.
  await sql(standbys[1].url, 'SELECT pg_promote()');
  address.targetPort = standbys[1].port;
  assert.equal(await eventually(() => increment(server, 'mia'), SOON), 2);
  await ready(server);
  for (let score = 3; score < 30; score++) assert.equal(await increment(server, 'mia'), score);
  assert.deepEqual(await standings(server), [['mia', 29]]);
});

test('a MariaDB that turns read-only is noticed without any request', async (t) => {
  const server = await serve(t, await stores.fresh('mariadb'));
  await increment(server, 'mia');
  await sql(stores.mariadb.url, 'SET GLOBAL read_only = 1');
  await assertWritesWaitFor(server, /read-only/);

  await sql(stores.mariadb.url, 'SET GLOBAL read_only = 0');
  assert.equal(await eventually(() => increment(server, 'mia'), SOON), 2);
  await ready(server);
});

test('a node that can get no connection says so', async (t) => {
  const { 'database-url': url, ...settings } = await stores.fresh();
  await sql(url, 'CREATE ROLE limited LOGIN; GRANT ALL ON SCHEMA public TO limited');
  const server = await serve(t, { ...settings, 'database-url': url.replace('postgres@', 'limited@') });

  // Leaves it the connection on which it asks for changes, so that only users' statements find none.
  // No write comes first: it asks for changes too, and its connection would be spared.
  await sql(url, `ALTER ROLE limited CONNECTION LIMIT 0; SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE usename = 'limited' AND query NOT SIMILAR TO '%(rankwire_(commits|home|jobs|expiries)|advisory)%'`);
  await assertWritesWaitFor(server, /no connections left/);

  await sql(url, 'ALTER ROLE limited CONNECTION LIMIT -1');
  await ready(server);
  assert.equal(await increment(server, 'mia'), 1);
});

test('a full disk makes a node unready until there is room again', async (t) => {
  const server = await serve(t, await stores.fresh());
  const url = server.settings['database-url'];
  const makeRoom = await failWith(url, 'disk_full');
  await sql(url, 'CREATE TRIGGER fail BEFORE INSERT ON rankwire_receipts FOR EACH ROW EXECUTE FUNCTION fail()');
  await assert.rejects(increment(server, 'doomed'), { code: 'UNAVAILABLE', message: /disk is full/ });
  await unready(server, /disk is full/);

  await makeRoom();
  await ready(server);
  assert.equal(await increment(server, 'doomed'), 1);
});

for (const atCommit of [false, true]) {
  test(`a constraint that breaks ${atCommit ? 'at the commit' : 'in a statement'} is a fault of that write alone`, async (t) => {
    const server = await serve(t, await stores.fresh());
    await failWith(server.settings['database-url'], 'check_violation', { atCommit });

    const users = Array.from({ length: 20 }, (_, n) => (n === 10 ? 'doomed' : `user-${n}`));
    const outcomes = await Promise.all(users.map((id) => increment(server, id).catch(({ code }) => code)));
    assert.deepEqual(outcomes, users.map((id) => (id === 'doomed' ? 'INTERNAL' : 1)));
    assert.equal((await fetch(`${server.url}/readyz`)).status, 200);
    await server.process.printed(/ERROR.*check_violation/);
  });
}

test('a commit that the database turns down is UNAVAILABLE, since it certainly failed', async (t) => {
  const server = await serve(t, await stores.fresh());
  await failWith(server.settings['database-url'], 'serialization_failure', { atCommit: true });
  await assert.rejects(increment(server, 'doomed'), { code: 'UNAVAILABLE' });
});

test('a database that can never work is refused at the start, with the cause', async () => {
  await sql(stores.postgres.url, `CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0;
    CREATE DATABASE frozen; ALTER DATABASE frozen SET default_transaction_read_only = on; CREATE ROLE powerless LOGIN`);
  const database = (name) => ({ 'database-url': stores.postgres.url.replace(/postgres$/, name) });
  assert.match(await refusal(database('latin')), /encoding.*UTF8/);
  assert.match(await refusal(database('frozen')), /read-only/);
  assert.match(await refusal({ 'database-url': stores.postgres.url.replace('postgres@', 'powerless@') }), /permission denied/);

  const settings = await stores.fresh('mariadb');
  await sql(stores.mariadb.url, 'SET GLOBAL default_storage_engine = MyISAM');
  assert.match(await refusal(settings), /InnoDB/);
  await sql(stores.mariadb.url, 'SET GLOBAL default_storage_engine = InnoDB');
});
