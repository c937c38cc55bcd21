// A SQL server and a Redis of one server's own.
import { chownSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, freePort, output, tempDir } from '../../tests/support/process.js';
import { redisCommand } from '../../tests/support/redis.js';
import { sql } from '../../tests/support/sql.js';
import { Pinned } from './processes.js';

/** Only the caches are raised. Durability, checkpoints and autovacuum are as PostgreSQL ships them. */
const POSTGRES_SETTINGS = ['shared_buffers=1GB', 'max_wal_size=4GB', 'unix_socket_directories='];

/** PostgreSQL refuses to run as root. */
const OWNER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

/** Starts PostgreSQL, on the data in the stack's folder if there is some. */
export async function startPostgres(stack) {
  const data = join(stack.folder, 'postgres');
  const options = { ...OWNER, cwd: data };
  if (!existsSync(join(data, 'PG_VERSION'))) {
    mkdirSync(data, { recursive: true });
    if (OWNER.uid) chownSync(data, OWNER.uid, OWNER.gid);
    await output('initdb', [data, '-U', 'bench', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'], options);
  }
  const port = await freePort();
  const settings = [...POSTGRES_SETTINGS, `port=${port}`].flatMap((setting) => ['-c', setting]);
  const daemon = new Pinned(stack, 'postgres', ['-D', data, ...settings], { ...options, crashSignal: 'SIGQUIT' });

  const url = (database) => `postgres://bench@127.0.0.1:${port}/${database}`;
  const run = (database, statement) => output('psql', [url(database), '-XAtq', '-c', statement], { timeout: 0 });
  await daemon.retry(() => run('postgres', 'SELECT 1'));
  return {
    daemon,
    url,
    sql: run,
    has: async (database) => '1' === (await run('postgres', `SELECT 1 FROM pg_database WHERE datname = '${database}'`)),
  };
}

/** Starts an empty MariaDB with the same caches, which syncs each commit too. */
export async function startMariadb(stack) {
  const data = join(stack.folder, 'mariadb');
  rmSync(data, { recursive: true, force: true });
  mkdirSync(data);
  if (OWNER.uid) chownSync(data, OWNER.uid, OWNER.gid);
  const options = { ...OWNER, cwd: data, env: { PATH: `${process.env.PATH}:/usr/sbin` } };
  const files = ['--no-defaults', `--datadir=${data}/data`, '--innodb-log-file-size=1G'];
  await output('mariadb-install-db', [...files, '--auth-root-authentication-method=normal', '--skip-test-db'], options);
  const port = await freePort();
  const settings = [`--port=${port}`, '--bind-address=127.0.0.1', `--socket=${data}/socket`, '--innodb-buffer-pool-size=1G'];
  const daemon = new Pinned(stack, 'mariadbd', [...files, ...settings], options);

  const url = (database) => `mysql://root@127.0.0.1:${port}/${database}`;
  await daemon.retry(() => sql(url('mysql'), `CREATE DATABASE ${stack.database}`));
  return { daemon, url };
}

/** Starts an empty Redis that saves nothing: both servers fill it from SQL. */
export async function startRedis(stack, moreArgs = []) {
  const port = String(await freePort());
  const args = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--dir', stack.folder, ...moreArgs];
  const daemon = new Pinned(stack, 'redis-server', args);
  const url = `redis://127.0.0.1:${port}`;
  const call = (...words) => redisCommand(url, ...words);
  await daemon.retry(() => call('PING'));
  return {
    daemon,
    url,
    call,
    usedBytes: async () => Number((await call('INFO', 'memory')).match(/used_memory:(\d+)/)[1]),
  };
}

/** Starts an empty cluster of three shards, which go on serving their own slots when another is down. */
export async function startRedisCluster(stack) {
  const shards = [];
  for (let n = 0; n < 3; n++) {
    const settings = {
      'cluster-enabled': 'yes',
      'cluster-port': String(await freePort()),
      'cluster-config-file': join(tempDir('shard'), 'nodes.conf'),
      'cluster-require-full-coverage': 'no',
    };
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
    shards.push(await startRedis(stack, args));
  }
  await output('redis-cli', ['--cluster', 'create', ...shards.map(({ url }) => new URL(url).host), '--cluster-yes']);
  for (const { call } of shards) {
    await eventually(async () => (await call('CLUSTER', 'INFO')).includes('cluster_state:ok'));
  }
  return {
    shards,
    url: shards.map(({ url }) => url).join(','),
    call: (...words) => Promise.all(shards.map(({ call }) => call(...words))),
  };
}
