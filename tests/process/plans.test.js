// PostgreSQL keeps the plan that it chose for a table that was empty, while that table grows.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sql } from '../support/sql.js';
import { serve, useStores } from './helpers.js';

const stores = useStores('postgres', 'redis');

test("a league's rows are found by their whole key, even if its tables were analysed while empty", async (t) => {
  const { settings } = await serve(t, await stores.fresh('postgres'));
  const plan = (rows) => sql(settings['database-url'], `ANALYZE; SET enable_seqscan = off; EXPLAIN SELECT * FROM rankwire_${rows}`);

  assert.match(await plan("seats WHERE user_id = 'ann' AND league = 1 AND period = 1"), /seats_pkey/);
  assert.match(await plan('seats WHERE league = 1 AND period = 1 AND group_no = 1'), /seats_by_group/);
  assert.match(await plan("players WHERE user_id = 'ann' AND league = 1"), /Index Cond:.*user_id/);
  assert.match(await plan("attempts WHERE user_id = 'ann' AND board = 1"), /Index Cond:.*user_id/);
});
