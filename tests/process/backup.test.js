// The backup and restore steps of docs/operations.md.
import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { output, tempDir } from '../support/process.js';
import { mariadbArgs } from '../support/sql.js';
import { increment, serve, standings, useStores } from './helpers.js';

const stores = useStores('postgres', 'mariadb', 'redis');

/** Each takes a backup of a running server, and returns what restores it while the server is stopped. */
const BACKUPS = {
  async postgres({ settings: { 'database-url': url } }) {
    const dump = path.join(tempDir(), 'rankwire.dump');
    await output('pg_dump', ['--format=custom', `--file=${dump}`, url]);
    return () => output('pg_restore', ['--clean', '--if-exists', '--single-transaction', `--dbname=${url}`, dump]);
  },
  async mariadb({ settings: { 'database-url': url } }) {
    const input = await output('mariadb-dump', [...mariadbArgs(url), '--single-transaction', '--hex-blob']);
    return () => output('mariadb', mariadbArgs(url), { input });
  },
  async sqlite(server) {
    const copy = tempDir();
    await server.kill('SIGTERM');
    cpSync(server.dataDir, copy, { recursive: true });
    await server.start();
    return () => {
      rmSync(server.dataDir, { recursive: true });
      cpSync(copy, server.dataDir, { recursive: true });
    };
  },
};

for (const [database, backUp] of Object.entries(BACKUPS)) {
  test(`a restored ${database} backup is served as it was, though Redis holds later writes`, async (t) => {
    const server = await serve(t, await stores.fresh(database));
    const saved = [['mia', 5], ['zoe', 5], ['雪碧', 5]];
    for (const [id, score] of saved) await increment(server, id, score);
    const { secret } = (await server.query('mutation { createToken(grant: { role: WRITER }) { secret } }')).createToken;
    const restore = await backUp(server);

    await increment(server, 'zoe', 10);
    await increment(server, 'late', 99);
    assert.deepEqual((await standings(server))[0], ['late', 99]);
    await server.kill('SIGTERM');
    await restore();
    await server.start();

    assert.deepEqual(await standings(server), saved);
    await increment(server.as(secret), 'abe', 5);
    assert.deepEqual(await standings(server), [...saved, ['abe', 5]]);
    assert.deepEqual((await server.query('mutation { checkIndex { faults } }')).checkIndex.faults, []);
  });
}
