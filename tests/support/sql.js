// Throwaway PostgreSQL and MariaDB servers on loopback, and a database for each test.
import { randomBytes } from 'node:crypto';
import { chownSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Daemon, freePort, output, removeDir, tempDir } from './process.js';

// Neither server runs as root.
const NOBODY = 65534;
const owner = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

// Debian keeps the servers off an ordinary user's PATH.
const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => b - a) : [];
const PATH = [process.env.PATH, ...versions.map((version) => `${DEBIAN_POSTGRES}/${version}/bin`), '/usr/sbin'].join(':');

/** A server's folder, and the options that run a program in it as its owner. */
export function home(name) {
  const dir = tempDir(name);
  if (owner.uid) chownSync(dir, owner.uid, owner.gid);
  return { dir, options: { ...owner, cwd: dir, env: { PATH, LC_ALL: 'C' } } };
}

/** The controls that both servers share. */
async function launch({ url, port, dir, spawn, ready }) {
  /** @type {Daemon} */
  let daemon;
  const server = {
    url,
    port,
    dir,
    /** Starts it again after `kill`, with crash recovery. */
    async start() {
      daemon = spawn();
      await daemon.printed(ready);
    },
    kill: () => daemon.stop(daemon.crashSignal),
    async stop() {
      await server.kill();
      removeDir(dir);
    },
  };
  await server.start();
  return server;
}

/**
 * fsync is off unless `settings` turns it on: tests crash processes, never the machine.
 * @param {{ settings?: Record<string, string | number>, files?: Record<string, string> }} [options]
 *   `files` are written into the data folder, such as server.crt or pg_hba.conf
 */
export async function startPostgres({ settings = {}, files = {} } = {}) {
  const { dir, options } = home('postgres');
  await output('initdb', ['-D', dir, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'], options);
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(path.join(dir, name), text, { mode: 0o600 });
    if (owner.uid) chownSync(path.join(dir, name), owner.uid, owner.gid);
  }
  return runPostgres({ dir, options }, settings);
}

async function runPostgres({ dir, options }, settings) {
  const port = await freePort();
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', max_connections: 300, fsync: 'off', ...settings };
  const args = ['-D', dir, ...Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`])];
  const server = await launch({
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    port,
    dir,
    // SIGKILL would leave its shared memory behind.
    spawn: () => new Daemon('postgres', args, { ...options, crashSignal: 'SIGQUIT' }),
    ready: /ready to accept (read-only )?connections/,
  });
  return Object.assign(server, {
    /** Starts another server on a copy of this one's files. A standby goes on following it. */
    async copy({ standby = false } = {}) {
      const copy = home('postgres');
      const follow = standby ? ['--write-recovery-conf'] : [];
      await output('pg_basebackup', ['-D', copy.dir, '-d', server.url, '--checkpoint=fast', '--no-sync', ...follow], copy.options);
      return runPostgres(copy, settings);
    },
  });
}

/** Commits reach the operating system but are not synced, for the same reason. */
export async function startMariadb() {
  const port = await freePort();
  const { dir, options } = home('mariadb');
  const base = ['--no-defaults', `--datadir=${dir}/data`, '--innodb-flush-log-at-trx-commit=2', '--innodb-log-file-size=32M'];
  await output('mariadb-install-db', [...base, '--auth-root-authentication-method=normal', '--skip-test-db'], options);
  const args = [...base, `--port=${port}`, '--bind-address=127.0.0.1', `--socket=${dir}/socket`, '--max-connections=300', '--debug-no-sync'];
  return launch({
    url: `mysql://root@127.0.0.1:${port}/mysql`,
    port,
    dir,
    spawn: () => new Daemon('mariadbd', args, options),
    ready: /ready for connections/,
  });
}

/**
 * The arguments with which MariaDB's tools reach the database at a mysql:// URL.
 * @param {string} url
 */
export function mariadbArgs(url) {
  const { hostname, port, username, password, pathname } = new URL(url);
  const login = [`--user=${username}`, `--password=${decodeURIComponent(password)}`];
  return ['--no-defaults', '--protocol=tcp', `--host=${hostname}`, `--port=${port || 3306}`, ...login, pathname.slice(1)];
}

/**
 * Runs SQL through the server's own client, and returns the rows as lines.
 * @param {string} url postgres:// or mysql://
 * @param {string} input
 */
export function sql(url, input) {
  return url.startsWith('mysql:')
    ? output('mariadb', [...mariadbArgs(url), '--batch', '--skip-column-names'], { input })
    : output('psql', ['-XqAt', '-v', 'ON_ERROR_STOP=1', url], { input });
}

/**
 * Makes an empty database on the server at `adminUrl`.
 * @param {string} adminUrl
 */
export async function createDatabase(adminUrl) {
  const name = `rankwire_${randomBytes(6).toString('hex')}`;
  await sql(adminUrl, `CREATE DATABASE ${name}`);
  const url = new URL(adminUrl);
  url.pathname = name;
  const force = url.protocol === 'mysql:' ? '' : 'WITH (FORCE)';
  return { name, url: url.href, drop: () => sql(adminUrl, `DROP DATABASE IF EXISTS ${name} ${force}`) };
}
