// A copy of a database that shares its Redis, and one database that is reached in several ways.
import assert from 'node:assert/strict';
import { cpSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { eventually, output, tempDir } from '../support/process.js';
import { TcpProxy } from '../support/proxy.js';
import { createDatabase, mariadbArgs, sql } from '../support/sql.js';
import { increment, metrics, serve, standings, useStores } from './helpers.js';

const stores = useStores('postgres', 'mariadb', 'redis');

/** Each copies the database of a running server, and returns the settings that lead to the copy. */
const COPIES = {
  async 'a PostgreSQL dump'(_, url) {
    const copy = await createDatabase(stores.postgres.url);
    await sql(copy.url, await output('pg_dump', [url]));
    return { 'database-url': copy.url };
  },
  async 'a snapshot of PostgreSQL\'s files'(t, url) {
    const copy = await stores.postgres.copy();
    t.after(() => copy.stop());
    return { 'database-url': url.replace(`:${stores.postgres.port}/`, `:${copy.port}/`) };
  },
  async 'a MariaDB dump'(_, url) {
    const copy = await createDatabase(stores.mariadb.url);
    await sql(copy.url, await output('mariadb-dump', mariadbArgs(url)));
    return { 'database-url': copy.url };
  },
  async 'a copy of SQLite\'s folder'(_, __, server) {
    const copy = tempDir();
    await server.kill('SIGTERM');
    cpSync(server.dataDir, copy, { recursive: true });
    await server.start();
    return { 'data-dir': copy };
  },
};

const databaseOf = (kind) => /PostgreSQL|MariaDB|SQLite/.exec(kind)[0].toLowerCase().replace('postgresql', 'postgres');
const namespacesInRedis = async () => new Set((await stores.redis.command('KEYS', 'rankwire:*')).match(/^rankwire:\w+/gm));

for (const [kind, copyOf] of Object.entries(COPIES)) {
  test(`${kind} that shares Redis with the original keeps apart from it`, async (t) => {
    const settings = await stores.fresh(databaseOf(kind));
    const original = await serve(t, settings);
    await increment(original, 'mia');
    await standings(original);
    const copy = await serve(t, { ...settings, ...(await copyOf(t, settings['database-url'], original)) });

    await increment(copy, 'only-in-the-copy', 9);
    assert.deepEqual(await standings(original), [['mia', 1]]);
    await increment(original, 'mia');
    assert.deepEqual(await standings(copy), [['only-in-the-copy', 9], ['mia', 1]]);
    assert.deepEqual(await standings(original), [['mia', 2]]);
  });
}

test('a dump that is restored under a running node keeps apart too, and only unused keys are cleared away', async (t) => {
  await stores.redis.command('FLUSHALL');
  const [production, staging] = [await serve(t, await stores.fresh()), await serve(t, await stores.fresh())];
  await increment(production, 'mia');
  await standings(production);
  const [productionKeys] = await namespacesInRedis();
  await staging.query('mutation { createBoard(id: "only-in-staging") { id } }');
  await increment(staging, 'tester');
  await standings(staging);
  const [stagingKeys] = [...(await namespacesInRedis())].filter((namespace) => namespace !== productionKeys);
  await increment(production, 'mia');

  const dump = await output('pg_dump', ['--clean', production.settings['database-url']]);
  await sql(staging.settings['database-url'], `BEGIN;\n${dump}\nCOMMIT;`);
  await eventually(async () => !(await namespacesInRedis()).has(stagingKeys));
  await increment(staging, 'only-in-the-copy', 9);

  assert.deepEqual(await staging.query('{ boards { nodes { id } } }'), { boards: { nodes: [{ id: 'default' }] } });
  assert.deepEqual(await standings(staging), [['only-in-the-copy', 9], ['mia', 2]]);
  assert.deepEqual(await standings(production), [['mia', 2]]);
  assert.equal((await metrics(production)).loads_total, 1);
});

for (const database of ['postgres', 'mariadb', 'sqlite']) {
  test(`nodes that reach one ${database} database by different addresses share its rankings`, async (t) => {
    const first = await serve(t, await stores.fresh(database));
    await increment(first, 'mia');
    await standings(first);

    const otherWay = {};
    if (database === 'sqlite') {
      otherWay['data-dir'] = path.join(tempDir(), 'link');
      symlinkSync(first.dataDir, otherWay['data-dir']);
    } else {
      const link = await TcpProxy.start(first.settings['database-url']);
      t.after(() => link.stop());
      otherWay['database-url'] = link.url;
    }
    const second = await serve(t, { ...first.settings, listen: undefined, ...otherWay });
    await increment(first, 'mia');
    assert.deepEqual(await standings(second), [['mia', 2]]);
    assert.equal((await metrics(second)).loads_total, 0);
  });
}

test('a restart of the database under a running node reloads nothing', async (t) => {
  const first = await serve(t, await stores.fresh());
  await increment(first, 'mia');
  await standings(first);
  await stores.postgres.kill();
  await stores.postgres.start();
  await eventually(() => increment(first, 'mia', 0));

  const second = await serve(t, { ...first.settings, listen: undefined });
  assert.deepEqual(await standings(second), [['mia', 1]]);
  assert.equal((await metrics(second)).loads_total, 0);
});
