// Limits by address. Every request comes from loopback, which counts as a proxy, and names its client in a header.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import WebSocket from 'ws';
import { createBoard, serve, signIn } from '../clients/fixtures.js';
import { eventually } from '../support/process.js';
import { rankwire } from '../support/server.js';

const server = await serve({ 'address-guests': 2, 'address-sockets': 2, 'address-rows': 20, 'trusted-proxies': '198.51.100.0/24' });
await createBoard(server, 'arcade', { visibility: 'PUBLIC', players: { operators: ['BEST'], guests: true } }, { mia: 1 });
const writer = await signIn(server, { role: 'WRITER' });

const SIGN_IN = 'mutation { signInGuest(name: "Guest") { secret } }';
// With the request itself, this is over half of what an address may ask for at once.
const PAGE = '{ top(board: "arcade", first: 50) { nodes { rank } } }';

const forwarding = (address) => (address ? { 'x-forwarded-for': address } : {});

async function post(address, query, token) {
  const headers = { 'content-type': 'application/json', ...forwarding(address), ...(token && { authorization: token }) };
  const response = await fetch(server.graphqlUrl, { method: 'POST', headers, body: JSON.stringify({ query }) });
  const [error] = (await response.json()).errors ?? [];
  return { response, error, code: error?.extensions.code ?? 'OK' };
}

async function codes(addresses, query, token) {
  const found = [];
  for (const address of addresses) found.push((await post(address, query, token)).code);
  return found;
}

/** Gives the socket once it is acknowledged, or else its close code. */
async function connect(t, address, token) {
  const socket = new WebSocket(server.socketUrl, 'graphql-transport-ws', { headers: forwarding(address) });
  t.after(() => socket.terminate());
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'connection_init', payload: { authorization: token } }));
  return Promise.race([once(socket, 'message').then(() => socket), once(socket, 'close').then(([code]) => code)]);
}

test('an address signs in so many guests, whatever it puts before its own address, and is told when to retry', async () => {
  const disguises = ['203.0.113.1', '192.0.2.7, 203.0.113.1', '192.0.2.8, 203.0.113.1, 198.51.100.9, 10.0.0.1'];
  assert.deepEqual(await codes([...disguises, '203.0.113.2'], SIGN_IN), ['OK', 'OK', 'RATE_LIMITED', 'OK']);

  const { error } = await post('203.0.113.1', SIGN_IN);
  assert.ok(error.extensions.retryAfter > 1500 && error.extensions.retryAfter <= 1800, error.message);
  assert.match(error.message, new RegExp(`2 guests an hour. Try again in ${error.extensions.retryAfter} seconds`));
  assert.equal((await post('203.0.113.1', SIGN_IN, writer.token)).code, 'OK');
});

test('IPv6 addresses count by prefix', async () => {
  const addresses = ['2001:db8:0:1::1', '2001:db8:0:1::2', '2001:db8:0:1:8000::3', '2001:db8:0:2::1'];
  assert.deepEqual(await codes(addresses, SIGN_IN), ['OK', 'OK', 'RATE_LIMITED', 'OK']);
});

test('rows are limited, also from the cache, and the wait that is named is enough', async () => {
  await codes(Array(3).fill(undefined), PAGE);
  assert.equal((await post('203.0.113.3', PAGE)).code, 'OK');

  const { response, error } = await eventually(async () => {
    const reply = await post('203.0.113.3', PAGE);
    return reply.code === 'RATE_LIMITED' && reply;
  });
  assert.equal(response.status, 429);
  assert.equal(response.headers.get('retry-after'), String(error.extensions.retryAfter));
  assert.deepEqual(await codes(Array(3).fill('203.0.113.3'), PAGE, writer.token), ['OK', 'OK', 'OK']);
  await new Promise((wake) => setTimeout(wake, 1000 * error.extensions.retryAfter));
  assert.equal((await post('203.0.113.3', PAGE)).code, 'OK');
});

test('rows are limited on a socket too', async (t) => {
  const socket = await connect(t, '203.0.113.4');
  const messages = [];
  socket.on('message', (message) => messages.push(JSON.parse(message)));
  for (const id of '123456') socket.send(JSON.stringify({ type: 'subscribe', id, payload: { query: `subscription ${PAGE}` } }));

  await eventually(() => messages.length === 6);
  assert.equal(messages.find(({ id }) => id === '1').type, 'next');
  assert.equal(messages.find(({ type }) => type === 'error').payload[0].extensions.code, 'RATE_LIMITED');
});

test('an address has so many sockets, not counting a backend’s, and one that closes makes room', async (t) => {
  const [first] = [await connect(t, '203.0.113.5'), await connect(t, '203.0.113.5')];

  assert.equal(await connect(t, '203.0.113.5'), 1013);
  assert.ok((await connect(t, '203.0.113.5', writer.token)) instanceof WebSocket);
  assert.ok((await connect(t, '203.0.113.6')) instanceof WebSocket);
  first.close();
  await eventually(async () => (await connect(t, '203.0.113.5')) instanceof WebSocket);
});

test('behind a proxy that names no client, only sign-ins are limited', async (t) => {
  const nobody = Array(3).fill(undefined);
  assert.deepEqual(await codes(nobody, PAGE), ['OK', 'OK', 'OK']);
  for (const address of nobody) assert.ok((await connect(t, address)) instanceof WebSocket);
  assert.deepEqual(await codes(nobody, SIGN_IN), ['OK', 'OK', 'RATE_LIMITED']);
});

test('a bad setting stops the start, and the message names it', async () => {
  for (const [setting, value] of Object.entries({ 'trusted-proxies': 'proxy.example.com', 'address-rows': 0, 'blocked-words': 'missing.txt' })) {
    const { code, stderr } = await rankwire(['serve'], { [setting]: value });
    assert.notEqual(code, 0);
    assert.ok(stderr.toLowerCase().replaceAll('_', '-').includes(setting), stderr);
  }
});
