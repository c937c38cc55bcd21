// Every root field, tried by every role. A field without a row fails the first test.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { after, test } from 'node:test';
import { buildClientSchema, getIntrospectionQuery, getNamedType, isLeafType } from 'graphql';
import { codeOf, createBoard, serve, setScores, signIn } from '../clients/fixtures.js';
import { RawSocket, messageCode } from '../clients/raw-socket.js';

const receiver = http.createServer((request, response) => response.end()).listen(0, '127.0.0.1');
await once(receiver, 'listening');
after(() => receiver.close());

const server = await serve({ 'webhook-hosts': '127.0.0.1' });
const schema = buildClientSchema(await server.query(getIntrospectionQuery()));
const TYPES = { query: schema.getQueryType(), mutation: schema.getMutationType(), subscription: schema.getSubscriptionType() };

// The tokens with `boards` name `home`. `away` is private too, and `open` is public.
const windows = [{ key: 'season', manual: true, prizes: [{ upToRank: 1000, value: 1 }], history: {} }, { key: 'league', manual: true }];
const league = { window: 'league', tiers: [{ name: 'Bronze' }] };
const settings = { windows, league, segmentBy: ['team'], players: { operators: ['INCREMENT', 'SET', 'BEST'] } };
for (const [id, visibility] of Object.entries({ home: 'PRIVATE', away: 'PRIVATE', open: 'PUBLIC' })) {
  await createBoard(server, id, { ...settings, visibility, players: { ...settings.players, guests: id === 'open' } }, { mia: 1, zoe: 2 });
}

const CALLERS = {
  anonymous: server.as(),
  reader: await signIn(server, { role: 'READER', boards: ['home'] }),
  readerOfNothing: await signIn(server, { role: 'READER' }),
  player: await signIn(server, { role: 'PLAYER', userId: 'mia', boards: ['home'] }),
  scopedWriter: await signIn(server, { role: 'WRITER', boards: ['home'] }),
  writer: await signIn(server, { role: 'WRITER' }),
  admin: await signIn(server, { role: 'ADMIN' }),
  adminKey: server,
};

const ADMINS = ['admin', 'adminKey'];
const UNSCOPED = ['writer', ...ADMINS];
const WRITERS = ['scopedWriter', ...UNSCOPED];
const READERS = ['reader', 'player', ...WRITERS];
const EVERYONE = Object.keys(CALLERS);

// A row is a list of cases: the field's arguments (or a function that prepares them), and who may.
const perBoard = (allowed, args = '', name = 'board') =>
  Object.entries(allowed).map(([board, who]) => [async () => `${name}: "${board}" ${typeof args === 'string' ? args : await args(board)}`, who]);
const read = (args, name) => perBoard({ open: EVERYONE, home: READERS, away: UNSCOPED }, args, name);
const run = (args) => perBoard({ open: UNSCOPED, home: WRITERS, away: UNSCOPED }, args);
const own = (args) => perBoard({ open: ['player', ...UNSCOPED], home: ['player', ...WRITERS], away: UNSCOPED }, args);
const write = (args) => [...own(`userId: "mia" ${args}`), ...run(`userId: "zoe" ${args}`)];
const change = (board, userId) => `{ board: "${board}", userId: "${userId}", value: 1 }`;

let made = 0;
const unique = () => `new${made++}`;
const spareBoard = async () => `id: "${await createBoard(server, unique())}"`;

async function spareUser(board = 'home') {
  const id = unique();
  await setScores(server, board, { [id]: 1 });
  return id;
}

async function spareEvent(board) {
  const { scoreEvents } = await server.query(`{ scoreEvents(board: "${board}", userId: "${await spareUser(board)}") { nodes { id } } }`);
  return `ids: ["${scoreEvents.nodes[0].id}"]`;
}

/** Ends a season in which both users have a score, and gives the scope that names it. */
async function endedSeason(board) {
  await setScores(server, board, { mia: 1, zoe: 2 });
  await server.query(`mutation { endPeriod(board: "${board}") { endsAt } }`);
  return 'scope: { periodsAgo: 1 }';
}

const unclaimedPrize = (userId) => async (board) => {
  const newest = async () => {
    const { finalResults } = await server.query(`{ finalResults(board: "${board}", userId: "${userId}", unclaimed: true) { nodes { id } } }`);
    return finalResults.nodes[0];
  };
  if (!(await newest())) await server.query(`mutation { finalize(board: "${board}", ${await endedSeason(board)}) }`);
  return `resultId: "${(await newest()).id}"`;
};

// On `home`, where the scoped writer may do all that a writer can.
const WEBHOOK = `webhook: { board: "home", url: "http://127.0.0.1:${receiver.address().port}/", events: [PERIOD_FINAL] }`;

async function spareWebhook() {
  const { createWebhook } = await server.query(`mutation { createWebhook(${WEBHOOK}) { webhook { id } } }`);
  return createWebhook.webhook.id;
}

const webhook = await spareWebhook();
const { testWebhook: delivery } = await server.query(`mutation { testWebhook(id: "${webhook}") { id } }`);

const READS = {
  rank: read('userId: "zoe"'),
  top: read(),
  scoreRange: read(),
  around: read('userId: "zoe"'),
  among: read('userIds: ["zoe"]'),
  rankOfScore: read('score: 1'),
  topSegments: read('attribute: "team"'),
  board: read('', 'id'),
  scoreEvents: [...run(), ...run('userId: "zoe"'), ...own('userId: "mia"')],
};

const TABLE = {
  subscription: READS,
  query: {
    ...READS,
    entriesByUser: run(),
    scoresOf: run('userId: "mia"'),
    placesOf: [['userId: "zoe"', EVERYONE], ...read('userId: "zoe"')],
    previewScore: Object.entries({ open: UNSCOPED, home: WRITERS, away: UNSCOPED }).map(([board, who]) => [`change: ${change(board, 'mia')}`, who]),
    boards: [['', EVERYONE]],
    user: [['id: "mia"', ['player', ...WRITERS]], ['id: "zoe"', WRITERS], ['id: "nobody"', WRITERS]],
    users: [['', UNSCOPED]],
    tokens: [['', ADMINS]],
    viewer: [['', EVERYONE]],
    access: [['', EVERYONE]],
    finalResults: [...own('userId: "mia"'), ...run('userId: "zoe"')],
    rankHistory: read('userId: "zoe"'),
    league: write(''),
    attemptsLeft: write(''),
    tierCounts: run(),
    webhooks: [['', ADMINS], ['board: "home"', ADMINS]],
    webhookDeliveries: [[`webhookId: "${webhook}"`, ADMINS]],
  },
  mutation: {
    addUser: run(() => `name: "${unique()}"`),
    saveUser: [
      [() => `id: "${unique()}", user: { name: "New" }`, WRITERS],
      [() => `id: "zoe", user: { name: "${unique()}" }`, UNSCOPED],
      [() => `id: "mia", user: { name: "${unique()}", metadata: 1 }`, ['player', ...UNSCOPED]],
      ['id: "mia", user: { nameLocked: false }', ['scopedWriter', ...UNSCOPED]],
      [() => `id: "mia", user: { attributes: [{ name: "team", value: "${unique()}" }] }`, UNSCOPED],
    ],
    hideUser: [[async () => `id: "${await spareUser()}"`, UNSCOPED], ['id: "mia", hidden: false', UNSCOPED]],
    banUser: [[async () => `id: "${await spareUser()}"`, UNSCOPED], ['id: "mia", banned: false', UNSCOPED]],
    signInGuest: [['name: "Guest"', EVERYONE]],
    mergeUsers: [[async () => `from: "${await spareUser()}", into: "mia"`, UNSCOPED]],
    removeUser: [[async () => `id: "${await spareUser()}"`, UNSCOPED]],
    incrementScore: write('by: 1'),
    setScore: write('score: 1'),
    submitBestScore: write('score: 1'),
    applyScores: [
      [`changes: [${change('home', 'mia')}]`, ['player', ...WRITERS]],
      [`changes: [${change('home', 'mia')}, ${change('home', 'zoe')}]`, WRITERS],
      [`changes: [${change('home', 'mia')}, ${change('away', 'mia')}]`, UNSCOPED],
    ],
    removeScore: [...run(async (board) => `userId: "${await spareUser(board)}"`), ...run('userId: "mia"')],
    voidScoreEvents: run(spareEvent),
    createBoard: [[() => `id: "${unique()}"`, ADMINS]],
    updateBoard: [['id: "home", settings: { title: "Home" }', ADMINS]],
    clearBoard: [[spareBoard, ADMINS], ['id: "home"', ADMINS]],
    deleteBoard: [[spareBoard, ADMINS]],
    checkIndex: [['board: "home"', ADMINS]],
    createToken: [
      ['grant: { role: READER, boards: ["home"] }', WRITERS],
      ['grant: { role: PLAYER, userId: "mia", boards: ["home"] }', WRITERS],
      ['grant: { role: READER, boards: ["home", "away"] }', UNSCOPED],
      ['grant: { role: PLAYER, userId: "mia", boards: ["away"] }', UNSCOPED],
      ['grant: { role: WRITER, boards: ["home"] }', ADMINS],
      ['grant: { role: ADMIN }', ADMINS],
    ],
    revokeToken: [[async () => `id: "${(await signIn(server, { role: 'READER' })).tokenId}"`, ADMINS]],
    revokePlayerTokens: [['userId: "zoe"', ADMINS]],
    endPeriod: run(),
    finalize: run(endedSeason),
    claimPrize: [...own(unclaimedPrize('mia')), ...run(unclaimedPrize('zoe'))],
    takeSnapshot: run(),
    setTier: run('userId: "mia", tier: "Bronze"'),
    createWebhook: [[WEBHOOK, ADMINS]],
    deleteWebhook: [[async () => `id: "${await spareWebhook()}"`, ADMINS]],
    enableWebhook: [[`id: "${webhook}"`, ADMINS]],
    replaceWebhookSecret: [[`id: "${webhook}"`, ADMINS]],
    testWebhook: [[`id: "${webhook}"`, ADMINS]],
    resendDelivery: [[`id: "${delivery.id}"`, ADMINS]],
  },
};

async function overHttp(t, caller, query) {
  return codeOf(await caller.request(query));
}

/** A refusal comes first. A feed of events that is allowed sends nothing, so an event is made for it. */
async function overSocket(t, caller, query) {
  const socket = await RawSocket.connect(t, caller);
  socket.subscribe('1', query);
  const [, board] = /^subscription.*scoreEvents\(board: "(\w+)"/.exec(query) ?? [];
  while (board && socket.messages.length < 2 && socket.closeCode === undefined) await setScores(server, board, { mia: made++, zoe: made++ });
  const code = messageCode(await socket.take());
  socket.wire.terminate();
  return code;
}

test('every root field has a row', () => {
  for (const [kind, type] of Object.entries(TYPES)) {
    assert.deepEqual(Object.keys(TABLE[kind]).sort(), Object.keys(type.getFields()).sort());
  }
});

for (const [kind, rows] of Object.entries(TABLE)) {
  for (const [field, cases] of Object.entries(rows)) {
    test(`${kind} ${field}`, { timeout: 120_000 }, async (t) => {
      const selection = isLeafType(getNamedType(TYPES[kind].getFields()[field].type)) ? '' : '{ __typename }';
      for (const [prepare, allowed] of cases) {
        for (const send of kind === 'subscription' ? [overSocket] : [overHttp, overSocket]) {
          // The most trusted go first, so that a cache that ignored rights would be warm for the rest.
          for (const [name, caller] of Object.entries(CALLERS).reverse()) {
            const args = typeof prepare === 'string' ? prepare : await prepare();
            const query = `${kind} { ${field}${args && `(${args})`} ${selection} }`;
            const refusal = name === 'anonymous' ? 'UNAUTHENTICATED' : 'FORBIDDEN';
            assert.equal(await send(t, caller, query), allowed.includes(name) ? 'OK' : refusal, `${name}, ${send.name}: ${query}`);
          }
        }
      }
    });
  }
}

test('a caller who may write nothing cannot store an idempotency key with an empty batch', async () => {
  const query = 'mutation { applyScores(changes: [], idempotencyKey: "taken") { score } }';

  for (const caller of [CALLERS.anonymous, CALLERS.reader, CALLERS.player]) await caller.request(query);

  const { incrementScore } = await server.query('mutation { incrementScore(board: "home", userId: "zoe", by: 1, idempotencyKey: "taken") { replayed } }');
  assert.equal(incrementScore.replayed, false);
});

test('`boards` lists only those that the caller may read, in full pages', async () => {
  const listed = async (caller, first) => (await caller.query(`{ boards(first: ${first}) { nodes { id } pageInfo { hasNextPage } } }`)).boards;
  const only = (...ids) => ({ nodes: ids.map((id) => ({ id })), pageInfo: { hasNextPage: false } });

  assert.ok((await listed(CALLERS.writer, 100)).nodes.some(({ id }) => id === 'away'));
  for (const name of ['reader', 'player', 'scopedWriter']) assert.deepEqual(await listed(CALLERS[name], 2), only('home', 'open'), name);
  for (const name of ['anonymous', 'readerOfNothing']) assert.deepEqual(await listed(CALLERS[name], 1), only('open'), name);
});

test('`placesOf` lists places only on boards that the caller may read', async () => {
  const userId = await spareUser('home');
  for (const board of ['away', 'open']) await setScores(server, board, { [userId]: 1 });

  for (const [name, caller] of Object.entries(CALLERS).reverse()) {
    const { placesOf } = await caller.query(`{ placesOf(userId: "${userId}") { nodes { board } } }`);
    const readable = Object.entries({ away: UNSCOPED, home: READERS, open: EVERYONE }).filter(([, who]) => who.includes(name));
    assert.deepEqual([...new Set(placesOf.nodes.map(({ board }) => board))], readable.map(([board]) => board), name);
  }
});

test('`access` tells each caller what the table above lets them do', async () => {
  for (const [name, caller] of Object.entries(CALLERS).reverse()) {
    const { access, boards } = await caller.query('{ access { manageUsers administer } boards(first: 1000) { nodes { id access { manageScores } } } }');
    assert.deepEqual(access, { manageUsers: UNSCOPED.includes(name), administer: ADMINS.includes(name) }, name);
    for (const { id, access } of boards.nodes) assert.equal(access.manageScores, (id === 'home' ? WRITERS : UNSCOPED).includes(name), `${name} on ${id}`);
  }
});

test('`access` lists a token’s segments only where they limit it', async () => {
  const red = { attribute: 'team', value: 'red' };
  const reader = await signIn(server, { role: 'READER', boards: ['home', 'default'], segments: [red, { attribute: 'shop', value: 'leeds' }] });
  const segmentsOn = async (caller, id) => (await caller.query(`{ board(id: "${id}") { access { segments { attribute value } } } }`)).board.access.segments;

  assert.equal(await segmentsOn(CALLERS.reader, 'home'), null);
  assert.deepEqual(await segmentsOn(reader, 'home'), [red]);
  assert.deepEqual(await segmentsOn(reader, 'default'), []);
  assert.equal(await segmentsOn(reader, 'open'), null);
});
