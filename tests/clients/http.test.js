// GraphQL over HTTP: the audit suite, GET, CORS, compression and persisted queries.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { serverAudits } from 'graphql-http';
import { KIB, bearer, codeOf, createBoard, post, scoreOf, serve, times } from './fixtures.js';

const server = await serve();
const anyone = server.as();
await createBoard(server, 'open', { visibility: 'PUBLIC' }, Object.fromEntries(times(100, (n) => [`user${n}`, n])));
await createBoard(server, 'closed', {}, { mia: 1 });

const INCREMENT = 'mutation { incrementScore(board: "closed", userId: "mia", by: 1) { score } }';
const persisted = (query) => ({ persistedQuery: { version: 1, sha256Hash: createHash('sha256').update(query).digest('hex') } });
const postJson = async (client, body) => (await post(client, body)).json();

function get(client, fields) {
  const pairs = Object.entries(fields).map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
  return fetch(`${client.graphqlUrl}?${new URLSearchParams(pairs)}`, { headers: bearer(client.token) });
}

test('all 61 audits of graphql-http pass', async () => {
  const results = await Promise.all(serverAudits({ url: server.graphqlUrl }).map((audit) => audit.fn()));

  assert.equal(results.length, 61);
  assert.deepEqual(results.filter(({ status }) => status !== 'ok').map(({ name, reason }) => `${name}: ${reason}`), []);
});

test('GET takes variables and an operation name', async () => {
  const query = 'query Other { __typename } query One($id: ID!) { rank(board: "open", userId: $id) { score } }';

  const response = await get(anyone, { query, operationName: 'One', variables: { id: 'user7' } });

  assert.deepEqual(await response.json(), { data: { rank: { score: 7 } } });
});

test('GET never runs a mutation, however it is named', async () => {
  await postJson(server, { query: INCREMENT, extensions: persisted(INCREMENT) });
  const before = await scoreOf(server, 'closed', 'mia');
  const mixed = `query Read { __typename } ${INCREMENT.replace('mutation', 'mutation Write')}`;

  for (const fields of [{ query: INCREMENT }, { query: mixed, operationName: 'Write' }, { extensions: persisted(INCREMENT) }]) {
    const response = await get(server, fields);
    assert.equal(response.status, 405);
    assert.match(response.headers.get('allow'), /POST/);
  }
  assert.equal(await scoreOf(server, 'closed', 'mia'), before);
});

test('a shared cache may not keep a reply to GET', async () => {
  const response = await get(server, { query: '{ top(board: "closed") { totalCount } }' });

  assert.match(response.headers.get('cache-control') ?? '', /no-store|no-cache|private/);
});

test('a subscription over HTTP is refused with the way out', async () => {
  const reply = await anyone.request('subscription { top(board: "open") { totalCount } }');

  assert.equal(codeOf(reply), 'BAD_USER_INPUT');
  assert.match(reply.errors[0].message, /websocket/i);
});

test('bodies that an HTML form could send are refused', async () => {
  for (const type of ['text/plain', 'application/x-www-form-urlencoded', 'multipart/form-data; boundary=x']) {
    const response = await post(server, { query: INCREMENT }, { 'content-type': type });
    assert.equal(response.status, 415, type);
    assert.equal(codeOf(await response.json()), 'BAD_USER_INPUT');
  }
});

test('a preflight from any origin allows tokens and the headers that clients add', async () => {
  const wanted = ['authorization', 'content-type', 'apollo-require-preflight'];
  const response = await fetch(server.graphqlUrl, {
    method: 'OPTIONS',
    headers: { origin: 'https://game.example', 'access-control-request-method': 'POST', 'access-control-request-headers': wanted.join(',') },
  });

  assert.ok(response.ok);
  assert.equal(response.headers.get('access-control-allow-origin'), '*');
  assert.equal(response.headers.get('access-control-allow-credentials'), null);
  assert.ok(Number(response.headers.get('access-control-max-age')) >= 600);
  const allowed = response.headers.get('access-control-allow-headers').toLowerCase().split(/\s*,\s*/);
  // Browsers do not let the wildcard stand for `authorization`.
  assert.deepEqual(wanted.filter((name) => !allowed.includes(name) && (name === 'authorization' || !allowed.includes('*'))), []);
});

test('a page on another origin can read refusals as well as answers', async () => {
  const origin = { origin: 'https://game.example' };
  const responses = await Promise.all([
    post(anyone, { query: '{ __typename }' }, origin),
    post(anyone, '{', origin),
    post(server.as('not-a-token'), { query: '{ __typename }' }, origin),
    post(anyone, 'x', { ...origin, 'content-type': 'text/plain' }),
  ]);

  assert.deepEqual(responses.map(({ status }) => status), [200, 400, 401, 415]);
  for (const response of responses) assert.equal(response.headers.get('access-control-allow-origin'), '*');
});

test('a large reply is compressed for those who accept it, and a small one is not', async () => {
  const query = '{ top(board: "open", first: 100) { edges { cursor node { rank score achievedAt user { id name } } } } }';
  const plain = await post(anyone, { query }, { 'accept-encoding': 'identity' });
  const zipped = await post(anyone, { query }, { 'accept-encoding': 'gzip, deflate, br' });
  const declined = await post(anyone, { query }, { 'accept-encoding': 'gzip;q=0, identity' });
  const small = await post(anyone, { query: '{ __typename }' }, { 'accept-encoding': 'gzip' });

  assert.deepEqual([plain, zipped, declined, small].map(({ headers }) => headers.get('content-encoding')), [null, 'gzip', null, null]);
  const text = await plain.text();
  assert.equal(await zipped.text(), text);
  assert.ok(Number(zipped.headers.get('content-length')) < text.length / 2);
});

test('a persisted query is unknown, then registered, then runs by its hash alone', async () => {
  const query = 'query($id: ID!) { rank(board: "open", userId: $id) { rank } }';
  const byHash = { extensions: persisted(query), variables: { id: 'user99' } };

  const unknown = await postJson(anyone, byHash);
  assert.equal(codeOf(unknown), 'PERSISTED_QUERY_NOT_FOUND');
  assert.equal(unknown.errors[0].message, 'PersistedQueryNotFound', 'urql and older Apollo clients match this text');

  const expected = { data: { rank: { rank: 1 } } };
  assert.deepEqual(await postJson(anyone, { query, ...byHash }), expected);
  assert.deepEqual(await postJson(anyone, byHash), expected);
  assert.deepEqual(await (await get(anyone, byHash)).json(), expected);
});

test('nobody can register a document under the hash of another', async () => {
  const extensions = persisted('{ victim: __typename }');

  assert.equal(codeOf(await postJson(anyone, { query: INCREMENT, extensions })), 'BAD_USER_INPUT');
  assert.equal(codeOf(await postJson(server, { extensions })), 'PERSISTED_QUERY_NOT_FOUND');
});

test('a persisted query runs with the rights of its caller', async () => {
  const query = '{ top(board: "closed") { totalCount } }';
  await postJson(server, { query, extensions: persisted(query) });

  assert.equal(codeOf(await postJson(anyone, { extensions: persisted(query) })), 'UNAUTHENTICATED');
});

test('persisted queries are forgotten rather than kept without bound', async () => {
  const queries = times(40, (n) => `{ a${n}: __typename }`.padEnd(250 * KIB));
  for (const query of queries) assert.equal(codeOf(await postJson(anyone, { query, extensions: persisted(query) })), 'OK');

  const replies = await Promise.all(queries.map((query) => postJson(anyone, { extensions: persisted(query) })));

  assert.ok(replies.map(codeOf).includes('PERSISTED_QUERY_NOT_FOUND'));
});
