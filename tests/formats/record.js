// Has a released binary store every kind of thing, and records its databases with the answers that it gave
// from them. tests/api/upgrade.rs requires the same answers of today's code. docs/testing.md says when to run it.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { output } from '../support/process.js';
import { ADMIN_KEY, ROOT, startServer } from '../support/server.js';
import { createDatabase, mariadbArgs, startMariadb, startPostgres } from '../support/sql.js';
import { questions, store } from './story.js';

const [format] = process.argv.slice(2);
if (!format || !process.env.RANKWIRE_BIN) throw new Error('Usage: RANKWIRE_BIN=release node tests/formats/record.js FORMAT');
const folder = path.join(ROOT, 'tests/formats', format);
mkdirSync(folder, { recursive: true });

const DATABASES = {
  sqlite: {
    start: async () => undefined,
    dump: (server) => output('sqlite3', [path.join(server.dataDir, 'rankwire.sqlite'), '.dump']),
  },
  postgres: {
    start: startPostgres,
    dump: (_, url) => output('pg_dump', ['--rows-per-insert=1000', '--no-owner', url]),
  },
  mariadb: {
    start: startMariadb,
    dump: (_, url) => output('mariadb-dump', [...mariadbArgs(url), '--compact']),
  },
};

/** Leaves out comments, and commands for the database's own client. */
const statementsOf = (dump) => dump.split('\n').filter((line) => !/^(--|\\|\/\*M!|$)/.test(line)).join('\n');

for (const [name, { start, dump }] of Object.entries(DATABASES)) {
  const host = await start();
  const url = host && (await createDatabase(host.url)).url;
  const server = await startServer({ 'database-url': url, 'redis-url': undefined });
  const kept = await store(server);
  await server.kill('SIGTERM');
  writeFileSync(path.join(folder, `${name}.sql`), `${statementsOf(await dump(server, url))}\n`);

  const time = new Date().toISOString();
  await server.start();
  const steps = [];
  for (const [token, document] of questions(kept)) {
    const { data, errors } = await server.as(token === 'admin' ? ADMIN_KEY : token).request(document);
    steps.push(JSON.stringify({ token, document, data: data ?? null, code: errors?.[0].extensions.code ?? null }));
  }
  writeFileSync(path.join(folder, `${name}.json`), `{"time":"${time}","steps":[\n${steps.join(',\n')}\n]}\n`);
  await server.stop();
  await host?.stop();
}
