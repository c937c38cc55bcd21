import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { Client } from '../support/graphql.js';
import { Daemon, eventually, tempDir } from '../support/process.js';
import { BINARY } from '../support/server.js';

const TOP = `query($id: ID!) {
  board(id: $id) { metadata windows { key every halfLife } }
  top(board: $id, first: 100, scope: { window: "all" }) { nodes { score user { metadata } } }
}`;

async function startDemo(t) {
  const folder = tempDir('demo');
  // The demo must never touch a real database that the environment names.
  const env = { TMPDIR: folder, RANKWIRE_DATABASE_URL: 'not-a-database' };
  const demo = new Daemon(BINARY, ['demo', '--listen', '127.0.0.1:0'], { env, cwd: folder });
  t.after(() => demo.stop());
  await demo.printed(/Ctrl-C/);
  return { demo, folder };
}

test('the demo shows five public boards that move, at the addresses it prints', async (t) => {
  const { demo } = await startDemo(t);
  const [, url, key] = /Console +(\S+)\/#token=(\S+)/.exec(demo.stdout);
  const anyone = new Client(url);
  assert.equal((await anyone.as(key).query('{ viewer { role } }')).viewer.role, 'ADMIN');
  for (const path of ['/embed/arcade', '/embed/sales', '/embed/trending', '/embed/levels', '/graphiql', '/widget.js']) {
    assert.ok(demo.stdout.includes(url + path), path);
    assert.equal((await fetch(url + path)).status, 200, path);
  }

  const boards = {};
  for (const id of ['arcade', 'sales', 'trending', 'levels']) {
    const { board, top } = await anyone.query(TOP, { id });
    boards[id] = board;
    assert.ok(top.nodes.length > 10 && top.nodes.every(({ user }) => /^\p{Emoji}$/u.test(user.metadata.avatar)));
    await eventually(async () => assert.notDeepEqual((await anyone.query(TOP, { id })).top, top));
  }
  assert.deepEqual(boards.arcade.windows.map(({ every }) => every), ['WEEK', null]);
  assert.deepEqual(boards.sales.metadata, { format: 'money', currency: 'USD' });
  const [leader] = (await anyone.query('{ top(board: "arcade") { nodes { prize previousRank } } }')).top.nodes;
  assert.ok(leader.prize && leader.previousRank);
  assert.ok(boards.trending.windows[0].halfLife);
  const level = await anyone.query('{ top(board: "levels", scope: { window: "all", stage: "caves" }) { totalCount } }');
  assert.ok(level.top.totalCount > 0);
  const { topSegments } = await anyone.query('{ topSegments(board: "sales", attribute: "region") { totalCount } }');
  assert.equal(topSegments.totalCount, 4);
  await eventually(async () => {
    const group = await anyone.query('{ top(board: "league", scope: { groupOf: "koala" }) { tier nodes { zone } } }');
    assert.ok(group.top.tier && group.top.nodes.some(({ zone }) => zone));
  });
});

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  test(`the demo removes its data on ${signal}`, async (t) => {
    const { demo, folder } = await startDemo(t);
    assert.equal(readdirSync(folder).length, 1);
    assert.equal((await demo.stop(signal)).code, 0, demo.stderr);
    assert.deepEqual(readdirSync(folder), []);
  });
}
