import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { Daemon, eventually, freePort, output, tempDir } from '../support/process.js';
import { redisCommand, startRedis, startRedisCluster } from '../support/redis.js';
import { createDatabase, sql, startMariadb, startPostgres } from '../support/sql.js';
import { increment, refusal, serve, standings } from './helpers.js';

const PASSWORD = 'p@ss/word:1,2';
const inUrl = encodeURIComponent(PASSWORD);

const folder = tempDir('tls');
const file = (name) => path.join(folder, name);

function certify(name, ...args) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', file(`${name}.key`)];
  return output('openssl', ['req', '-x509', ...key, '-subj', `/CN=${name}`, '-out', file(`${name}.crt`), ...args]);
}

await certify('authority');
await certify('stranger');
await certify(
  'server',
  ...['-CA', file('authority.crt'), '-CAkey', file('authority.key')],
  ...['-addext', 'basicConstraints=CA:FALSE', '-addext', 'subjectAltName=IP:127.0.0.1'],
);

await certify('scores', '-CA', file('authority.crt'), '-CAkey', file('authority.key'), '-addext', 'basicConstraints=CA:FALSE');
await output('openssl', ['pkey', '-in', file('scores.key'), '-aes128', '-passout', 'pass:hunter2', '-out', file('locked.key')]);

const REDIS_TLS = ['--tls-cert-file', file('server.crt'), '--tls-key-file', file('server.key'), '--tls-auth-clients', 'no'];

const trusting = (authority) => ({ env: { SSL_CERT_FILE: file(`${authority}.crt`) } });

/** Requires that a server with these settings starts, takes a write and ranks it. */
async function works(t, settings, launch) {
  const server = await serve(t, settings, launch);
  const score = await increment(server, 'mia');
  assert.deepEqual(await standings(server), [['mia', score]]);
  return server;
}

/**
 * Makes a test of each case: the URL's parameters, the environment, and the refusal if there must be one.
 * `host` replaces the address with a name that the server's certificate does not have.
 */
function testUrls(baseUrl, cases) {
  for (const { query = '', env = {}, host, refused } of cases) {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const name = [query, ...variables, host && `at ${host}`].filter(Boolean).join(' ').replaceAll(`${folder}/`, '');
    test(`${name} ${refused ? 'is refused' : 'works'}`, async (t) => {
      const settings = { 'database-url': `${baseUrl().replace('127.0.0.1', host ?? '127.0.0.1')}?${query}` };
      const launch = { env: { HOME: folder, ...trusting('stranger').env, ...env } };
      if (refused) {
        const line = await refusal(settings, launch);
        assert.match(line, refused);
        assert.doesNotMatch(line, /hunter2/);
      } else {
        const server = await works(t, { ...settings, log: 'debug' }, launch);
        assert.doesNotMatch(server.process.stderr, /hunter2/);
      }
    });
  }
}

const [AUTHORITY, STRANGER] = [file('authority.crt'), file('stranger.crt')];
const SYSTEM_TRUSTS_SERVER = trusting('authority').env;
const UNKNOWN_AUTHORITY = /certificate.*UnknownIssuer/;
const WRONG_NAME = /certificate not valid for name/;

describe('Redis with TLS and a password', () => {
  let redis, address;

  before(async () => {
    const port = await freePort();
    address = `127.0.0.1:${port}`;
    const tls = ['--tls-port', `${port}`, ...REDIS_TLS];
    const user = ['--user', 'scores', 'on', `>${PASSWORD}`, '~rankwire:*', '&rankwire:*', '+@all', '-@dangerous', '+info'];
    redis = await startRedis({ args: [...tls, '--requirepass', PASSWORD, ...user] });
  });
  after(() => redis.stop());

  for (const [name, user] of [['the default user', ''], ['a user who is limited to keys and channels under rankwire:', 'scores']]) {
    test(`a write reaches a subscriber on another node, as ${name}`, async (t) => {
      const settings = { 'redis-url': `rediss://${user}:${inUrl}@${address}`, 'data-dir': tempDir() };
      const [one, other] = [await serve(t, settings, trusting('authority')), await serve(t, settings, trusting('authority'))];
      const watch = other.subscribe('subscription { top { totalCount } }');
      t.after(watch.close);
      await eventually(() => watch.results.length > 0);

      await increment(one, 'mia');
      await eventually(() => watch.results.at(-1).top.totalCount === 1);
      // The nodes also poll SQL, which would hide a subscription that Redis refused.
      const plain = `redis://default:${inUrl}@127.0.0.1:${redis.port}`;
      await eventually(async () => /^.*ssub=1 |^.* sub=1 /m.test(await redisCommand(plain, 'CLIENT', 'LIST')));
      assert.equal(await redisCommand(plain, 'ACL', 'LOG'), '');
    });
  }

  test('a wrong password is refused, and not printed', async () => {
    const line = await refusal({ 'redis-url': `rediss://:hunter2@${address}` }, trusting('authority'));
    assert.match(line, /Redis.*(password|authentication)/i);
    assert.doesNotMatch(line, /hunter2/);
  });

  test('a certificate from an unknown authority is refused, with the way to accept it', async () => {
    const line = await refusal({ 'redis-url': `rediss://:${inUrl}@${address}` }, trusting('stranger'));
    assert.match(line, /Redis.*certificate.*SSL_CERT_FILE.*#insecure/);
  });

  test('#insecure accepts any certificate', async (t) => {
    await works(t, { 'redis-url': `rediss://:${inUrl}@${address}#insecure` }, trusting('stranger'));
  });
});

test('#insecure accepts any certificate from every shard of a cluster', async (t) => {
  const cluster = await startRedisCluster({ tlsPorts: true, args: [...REDIS_TLS, '--tls-ca-cert-file', file('authority.crt')] });
  t.after(() => cluster.stop());
  const url = `rediss://127.0.0.1:${cluster.nodes[0].tlsPort}`;
  assert.match(await refusal({ 'redis-url': url }, trusting('stranger')), /#insecure/);
  const server = await works(t, { 'redis-url': `${url}#insecure` }, trusting('stranger'));
  assert.equal((await fetch(`${server.url}/readyz`)).status, 200);
});

describe('PostgreSQL with TLS and a password', () => {
  let postgres;
  const url = (password, authority) =>
    `postgres://scores:${password}@127.0.0.1:${postgres.port}/scores?sslmode=verify-full&sslrootcert=${file(`${authority}.crt`)}`;

  before(async () => {
    const files = {
      'server.crt': readFileSync(file('server.crt')),
      'server.key': readFileSync(file('server.key')),
      'authority.crt': readFileSync(AUTHORITY),
      'pg_hba.conf': 'host all postgres 127.0.0.1/32 trust\nhostssl certified scores 127.0.0.1/32 cert\nhostssl all scores 127.0.0.1/32 scram-sha-256\n',
    };
    postgres = await startPostgres({ settings: { ssl: 'on', ssl_ca_file: 'authority.crt' }, files });
    await sql(postgres.url, `CREATE USER scores PASSWORD '${PASSWORD}'; CREATE DATABASE scores OWNER scores; CREATE DATABASE certified OWNER scores;`);
  });
  after(() => postgres.stop());

  test('an ordinary user, whom the server admits only over TLS, can migrate, write and read', async (t) => {
    const server = await serve(t, { 'database-url': url(inUrl, 'authority') });
    await increment(server, 'mia', 3);
    await server.restart();
    assert.deepEqual(await standings(server), [['mia', 3]]);
  });

  test('a wrong password is refused, and not printed', async () => {
    const line = await refusal({ 'database-url': url('hunter2', 'authority') });
    assert.match(line, /PostgreSQL.*password/);
    assert.doesNotMatch(line, /hunter2/);
  });

  test('a certificate from an unknown authority is refused', async () => {
    assert.match(await refusal({ 'database-url': url(inUrl, 'stranger') }), /PostgreSQL.*certificate/);
  });

  const home = file('home');
  mkdirSync(path.join(home, '.postgresql'), { recursive: true });
  writeFileSync(path.join(home, '.postgresql/root.crt'), readFileSync(STRANGER));

  testUrls(() => `postgres://scores:${inUrl}@127.0.0.1:${postgres.port}/scores`, [
    { query: 'sslmode=require' },
    { query: 'sslmode=allow' },
    { query: `sslmode=require&sslrootcert=${AUTHORITY}`, host: 'localhost' },
    { query: `sslmode=require&sslrootcert=${STRANGER}`, refused: UNKNOWN_AUTHORITY },
    { query: `sslmode=verify-ca&sslrootcert=${STRANGER}`, env: SYSTEM_TRUSTS_SERVER, refused: UNKNOWN_AUTHORITY },
    { query: `sslmode=verify-full&sslrootcert=${STRANGER}`, env: SYSTEM_TRUSTS_SERVER, refused: UNKNOWN_AUTHORITY },
    { query: `sslmode=verify-full&sslrootcert=${AUTHORITY}`, host: 'localhost', refused: WRONG_NAME },
    { query: 'sslmode=verify-full', env: SYSTEM_TRUSTS_SERVER },
    { query: 'sslmode=verify-ca', env: SYSTEM_TRUSTS_SERVER, host: 'localhost', refused: WRONG_NAME },
    { query: 'sslmode=verify-full&sslrootcert=system', env: SYSTEM_TRUSTS_SERVER },
    { query: 'sslrootcert=system', env: SYSTEM_TRUSTS_SERVER, host: 'localhost', refused: WRONG_NAME },
    { query: 'sslmode=disable&sslrootcert=system', refused: /sslrootcert needs TLS/ },
    { query: 'sslmode=require&channel_binding=require', env: SYSTEM_TRUSTS_SERVER },
    { query: 'sslmode=require&channel_binding=require', refused: UNKNOWN_AUTHORITY },
    { query: 'pgbouncer=true&connection_limit=1&schema=public&sslpassword=hunter2&api_key=hunter2' },
    { query: 'sslmode=hunter2', refused: /sslmode must be/ },
    { query: 'sslrootcert=hunter2', refused: /can't read the file of sslrootcert/ },
    { query: 'sslcrl=hunter2', refused: /sslcrl/ },
    { query: 'gssencmode=require', refused: /gssencmode/ },
    { query: 'require_auth=scram-sha-256', refused: /require_auth/ },
    { query: 'ssl_min_protocol_version=TLSv1.3', refused: /ssl_min_protocol_version/ },
    { env: { PGSSLMODE: 'require', PGSSLROOTCERT: STRANGER }, refused: UNKNOWN_AUTHORITY },
    { env: { PGSSLMODE: 'hunter2' }, refused: /PGSSLMODE/ },
    { query: `sslrootcert=${AUTHORITY}`, env: { PGSSLMODE: 'require', PGSSLROOTCERT: STRANGER } },
    { query: 'sslmode=require', env: { HOME: home }, refused: UNKNOWN_AUTHORITY },
  ]);

  testUrls(() => `postgres://scores@127.0.0.1:${postgres.port}/certified`, [
    { query: `sslcert=${file('scores.crt')}&sslkey=${file('scores.key')}` },
    { query: `sslcert=${file('scores.crt')}&sslkey=${file('locked.key')}&sslpassword=hunter2`, refused: /sslpassword/ },
  ]);
});

describe('MariaDB with TLS', () => {
  let mariadb, database;

  before(async () => {
    mariadb = await startMariadb();
    database = await createDatabase(mariadb.url);
  });
  after(() => mariadb.stop());

  describe('on a server that does not offer it', () => {
    testUrls(() => database.url, [
      { query: 'ssl=false' },
      { query: 'ssl=true', refused: /does not support TLS/ },
      { query: 'useSSL=true', refused: /does not support TLS/ },
    ]);
  });

  describe('on a server that offers it', () => {
    let daemon;

    before(async () => {
      await mariadb.kill();
      const { uid, gid } = statSync(mariadb.dir);
      for (const name of ['server.crt', 'server.key']) writeFileSync(path.join(mariadb.dir, name), readFileSync(file(name)));
      const places = [`--datadir=${mariadb.dir}/data`, `--socket=${mariadb.dir}/socket`, `--port=${mariadb.port}`, '--bind-address=127.0.0.1'];
      const tls = [`--ssl-cert=${mariadb.dir}/server.crt`, `--ssl-key=${mariadb.dir}/server.key`];
      const options = { uid, gid, env: { PATH: `${process.env.PATH}:/usr/sbin` } };
      daemon = new Daemon('mariadbd', ['--no-defaults', '--innodb-log-file-size=32M', ...places, ...tls], options);
      await daemon.printed(/ready for connections/);
    });
    after(() => daemon.stop('SIGKILL'));

    testUrls(() => database.url, [
      { query: 'ssl=true' },
      { query: 'sslaccept=strict', env: SYSTEM_TRUSTS_SERVER },
      { query: 'sslaccept=strict', refused: UNKNOWN_AUTHORITY },
      { query: `sslaccept=strict&sslcert=${AUTHORITY}` },
      { query: 'ssl={"rejectUnauthorized":true}', refused: UNKNOWN_AUTHORITY },
      { query: `ssl-ca=${AUTHORITY}`, host: 'localhost' },
      { query: `ssl-ca=${STRANGER}`, env: SYSTEM_TRUSTS_SERVER, refused: UNKNOWN_AUTHORITY },
      { query: `sslMode=VERIFY_IDENTITY&ssl-ca=${AUTHORITY}`, host: 'localhost', refused: WRONG_NAME },
      { query: 'ssl-cipher=hunter2', refused: /ssl-cipher/ },
    ]);
  });
});
