// What callers must not learn: of private boards, of other segments, and of each other.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { codeOf, createBoard, expectCode, serve, setScores, settlesOn, signIn, watch } from '../clients/fixtures.js';
import { eventually } from '../support/process.js';

const server = await serve();
const REGIONS = { mia: 'east', ann: 'east', zoe: 'west', bob: 'north' };
const users = Object.fromEntries(Object.entries(REGIONS).map(([id, value]) => [id, { attributes: [{ name: 'region', value }] }]));
const settings = { segmentBy: ['region', 'team'], players: { operators: ['INCREMENT'] } };
const SCORES = { mia: 1, ann: 2, zoe: 30, bob: 20 };
await createBoard(server, 'sales', settings, SCORES, users);
await createBoard(server, 'open', { ...settings, visibility: 'PUBLIC' }, SCORES);

const region = (value) => ({ attribute: 'region', value });
const eastReader = await signIn(server, { role: 'READER', boards: ['sales'], segments: [region('east')] });
const eastPlayer = await signIn(server, { role: 'PLAYER', userId: 'mia', boards: ['sales'], segments: [region('east')] });

test('a private board and a missing one look the same, whatever else is wrong with the request', async (t) => {
  const grants = [{ role: 'READER' }, { role: 'PLAYER', userId: 'mia' }, { role: 'WRITER', boards: ['open'] }];
  const callers = [server.as(), ...(await Promise.all(grants.map((grant) => signIn(server, grant))))];
  const operations = [
    '{ board(id: "ID") { id } }',
    '{ top(board: "ID", scope: { window: "unknown" }) { totalCount } }',
    '{ top(board: "ID", after: "broken") { totalCount } }',
    '{ rankOfScore(board: "ID", score: 0.00001) }',
    '{ topSegments(board: "ID", attribute: "unknown") { totalCount } }',
    '{ scoreEvents(board: "ID", userId: "mia") { nodes { id } } }',
    'mutation { incrementScore(board: "ID", userId: "mia", by: 0.00001) { score } }',
    'mutation { addUser(board: "ID", name: "mia") { id } }',
    'mutation { voidScoreEvents(board: "ID", ids: ["1"]) { id } }',
    '{ finalResults(board: "ID", userId: "mia") { nodes { id } } }',
    '{ rankHistory(board: "ID", userId: "mia", window: "unknown") { rank } }',
    '{ webhooks(board: "ID") { nodes { id } } }',
    'mutation { endPeriod(board: "ID", window: "unknown") { endsAt } }',
    'mutation { finalize(board: "ID", scope: { window: "unknown" }) }',
    'mutation { takeSnapshot(board: "ID", window: "unknown") }',
    'mutation { createBoard(id: "ID") { id } }',
    'mutation { deleteBoard(id: "ID") }',
    'subscription { board(id: "ID") { id } }',
    'subscription { scoreEvents(board: "ID") { id } }',
  ];

  for (const caller of callers) {
    for (const operation of operations) {
      const answer = async (id) => {
        const query = operation.replace('ID', id);
        const reply = query.startsWith('subscription') ? { errors: (await watch(t, caller, query)).error } : await caller.request(query);
        assert.equal(codeOf(reply), caller.token ? 'FORBIDDEN' : 'UNAUTHENTICATED', query);
        return JSON.stringify(reply).replaceAll(id, 'ID');
      };
      assert.equal(await answer('sales'), await answer('other'));
    }
  }
});

test('a token limited to segments must name one of them in every read of a private board', async () => {
  const fields = ['top(', 'scoreRange(', 'rank(userId: "mia"', 'around(userId: "mia"', 'among(userIds: ["zoe"]', 'rankOfScore(score: 1'];
  for (const field of fields) {
    const query = `query($board: ID, $scope: RankingScope) { ${field} board: $board, scope: $scope) ${field.startsWith('rankOf') ? '' : '{ __typename }'} }`;
    for (const caller of [eastReader, eastPlayer]) {
      await expectCode('OK', caller, query, { board: 'sales', scope: { segment: region('east') } });
      await expectCode('OK', caller, query, { board: 'open' });
      for (const segment of [undefined, region('west'), region('East'), { attribute: 'team', value: 'east' }]) {
        await expectCode('OK', server, query, { board: 'sales', scope: { segment } });
        await expectCode('FORBIDDEN', caller, query, { board: 'sales', scope: { segment } });
      }
    }
  }
});

test("a segment's ranking shows nobody from another", async () => {
  const scope = 'board: "sales", scope: { segment: { attribute: "region", value: "east" } }';

  const data = await eastReader.query(`{ rank(${scope}, userId: "zoe") { score } among(${scope}, userIds: ["zoe", "ann"]) { nodes { rank user { id } } } }`);

  assert.deepEqual(data, { rank: null, among: { nodes: [{ rank: 1, user: { id: 'ann' } }] } });
});

test('topSegments lists only the segments of the token, in queries, pages and subscriptions', async (t) => {
  const both = await signIn(server, { role: 'READER', boards: ['sales'], segments: [region('east'), region('west'), { attribute: 'team', value: 'north' }] });
  const field = '($board: ID = "sales", $first: Int) { topSegments(board: $board, attribute: "region", first: $first) { totalCount nodes { value } } }';
  const listing = (...values) => ({ topSegments: { totalCount: values.length, nodes: values.map((value) => ({ value })) } });

  for (const [caller, expected] of [[server, listing('west', 'north', 'east')], [both, listing('west', 'east')], [eastReader, listing('east')]]) {
    assert.deepEqual(await caller.query(`query${field}`), expected);
    await settlesOn(await watch(t, caller, `subscription${field}`), expected);
  }
  assert.deepEqual(await eastReader.query(`query${field}`, { board: 'open' }), listing('west', 'north', 'east'));

  const page = 'query($after: String) { topSegments(board: "sales", attribute: "region", first: 1, after: $after) { nodes { value } pageInfo { endCursor hasNextPage } } }';
  const { topSegments: first } = await both.query(page);
  const { topSegments: second } = await both.query(page, { after: first.pageInfo.endCursor });
  assert.deepEqual([first, second].map(({ nodes, pageInfo }) => [nodes[0].value, pageInfo.hasNextPage]), [['west', true], ['east', false]]);
});

test('a write does not tell a player limited to segments their rank on the whole board', async () => {
  const data = await eastPlayer.query('mutation { incrementScore(board: "sales", userId: "mia", by: 0) { score rank windows { rank } } }');

  assert.deepEqual(data.incrementScore, { score: 1, rank: null, windows: [{ rank: null }] });
});

test('a player limited to segments cannot learn their overall rank from final results, prizes or history', async () => {
  const windows = [{ key: 'season', manual: true, prizes: [{ upToRank: 10, value: 1 }], history: {} }];
  await createBoard(server, 'cup', { ...settings, windows }, SCORES);
  await server.query('mutation { takeSnapshot(board: "cup") endPeriod(board: "cup") { endsAt } finalize(board: "cup", scope: { periodsAgo: 1 }) }');
  const grant = { role: 'PLAYER', userId: 'mia', boards: ['cup'] };
  const [limited, unlimited] = [await signIn(server, { ...grant, segments: [region('east')] }), await signIn(server, grant)];
  const results = '{ finalResults(board: "cup", userId: "mia") { nodes { id } } }';
  const [{ id }] = (await server.query(results)).finalResults.nodes;

  for (const query of [results, '{ rankHistory(board: "cup", userId: "mia") { rank } }', `mutation { claimPrize(board: "cup", resultId: "${id}") { rank } }`]) {
    await expectCode('FORBIDDEN', limited, query);
    await expectCode('OK', unlimited, query);
  }
});

const PRIVATE_FIELDS = '{ top(board: "open") { nodes { score user { id hidden attributes { value } } } } }';

/** Callers of every kind, each with what they should see of the users' private fields. */
async function audience() {
  const sees = (ids, hidden) => Object.fromEntries(Object.entries(REGIONS).map(([id, value]) => [id, [hidden, ids.includes(id) ? [{ value }] : null]]));
  return [
    [server, sees(Object.keys(REGIONS), false)],
    [await signIn(server, { role: 'PLAYER', userId: 'mia' }), sees(['mia'], null)],
    [await signIn(server, { role: 'PLAYER', userId: 'zoe' }), sees(['zoe'], null)],
    [server.as(), sees([], null)],
    [await signIn(server, { role: 'WRITER' }), sees(Object.keys(REGIONS), false)],
    [await signIn(server, { role: 'READER' }), sees([], null)],
  ];
}

const privateFields = ({ top }) => Object.fromEntries(top.nodes.map(({ user }) => [user.id, [user.hidden, user.attributes]]));

test('callers never share a cached result that has private fields', async () => {
  const callers = await audience();
  const check = async ([caller, expected], query) => assert.deepEqual(privateFields(await caller.query(query)), expected);

  // A comment makes a document that no cache has seen, so each caller is once the first to ask.
  for (const [index, first] of callers.entries()) {
    for (const caller of [first, ...callers]) await check(caller, `${PRIVATE_FIELDS} # ${index}`);
  }
  await Promise.all([...callers, ...callers].map((caller) => check(caller, `${PRIVATE_FIELDS} # together`)));
});

test('callers never share a live result that has private fields', async (t) => {
  const watchers = [];
  for (const [caller, expected] of await audience()) watchers.push([await watch(t, caller, `subscription ${PRIVATE_FIELDS}`), expected]);

  await setScores(server, 'open', { zoe: 31 });

  for (const [live, expected] of watchers) {
    await eventually(() => live.results.at(-1).top.nodes[0].score === 31);
    for (const result of live.results) assert.deepEqual(privateFields(result), expected);
  }
});

test('a live result that gains a private field later is not shared either', async (t) => {
  const board = await createBoard(server, 'late', { visibility: 'PUBLIC' });
  const query = 'subscription { top(board: "late") { nodes { user { attributes { value } } } } }';
  const mia = await watch(t, await signIn(server, { role: 'PLAYER', userId: 'mia' }), query);
  const zoe = await watch(t, await signIn(server, { role: 'PLAYER', userId: 'zoe' }), query);

  await setScores(server, board, { mia: 1 });

  await settlesOn(mia, { top: { nodes: [{ user: { attributes: [{ value: 'east' }] } }] } });
  await settlesOn(zoe, { top: { nodes: [{ user: { attributes: null } }] } });
});

test('two tokens with equal rights each see their own `viewer`', async () => {
  for (let count = 0; count < 2; count++) {
    const reader = await signIn(server, { role: 'READER' });
    const { viewer } = await reader.query('{ viewer { id } top(board: "open") { totalCount } }');
    assert.equal(viewer.id, reader.tokenId);
  }
});

test("a player's feed of events has their own alone", async (t) => {
  const board = await createBoard(server, 'feed', { visibility: 'PUBLIC' }, { mia: 1 });
  const { scoreEvents } = await server.query('{ scoreEvents(board: "feed") { nodes { id } } }');
  await setScores(server, board, { zoe: 2, mia: 3 });
  const query = 'subscription($after: String) { scoreEvents(board: "feed", userId: "mia", after: $after) { value } }';
  const live = await watch(t, eastPlayer, query, { after: scoreEvents.nodes[0].id });

  await setScores(server, board, { zoe: 4, mia: 5 });

  await eventually(() => assert.deepEqual(live.results.map(({ scoreEvents }) => scoreEvents.value), [3, 5]));
});
