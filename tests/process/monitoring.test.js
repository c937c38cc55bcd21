import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { eventually } from '../support/process.js';
import { TcpProxy } from '../support/proxy.js';
import { startRedisCluster } from '../support/redis.js';
import { ROOT } from '../support/server.js';
import { get, increment, metrics, ready, serve, standings, unready, useStores } from './helpers.js';

const stores = useStores('postgres', 'redis');

for (const [setting, reason] of [['database-url', /database/], ['redis-url', /Redis/]]) {
  for (const how of ['cut', 'stall']) {
    test(`/readyz fails and /healthz does not, during a ${how} of the link to ${setting}`, async (t) => {
      const settings = await stores.fresh();
      const link = await TcpProxy.start(settings[setting]);
      t.after(() => link.stop());
      const server = await serve(t, { ...settings, [setting]: link.url });
      await increment(server, 'mia');
      await ready(server);

      link[how]();
      await unready(server, reason);
      link.restore();
      await ready(server);
      assert.deepEqual(await standings(server), [['mia', 1]]);
    });
  }
}

test('boards spread over the shards of a cluster, and /readyz fails when all of it is down', async (t) => {
  const cluster = await startRedisCluster();
  t.after(() => cluster.stop());
  const server = await serve(t, { 'redis-url': cluster.nodes[0].url });
  for (const board of 'abcdefghijkl') {
    await server.query(`mutation { createBoard(id: "${board}") { id } }`);
    await increment(server, 'mia', 1, board);
    const watch = server.subscribe(`subscription { top(board: "${board}") { totalCount } }`);
    t.after(watch.close);
  }
  for (const shard of cluster.nodes) {
    await eventually(async () => (await shard.command('KEYS', '*:sorted:*')) !== '');
    await eventually(async () => (await shard.command('PUBSUB', 'SHARDCHANNELS')) !== '');
  }
  await ready(server);

  await Promise.all(cluster.nodes.map((node) => node.kill()));
  await unready(server, /Redis/);
  await Promise.all(cluster.nodes.map((node) => node.start()));
  await ready(server);
});

test('during an outage of Redis, writes are acknowledged without a rank, and reads are UNAVAILABLE', async (t) => {
  const link = await TcpProxy.start(stores.redis.url);
  t.after(() => link.stop());
  const server = await serve(t, { 'redis-url': link.url });
  await increment(server, 'mia');

  link.cut();
  const { incrementScore } = await server.query('mutation { incrementScore(userId: "mia", by: 1) { score rank } }');
  assert.deepEqual(incrementScore, { score: 2, rank: null });
  await assert.rejects(standings(server), { code: 'UNAVAILABLE' });
});

test('during an outage of SQL, a warm public board is served and the rest is UNAVAILABLE', async (t) => {
  const settings = await stores.fresh();
  const link = await TcpProxy.start(settings['database-url']);
  t.after(() => link.stop());
  const server = await serve(t, { ...settings, 'database-url': link.url });
  await server.query('mutation { createBoard(id: "open", settings: { visibility: PUBLIC }) { id } }');
  const publicTop = () => server.as().query('{ top(board: "open") { totalCount } }');
  for (const board of ['default', 'open']) await increment(server, 'mia', 1, board);
  await Promise.all([standings(server), publicTop()]);

  link.cut();
  await assert.rejects(increment(server, 'mia'), { code: 'UNAVAILABLE' });
  await eventually(() => assert.rejects(standings(server), { code: 'UNAVAILABLE' }));
  assert.deepEqual(await publicTop(), { top: { totalCount: 1 } });
});

test('/metrics counts requests, errors, batches, sockets and reloads', async (t) => {
  const server = await serve(t, await stores.fresh());
  await increment(server, 'mia');
  await standings(server);
  const before = await metrics(server);

  await increment(server, 'mia');
  await assert.rejects(increment(server.as(), 'mia'), { code: 'UNAUTHENTICATED' });
  await stores.redis.command('FLUSHALL');
  await standings(server);
  const after = await metrics(server);
  const growth = (name) => after[name] - before[name];
  assert.deepEqual(['requests_total', 'request_seconds_count', 'errors_total{code="UNAUTHENTICATED"}', 'loads_total'].map(growth), [3, 3, 1, 1]);
  // Upkeep makes transactions too.
  for (const name of ['batch_size_sum', 'commit_seconds_count', 'index_lag_seconds_count']) assert.ok(growth(name) >= 1, name);

  const watches = [1, 2].map(() => server.subscribe('subscription { top { totalCount } }'));
  const gauges = async () => (({ sockets, live_queries }) => ({ sockets, live_queries }))(await metrics(server));
  await eventually(async () => assert.deepEqual(await gauges(), { sockets: 2, live_queries: 1 }));
  for (const watch of watches) watch.close();
  await eventually(async () => assert.deepEqual(await gauges(), { sockets: 0, live_queries: 0 }));
});

test('/metrics has a series at 0 for every documented error code, before any error', async (t) => {
  const page = readFileSync(path.join(ROOT, 'docs/limits.md'), 'utf8');
  const codes = Array.from(page.matchAll(/^\| `((?!RANKWIRE)[A-Z_]+)` \|/gm), ([, code]) => code);

  const samples = Object.entries(await metrics(await serve(t))).filter(([name]) => name.startsWith('errors_total'));

  assert.ok(codes.includes('UNAVAILABLE'));
  assert.deepEqual(Object.fromEntries(samples), Object.fromEntries(codes.map((code) => [`errors_total{code="${code}"}`, 0])));
});

test('/metrics is OpenMetrics text that names no board and no user', async (t) => {
  const server = await serve(t);
  await server.query('mutation { createBoard(id: "secret-board") { id } }');
  await increment(server, 'secret-user', 1, 'secret-board');
  await server.query('query secret_operation { top(board: "secret-board") { totalCount } }');
  await server.request('{ top(board: "secret-missing") { totalCount } }');

  const { type, text } = await get(server, '/metrics');
  assert.match(type, /^application\/openmetrics-text/);
  assert.match(text, /^(# (HELP|TYPE) rankwire_\w+ .+\n|rankwire_\w+(\{\w+="[^"]+"\})? [\d.e+-]+\n)+# EOF\n$/);
  assert.doesNotMatch(text, /secret/);
});

test('JSON logs have one object a line, and tell of the start, an outage and the stop', async (t) => {
  const link = await TcpProxy.start(stores.redis.url);
  t.after(() => link.stop());
  const server = await serve(t, { 'redis-url': link.url, 'log-format': 'json' });
  link.cut();
  await server.process.printed(/"store":"redis"/);
  await server.kill('SIGTERM');

  const lines = server.process.stderr.trim().split('\n').map((line) => JSON.parse(line));
  for (const line of lines) assert.ok(Date.parse(line.timestamp) && line.level && line.message, JSON.stringify(line));
  const told = new Set(lines.map(({ level, message }) => `${level} ${message}`));
  for (const event of ['INFO started', 'WARN a store failed', 'INFO stopping']) assert.ok(told.has(event), `${event} is not among ${[...told]}`);
});
