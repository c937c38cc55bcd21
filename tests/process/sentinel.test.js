// Redis behind Sentinel, with real failovers.
import assert from 'node:assert/strict';
import path from 'node:path';
import { describe, test } from 'node:test';
import { eventually, freePort, output, tempDir } from '../support/process.js';
import { redisCommand, startRedis, startSentinel } from '../support/redis.js';
import { increment, refusal, serve, standings } from './helpers.js';

/** Less than the eight seconds that a sentinel waits before it demotes a primary which is still up. */
const PROMPTLY = { timeout: 6_000 };

async function forTest(t, starting) {
  const started = await starting;
  t.after(() => started.stop());
  return started;
}

const urlOf = (sentinels, name = 'scores') => `redis+sentinel://${sentinels.map(({ address }) => address).join(',')}/${name}`;

/** A primary, its replica, and a sentinel that is ready to promote the replica. */
async function replicated(t) {
  const primary = await forTest(t, startRedis({ args: ['--repl-diskless-sync-delay', '0'] }));
  const replica = await forTest(t, startRedis({ args: ['--replicaof', '127.0.0.1', `${primary.port}`] }));
  await eventually(async () => (await replica.command('INFO', 'replication')).includes('master_link_status:up'));
  const timing = ['sentinel down-after-milliseconds scores 1500', 'sentinel failover-timeout scores 3000'];
  const sentinel = await forTest(t, startSentinel(primary.port, timing));
  await eventually(async () => /master-link-status\nok/.test(await sentinel.command('SENTINEL', 'REPLICAS', 'scores')));
  return { primary, replica, sentinel };
}

/** Two nodes, with a live query on the second. */
async function twoNodes(t, url) {
  const settings = { 'redis-url': url, 'data-dir': tempDir() };
  const nodes = [await serve(t, settings), await serve(t, settings)];
  const watch = nodes[1].subscribe('subscription { top { nodes { score } } }');
  t.after(watch.close);
  await increment(nodes[0], 'mia');
  const shows = (scores) => eventually(() => assert.deepEqual(watch.results.at(-1).top.nodes.map(({ score }) => score), scores), PROMPTLY);
  await shows([1]);
  return { nodes, shows };
}

/** Requires that both nodes send their commands to this Redis, and that the live query listens there. */
function moveTo(redis) {
  return eventually(async () => {
    const clients = await redis.command('CLIENT', 'LIST');
    assert.equal(clients.match(/resp=3/g)?.length, 4, clients);
    assert.match(await redis.command('PUBSUB', 'CHANNELS', 'rankwire:*'), /default/);
  }, PROMPTLY);
}

const FAILOVERS = {
  'the primary dies': ({ primary }) => primary.kill(),
  'the primary hangs': ({ primary }) => primary.signal('SIGSTOP'),
  'a failover is ordered, and the old primary stays up': ({ sentinel }) => sentinel.command('SENTINEL', 'FAILOVER', 'scores'),
};

describe('both nodes follow, rank rightly and keep live queries going', { concurrency: true }, () => {
  for (const [name, begin] of Object.entries(FAILOVERS)) {
    test(`when ${name}`, async (t) => {
      const redis = await replicated(t);
      const { nodes, shows } = await twoNodes(t, urlOf([redis.sentinel]));

      await begin(redis);
      await increment(nodes[0], 'zoe', 5);
      await eventually(async () => (await redis.replica.command('ROLE')).startsWith('master'));
      // The new primary may never hear of this one, except from SQL.
      await increment(nodes[1], 'mia', 2);
      await moveTo(redis.replica);

      await increment(nodes[0], 'ann', 9);
      await shows([9, 5, 3]);
      for (const node of nodes) assert.deepEqual(await standings(node), [['ann', 9], ['zoe', 5], ['mia', 3]]);
    });
  }

  test('though one sentinel is dead, one hangs and one has missed the failover', async (t) => {
    const { primary, replica, sentinel } = await replicated(t);
    // It watches a primary of its own, so it never hears from the other sentinels.
    const outdated = await forTest(t, startSentinel((await forTest(t, startRedis())).port));
    const hung = await forTest(t, startSentinel(await freePort()));
    hung.signal('SIGSTOP');
    const dead = { address: `127.0.0.1:${await freePort()}` };
    await primary.kill();
    await eventually(async () => (await sentinel.command('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'scores')).endsWith(`${replica.port}`));

    await twoNodes(t, urlOf([hung, dead, outdated, sentinel]));

    await moveTo(replica);
  });
});

test('a node goes on when every sentinel is gone', async (t) => {
  const sentinel = await forTest(t, startSentinel((await forTest(t, startRedis())).port));
  const server = await serve(t, { 'redis-url': urlOf([sentinel]) });

  await sentinel.stop();
  await server.process.printed(/no sentinel names a primary/);

  await increment(server, 'mia');
  assert.deepEqual(await standings(server), [['mia', 1]]);
});

test('the URL gives TLS, a database, and a password each for the primary and the sentinels', async (t) => {
  const folder = tempDir('tls');
  const [key, certificate] = ['key', 'certificate'].map((name) => path.join(folder, name));
  const names = ['-subj', '/CN=redis', '-addext', 'basicConstraints=CA:FALSE', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await output('openssl', ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-keyout', key, '-out', certificate, ...names]);
  const tls = (port) => [`tls-port ${port}`, `tls-cert-file ${certificate}`, `tls-key-file ${key}`, `tls-ca-cert-file ${certificate}`, 'tls-auth-clients no'];
  const [primaryPort, sentinelPort] = [await freePort(), await freePort()];
  const args = [...tls(primaryPort), 'requirepass p@ss,1'].flatMap((line) => `--${line}`.split(' '));
  const primary = await forTest(t, startRedis({ args }));
  await forTest(t, startSentinel(primaryPort, [...tls(sentinelPort), 'tls-replication yes', 'requirepass hunter2', 'sentinel auth-pass scores p@ss,1']));
  const url = `rediss+sentinel://:p%40ss%2C1@127.0.0.1:${sentinelPort}/scores/3?sentinel_password=hunter2`;
  const trusting = { env: { SSL_CERT_FILE: certificate } };

  for (const [ending, launch] of [['', trusting], ['#insecure', {}]]) {
    const server = await serve(t, { 'redis-url': url + ending }, launch);
    await increment(server, 'mia');
    assert.deepEqual(await standings(server), [['mia', 1]]);
  }

  const keyspace = await redisCommand(`redis://default:p%40ss%2C1@127.0.0.1:${primary.port}`, 'INFO', 'keyspace');
  assert.deepEqual(keyspace.match(/db\d+/g), ['db3']);
  assert.match(await refusal({ 'redis-url': url }), /certificate.*SSL_CERT_FILE/);
  const line = await refusal({ 'redis-url': `${url}x` }, trusting);
  assert.match(line, /wrong or missing sentinel_password/);
  assert.doesNotMatch(line, /hunter2/);
});

test('a URL that leads to no primary ends the start with a line that says why', async (t) => {
  const nobody = await freePort();
  const sentinel = await forTest(t, startSentinel(nobody));

  for (const [url, reason] of [
    [urlOf([sentinel], 'other'), /no sentinel names a primary for "other".*No such master/],
    [urlOf([{ address: `127.0.0.1:${nobody}` }]), /no sentinel names a primary.*refused/],
    [urlOf([sentinel]), new RegExp(`can't use Redis at 127.0.0.1:${nobody}`)],
    [urlOf([sentinel], ''), /not a URL such as redis\+sentinel/],
    [urlOf([sentinel], 'scores?password=x'), /no parameters but/],
    [`redis://${sentinel.address}`, /is a sentinel.*redis\+sentinel/],
  ]) {
    assert.match(await refusal({ 'redis-url': url }), reason);
  }
});
