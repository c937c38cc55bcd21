// A throwaway PgBouncer on loopback, in front of a PostgreSQL server.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { Daemon, freePort, removeDir } from './process.js';
import { home } from './sql.js';

/**
 * @param {string} databaseUrl
 * @param {Record<string, string | number>} [settings] those that differ from PgBouncer's defaults
 */
export async function startPgbouncer(databaseUrl, settings = {}) {
  const url = new URL(databaseUrl);
  const port = await freePort();
  const { dir, options } = home('pgbouncer');
  const all = { listen_addr: '127.0.0.1', listen_port: port, unix_socket_dir: '', auth_type: 'any', ...settings };
  const lines = Object.entries(all).map(([name, value]) => `${name} = ${value}`);
  const file = path.join(dir, 'pgbouncer.ini');
  writeFileSync(file, ['[databases]', `* = host=127.0.0.1 port=${url.port} user=${url.username}`, '[pgbouncer]', ...lines, ''].join('\n'));
  const daemon = new Daemon('pgbouncer', [file], options);
  await daemon.printed(/process up/);
  url.port = `${port}`;
  return {
    url: url.href,
    async stop() {
      await daemon.stop('SIGKILL');
      removeDir(dir);
    },
  };
}
