// Throwaway Redis servers, clusters and sentinels on loopback.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { Daemon, eventually, freePort, output, removeDir, tempDir } from './process.js';

/**
 * Sends one command and returns redis-cli's text.
 * @param {string} url
 * @param {...(string | number)} words
 */
export function redisCommand(url, ...words) {
  return output('redis-cli', ['-e', '--no-auth-warning', '-u', url, ...words.map(String)]);
}

/** @param {{ args?: string[] }} [options] further arguments of redis-server */
export async function startRedis({ args = [] } = {}) {
  const port = await freePort();
  const dir = tempDir('redis');
  const url = `redis://127.0.0.1:${port}`;
  /** @type {Daemon} */
  let daemon;
  const redis = {
    url,
    port,
    dir,
    /** @param {...(string | number)} words */
    command: (...words) => redisCommand(url, ...words),
    /** Starts it again after `kill`, from the last SAVE if there was one. */
    async start() {
      const base = ['--bind', '127.0.0.1', '--port', `${port}`, '--dir', dir, '--save', ''];
      daemon = new Daemon('redis-server', [...base, ...args]);
      await daemon.printed(/Ready to accept connections/);
    },
    /** @param {NodeJS.Signals} signal */
    signal: (signal) => daemon.signal(signal),
    kill: () => daemon.stop('SIGKILL'),
    async stop() {
      await redis.kill();
      removeDir(dir);
    },
  };
  await redis.start();
  return redis;
}

/**
 * Starts to move the slot of `key` to another shard, as `redis-cli --cluster reshard` does, and stops there.
 * @param {Awaited<ReturnType<typeof startRedisCluster>>} cluster
 * @param {string} key one that exists
 */
export async function beginMigration(cluster, key) {
  const slot = await cluster.nodes[0].command('CLUSTER', 'KEYSLOT', key);
  const source = await shardOf(cluster, key);
  const target = cluster.nodes.find((node) => node !== source);
  const targetId = await target.command('CLUSTER', 'MYID');
  await target.command('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await source.command('CLUSTER', 'MYID'));
  await source.command('CLUSTER', 'SETSLOT', slot, 'MIGRATING', targetId);

  /** Moves the keys that match. It fails if one is on both shards. */
  async function move(pattern) {
    const left = (await source.command('CLUSTER', 'GETKEYSINSLOT', slot, 1000)).split('\n');
    const keys = left.filter((name) => name && pattern.test(name));
    if (keys.length > 0) await source.command('MIGRATE', '127.0.0.1', target.port, '', 0, 5000, 'KEYS', ...keys);
    return keys.length;
  }
  async function finish() {
    await move(/./);
    for (const node of [target, source]) await node.command('CLUSTER', 'SETSLOT', slot, 'NODE', targetId);
  }
  return { target, move, finish };
}

/** The node that holds a key which matches the pattern. */
export async function shardOf(cluster, pattern) {
  for (const node of cluster.nodes) {
    if ((await node.command('KEYS', pattern)) !== '') return node;
  }
  throw new Error(`no shard has ${pattern}`);
}

/**
 * Three shards, each with `replicas` replicas.
 * @param {{ replicas?: number, args?: string[], tlsPorts?: boolean }} [options]
 *   `tlsPorts` gives each node a `tlsPort` too, which it announces to clients that came over TLS
 */
export async function startRedisCluster({ replicas = 0, args = [], tlsPorts = false } = {}) {
  const nodes = await Promise.all(
    Array.from({ length: 3 * (1 + replicas) }, async () => {
      const cluster = ['--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`];
      const tlsPort = tlsPorts ? await freePort() : undefined;
      const tls = tlsPorts ? ['--tls-port', `${tlsPort}`, '--tls-cluster', 'yes'] : [];
      const node = await startRedis({ args: [...cluster, ...tls, '--repl-diskless-sync-delay', '0', ...args] });
      return Object.assign(node, { tlsPort });
    }),
  );
  const addresses = nodes.map(({ port, tlsPort }) => `127.0.0.1:${tlsPort ?? port}`);
  const overTls = tlsPorts ? ['--tls', '--insecure'] : [];
  await output('redis-cli', [...overTls, '--cluster', 'create', ...addresses, '--cluster-replicas', `${replicas}`, '--cluster-yes']);

  /** Waits until every node serves and every replica follows its primary. */
  async function settled(among = nodes) {
    for (const node of among) {
      await eventually(async () => (await node.command('CLUSTER', 'INFO')).includes('cluster_state:ok'));
      await eventually(async () => !(await node.command('INFO', 'replication')).includes('master_link_status:down'));
    }
  }
  await settled();
  return {
    url: nodes.map(({ url }) => url).join(','),
    nodes,
    settled,
    stop: () => Promise.all(nodes.map((node) => node.stop())),
  };
}

/**
 * A sentinel that watches the Redis on `primaryPort` under the name `scores`, and can fail it over by itself.
 * @param {number} primaryPort
 * @param {string[]} [config] further lines of its file
 */
export async function startSentinel(primaryPort, config = []) {
  const port = await freePort();
  const dir = tempDir('sentinel');
  const file = path.join(dir, 'sentinel.conf');
  const base = ['bind 127.0.0.1', `port ${port}`, `dir ${dir}`, `sentinel monitor scores 127.0.0.1 ${primaryPort} 1`];
  writeFileSync(file, [...base, ...config, ''].join('\n'));
  const daemon = new Daemon('redis-server', [file, '--sentinel']);
  await daemon.printed(/\+monitor/);
  return {
    address: `127.0.0.1:${port}`,
    /** @param {...(string | number)} words */
    command: (...words) => redisCommand(`redis://127.0.0.1:${port}`, ...words),
    /** @param {NodeJS.Signals} signal */
    signal: (signal) => daemon.signal(signal),
    async stop() {
      await daemon.stop('SIGKILL');
      removeDir(dir);
    },
  };
}
