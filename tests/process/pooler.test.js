// PostgreSQL as hosted services hand it out: behind a pooler, and beside other users.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startPgbouncer } from '../support/pgbouncer.js';
import { sql } from '../support/sql.js';
import { increment, refusal, serve, standings, useStores } from './helpers.js';

const stores = useStores('postgres', 'redis');

const POOLERS = {
  'with its defaults': {},
  'in transaction mode': { pool_mode: 'transaction', default_pool_size: 3, server_round_robin: 1 },
  'in transaction mode, ignoring start-up options': {
    pool_mode: 'transaction',
    default_pool_size: 3,
    server_round_robin: 1,
    ignore_startup_parameters: 'extra_float_digits,options',
  },
};

async function behindPooler(t, options) {
  const settings = await stores.fresh();
  const pooler = await startPgbouncer(settings['database-url'], options);
  t.after(() => pooler.stop());
  return { ...settings, 'database-url': pooler.url };
}

/** What this server could have left in a session, as another program would find it. */
const LEFT_BEHIND = `SELECT name FROM pg_settings WHERE source = 'session' AND setting <> reset_val AND name NOT IN ('application_name', 'client_encoding', 'DateStyle', 'TimeZone')
  UNION ALL SELECT name FROM pg_prepared_statements
  UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid();`;

for (const [how, options] of Object.entries(POOLERS)) {
  test(`two busy nodes work behind PgBouncer ${how}, leave nothing in its sessions, and start again`, async (t) => {
    const settings = await behindPooler(t, options);
    const nodes = await Promise.all([serve(t, settings), serve(t, settings)]);
    const clients = Array.from({ length: 24 }, async (_, n) => {
      for (let round = 1; round <= 10; round++) {
        assert.equal(await increment(nodes[round % 2], `user-${n}`), round);
        const { scoreEvents } = await nodes[n % 2].query(`{ scoreEvents(userId: "user-${n}") { nodes { id } } }`);
        assert.equal(scoreEvents.nodes.length, round);
      }
    });
    await Promise.all(clients);

    await Promise.all(nodes.map((node) => node.kill('SIGKILL')));
    assert.equal(await sql(settings['database-url'], LEFT_BEHIND.repeat(10)), '');
    await nodes[0].start();
    assert.deepEqual((await standings(nodes[0])).map(([, score]) => score), Array(24).fill(10));
  });
}

test('behind a pooler and without Redis, a second server is refused until the first has died', async (t) => {
  const settings = { ...(await behindPooler(t, POOLERS['in transaction mode'])), 'redis-url': undefined };
  const first = await serve(t, settings);
  await increment(first, 'mia');
  assert.match(await refusal(settings), /another server/);
  assert.match(await refusal({ ...settings, 'redis-url': stores.redis.url }), /another server/);

  await first.kill('SIGKILL');
  assert.deepEqual(await standings(await serve(t, settings)), [['mia', 1]]);
});

test('a role that is granted every table sees and changes none of the rows, and the owner all of them', async (t) => {
  const settings = await stores.fresh();
  const as = (role) => settings['database-url'].replace('postgres@', `${role}@`);
  await sql(settings['database-url'], `CREATE ROLE scores LOGIN; CREATE ROLE anon LOGIN; GRANT ALL ON SCHEMA public TO scores;
    ALTER DEFAULT PRIVILEGES FOR ROLE scores GRANT ALL ON TABLES TO anon`);
  const server = await serve(t, { ...settings, 'database-url': as('scores') });
  await increment(server, 'mia');

  assert.equal(await sql(as('anon'), "SELECT relname FROM pg_class WHERE relname LIKE 'rankwire%' AND relkind = 'r' AND NOT relrowsecurity"), '');
  assert.equal(await sql(as('anon'), 'DELETE FROM rankwire_entries; SELECT count(*) FROM rankwire_users'), '0');
  assert.equal(await increment(server, 'mia'), 2);
  assert.match(await refusal({ ...settings, 'database-url': as('anon') }), /row-level security.*owner/);
});
