// What a board's `players` rules let a player do to their own score.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { APPLY, aliases, codeOf, createBoard, expectCode, scoreOf, serve, signIn, times, updateBoard } from '../clients/fixtures.js';

const server = await serve();

let boards = 0;
/** A public board with these rules, on which mia and zoe have 0. */
const boardWith = (players, more) => createBoard(server, `board${boards++}`, { visibility: 'PUBLIC', players, ...more }, { mia: 0, zoe: 0 });
const player = (userId) => signIn(server, { role: 'PLAYER', userId });
const [mia, zoe] = [await player('mia'), await player('zoe')];
const INCREMENTS = { operators: ['INCREMENT'] };

/** The code that a batch of these changes to mia's score gets. */
async function outcome(caller, board, ...changes) {
  return codeOf(await caller.request(APPLY, { changes: changes.map((change) => ({ board, userId: 'mia', value: 1, ...change })) }));
}

test('players write nothing by default, and only with the operators that are allowed', async () => {
  const board = await boardWith(undefined);
  const outcomes = () => Promise.all(['INCREMENT', 'SET', 'BEST'].map((operator) => outcome(mia, board, { operator })));

  assert.deepEqual(await outcomes(), ['FORBIDDEN', 'FORBIDDEN', 'FORBIDDEN']);
  await updateBoard(server, board, { players: { operators: ['BEST'] } });
  assert.deepEqual(await outcomes(), ['FORBIDDEN', 'FORBIDDEN', 'OK']);
  await updateBoard(server, board, { players: null });
  assert.deepEqual(await outcomes(), ['FORBIDDEN', 'FORBIDDEN', 'FORBIDDEN']);
});

test('the bounds are inclusive, apply to each value, and bind players only', async () => {
  const board = await boardWith({ ...INCREMENTS, minValue: -1, maxValue: 10.5 });

  const outcomes = await Promise.all([-1.001, -1, 10.5, 10.501].map((value) => outcome(mia, board, { value })));

  assert.deepEqual(outcomes, ['OUT_OF_RANGE', 'OK', 'OK', 'OUT_OF_RANGE']);
  assert.equal(await outcome(mia, board, { value: 1 }, { value: 11 }), 'OUT_OF_RANGE');
  assert.equal(await scoreOf(server, board, 'mia'), 9.5);
  assert.equal(await outcome(await signIn(server, { role: 'WRITER' }), board, { value: 11 }), 'OK');
});

test('a player sets neither the time of a write nor their attributes', async () => {
  const board = await boardWith(INCREMENTS);

  assert.equal(await outcome(mia, board, { options: { at: '2020-01-01T00:00:00Z' } }), 'FORBIDDEN');
  assert.equal(await outcome(mia, board, { options: { user: { attributes: [{ name: 'team', value: 'red' }] } } }), 'FORBIDDEN');
  assert.equal(await scoreOf(server, board, 'mia'), 0);
});

test('a refusal names the one rule that refused', async () => {
  const [board, ruleless] = [await boardWith(INCREMENTS), await boardWith(undefined)];
  const hidden = await boardWith(INCREMENTS, { visibility: 'PRIVATE' });
  const limited = await signIn(await signIn(server, { role: 'WRITER', boards: [ruleless] }), { role: 'PLAYER', userId: 'mia' });
  const refusal = async (change, caller = mia) => {
    const reply = await expectCode('FORBIDDEN', caller, APPLY, { changes: [{ board, userId: 'mia', value: 1, ...change }] });
    return reply.errors[0].message;
  };

  const rules = [
    [/user of their token/, await refusal({ userId: 'zoe' })],
    [/`at`/, await refusal({ options: { at: '2020-01-01T00:00:00Z' } })],
    [/attributes/, await refusal({ options: { user: { attributes: [{ name: 'team', value: 'red' }] } } })],
    [/operator/, await refusal({ operator: 'SET' })],
    [/no `players` rules/, await refusal({ board: ruleless })],
    [/neither public nor/, await refusal({ board: hidden })],
    [/limited to other boards/, await refusal({}, limited)],
  ];

  for (const [words, message] of rules) assert.deepEqual(rules.map(([, each]) => each).filter((each) => words.test(each)), [message]);
  for (const change of [{}, { operator: 'SET' }, { userId: 'zoe' }]) {
    const [existing, missing] = [await refusal({ ...change, board: hidden }), await refusal({ ...change, board: 'missing' })];
    assert.equal(existing.replace(hidden, 'missing'), missing);
  }
});

test('refusals to save a user or to read events name their rule too', async () => {
  const board = await boardWith(INCREMENTS);
  const refusal = async (query) => (await expectCode('FORBIDDEN', mia, query)).errors[0].message;

  assert.match(await refusal('mutation { saveUser(id: "zoe", user: { name: "Z" }) { id } }'), /user of their token/);
  assert.match(await refusal('mutation { saveUser(id: "mia", user: { attributes: [{ name: "a", value: "b" }] }) { id } }'), /can't set the attribute/);
  assert.match(await refusal(`{ scoreEvents(board: "${board}") { nodes { id } } }`), /only their own events/);
});

test('a new player makes their own user with their first write', async () => {
  const board = await boardWith(INCREMENTS);

  assert.equal(await outcome(await player('new'), board, { userId: 'new', options: { user: { name: 'New' } } }), 'OK');

  assert.equal(await scoreOf(server, board, 'new'), 1);
});

test('the rate counts per player and board, across their tokens and concurrent requests', async () => {
  const rules = { ...INCREMENTS, writesPerMinute: 2 };
  const [board, other] = [await boardWith(rules), await boardWith(rules)];
  const callers = await Promise.all(times(6, () => player('mia')));

  const outcomes = await Promise.all(callers.map((caller) => outcome(caller, board, {})));

  assert.deepEqual(outcomes.sort(), ['OK', 'OK', ...times(4, () => 'RATE_LIMITED')]);
  assert.equal(await scoreOf(server, board, 'mia'), 2);
  assert.deepEqual([await outcome(zoe, board, { userId: 'zoe' }), await outcome(mia, other, {}), await outcome(server, board, {})], ['OK', 'OK', 'OK']);
});

test('a batch or aliases do not get round the rate', async () => {
  const board = await boardWith({ ...INCREMENTS, writesPerMinute: 2 });
  const aliased = aliases(3, `incrementScore(board: "${board}", userId: "zoe", by: 1) { score }`);

  assert.equal(await outcome(mia, board, {}, {}, {}), 'RATE_LIMITED');
  await expectCode('RATE_LIMITED', zoe, `mutation { ${aliased} }`);

  assert.deepEqual([await scoreOf(server, board, 'mia'), await scoreOf(server, board, 'zoe')], [0, 2]);
});

test('each player has their own idempotency keys, and a retry at the end of the rate still gets its answer', async () => {
  const board = await boardWith({ ...INCREMENTS, writesPerMinute: 1 });
  const write = async (caller, userId) => {
    const query = `mutation { incrementScore(board: "${board}", userId: "${userId}", by: 1, idempotencyKey: "k") { score replayed } }`;
    return (await caller.query(query)).incrementScore;
  };

  assert.deepEqual(await write(mia, 'mia'), { score: 1, replayed: false });
  assert.deepEqual(await write(zoe, 'zoe'), { score: 1, replayed: false });
  assert.deepEqual(await write(server, 'mia'), { score: 2, replayed: false });
  assert.deepEqual(await write(await player('mia'), 'mia'), { score: 1, replayed: true });
});

test('retries are limited too', async () => {
  const board = await boardWith({ ...INCREMENTS, writesPerMinute: 1 });
  const retry = `incrementScore(board: "${board}", userId: "zoe", by: 1, idempotencyKey: "again") { replayed }`;

  await expectCode('RATE_LIMITED', zoe, `mutation { ${aliases(200, retry)} }`);

  assert.equal(await scoreOf(server, board, 'zoe'), 1);
});

test('a closed board takes writes from admins only', async () => {
  const board = await boardWith(INCREMENTS, { closesAt: '2020-01-01T00:00:00Z' });
  const callers = [mia, await signIn(server, { role: 'WRITER' }), server];

  assert.deepEqual(await Promise.all(callers.map((caller) => outcome(caller, board, {}))), ['BOARD_CLOSED', 'BOARD_CLOSED', 'OK']);
});

test('a hidden player can neither show themselves nor read that they are hidden', async () => {
  const board = await boardWith(INCREMENTS);
  const cheat = await player('cheat');
  await cheat.query('mutation { saveUser(id: "cheat", user: { name: "Cheat" }) { id } }');
  await server.query('mutation { hideUser(id: "cheat") { id } }');

  const { incrementScore } = await cheat.query(`mutation { incrementScore(board: "${board}", userId: "cheat", by: 1, options: { user: { name: "Other" } }) { user { hidden } } }`);

  assert.equal(incrementScore.user.hidden, null);
  assert.equal(await scoreOf(server, board, 'cheat'), undefined);
});
