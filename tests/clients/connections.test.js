// Peers that are slow, silent, dead or too many, and a server that stops or is full.
import assert from 'node:assert/strict';
import net from 'node:net';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/process.js';
import { rankwire } from '../support/server.js';
import { APPLY, aliases, codeOf, createBoard, scoreOf, serve, setScores, settlesOn, times, watch } from './fixtures.js';
import { LEGACY, MODERN, RawSocket } from './raw-socket.js';

const server = await serve();
const impatient = await serve({ 'init-timeout': '1s', 'request-timeout': '1s', 'ping-interval': '500ms' });

/** About a megabyte a result, so that a few of them fill the buffers of a socket that is not read. */
const HEAVY = `subscription { top(first: 25) { nodes { score user { ${aliases(10, 'metadata')} } } } }`;
const bestScore = (data) => data?.top.nodes[0].score;

for (const node of [server, impatient]) {
  const ids = times(25, (n) => `user${n}`);
  const each = (value) => Object.fromEntries(ids.map((id) => [id, value]));
  await setScores(node, 'default', each(0), each({ metadata: 'x'.repeat(4000) }));
}

/** Sends `opening` on a plain connection, then a byte now and then. Resolves when the server hangs up. */
async function dribble(t, opening, byte) {
  const connection = net.connect(new URL(impatient.url).port, '127.0.0.1').on('error', () => {});
  connection.resume().write(opening);
  const timer = setInterval(() => connection.write(byte), 100);
  t.after(() => {
    clearInterval(timer);
    connection.destroy();
  });
  await eventually(() => connection.closed, { timeout: 20_000 });
}

test('peers that take too long are dropped', { concurrency: true }, async (t) => {
  const head = 'POST /graphql HTTP/1.1\r\nhost: test\r\ncontent-type: application/json\r\n';
  await Promise.all([
    t.test('one that sends nothing', (t) => dribble(t, '', '')),
    t.test('one that never ends its headers', (t) => dribble(t, `${head}slow: `, 'x')),
    t.test('one that never ends its body', (t) => dribble(t, `${head}content-length: 100000\r\n\r\n`, ' ')),

    t.test('a socket that only pings, and never sends connection_init, closes with 4408', async (t) => {
      const socket = await RawSocket.open(t, impatient);
      const timer = setInterval(() => socket.send({ type: 'ping' }), 100);
      t.after(() => clearInterval(timer));
      assert.equal(await socket.closed(), 4408);
    }),

    t.test('a socket that answers no ping is closed', async (t) => {
      const socket = await RawSocket.connect(t, impatient, { autoPong: false });
      assert.ok([1001, 1006].includes(await socket.closed()), `clients do not reconnect after ${socket.closeCode}`);
    }),

    ...[MODERN, LEGACY].map((protocols) =>
      t.test(`${protocols}: a socket that only listens outlives every time-out`, async (t) => {
        const socket = await RawSocket.connect(t, impatient, { protocols });
        let pings = 0;
        socket.wire.on('ping', () => pings++);
        await eventually(() => pings >= 4 || socket.closeCode !== undefined);
        socket.subscribe('1', '{ __typename }');
        assert.deepEqual((await socket.take()).payload, { data: { __typename: 'Query' } });
      }),
    ),
  ]);
});

/** A plain connection that has had one request answered. `ask` sends another, in two pieces. */
async function keptAlive(t, node) {
  const connection = net.connect(new URL(node.url).port, '127.0.0.1').on('error', () => {});
  t.after(() => connection.destroy());
  let received = '';
  connection.setNoDelay().on('data', (bytes) => (received += bytes));
  const ask = async () => {
    received = '';
    connection.write('GET /healthz HTTP/1.1\r\n');
    await sleep(20);
    connection.write('host: test\r\n\r\n');
    await eventually(() => received.endsWith('ok\n') || connection.closed);
    assert.match(received, /^HTTP\/1.1 200/);
  };
  await ask();
  return { connection, ask };
}

test('a kept-alive connection outlasts the request time-out, until it is slow with a request', async (t) => {
  const { connection, ask } = await keptAlive(t, impatient);

  // Each of these ends when the request time-out has passed.
  await dribble(t, '', '');
  await dribble(t, '', '');
  await ask();

  connection.write('GET /healthz HTTP/1.1\r\n');
  await eventually(() => connection.closed);
});

test('an idle connection is closed after idle-timeout, by default later than load balancers close theirs', async (t) => {
  const { connection } = await keptAlive(t, await serve({ 'idle-timeout': '1s' }, t));
  const { stdout } = await rankwire(['serve', '--help']);

  await eventually(() => connection.closed, { timeout: 20_000 });
  const [, seconds] = stdout.match(/RANKWIRE_IDLE_TIMEOUT.*?default: (\d+)s/s);
  assert.ok(Number(seconds) > 600, "Google's load balancer keeps a connection for 600 s");
});

test('a reader that pauses delays nobody, and skips to the newest result', async (t) => {
  const slow = await RawSocket.connect(t, server);
  slow.subscribe('1', HEAVY);
  await slow.take();
  const quick = await watch(t, server, HEAVY);
  slow.wire.pause();

  const writes = 25;
  for (let score = 1; score <= writes; score++) {
    await setScores(server, 'default', { user0: score });
    await eventually(() => bestScore(quick.results.at(-1)) === score, { interval: 5 });
  }
  slow.wire.resume();

  await eventually(() => bestScore(slow.messages.at(-1).payload?.data) === writes);
  assert.ok(slow.messages.length < writes, `${slow.messages.length} messages were kept for it`);
});

test('a reader of the ledger that pauses misses nothing', async (t) => {
  const board = await createBoard(server, 'ledger', {}, { mia: 0 });
  const { scoreEvents } = await server.query('{ scoreEvents(board: "ledger") { nodes { id } } }');
  const slow = await RawSocket.connect(t, server);
  slow.subscribe('1', `subscription($after: String) { scoreEvents(board: "ledger", after: $after) { score ${aliases(10, 'metadata')} } }`, { after: scoreEvents.nodes[0].id });
  slow.wire.pause();

  const changes = times(400, () => ({ board, userId: 'mia', value: 1, options: { metadata: 'x'.repeat(4000) } }));
  await server.query(APPLY, { changes });
  slow.wire.resume();

  for (let score = 1; score <= changes.length; score++) assert.equal((await slow.take()).payload.data.scoreEvents.score, score);
});

test('a reader that has stopped for good is closed, even if it keeps sending', async (t) => {
  const stuck = await RawSocket.connect(t, impatient);
  stuck.wire.pause();
  for (let id = 0; id < 20; id++) stuck.subscribe(`${id}`, HEAVY);

  // A paused socket learns of the end only when a write to it fails.
  await eventually(() => {
    stuck.send({ type: 'pong' });
    return stuck.closeCode !== undefined;
  });

  assert.equal(stuck.closeCode, 1006);
});

test('past max-sockets a socket closes with 1013, and a place that is given up is taken again', async (t) => {
  const small = await serve({ 'max-sockets': 5 }, t);
  const sockets = [];
  for (let count = 0; count < 5; count++) sockets.push(await RawSocket.connect(t, small));

  assert.equal(await (await RawSocket.open(t, small)).closed(), 1013);

  sockets[0].subscribe('1', '{ __typename }');
  assert.equal((await sockets[0].take()).type, 'next');
  sockets[1].wire.close();
  await eventually(() => RawSocket.connect(t, small));
});

test('a full write queue answers UNAVAILABLE, and writes exactly what it acknowledged', async (t) => {
  const small = await serve({ 'write-queue': 200 }, t);
  await setScores(small, 'default', { mia: 0 });
  const changes = times(200, () => ({ userId: 'mia', value: 1 }));
  const codes = [];

  await eventually(async () => {
    codes.push(...(await Promise.all(times(20, () => small.request(APPLY, { changes })))).map(codeOf));
    return codes.includes('UNAVAILABLE');
  });

  assert.deepEqual(new Set(codes), new Set(['OK', 'UNAVAILABLE']));
  assert.equal(await scoreOf(small, 'default', 'mia'), changes.length * codes.filter((code) => code === 'OK').length);
  await small.query(APPLY, { changes });
});

test('a server that stops closes sockets with a code on which graphql-ws reconnects and catches up', async (t) => {
  const node = await serve({}, t);
  await setScores(node, 'default', { mia: 1 });
  const raw = await Promise.all([MODERN, LEGACY].map((protocols) => RawSocket.connect(t, node, { protocols })));
  const client = node.socket({ retryAttempts: Infinity, shouldRetry: () => true, retryWait: () => sleep(50) });
  // By then the node has stopped, so `dispose` reports a failed attempt to reconnect.
  t.after(() => client.dispose().catch(() => {}));
  const live = { results: [] };
  const keep = (result) => live.results.push(result.data ?? result);
  client.subscribe({ query: 'subscription { rank(userId: "mia") { score } }' }, { next: keep, error: keep, complete() {} });
  await settlesOn(live, { rank: { score: 1 } });

  await node.restart('SIGTERM');
  await setScores(node, 'default', { mia: 2 });

  for (const socket of raw) assert.ok([1001, 1012].includes(await socket.closed()), `${socket.closeCode}`);
  await settlesOn(live, { rank: { score: 2 } });
});
