// Every limit of docs/limits.md: the most that is allowed passes, and one more is LIMIT_EXCEEDED.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { APPLY, CREATE_TOKEN, KIB, MIB, aliases, codeOf, createBoard, expectCode, post, serve, setScores, signIn, times } from './fixtures.js';
import { RawSocket, messageCode } from './raw-socket.js';

const server = await serve();
const anyone = server.as();
const writer = await signIn(server, { role: 'WRITER' });
const player = await signIn(server, { role: 'PLAYER', userId: 'user0' });
await createBoard(server, 'full', { visibility: 'PUBLIC' }, Object.fromEntries(times(1000, (n) => [`user${n}`, n])));
await createBoard(server, 'hourly', { windows: [{ key: 'hour', every: 'HOUR' }] });
await setScores(server, 'default', { heavy: 1 }, { heavy: { metadata: 'x'.repeat(4094) } });

const ids = (count) => times(count, (n) => `user${n}`);
/** Text of that many bytes, in fewer characters. */
const bytes = (count) => 'é'.repeat(100).padEnd(count - 100, 'x');
const nested = (depth) => `${'['.repeat(depth)}${']'.repeat(depth)}`;

const SAVE = 'mutation($id: ID!, $user: UserInput!) { saveUser(id: $id, user: $user) { id } }';
const saveUser = (user, id = 'saved') => [SAVE, { id, user: { name: 'Saved', ...user } }];
let boards = 0;
const newBoard = (settings, id = `board${boards++}`) => ['mutation($id: ID!, $settings: BoardSettings) { createBoard(id: $id, settings: $settings) { id } }', { id, settings }];
const write = (rest) => [`mutation { incrementScore(userId: "heavy", by: 1, ${rest}) { score } }`];
const page = (field, rest = '') => (n) => [`{ ${field}(first: ${n}, ${rest}) { nodes { __typename } } }`];

/** What is limited: the limit, and the operation that has `n` of it. */
const LIMITS = {
  'rows in a page of top': [1000, page('top', 'board: "full"')],
  'rows in a page of top, backward': [1000, (n) => [`{ top(board: "full", last: ${n}) { nodes { rank } } }`]],
  'rows in a page of scoreRange': [1000, page('scoreRange', 'board: "full"')],
  'rows in a page of entriesByUser': [1000, page('entriesByUser', 'board: "full"')],
  'rows in a page of scoreEvents': [1000, page('scoreEvents', 'board: "full"')],
  'rows in a page of users': [1000, page('users')],
  'rows in a page of boards': [1000, page('boards')],
  'rows in a page of tokens': [1000, page('tokens')],
  'ids in among': [1000, (n) => ['query($ids: [ID!]!) { among(board: "full", userIds: $ids) { totalCount } }', { ids: ids(n) }]],
  'boards in a grant': [1000, (n) => [CREATE_TOKEN, { grant: { role: 'READER', boards: ids(n) } }]],
  'changes in a batch': [1000, (n) => [APPLY, { changes: times(n, () => ({ userId: 'heavy', value: 1 })) }]],
  'changes in a batch that is written out in the document': [1000, (n) => [`mutation { applyScores(changes: [${times(n, () => '{ userId: "heavy", value: 1 }')}]) { score } }`]],
  'periods ago': [10_000, (n) => [`{ top(board: "hourly", scope: { periodsAgo: ${n} }) { totalCount } }`]],
  'the radius': [100, (n) => [`{ around(board: "full", userId: "user500", radius: ${n}) { totalCount } }`]],
  'bytes of a user id': [255, (n) => saveUser({}, bytes(n))],
  'bytes of a board id': [255, (n) => newBoard({}, bytes(n))],
  'bytes of an idempotency key': [255, (n) => write(`idempotencyKey: "${bytes(n)}"`)],
  'characters of a name': [255, (n) => saveUser({ name: '🥤'.repeat(n) })],
  "bytes of a user's metadata": [4096, (n) => saveUser({ metadata: bytes(n - 2) })],
  "bytes of a write's metadata": [4096, (n) => write(`options: { metadata: "${bytes(n - 2)}" }`)],
  "bytes of a board's metadata": [4096, (n) => newBoard({ metadata: bytes(n - 2) })],
  'nesting of metadata in a variable': [32, (n) => saveUser({ metadata: JSON.parse(nested(n)) })],
  'attributes of a user': [16, (n) => saveUser({ attributes: ids(n).map((name) => ({ name, value: 'x' })) })],
  'windows of a board': [8, (n) => newBoard({ windows: ids(n).map((key) => ({ key })) })],
  'tiebreakers of a board': [4, (n) => newBoard({ tiebreakers: ids(n).map((name) => ({ name })) })],
  'segment attributes of a board': [4, (n) => newBoard({ segmentBy: ids(n) })],
  'bytes of a document': [256 * KIB, (n) => ['{ __typename }'.padEnd(n)]],
  'nesting of selections': [32, (n) => [`{ ${'... { '.repeat(n - 1)}__typename${' }'.repeat(n)}`]],
  'nesting of values': [32, (n) => [`mutation { saveUser(id: "deep", user: { name: "Deep", metadata: ${nested(n - 3)} }) { id } }`]],
  'selections in a document': [10_000, (n) => [`{ ${aliases(n, '__typename')} }`]],
  'rows in an operation': [10_000, (n) => [`{ ${aliases(10, 'top(board: "full", first: 999) { nodes { rank } }')} top(board: "full", first: ${n - 9990}) { nodes { rank } } }`]],
};

for (const [what, [limit, operation]] of Object.entries(LIMITS)) {
  test(`${what}: ${limit}`, async () => {
    await expectCode('OK', server, ...operation(limit));
    await expectCode('LIMIT_EXCEEDED', server, ...operation(limit + 1));
  });
}

test('values in an operation: 500,000', async () => {
  const query = (fields) => `{ top(board: "full", first: 1000) { nodes { ${aliases(fields, 'rank')} } } }`;

  await expectCode('OK', anyone, query(490));
  await expectCode('LIMIT_EXCEEDED', anyone, query(501));
  await expectCode('LIMIT_EXCEEDED', player, `{ viewer { ${aliases(2501, 'boards')} } }`);
});

test('bytes of a reply: 32 MiB', async () => {
  const query = (copies) => `{ top { nodes { user { ${aliases(copies, 'metadata')} } } } }`;

  await expectCode('OK', server, query(8000));
  await expectCode('LIMIT_EXCEEDED', server, query(8200));
});

test('introspected values: 150,000', async () => {
  const query = (copies) => `{ __schema { types { ${aliases(copies, 'description')} } } }`;

  await expectCode('OK', anyone, query(250));
  await expectCode('LIMIT_EXCEEDED', anyone, query(280));
});

// A list this long is over its own limit, but that is found only when its field runs.
const tooManyIds = (count) => `among(board: "full", userIds: [${'1 '.repeat(count)}]) { totalCount }`;

/** Checks that the first request runs, and that the second is refused before it does. */
async function expectRefusedEarly(within, past) {
  assert.ok('data' in (await anyone.request(...within)));
  assert.ok(!('data' in (await expectCode('LIMIT_EXCEEDED', anyone, ...past))));
}

test('tokens in a document: 60,000', () => expectRefusedEarly([`{ ${tooManyIds(59_980)} }`], [`{ ${tooManyIds(60_001)} }`]));

test('literal values, with fragments expanded: 200,000', () => {
  const query = (spreads) => [`{ ${'...F '.repeat(spreads)} } fragment F on Query { ${tooManyIds(1998)} }`];

  return expectRefusedEarly(query(100), query(101));
});

test('arguments, counting a variable at each use: 32 MiB', () => {
  const query = (uses) => `query($ids: [ID!]!) { ${aliases(uses, 'among(board: "full", userIds: $ids) { totalCount }')} }`;
  const variables = { ids: ['x'.repeat(400 * KIB)] };

  return expectRefusedEarly([query(80), variables], [query(82), variables]);
});

test("a player's grant: 4 KiB", async () => {
  const grant = (count) => ({ grant: { role: 'PLAYER', userId: 'user0', boards: times(count, (n) => `${n}`.padEnd(197, 'x')) } });

  await expectCode('OK', server, CREATE_TOKEN, grant(20));
  await expectCode('LIMIT_EXCEEDED', server, CREATE_TOKEN, grant(21));
});

for (const [who, client, limit] of [['anyone', anyone, 512 * KIB], ['a player', player, 512 * KIB], ['a writer', writer, 10 * MIB], ['an admin', server, 10 * MIB]]) {
  test(`bytes of a body from ${who}: ${limit}`, async () => {
    const send = (size) => post(client, '{"query":"{ __typename }"}'.padEnd(size));

    assert.equal(codeOf(await (await send(limit)).json()), 'OK');
    const refused = await send(limit + 1);
    assert.deepEqual([refused.status, codeOf(await refused.json())], [413, 'LIMIT_EXCEEDED']);
  });
}

test('a body that declares no length is limited too', async () => {
  const body = new Blob(['{"query":"{ __typename }"}'.padEnd(512 * KIB + 1)]).stream();

  const response = await fetch(server.graphqlUrl, { method: 'POST', headers: { 'content-type': 'application/json' }, body, duplex: 'half' });

  assert.equal(response.status, 413);
});

test('the largest batch fits: 1,000 changes, each with the most metadata for its write and its user', async () => {
  const metadata = 'x'.repeat(4094);
  const board = await createBoard(server, 'largest');
  const changes = times(1000, (n) => ({ board, userId: bytes(250) + n, value: 1, options: { metadata, user: { name: '雪'.repeat(255), metadata } } }));

  await expectCode('OK', writer, APPLY, { changes });
});

test('bytes of a socket message: 512 KiB', async (t) => {
  const socket = await RawSocket.connect(t, anyone);

  socket.send('{"type":"ping"}'.padEnd(512 * KIB));
  assert.equal((await socket.take()).type, 'pong');
  socket.send('{"type":"ping"}'.padEnd(512 * KIB + 1));
  // The close frame is lost if the rest of the message resets the connection first.
  assert.ok([1009, 1006].includes(await socket.closed()), `${socket.closeCode}`);
});

test('operations on a socket: 100', async (t) => {
  const socket = await RawSocket.connect(t, anyone);
  const subscribe = async (id) => {
    socket.subscribe(`${id}`, 'subscription { board(id: "full") { id } }');
    return messageCode(await socket.take());
  };

  for (let id = 0; id < 100; id++) assert.equal(await subscribe(id), 'OK');
  assert.equal(await subscribe(100), 'LIMIT_EXCEEDED');
  socket.send({ id: '0', type: 'complete' });
  assert.equal(await subscribe(100), 'OK');
});

test('the live results that one socket holds: 32 MiB', async (t) => {
  const socket = await RawSocket.connect(t, server);
  const codes = [];

  for (let id = 0; id < 5; id++) {
    socket.subscribe(`${id}`, `subscription { top${id}: top { nodes { user { ${aliases(2000, 'metadata')} } } } }`);
    codes.push(messageCode(await socket.take()));
  }

  assert.deepEqual(codes, ['OK', 'OK', 'OK', 'OK', 'LIMIT_EXCEEDED']);
});

const chain = (count, type, body) => `${times(count, (n) => `fragment F${n} on ${type} { ${body(`...F${n + 1}`)} }`).join(' ')} fragment F${count} on ${type} { __typename }`;
const doubling = chain(30, 'Query', (next) => `${next} ${next}`);

/** Small documents that would take for ever, or overflow the stack, if they were expanded or parsed naively. */
const EXPLOSIVE = {
  'fragments that double thirty times': `{ ...F0 } ${doubling}`,
  'doubling fragments that are skipped': `{ ...F0 @skip(if: true) } ${doubling}`,
  'a chain of 5,000 fragments': `{ ...F0 } ${chain(5000, 'Query', (next) => next)}`,
  'a list nested 3,000 deep': `{ among(userIds: ${nested(3000)}) { totalCount } }`,
  'an object nested 3,000 deep': `{ top(scope: ${'{a:'.repeat(3000)}1${'}'.repeat(3000)}) { totalCount } }`,
  'a type nested 3,000 deep': `query($a: ${'['.repeat(3000)}Int${']'.repeat(3000)}) { __typename }`,
  'a selection nested 3,000 deep': `${'{a'.repeat(3000)}${'}'.repeat(3000)}`,
  'deep nesting after a comment that ends in a carriage return': `#\r{ among(userIds: ${nested(3000)}) { totalCount } }`,
  'deep nesting after a block string with escaped quotes': `{ among(board: """ \\""" " """, userIds: ${nested(3000)}) { totalCount } }`,
  'introspection that walks the schema in circles': `{ __schema { types { ...F0 } } } ${chain(5, '__Type', (next) => aliases(4, `fields { type { ofType { ${next} } } }`))}`,
};

for (const [what, query] of Object.entries(EXPLOSIVE)) {
  test(`${what}: refused over HTTP and on a socket`, async (t) => {
    await expectCode('LIMIT_EXCEEDED', anyone, query);

    const socket = await RawSocket.connect(t, anyone);
    socket.subscribe('1', query);
    assert.equal(messageCode(await socket.take()), 'LIMIT_EXCEEDED');
  });
}

test('doubling fragments are refused where no operation uses them, too', async () => {
  for (const query of [`{ __typename } ${doubling}`, `query A { __typename } query B { ...F0 } ${doubling}`]) {
    const reply = await (await post(anyone, { query, operationName: query.includes('query A') ? 'A' : undefined })).json();
    assert.match(codeOf(reply), /LIMIT_EXCEEDED|BAD_USER_INPUT/);
  }
});

test('variables nested 100,000 deep are refused', async () => {
  const response = await post(anyone, `{"query":"query($a: [ID!]!) { among(userIds: $a) { totalCount } }","variables":{"a":${nested(100_000)}}}`);

  assert.match(codeOf(await response.json()), /LIMIT_EXCEEDED|BAD_USER_INPUT/);
});
