// How the SQL servers find rows. PostgreSQL keeps the plan that it chose for an empty table, while that table grows.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sql } from '../support/sql.js';
import { increment, serve, standings, useStores } from './helpers.js';

const stores = useStores('postgres', 'mariadb', 'redis');

test("a league's rows are found by their whole key, even if its tables were analysed while empty", async (t) => {
  const { settings } = await serve(t, await stores.fresh('postgres'));
  const plan = (rows) => sql(settings['database-url'], `ANALYZE; SET enable_seqscan = off; EXPLAIN SELECT * FROM rankwire_${rows}`);

  assert.match(await plan("seats WHERE user_id = 'ann' AND league = 1 AND period = 1"), /seats_pkey/);
  assert.match(await plan('seats WHERE league = 1 AND period = 1 AND group_no = 1'), /seats_by_group/);
  assert.match(await plan("players WHERE user_id = 'ann' AND league = 1"), /Index Cond:.*user_id/);
  assert.match(await plan("attempts WHERE user_id = 'ann' AND board = 1"), /Index Cond:.*user_id/);
});

test('increments reach their own rows while VACUUM FULL keeps moving them', async (t) => {
  const server = await serve(t, await stores.fresh('postgres'));
  const users = ['ann', 'bob', 'cy', 'dee', 'eve'];
  let isMoving = true;
  const counts = users.map(async (id) => {
    let count = 0;
    while (isMoving) assert.equal(await increment(server, id), ++count);
    return [id, count];
  });
  await sql(server.settings['database-url'], 'VACUUM FULL rankwire_entries;\n'.repeat(100)).finally(() => (isMoving = false));

  const expected = Object.fromEntries(await Promise.all(counts));
  assert.deepEqual(Object.fromEntries(await standings(server)), expected);
  const { checkIndex } = await server.query('mutation { checkIndex { faults } }');
  assert.deepEqual(checkIndex.faults, []);
});

test("MariaDB reads a batch's own entries, and not those of the whole board", async (t) => {
  const server = await serve(t, await stores.fresh('mariadb'));
  const apply = (first, count) => {
    const change = (_, n) => ({ userId: `u${first + n}`, value: 1, options: { user: { defaultName: 'U' } } });
    const mutation = 'mutation($changes: [ScoreChange!]!) { applyScores(changes: $changes) { changed } }';
    return server.query(mutation, { changes: Array.from({ length: count }, change) });
  };
  const rowsLookedAt = async () => {
    const counters = "variable_name IN ('Handler_icp_attempts', 'Handler_read_next', 'Handler_read_rnd_next')";
    return Number(await sql(stores.mariadb.url, `SELECT sum(variable_value) FROM information_schema.global_status WHERE ${counters}`));
  };
  for (let first = 0; first < 10_000; first += 1000) await apply(first, 1000);

  const before = await rowsLookedAt();
  await apply(0, 250);
  const rows = (await rowsLookedAt()) - before;
  assert.ok(rows < 5000, `${rows} rows`);
});
