// The database's clock is wrong for a moment.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from '../support/sql.js';
import { increment, serve, standings, useStores } from './helpers.js';

const stores = useStores('postgres', 'redis');

/** A database whose clock_timestamp() is ours, and a function that sets how far ahead it is. */
async function databaseWithClock() {
  const settings = await stores.fresh();
  const url = settings['database-url'];
  await sql(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET search_path = public, pg_catalog;
    CREATE TABLE skew AS SELECT interval '0' AS ahead;
    CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz AS 'SELECT pg_catalog.clock_timestamp() + ahead FROM skew' LANGUAGE sql`);
  return { settings, setAhead: (ahead) => sql(url, `UPDATE skew SET ahead = '${ahead}'`) };
}

/** Its days turn twelve hours from now. */
async function boardsThatDependOnTime(server) {
  const hour = (new Date().getUTCHours() + 12) % 24;
  const closesAt = new Date(Date.now() + 3_600_000).toISOString();
  await server.query(`mutation {
    updateBoard(id: "default", settings: { windows: [{ key: "day", cron: "0 ${hour} * * *", keepPeriods: 1 }], keepEvents: "PT1H", closesAt: "${closesAt}" }) { id }
    createBoard(id: "rolling", settings: { windows: [{ key: "hour", rolling: "PT1H" }] }) { id } }`);
  await increment(server, 'mia', 1);
  await increment(server, 'mia', 1, 'rolling');
  const { createToken } = await server.query('mutation { createToken(grant: { role: WRITER, expiresIn: "PT1H" }) { secret } }');
  return createToken.secret;
}

async function assertNothingLost(writer, score) {
  assert.deepEqual(await standings(writer), [['mia', score]]);
  const { scoreEvents, top } = await writer.query('{ scoreEvents(first: 100) { nodes { at } } top(board: "rolling") { totalCount } }');
  assert.equal(top.totalCount, 1);
  assert.equal(scoreEvents.nodes.length, score);
  for (const { at } of scoreEvents.nodes) assert.ok(Math.abs(Date.parse(at) - Date.now()) < 600_000, at);
}

for (const ahead of ['1 day', '1 year', '300 years']) {
  test(`a clock that is ${ahead} ahead for three seconds deletes and closes nothing, on running and starting nodes`, async (t) => {
    const { settings, setAhead } = await databaseWithClock();
    const server = await serve(t, settings);
    const token = await boardsThatDependOnTime(server);

    await setAhead(ahead);
    const lasted = sleep(3_000);
    const late = await serve(t, settings);
    await increment(server.as(token), 'mia');
    await increment(late.as(token), 'mia');
    await lasted;
    for (const node of [server, late]) {
      await assertNothingLost(node.as(token), 3);
      await node.process.printed(/WARN.*clock has jumped/);
    }

    await setAhead('0');
    await increment(server.as(token), 'mia');
    await assertNothingLost(late.as(token), 4);
  });
}

test('a database whose last write bears a wrong time comes back to the present', async (t) => {
  const server = await serve(t, await stores.fresh());
  const token = await boardsThatDependOnTime(server);
  await server.kill('SIGTERM');
  const year = 365 * 86_400e6;
  await sql(server.settings['database-url'], `UPDATE rankwire_commits SET written_at = written_at + ${year}, version = version + ${year} WHERE lane = 0`);
  await server.start();

  await increment(server.as(token), 'mia');
  await assertNothingLost(server.as(token), 2);
});
