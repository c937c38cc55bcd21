import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { eventually, freePort, output, tempDir } from '../support/process.js';
import { redisCommand, startRedis } from '../support/redis.js';
import { sql, startPostgres } from '../support/sql.js';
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

const trusting = (authority) => ({ env: { SSL_CERT_FILE: file(`${authority}.crt`) } });

describe('Redis with TLS and a password', () => {
  let redis, address;

  before(async () => {
    const port = await freePort();
    address = `127.0.0.1:${port}`;
    const tls = ['--tls-port', `${port}`, '--tls-cert-file', file('server.crt'), '--tls-key-file', file('server.key'), '--tls-auth-clients', 'no'];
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

  test('a certificate from an unknown authority is refused', async () => {
    assert.match(await refusal({ 'redis-url': `rediss://:${inUrl}@${address}` }, trusting('stranger')), /Redis.*certificate/);
  });
});

describe('PostgreSQL with TLS and a password', () => {
  let postgres;
  const url = (password, authority) =>
    `postgres://scores:${password}@127.0.0.1:${postgres.port}/scores?sslmode=verify-full&sslrootcert=${file(`${authority}.crt`)}`;

  before(async () => {
    const files = {
      'server.crt': readFileSync(file('server.crt')),
      'server.key': readFileSync(file('server.key')),
      'pg_hba.conf': 'host all postgres 127.0.0.1/32 trust\nhostssl all scores 127.0.0.1/32 scram-sha-256\n',
    };
    postgres = await startPostgres({ settings: { ssl: 'on' }, files });
    await sql(postgres.url, `CREATE USER scores PASSWORD '${PASSWORD}'; CREATE DATABASE scores OWNER scores;`);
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
});
