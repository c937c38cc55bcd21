// The two websocket protocols, message by message.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bearer, createBoard, scoreOf, serve, setScores } from './fixtures.js';
import { LEGACY, MODERN, RawSocket, messageCode } from './raw-socket.js';

const server = await serve();
const anyone = server.as();
await setScores(server, 'default', { mia: 1 });

const LIVE = 'subscription { top { totalCount } }';
const liveScore = (board) => `subscription { rank(board: "${board}", userId: "mia") { score } }`;

for (const [protocols, next, stop] of [[MODERN, 'next', 'complete'], [LEGACY, 'data', 'stop']]) {
  test(`${protocols}: a query and a mutation each send one result and complete`, async (t) => {
    const board = await createBoard(server, `once ${protocols}`, {}, { mia: 1 });
    const socket = await RawSocket.connect(t, server, { protocols });
    const increment = `mutation { result: incrementScore(board: "${board}", userId: "mia", by: 1) { score } }`;

    // The id is free again after `complete`.
    for (const query of [increment, `{ result: rank(board: "${board}", userId: "mia") { score } }`]) {
      socket.subscribe('1', query);
      assert.deepEqual(await socket.take(), { id: '1', type: next, payload: { data: { result: { score: 2 } } } });
      assert.deepEqual(await socket.take(), { id: '1', type: 'complete' });
    }
  });

  test(`${protocols}: a stopped subscription sends no more, and the others go on`, async (t) => {
    const board = await createBoard(server, `stop ${protocols}`, {}, { mia: 1 });
    const socket = await RawSocket.connect(t, server, { protocols });
    socket.subscribe('stopped', liveScore(board));
    await socket.take();
    socket.send({ id: 'stopped', type: stop });
    socket.subscribe('kept', liveScore(board));

    for (let score = 1; score <= 3; score++) {
      let message = await socket.take();
      if (message.type === 'complete') message = await socket.take();
      assert.deepEqual(message, { id: 'kept', type: next, payload: { data: { rank: { score } } } });
      await setScores(server, board, { mia: score + 1 });
    }
  });

  test(`${protocols}: an invalid document is an error message, and the socket stays open`, async (t) => {
    const socket = await RawSocket.connect(t, server, { protocols });

    for (const query of ['subscription { nothing }', '{']) {
      socket.subscribe('1', query);
      const message = await socket.take();
      assert.deepEqual([message.id, message.type, messageCode(message)], ['1', 'error', 'BAD_USER_INPUT']);
    }
    socket.subscribe('1', LIVE);
    assert.equal((await socket.take()).type, next);
  });

  test(`${protocols}: an operation may follow connection_init without waiting for the answer`, async (t) => {
    const socket = await RawSocket.open(t, server, { protocols });

    socket.send({ type: 'connection_init', payload: bearer(server.token) });
    socket.subscribe('1', LIVE);

    assert.equal((await socket.take()).type, 'connection_ack');
    assert.deepEqual((await socket.take()).payload, { data: { top: { totalCount: 1 } } });
  });

  test(`${protocols}: a bad token closes with 4403`, async (t) => {
    const socket = await RawSocket.open(t, server, { protocols });

    socket.send({ type: 'connection_init', payload: bearer('not-a-token') });

    assert.equal(await socket.closed(), 4403);
    assert.ok(socket.messages.every(({ type }) => type !== 'connection_ack'));
  });
}

test('the newer protocol is chosen when both are offered', async (t) => {
  const socket = await RawSocket.open(t, server, { protocols: ['other', MODERN, LEGACY] });

  assert.equal(socket.wire.protocol, MODERN);
});

test('a socket without a known protocol closes with 4406', async (t) => {
  const socket = await RawSocket.open(t, server, { protocols: [] });

  assert.equal(await socket.closed(), 4406);
});

const MALFORMED = {
  'is not JSON': '{',
  'is not an object': '[]',
  'has no type': {},
  'has an unknown type': { type: 'nothing' },
  'has a type that only servers send': { id: '1', type: 'next', payload: {} },
  'has a type of the older protocol': { id: '1', type: 'start', payload: { query: LIVE } },
  'subscribes without an id': { type: 'subscribe', payload: { query: LIVE } },
  'subscribes without a payload': { id: '1', type: 'subscribe' },
  'has a query that is not text': { id: '1', type: 'subscribe', payload: { query: 1 } },
  'completes without an id': { type: 'complete' },
};

for (const [fault, message] of Object.entries(MALFORMED)) {
  test(`a message that ${fault} closes with 4400`, async (t) => {
    const socket = await RawSocket.connect(t, server);

    socket.send(message);

    assert.equal(await socket.closed(), 4400);
  });
}

test('an operation before connection_init closes with 4401, and does not run', async (t) => {
  const socket = await RawSocket.open(t, server, { headers: bearer(server.token) });

  socket.subscribe('1', 'mutation { incrementScore(userId: "mia", by: 1) { score } }');

  assert.equal(await socket.closed(), 4401);
  assert.equal(await scoreOf(server, 'default', 'mia'), 1);
});

test('an id that is in use closes with 4409, even one too long for a close reason', async (t) => {
  for (const id of ['1', 'é'.repeat(100)]) {
    const socket = await RawSocket.connect(t, server);

    socket.subscribe(id, LIVE);
    socket.subscribe(id, LIVE);

    assert.equal(await socket.closed(), 4409);
  }
});

test('a second connection_init closes with 4429', async (t) => {
  const socket = await RawSocket.connect(t, anyone);

  socket.send({ type: 'connection_init', payload: bearer(server.token) });

  assert.equal(await socket.closed(), 4429);
});

test('a ping gets a pong, also before connection_init; a stray pong or complete is ignored', async (t) => {
  const socket = await RawSocket.open(t, server);
  socket.send({ type: 'ping' });
  assert.equal((await socket.take()).type, 'pong');

  for (const message of [{ type: 'connection_init' }, { type: 'pong' }, { id: '9', type: 'complete' }, { type: 'ping', payload: { n: 1 } }]) {
    socket.send(message);
  }

  assert.deepEqual([(await socket.take()).type, (await socket.take()).type], ['connection_ack', 'pong']);
});

test('the token is found where the usual clients put it', async (t) => {
  const value = `Bearer ${server.token}`;
  for (const payload of [{ authorization: value }, { Authorization: value }, { authorization: server.token }]) {
    const socket = await RawSocket.open(t, server);
    socket.send({ type: 'connection_init', payload });
    await socket.take();

    socket.subscribe('1', LIVE);

    assert.equal(messageCode(await socket.take()), 'OK', JSON.stringify(payload));
  }
});

test('an id comes back as it was sent, whatever it holds', async (t) => {
  const id = '"\\\n雪",x';
  const socket = await RawSocket.connect(t, server);

  socket.subscribe(id, LIVE);

  assert.equal((await socket.take()).id, id);
});

test('a refused subscription is an error message that frees its id', async (t) => {
  const socket = await RawSocket.connect(t, anyone);

  for (let attempt = 0; attempt < 2; attempt++) {
    socket.subscribe('1', LIVE);
    const message = await socket.take();
    assert.deepEqual([message.type, messageCode(message)], ['error', 'UNAUTHENTICATED']);
  }
});

test('connection_terminate ends a socket of the older protocol', async (t) => {
  const socket = await RawSocket.connect(t, server, { protocols: LEGACY });

  socket.send({ type: 'connection_terminate' });

  assert.equal(await socket.closed(), 1000);
});
