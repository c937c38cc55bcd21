// Making, listing and ending tokens, and where their secrets may not appear.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { CREATE_TOKEN, codeOf, createBoard, expectCode, post, scoreOf, serve, signIn, times, watch } from '../clients/fixtures.js';
import { output } from '../support/process.js';
import { mariadbArgs, sql } from '../support/sql.js';

const server = await serve();
const players = { operators: ['INCREMENT'] };
await createBoard(server, 'home', { players }, { mia: 1, zoe: 1 });
await createBoard(server, 'open', { players, visibility: 'PUBLIC' }, { mia: 1 });

const VIEWER = '{ viewer { id role label userId boards segments { attribute value } expiresAt } }';
const HOUR = 3_600_000;
const viewer = async (client) => (await client.query(VIEWER)).viewer;
const status = async (client) => (await client.request(VIEWER)).status;
const revoke = async ({ tokenId }) => (await server.query('mutation($id: ID!) { revokeToken(id: $id) }', { id: tokenId })).revokeToken;
const player = (userId, maker = server) => signIn(maker, { role: 'PLAYER', userId, boards: ['home'] });
const increment = (board, rest = '') => `mutation { incrementScore(board: "${board}", userId: "mia", by: 1, ${rest}) { score replayed } }`;

async function hoursLeft(client) {
  const { expiresAt } = await viewer(client);
  return expiresAt && Math.round((Date.parse(expiresAt) - Date.now()) / HOUR);
}

/** Everything that the database of `node` holds, as text. */
function dump(node) {
  const url = node.settings['database-url'];
  if (url?.startsWith('mysql:')) return output('mariadb-dump', mariadbArgs(url));
  if (url) return sql(url, "SELECT format('TABLE %I', tablename) FROM pg_tables WHERE schemaname = 'public' \\gexec");
  return readdirSync(node.dataDir).map((name) => readFileSync(path.join(node.dataDir, name), 'latin1')).join('');
}

test('`viewer` describes the caller, and is null without a token', async () => {
  const grant = { role: 'READER', label: 'East', boards: ['home'], segments: [{ attribute: 'region', value: 'east' }] };
  const reader = await signIn(server, grant);

  assert.deepEqual(await viewer(reader), { ...grant, id: reader.tokenId, userId: null, expiresAt: null });
  assert.equal((await viewer(await player('mia'))).userId, 'mia');
  assert.equal((await viewer(server)).role, 'ADMIN');
  assert.equal(await viewer(server.as()), null);
});

test("a player's token lasts a day unless the grant says otherwise", async () => {
  assert.equal(await hoursLeft(await player('mia')), 24);
  assert.equal(await hoursLeft(await signIn(server, { role: 'PLAYER', userId: 'mia', expiresIn: 'P7D' })), 168);
  assert.equal(await hoursLeft(await signIn(server, { role: 'WRITER' })), null);
});

test('a grant that makes no sense is refused', async () => {
  const segments = [{ attribute: 'region', value: 'east' }];
  const grants = [{ role: 'PLAYER' }, { role: 'READER', userId: 'mia' }, { role: 'ADMIN', boards: ['home'] }, { role: 'WRITER', segments }, { role: 'READER', expiresIn: '-PT1H' }];

  for (const grant of grants) await expectCode('BAD_USER_INPUT', server, CREATE_TOKEN, { grant });
});

test('an empty list of boards means none, not all', async () => {
  await expectCode('FORBIDDEN', await signIn(server, { role: 'WRITER', boards: [] }), increment('home'));
});

test('a bad token is 401, even for what anyone may read', async () => {
  for (const authorization of ['Bearer nothing', `Bearer ${server.adminKey}x`, `Bearer ${server.adminKey.slice(0, -1)}`, 'Basic YTpi']) {
    const response = await post(server.as(), { query: '{ board(id: "open") { id } }' }, { authorization });

    assert.deepEqual([response.status, codeOf(await response.json())], [401, 'UNAUTHENTICATED'], authorization);
    assert.match(response.headers.get('www-authenticate') ?? '', /^Bearer/);
  }
});

test('the scheme is read in any letter case', async () => {
  const response = await post(server.as(), { query: VIEWER }, { authorization: `bearer ${server.adminKey}` });

  assert.equal((await response.json()).data.viewer.role, 'ADMIN');
});

test('`tokens` lists those that are valid, except those of players', async () => {
  const [kept, revoked, mia] = [await signIn(server, { role: 'READER' }), await signIn(server, { role: 'READER' }), await player('mia')];
  await revoke(revoked);

  const { tokens } = await server.query('{ tokens(first: 1000) { nodes { id } } }');

  assert.deepEqual([kept, revoked, mia].map(({ tokenId }) => tokens.nodes.some(({ id }) => id === tokenId)), [true, false, false]);
});

test('revokeToken ends that token alone, at once on its node', async () => {
  for (const grant of [{ role: 'WRITER' }, { role: 'PLAYER', userId: 'mia' }]) {
    const [ended, kept] = [await signIn(server, grant), await signIn(server, grant)];
    assert.equal(await status(ended), 200);

    assert.equal(await revoke(ended), true);

    assert.deepEqual([await status(ended), await status(kept)], [401, 200]);
    assert.equal(await revoke(ended), false);
  }
});

test("revokePlayerTokens ends that player's tokens so far, and no later one", async () => {
  const [first, second, other] = [await player('mia'), await player('mia'), await player('zoe')];

  await server.query('mutation { revokePlayerTokens(userId: "mia") }');

  assert.deepEqual(await Promise.all([first, second, other, await player('mia')].map(status)), [401, 401, 200, 200]);
});

test('removeUser ends their tokens, also if the id is taken again', async () => {
  const save = 'mutation { saveUser(id: "gone", user: { name: "Gone" }) { id } }';
  await server.query(save);
  const gone = await player('gone');

  await server.query('mutation { removeUser(id: "gone") }');
  await server.query(save);

  assert.deepEqual([await status(gone), await status(await player('gone'))], [401, 200]);
});

test('a token ends with the token that made it, down the whole line', async () => {
  const admin = await signIn(server, { role: 'ADMIN' });
  const writer = await signIn(admin, { role: 'WRITER' });
  const line = [admin, writer, await signIn(writer, { role: 'READER' }), await player('mia', writer)];
  assert.deepEqual(await Promise.all(line.map(status)), [200, 200, 200, 200]);

  await revoke(admin);

  assert.deepEqual(await Promise.all(line.map(status)), [401, 401, 401, 401]);
});

test('a token does not outlast its maker', async () => {
  const writer = await signIn(server, { role: 'WRITER', expiresIn: 'PT2H' });

  assert.equal(await hoursLeft(await signIn(writer, { role: 'READER' })), 2);
  assert.equal(await hoursLeft(await player('mia', writer)), 2);
});

test("a player's token has no right that the scoped writer who made it lacks", async () => {
  const writer = await signIn(server, { role: 'WRITER', boards: ['home'] });
  const mia = await player('mia', writer);
  const beyond = [
    increment('open'),
    '{ scoreEvents(board: "open", userId: "mia") { nodes { id } } }',
    'mutation { saveUser(id: "mia", user: { name: "Renamed" }) { id } }',
  ];

  await expectCode('OK', mia, increment('home'));
  for (const query of beyond) for (const caller of [writer, mia]) await expectCode('FORBIDDEN', caller, query);
});

test('a scoped writer changes no user by way of a write or addUser', async () => {
  const writer = await signIn(server, { role: 'WRITER', boards: ['home'] });

  for (const caller of [writer, await player('mia', writer)]) await caller.request(increment('home', 'options: { user: { name: "Renamed" } }'));
  await writer.request('mutation { addUser(board: "home", id: "mia", name: "Renamed") { id } }');

  assert.deepEqual(await server.query('{ user(id: "mia") { name } }'), { user: { name: 'mia' } });
});

test("a replayed key tells a scoped writer nothing of another's board", async () => {
  const writer = await signIn(server, { role: 'WRITER', boards: ['home'] });
  const query = increment('open', 'idempotencyKey: "shared"');
  await server.query(query);

  await expectCode('FORBIDDEN', writer, query);
});

test('the ledger names the token that wrote each event', async () => {
  const callers = [server, await signIn(server, { role: 'WRITER' }), await player('mia')];
  for (const caller of callers) await caller.query(increment('home'));

  const { scoreEvents } = await server.query('{ scoreEvents(board: "home", last: 3) { nodes { tokenId } } }');

  assert.deepEqual(scoreEvents.nodes.map(({ tokenId }) => tokenId), callers.map(({ tokenId }) => tokenId ?? null));
});

test('tokens and revocations outlive a crash, and mean nothing to another installation', async (t) => {
  const node = await serve({}, t);
  const grants = [{ role: 'READER' }, { role: 'PLAYER', userId: 'mia' }, { role: 'PLAYER', userId: 'zoe' }];
  const callers = await Promise.all(grants.map((grant) => signIn(node, grant)));
  await node.query('mutation { revokePlayerTokens(userId: "zoe") }');

  await node.restart('SIGKILL');

  assert.deepEqual(await Promise.all(callers.map(status)), [200, 200, 401]);
  assert.deepEqual(await Promise.all(callers.map(({ token }) => status(server.as(token)))), [401, 401, 401]);
});

test("no secret is in the database, the log or the metrics, and a player's token leaves no row", async (t) => {
  const node = await serve({ log: 'trace' }, t);
  const stored = await Promise.all(['READER', 'WRITER', 'ADMIN'].map((role) => signIn(node, { role, label: 'a-label-to-find' })));
  const unstored = await Promise.all(times(20, (n) => signIn(node, { role: 'PLAYER', userId: `a-player-to-find-${n}` })));
  const callers = [node, ...stored, ...unstored, node.as('a-secret-with-a-typing-mistake')];
  for (const caller of callers) {
    await caller.request(VIEWER);
    await watch(t, caller, 'subscription { board { id } }');
  }
  assert.equal(await scoreOf(node, 'default', 'nobody'), undefined);

  const database = await dump(node);
  const metrics = await (await fetch(`${node.url}/metrics`)).text();
  await node.kill('SIGTERM');

  const holds = (text, secret) => text.includes(secret) || text.includes(Buffer.from(secret).toString('hex'));
  assert.ok(holds(database, 'a-label-to-find'), 'the dump should show what is stored');
  assert.ok(!holds(database, 'a-player-to-find'));
  for (const [place, text] of Object.entries({ database, metrics, log: node.process.stdout + node.process.stderr })) {
    // The end of a secret is its random part, or its signature.
    for (const { token } of callers) assert.ok(!holds(text, token.slice(-20)), `the ${place} holds a secret`);
  }
});
