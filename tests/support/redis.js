// Throwaway Redis servers and clusters on loopback.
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
 * Three shards, each with `replicas` replicas.
 * @param {{ replicas?: number, args?: string[] }} [options]
 */
export async function startRedisCluster({ replicas = 0, args = [] } = {}) {
  const nodes = await Promise.all(
    Array.from({ length: 3 * (1 + replicas) }, async () => {
      const cluster = ['--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`];
      return startRedis({ args: [...cluster, '--repl-diskless-sync-delay', '0', ...args] });
    }),
  );
  const addresses = nodes.map(({ port }) => `127.0.0.1:${port}`);
  await output('redis-cli', ['--cluster', 'create', ...addresses, '--cluster-replicas', `${replicas}`, '--cluster-yes']);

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
