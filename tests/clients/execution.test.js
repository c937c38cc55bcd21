// Errors, nulls, key order, variables and validation, as the GraphQL specification has them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buildClientSchema, getIntrospectionQuery, parse, validate, validateSchema } from 'graphql';
import { codeOf, createBoard, expectCode, post, scoreOf, serve, setScores, settlesOn, times, watch } from './fixtures.js';

const server = await serve();
await setScores(server, 'default', Object.fromEntries(times(15, (n) => [`user${n}`, n])));
const schema = buildClientSchema(await server.query(getIntrospectionQuery()));

const text = async (query, variables) => (await post(server, { query, variables })).text();

test('introspection gives a schema that graphql-js accepts, with every option that tools use', async () => {
  const options = { specifiedByUrl: true, directiveIsRepeatable: true, schemaDescription: true, inputValueDeprecation: true };

  assert.deepEqual(validateSchema(buildClientSchema(await server.as().query(getIntrospectionQuery(options)))), []);
});

test('keys come in the order of the selection, not of completion', async () => {
  const query = '{ z: users(first: 1) { __typename } __typename m: rank(userId: "user3") { score rank } a: board { id } }';

  assert.equal(await text(query), '{"data":{"z":{"__typename":"UserConnection"},"__typename":"Query","m":{"score":3,"rank":12},"a":{"id":"default"}}}');
});

test('a nullable field that fails is null, and its siblings stand', async () => {
  const { data, errors } = await server.request('{\n  bad: rank(board: "nowhere", userId: "a") { rank }\n  board { id }\n}');

  assert.equal(JSON.stringify(data), '{"bad":null,"board":{"id":"default"}}');
  assert.equal(errors.length, 1);
  assert.deepEqual(errors[0].path, ['bad']);
  assert.deepEqual(errors[0].locations, [{ line: 2, column: 3 }]);
  assert.equal(errors[0].extensions.code, 'NOT_FOUND');
});

test('a non-null field that fails makes the data null', async () => {
  const reply = await server.request('{ board { id } top(first: -1) { totalCount } }');

  assert.equal(reply.data, null);
  assert.deepEqual(reply.errors.map(({ path }) => path), [['top']]);
});

test('each failed field has its own error', async () => {
  const { data, errors } = await server.request('{ a: rank(board: "x", userId: "a") { rank } b: rank(board: "y", userId: "a") { rank } }');

  assert.deepEqual(data, { a: null, b: null });
  assert.deepEqual(errors.map(({ path }) => path[0]).sort(), ['a', 'b']);
});

test('mutations run one after another, and stop at one that fails', async () => {
  const board = await createBoard(server, 'serial', {}, { mia: 0 });
  const step = (name, field, value) => `${name}: ${field}(board: "serial", userId: "mia", ${value}) { score }`;

  const data = await server.query(`mutation { ${step('z', 'setScore', 'score: 5')} ${step('a', 'incrementScore', 'by: 1')} }`);
  assert.equal(JSON.stringify(data), '{"z":{"score":5},"a":{"score":6}}');

  await expectCode('OUT_OF_RANGE', server, `mutation { ${step('a', 'setScore', 'score: "1e30"')} ${step('b', 'incrementScore', 'by: 1')} }`);
  assert.equal(await scoreOf(server, board, 'mia'), 6);
});

test('a mutation that is selected twice runs once', async () => {
  const board = await createBoard(server, 'twice', {}, { mia: 0 });
  const field = 'incrementScore(board: "twice", userId: "mia", by: 1)';

  const reply = await text(`mutation { ${field} { score } ...Again ... { ${field} { changed } } } fragment Again on Mutation { ${field} { user { id } } }`);

  assert.equal(reply, '{"data":{"incrementScore":{"score":1,"user":{"id":"mia"},"changed":true}}}');
  assert.equal(await scoreOf(server, board, 'mia'), 1);
});

test('@skip and @include read the defaults of variables', async () => {
  const board = await createBoard(server, 'skipped', {}, { mia: 0 });
  const query = 'query($yes: Boolean = true) { a: __typename @skip(if: $yes) b: __typename @include(if: $yes) }';

  assert.deepEqual(await server.query(query), { b: 'Query' });
  assert.deepEqual(await server.query(query, { yes: false }), { a: 'Query' });
  await server.query('mutation($dry: Boolean = true) { incrementScore(board: "skipped", userId: "mia", by: 1) @skip(if: $dry) { score } }');
  assert.equal(await scoreOf(server, board, 'mia'), 0);
});

test('a selection that is skipped whole leaves an empty object', async () => {
  assert.equal(await text('{ __typename @skip(if: true) }'), '{"data":{}}');
  assert.equal(await text('{ board { id @skip(if: true) } }'), '{"data":{"board":{}}}');
});

test('an omitted variable leaves an argument its default', async () => {
  const query = 'query($board: ID, $radius: Int) { around(userId: "user7", board: $board, radius: $radius) { nodes { rank } } }';

  assert.equal((await server.query(query)).around.nodes.length, 11);
  assert.equal((await server.query(query, { radius: 1 })).around.nodes.length, 3);
  assert.equal((await server.query('query($n: Int = 2) { top(first: $n) { nodes { rank } } }')).top.nodes.length, 2);
});

test('an omitted variable may stand for a non-null argument or field that has a default', async () => {
  await createBoard(server, 'defaults', {}, { ann: 1 });
  const apply = 'mutation($op: ScoreOperator) { applyScores(changes: [{ board: "defaults", userId: "ann", value: 2, operator: $op }]) { score } }';

  assert.deepEqual(await server.query(apply), { applyScores: [{ score: 3 }] });
  assert.deepEqual(await server.query('mutation($hidden: Boolean) { hideUser(id: "ann", hidden: $hidden) { hidden } }'), { hideUser: { hidden: true } });
});

test('an omitted variable inside an input object is absent, and null is null', async () => {
  await createBoard(server, 'titled', { title: 'Kept' });
  const update = 'mutation($title: String) { updateBoard(id: "titled", settings: { title: $title }) { title } }';

  assert.deepEqual(await server.query(update), { updateBoard: { title: 'Kept' } });
  assert.deepEqual(await server.query(update, { title: null }), { updateBoard: { title: null } });
});

test('inputs are coerced: one value to a list, and an integer to an ID', async () => {
  await createBoard(server, 'coerced', {}, { 42: 1 });
  const expected = { among: { totalCount: 1 } };

  assert.deepEqual(await server.query('{ among(board: "coerced", userIds: 42) { totalCount } }'), expected);
  assert.deepEqual(await server.query('query($ids: [ID!]!) { among(board: "coerced", userIds: $ids) { totalCount } }', { ids: 42 }), expected);
});

test('brackets and quotes in strings and comments are only text', async () => {
  const name = `${'[{('.repeat(40)}"\\`;
  const query = `mutation { # ${'{'.repeat(99)}"\n saveUser(id: "text", user: { name: ${JSON.stringify(name)}, metadata: """${'['.repeat(99)}""" }) { name metadata } }`;

  assert.deepEqual(await server.query(query), { saveUser: { name, metadata: '['.repeat(99) } });
});

test('variables of the wrong type are refused before anything runs, also for a document seen before', async () => {
  const query = 'query($id: ID!, $n: Int, $scope: RankingScope) { around(userId: $id, radius: $n, scope: $scope) { totalCount } }';
  await server.query(query, { id: 'user1' });

  const wrong = [{}, { id: null }, { id: {} }, ...['2', 1.5, 2 ** 31, true].map((n) => ({ id: 'a', n })), { id: 'a', scope: { unknown: 1 } }, { id: 'a', scope: 'all' }];
  for (const variables of wrong) {
    const reply = await server.request(query, variables);
    assert.equal(codeOf(reply), 'BAD_USER_INPUT', JSON.stringify(variables));
    assert.ok(!('data' in reply), `a request error has no data: ${JSON.stringify(variables)}`);
  }
});

test('a wrong variable of a later mutation stops an earlier one too', async () => {
  const board = await createBoard(server, 'unrun', {}, { mia: 0 });
  const query = 'mutation($id: ID!) { incrementScore(board: "unrun", userId: "mia", by: 1) { score } removeUser(id: $id) }';

  await expectCode('BAD_USER_INPUT', server, query, {});
  await expectCode('BAD_USER_INPUT', server, query, { id: [] });

  assert.equal(await scoreOf(server, board, 'mia'), 0);
});

test('an operation is chosen by its name, which must be given when there are several', async () => {
  const query = 'query A { a: __typename } query B { b: __typename }';
  const run = async (operationName) => (await post(server, { query, operationName })).json();

  assert.deepEqual([await run('A'), await run('B')], [{ data: { a: 'Query' } }, { data: { b: 'Query' } }]);
  assert.deepEqual([await run(undefined), await run('C')].map(codeOf), ['BAD_USER_INPUT', 'BAD_USER_INPUT']);
});

const INVALID = {
  'an unknown field': '{ nothing }',
  'an unknown field in a row': '{ top { nodes { user { nothing } } } }',
  'an unknown field that is skipped': '{ __typename nothing @skip(if: true) }',
  'an unknown argument': '{ top(nothing: 1) { totalCount } }',
  'an argument given twice': '{ top(first: 1, first: 2) { totalCount } }',
  'a missing argument': '{ rank { rank } }',
  'a literal of the wrong type': '{ top(first: "1") { totalCount } }',
  'a missing selection': '{ top }',
  'a selection on a scalar': '{ top { totalCount { x } } }',
  'a selection on __typename': '{ __typename { x } }',
  'an argument on __typename': '{ __typename(x: 1) }',
  'an unknown fragment': '{ ...Missing }',
  'an unused fragment': '{ __typename } fragment F on Query { __typename }',
  'a fragment on the wrong type': '{ top { ... on User { id } } }',
  'a cycle of fragments': '{ ...A } fragment A on Query { ...B } fragment B on Query { ...A }',
  'a cycle of unused fragments': '{ __typename } fragment A on Query { ...B } fragment B on Query { ...A }',
  'an unknown directive': '{ __typename @nothing }',
  'a directive without its argument': '{ __typename @skip }',
  'an undefined variable': '{ top(first: $n) { totalCount } }',
  'an unused variable': 'query($n: Int) { __typename }',
  'one key for two fields': '{ top { nodes { a: rank a: score } } }',
  'one key with two sets of arguments': '{ top(first: 1) { totalCount } top(first: 2) { totalCount } }',
  'one key for two fields, through a merge': '{ board { a: id } board { a: title } }',
  'one key for two fields, through a fragment': '{ board { a: id ... on Board { a: title } } }',
};

for (const [fault, query] of Object.entries(INVALID)) {
  test(`a document with ${fault} is refused, as graphql-js refuses it`, async () => {
    assert.notDeepEqual(validate(schema, parse(query)), []);

    const reply = await expectCode('BAD_USER_INPUT', server, query);

    assert.ok(!('data' in reply));
  });
}

test('a variable may be declared with another type than its argument, but its value must fit both', async () => {
  await expectCode('OK', server, 'query($id: String!) { rank(userId: $id) { rank } }', { id: 'user1' });
  await expectCode('BAD_USER_INPUT', server, 'query($n: String) { top(first: $n) { totalCount } }', { n: '1' });
});

test('a syntax error says where it is', async () => {
  const { errors } = await expectCode('BAD_USER_INPUT', server, '{\n  top(first: ) { totalCount } }');

  assert.equal(errors[0].locations[0].line, 2);
});

test('the root field of a subscription may be in a fragment, and selected twice', async (t) => {
  const board = await createBoard(server, 'live', {}, { mia: 1 });
  const field = 'mine: rank(board: "live", userId: "mia")';
  const live = await watch(t, server, `subscription { ...Root ... on Subscription { ${field} { rank } } } fragment Root on Subscription { ${field} { score } }`);

  await setScores(server, board, { mia: 2 });

  await settlesOn(live, { mine: { score: 2, rank: 1 } });
});

test('a subscription with two root fields is refused', async (t) => {
  const live = await watch(t, server, 'subscription { board { id } ... { top { totalCount } } }');

  assert.equal(codeOf({ errors: live.error }), 'BAD_USER_INPUT');
});
