import assert from 'node:assert/strict';
import { statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { eventually, tempDir } from '../support/process.js';
import { TcpProxy } from '../support/proxy.js';
import { startRedis } from '../support/redis.js';
import { sql } from '../support/sql.js';
import { increment, refusal, serve, standings, useStores } from './helpers.js';

const stores = useStores('postgres', 'mariadb', 'redis');
const DATABASES = ['sqlite', 'postgres', 'mariadb'];

function withPassword(text, password) {
  const url = new URL(text);
  url.password = password;
  return url.href;
}

test('with nothing set, the data and a key that only its owner can read last across restarts', async (t) => {
  const cwd = tempDir();
  const server = await serve(t, { 'data-dir': undefined, 'admin-key': undefined }, { cwd });
  const { adminKey } = server;
  await increment(server, 'mia', 7);
  assert.equal(statSync(path.join(cwd, 'rankwire-data/admin.key')).mode & 0o777, 0o600);

  await server.restart();
  assert.equal(server.adminKey, adminKey);
  assert.deepEqual(await standings(server), [['mia', 7]]);
});

test('start-up prints the address, the stores and a link that opens the console', async (t) => {
  const server = await serve(t, { ...(await stores.fresh()), 'admin-key': undefined, listen: '127.0.0.1:0' });
  await server.kill('SIGTERM');
  const facts = [`${server.url}/graphiql`, `echo "${server.url}/#token=$(cat`, `PostgreSQL at 127.0.0.1:${stores.postgres.port}`, `Redis at 127.0.0.1:${stores.redis.port}`, 'admin.key'];
  for (const fact of facts) assert.ok(server.process.stdout.includes(fact), `no ${fact} in ${server.process.stdout}`);
});

test('no key, token or password is printed, at any level of logging', async (t) => {
  const settings = await stores.fresh();
  const password = 'the-database-password';
  const server = await serve(t, { ...settings, 'database-url': withPassword(settings['database-url'], password), 'admin-key': undefined, log: 'trace' });
  const { secret } = (await server.query('mutation { createToken(grant: { role: WRITER }) { secret } }')).createToken;
  await increment(server.as(secret), 'mia');
  await assert.rejects(increment(server.as(`${server.adminKey}x`), 'mia'), { code: 'UNAUTHENTICATED' });
  const watch = server.subscribe('subscription { top { totalCount } }');
  await eventually(() => watch.results.length > 0);
  await server.kill('SIGTERM');

  const printed = server.process.stdout + server.process.stderr;
  assert.notEqual(server.process.stderr, '');
  for (const hidden of [server.adminKey, secret, password]) {
    for (const form of [hidden, Buffer.from(hidden).toString('hex')]) assert.ok(!printed.includes(form), `${hidden} was printed`);
  }
});

const WRONG_SETTINGS = [
  [{ listen: 'nowhere' }, /listen/i],
  [{ 'admin-key': 'too-short' }, /RANKWIRE_ADMIN_KEY.*16/],
  [{ 'database-url': 'oracle:scores' }, /RANKWIRE_DATABASE_URL.*postgres:\/\//],
  [{ 'redis-url': 'memcached:scores' }, /RANKWIRE_REDIS_URL/],
  [{ 'request-timeout': 'soon' }, /request.timeout/i],
  [{ 'max-sockets': '-1' }, /max.sockets/i],
  [{ 'log-format': 'xml' }, /log.format.*json/i],
  [{ 'jwt-issuer': 'someone' }, /jwks.url/i],
];

for (const [settings, cause] of WRONG_SETTINGS) {
  test(`${Object.entries(settings)[0].join('=')} is refused in one line that names the setting`, async () => {
    const line = await refusal(settings);
    assert.match(line, cause);
    assert.ok(!line.includes('too-short'), 'the key was printed');
  });
}

test('an address that is taken is refused in one line', async (t) => {
  const { listen } = (await serve(t)).settings;
  assert.match(await refusal({ listen }), new RegExp(`${listen}.*in use`));
});

test('a data directory that cannot be made is refused in one line', async () => {
  const file = path.join(tempDir(), 'a-file');
  writeFileSync(file, '');
  assert.ok((await refusal({ 'data-dir': path.join(file, 'data') })).includes(file));
});

test('a store that is down or silent is named in one line, without its password', async (t) => {
  const stopped = await startRedis();
  await stopped.stop();
  const silent = await TcpProxy.start(stores.redis.url);
  t.after(() => silent.stop());
  silent.stall();

  const cases = [['database-url', 'postgres', 'PostgreSQL'], ['database-url', 'mysql', 'MySQL'], ['redis-url', 'redis', 'Redis']];
  const attempts = [stopped.port, silent.port].flatMap((port) =>
    cases.map(async ([setting, scheme, name]) => {
      const line = await refusal({ [setting]: `${scheme}://someone:hunter2@127.0.0.1:${port}` });
      assert.match(line, new RegExp(`${name}.*127.0.0.1:${port}`));
      assert.doesNotMatch(line, /hunter2/);
    }),
  );
  await Promise.all(attempts);
});

for (const database of DATABASES) {
  test(`without Redis, a second server on ${database} is refused until the first has died`, async (t) => {
    const settings = { ...(await stores.fresh(database)), 'redis-url': undefined, 'data-dir': tempDir() };
    const first = await serve(t, settings);
    await increment(first, 'mia');
    assert.match(await refusal(settings), /another server.*RANKWIRE_REDIS_URL/);
    assert.match(await refusal({ ...settings, 'redis-url': stores.redis.url }), /another server/);

    await first.kill('SIGKILL');
    assert.deepEqual(await standings(await serve(t, settings)), [['mia', 1]]);
  });

  test(`nodes that start together on ${database} migrate once and share their data and key`, async (t) => {
    const settings = { ...(await stores.fresh(database)), 'admin-key': undefined, 'data-dir': tempDir() };
    const nodes = await Promise.all(Array.from({ length: 5 }, () => serve(t, settings)));
    await Promise.all(nodes.map((node) => increment(node.as(nodes[0].adminKey), 'mia')));
    for (const node of nodes) assert.deepEqual(await standings(node), [['mia', nodes.length]]);
    if (database !== 'sqlite') assert.equal(await sql(settings['database-url'], 'SELECT count(*) FROM rankwire_home'), '1');
  });
}

test('without Redis, a second server is still refused after the database has restarted', async (t) => {
  const settings = { ...(await stores.fresh()), 'redis-url': undefined };
  const first = await serve(t, settings);
  await stores.postgres.kill();
  await stores.postgres.start();
  await eventually(() => increment(first, 'mia'));
  await eventually(async () => (await sql(settings['database-url'], "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'")) === '1');

  assert.match(await refusal(settings), /another server/);
});

test('a database that a later release has migrated is refused', async (t) => {
  const settings = await stores.fresh();
  await (await serve(t, settings)).kill();
  await sql(settings['database-url'], "INSERT INTO rankwire_migrations VALUES ('m9999_from_the_future', 0)");
  assert.match(await refusal(settings), /m9999_from_the_future/);
});
