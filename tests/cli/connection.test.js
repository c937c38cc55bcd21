import assert from 'node:assert/strict';
import { test } from 'node:test';
import { freePort, tempDir } from '../support/process.js';
import { rankwire, startServer } from '../support/server.js';
import { fails, file, newBoard, server, succeeds } from './support.js';

test("the key is found in the server's data directory", async (t) => {
  const own = await startServer({ 'admin-key': undefined, 'database-url': undefined, 'redis-url': undefined });
  t.after(() => own.stop());
  const { stdout } = await succeeds(rankwire(['export'], { url: own.graphqlUrl, 'data-dir': own.dataDir }));
  assert.equal(stdout, 'rank,user_id,name,score,achieved_at\n');
});

test('a missing key, a wrong key, a wrong address and a wrong board each get their own message', async () => {
  const signedIn = { url: server.url, 'admin-key': server.adminKey };
  await fails(rankwire(['export'], { url: server.url, 'data-dir': tempDir() }), /admin.key.*RANKWIRE_ADMIN_KEY/);
  const { stderr } = await fails(rankwire(['export'], { ...signedIn, 'admin-key': 'a-wrong-secret' }), /UNAUTHENTICATED/);
  assert.doesNotMatch(stderr, /a-wrong-secret/);
  await fails(rankwire(['export'], { ...signedIn, url: 'localhost:8000' }), /not an address/);
  await fails(rankwire(['export'], { ...signedIn, url: `http://127.0.0.1:${await freePort()}` }), /Is the server running/);
  await fails(rankwire(['export'], { ...signedIn, url: `${server.url}/elsewhere` }), /HTTP 404/);
  await fails(rankwire(['export', '--board', 'nope'], signedIn), /no board "nope"/);
});

test("a writer's token can import and export, but not check", async () => {
  const board = await newBoard();
  const { createToken } = await server.query(
    'mutation($id: ID!) { createToken(grant: { role: WRITER, boards: [$id] }) { secret } }',
    { id: board.id },
  );
  const asWriter = (...args) => board.run(args, { 'admin-key': createToken.secret });
  await succeeds(asWriter('import', file(['user_id,score', 'a,1', 'a,2'])));
  assert.match((await succeeds(asWriter('export'))).stdout, /^1,a,a,2,/m);
  await fails(asWriter('check'), /FORBIDDEN/);
});
