// A fault that strikes at the wrong statement would pass without testing what its name says.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Transactions } from './transactions.js';

const WRITE = 'B\0\0{"boards":[{"id":1}]}';

/** Sends each `[connection, text]`, and gives the place of the first that counts as a commit. */
async function firstCommit(...chunks) {
  const proxy = {};
  const links = [{}, {}];
  let place = 0;
  const found = new Transactions(proxy).whenCommitting(() => place);
  for (const [connection, text] of chunks) {
    proxy.onSent(Buffer.from(text), links[connection]);
    place += 1;
  }
  return found;
}

test('a write outside a transaction commits by itself, whatever other connections do', async () => {
  assert.equal(await firstCommit([0, 'BEGIN'], [1, 'SELECT 1'], [1, WRITE], [0, 'COMMIT']), 2);
});

test('a write inside a transaction waits for its COMMIT', async () => {
  assert.equal(await firstCommit([0, 'BEGIN ISOLATION LEVEL READ COMMITTED'], [0, WRITE], [0, 'COMMIT']), 2);
});

test('a rollback ends a transaction and commits nothing', async () => {
  assert.equal(await firstCommit([0, 'BEGIN'], [0, 'ROLLBACK'], [0, WRITE], [0, 'COMMIT']), 2);
});
