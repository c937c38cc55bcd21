// Numbers and strings are read as graphql-js reads them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseValue, valueFromASTUntyped } from 'graphql';
import { codeOf, expectCode, post, serve, setScores } from './fixtures.js';

const server = await serve();
await setScores(server, 'default', { 1: 1, 2: 2, 3: 3, 4: 4 });

/** Takes the variables as text, since JSON.stringify would write 3.0 as 3. */
const send = async (query, variables) => (await post(server, `{"query": ${JSON.stringify(query)}, "variables": ${variables}}`)).json();
const PAGE = 'query($first: Int) { top(first: $first) { nodes { rank } } }';

test('a variable that is a whole number is an Int, however JSON spells it', async () => {
  for (const number of ['3.0', '3e0', '0.3E1']) assert.equal((await send(PAGE, `{"first": ${number}}`)).data?.top.nodes.length, 3, number);
});

test('so it is within an input, and as an ID within a list', async () => {
  const create = 'mutation($settings: BoardSettings) { createBoard(id: "new", settings: $settings) { decimals windows { keepPeriods } } }';
  const among = 'query($ids: [ID!]!) { among(userIds: $ids) { nodes { user { id } } } }';

  const created = await send(create, '{"settings": {"decimals": 2.0, "windows": [{"key": "day", "every": "DAY", "keepPeriods": 7.0}]}}');

  assert.deepEqual(created, { data: { createBoard: { decimals: 2, windows: [{ keepPeriods: 7 }] } } });
  assert.deepEqual(await send(among, '{"ids": [3.0]}'), { data: { among: { nodes: [{ user: { id: '3' } }] } } });
});

test('a fraction, a number past 32 bits and a Float in the document are no Int', async () => {
  for (const number of ['3.5', '2147483648.0', '1e300', '"3"']) assert.equal(codeOf(await send(PAGE, `{"first": ${number}}`)), 'BAD_USER_INPUT', number);
  await expectCode('BAD_USER_INPUT', server, '{ top(first: 3.0) { totalCount } }');
  await expectCode('BAD_USER_INPUT', server, 'query($first: Int = 3.0) { top(first: $first) { totalCount } }');
});

const saving = (literal) => `mutation { saveUser(id: "1", user: { metadata: ${literal} }) { metadata } }`;

test('escapes give the text that graphql-js gives', async () => {
  const literals = [
    '"\\uD83D\\uDE00"',
    '"é\\ud83d\\ude00\\u{1F600}\\u00e9\\u0041😀"',
    '"\\u{22}\\u{5C}\\u{A}\\u{d}\\u{9}\\u{0041}\\u{10FFFF}"',
    '"\\\\u{1F600} \\\\\\u{1F600} \\"\\u{1F600}"',
    '"\\u{5C}u{41}"',
    '"""\\u{1F600} " \\uD83D\\uDE00"""',
    '["", # a lone " in a comment\n "\\u{1F600}""\\u{41}"]',
  ];

  for (const literal of literals) {
    assert.deepEqual((await server.query(saving(literal))).saveUser.metadata, valueFromASTUntyped(parseValue(literal)), literal);
  }
});

test('an escape that is no character is refused', async () => {
  for (const escape of ['\\uD83D', '\\uDE00\\uD83D', '\\uD83D\\u0041', '\\u{D83D}\\u{DE00}', '\\u{110000}', '\\u{}', '\\u{+41}', '\\u{41', '\\u😀😀', '\\']) {
    assert.throws(() => parseValue(`"${escape}"`));
    await expectCode('BAD_USER_INPUT', server, saving(`"${escape}"`));
  }
});

test('an error after an escape names its true column', async () => {
  const query = '{ rank(userId: "\\uD83D\\uDE00\\u{1F600}") { nothing } }';

  const { errors } = await server.request(query);

  assert.deepEqual(errors[0].locations, [{ line: 1, column: query.indexOf('nothing') + 1 }]);
});
