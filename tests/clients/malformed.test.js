// Seeded damage to documents, bodies, cursors, scalars, tokens and socket messages. Each gets an answer
// with a code that blames the request, and the server never panics.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/process.js';
import { codeOf, createBoard, post, scoreOf, serve, setScores, signIn, times } from './fixtures.js';
import { ROUNDS, Random, SEED } from './random.js';
import { LEGACY, MODERN, RawSocket } from './raw-socket.js';

const server = await serve();
const users = times(6, (n) => `user${n}`);
const attributes = (n) => ({ attributes: [{ name: 'team', value: `team${n % 3}` }] });
await createBoard(server, 'b', { segmentBy: ['team'], ties: 'DENSE' }, Object.fromEntries(users.map((id, n) => [id, n])), Object.fromEntries(users.map((id, n) => [id, attributes(n)])));
await createBoard(server, 'days', { windows: [{ key: 'day', every: 'DAY' }] });
await signIn(server, { role: 'READER' });

const CLIENT_FAULTS = ['BAD_USER_INPUT', 'NOT_FOUND', 'ALREADY_EXISTS', 'OUT_OF_RANGE', 'CURSOR_EXPIRED', 'LIMIT_EXCEEDED', 'IDEMPOTENCY_CONFLICT', 'PERSISTED_QUERY_NOT_FOUND'];
const PIECES = [
  ...'{}[]()"\\$@!:=#,.|&-+e0\0\r\n\ufeffé🥤',
  ...['"""', '...', '\\u', '\\ud800', '\\u{110000}', 'null', '-1', '1e999', '2147483647', '9'.repeat(40), ' on ', '__typename', '@skip(if: $x)', 'fragment F on Query', '...F'],
];
const DOCUMENTS = [
  'query Q($n: Int = 2, $x: Boolean! = false) { top(board: "b", first: $n, offset: 1) { ...F totalCount @include(if: $x) } } fragment F on EntryConnection { edges { cursor node { rank user { id } } } }',
  '{ a: around(board: "b", userId: "user1", radius: 1) { nodes { score } } rankOfScore(board: "b", score: 1.5) scoreRange(board: "b", min: -1, max: "2.5") { totalCount } }',
  '{ top(board: "days", scope: { window: "day", periodsAgo: 1 }) { period { startsAt } } among(board: "b", userIds: ["user1", 2], scope: { segment: { attribute: "team", value: "team1" } }) { totalCount } }',
  'mutation { setScore(board: "days", userId: "u", score: 12.5, options: { user: { name: "\\u00e9\\n" }, metadata: { a: [1, 2.5e3, null, """b"""] }, at: "2020-01-01T00:00:00Z" }) { rank } }',
  '{ __type(name: "Entry") { fields(includeDeprecated: true) { name } } users(search: "us", first: 1) { nodes { name } } }',
];

function assertBlamesRequest(reply, input) {
  const context = `${JSON.stringify(input)} gave ${JSON.stringify(reply).slice(0, 400)}`;
  assert.ok(reply.errors?.length > 0 || reply.data, context);
  for (const error of reply.errors ?? []) assert.ok(error.message && CLIENT_FAULTS.includes(error.extensions?.code), context);
}

/** Runs `attempt` ROUNDS times. It returns the outcome, and a run that saw just one kind tested too little. */
function property(name, attempt, rounds = ROUNDS) {
  test(`${name} (seed ${SEED})`, async (t) => {
    const random = new Random(name);
    const outcomes = new Set();
    for (let round = 0; round < rounds; round++) outcomes.add(await attempt(random, { t, round }));

    assert.ok(outcomes.size > 1, `every round gave ${[...outcomes]}`);
    assert.equal(await scoreOf(server, 'b', 'user5'), 5);
    assert.doesNotMatch(server.process.stderr, /panicked/);
  });
}

async function attempt(query, variables) {
  const reply = await server.request(query, variables);
  assertBlamesRequest(reply, { query, variables });
  return codeOf(reply);
}

property('damaged documents', (random) => attempt(random.damage(random.pick(DOCUMENTS), PIECES)), 3 * ROUNDS);

property('damaged bodies', async (random) => {
  const body = { query: DOCUMENTS[0], operationName: 'Q', variables: { n: 1, x: true }, extensions: { persistedQuery: null } };
  const bytes = Buffer.from(random.damage(JSON.stringify(body), PIECES));
  if (random.oneIn(5)) bytes[random.below(bytes.length)] = random.below(256);
  const response = await post(server, bytes);
  assertBlamesRequest(await response.json(), bytes.toString('latin1'));
  return response.status;
});

const LISTS = ['top(board: "b"', 'scoreRange(board: "b", min: 1', 'topSegments(board: "b", attribute: "team"', 'entriesByUser(board: "b"', 'scoreEvents(board: "b"', 'users(search: "u"', 'users(', 'boards(', 'tokens('];
const cursors = await Promise.all(LISTS.map(async (list) => (await server.query(`{ list: ${list} first: 1) { pageInfo { endCursor } } }`)).list.pageInfo.endCursor));

property('damaged and misplaced cursors', (random) => {
  const index = random.below(LISTS.length);
  const bytes = Buffer.from(cursors[index], 'base64url').toString('latin1');
  const cursor = random.pick([
    () => random.pick(cursors),
    () => random.damage(cursors[index], PIECES),
    () => Buffer.from(random.damage(bytes, ['\0', '\xff', '\xff'.repeat(9), '\x80', 'x'.repeat(600)]), 'latin1').toString('base64url'),
  ])();
  const backward = /^(top|scoreEvents)\(/.test(LISTS[index]) && random.oneIn(2);
  return attempt(`query($cursor: String) { ${LISTS[index]} ${backward ? 'last: 2, before' : 'after'}: $cursor) { edges { cursor } pageInfo { hasNextPage hasPreviousPage } } }`, { cursor });
}, 2 * ROUNDS);

property('a damaged score is stored exactly, or refused with no change', async (random) => {
  const text = random.damage(random.pick(['12.5', '-0.001', '9223372036854775.807', '1e3', '0']), [...'0123456789.-+eE ,٣\0', 'NaN', 'Infinity', '0x', '0'.repeat(30)]);
  await setScores(server, 'default', { mia: 7 });

  const reply = await server.request('mutation($score: Score!) { setScore(userId: "mia", score: $score) { score } }', { score: text });

  assertBlamesRequest(reply, text);
  assert.ok((await scoreOf(server, 'default', 'mia')) === (reply.errors ? 7 : Number(text)), JSON.stringify([text, reply]));
  return codeOf(reply);
});

const ODD_VALUES = [null, true, 0, -1, 2 ** 31 - 1, -(2 ** 31), 2 ** 63, 1e308, 5e-324, '', '\0', 'x'.repeat(300), [], [[]], [null], {}, { a: 1 }];

/** A copy of `value` with one part of it damaged or replaced. */
function damageValue(random, value) {
  if (typeof value === 'string' && !random.oneIn(3)) return random.damage(value, [...'0123456789*/-,#LW:TZP \0é', '99999999999']);
  if (value === null || typeof value !== 'object' || random.oneIn(8)) return random.pick(ODD_VALUES);
  const key = random.pick(Object.keys(value));
  return Object.assign(structuredClone(value), { [key]: damageValue(random, value[key]) });
}

property('damaged board settings', (random, { round }) => {
  const settings = {
    decimals: 2,
    timeZone: 'Europe/Berlin',
    windows: [{ key: 'a', cron: '0 6 * * 1', keepPeriods: 2 }, { key: 'b', rolling: 'PT15M' }, { key: 'c', halfLife: 'P1D' }],
    players: { operators: ['INCREMENT'], minValue: '0', maxValue: 10, writesPerMinute: 5 },
    opensAt: '2020-03-29T02:30:00+01:00',
    keepEvents: 'P30D',
  };
  const query = `mutation($id: ID!, $settings: BoardSettings) {
    createBoard(id: $id, settings: $settings) { windows { currentPeriod { endsAt } } opensAt keepEvents }
    incrementScore(board: $id, userId: "user0", by: 1) { windows { rank } }
  }`;
  return attempt(query, { id: `board${round}`, settings: damageValue(random, settings) });
});

property('damaged read arguments', (random) => {
  const query = `query($scope: RankingScope, $first: Int, $offset: Int, $min: Score, $id: ID!) {
    top(board: "days", scope: $scope, first: $first, offset: $offset) { totalCount period { endsAt } }
    scoreRange(board: "b", min: $min) { totalCount }
    around(board: "b", userId: $id) { totalCount }
  }`;
  const scope = random.pick([{ at: '2020-01-01T00:00:00Z' }, { window: 'day', periodsAgo: 1 }]);
  const variables = { scope, first: 1, offset: 1, min: '1.5', id: 'user1' };
  const key = random.pick(Object.keys(variables));
  return attempt(query, { ...variables, [key]: damageValue(random, variables[key]) });
});

const tokens = await Promise.all([{ role: 'WRITER' }, { role: 'PLAYER', userId: 'user1' }].map(async (grant) => (await signIn(server, grant)).token));

property('a damaged token opens nothing', async (random) => {
  const genuine = random.pick([...tokens, server.adminKey]);
  const token = random.oneIn(20) ? genuine : random.damage(genuine, [...'AQgw_-.=0']);

  const reply = await server.as(token || '.').request('{ viewer { role } }');

  assert.equal(reply.status, token === genuine ? 200 : 401, token);
  return reply.status;
});

property('damaged socket messages', async (random, { t }) => {
  const protocols = random.pick([MODERN, LEGACY]);
  const socket = await RawSocket.connect(t, server, { protocols });
  const [start, stop] = protocols === MODERN ? ['subscribe', 'complete'] : ['start', 'stop'];
  const payload = { query: 'subscription S($n: Int) { top(board: "b", first: $n) { totalCount } }', operationName: 'S', variables: { n: 1 } };
  const messages = [{ id: '1', type: start, payload }, { id: '1', type: start, payload }, { id: '1', type: stop }, { type: 'ping', payload: { a: 1 } }];

  for (let count = 0; count < 2; count++) {
    const message = random.pick(messages);
    const text = random.oneIn(3) ? random.damage(JSON.stringify(message), PIECES) : JSON.stringify(damageValue(random, message));
    socket.wire.send(text, { binary: random.oneIn(10) });
  }
  socket.subscribe('last', '{ __typename }');

  await eventually(() => socket.closeCode !== undefined || socket.messages.some(({ id }) => id === 'last'), { interval: 1 });
  const outcome = socket.closeCode ?? 'open';
  assert.ok(['open', 4400, 4409].includes(outcome), `closed with ${outcome}`);
  socket.wire.terminate();
  return outcome;
});
