// Import and export where points stay in their segment, and where an attribute has several values.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails, file, newBoard, server, succeeds } from './support.js';

const INCREMENT = ['--operator', 'increment'];
const BY_DEAL = [...INCREMENT, '--column', 'ref=deal'];
const STAY = { transfers: 'STAY', segmentBy: ['team'] };
const rowsOf = (text) => text.trimEnd().split('\n').slice(1);
const withoutTimes = (text) => rowsOf(text).map((line) => line.replace(/,[^,]*$/, ''));
const json = (rows) => file(JSON.stringify(rows), 'json');

/** Each team's total, as `team=score` words in alphabetical order. */
async function teams(board, ...flags) {
  const rows = rowsOf(await board.export('--totals', 'team', ...flags)).map((row) => row.split(','));
  return rows.map(([, team, score]) => `${team}=${score}`).sort();
}

async function valuesOf(id) {
  const { user } = await server.query('query($id: ID!) { user(id: $id) { attributes { name values } } }', { id });
  return Object.fromEntries(user.attributes.map(({ name, values }) => [name, values]));
}

test("increments that would give one team another's points are refused until the board is STAY", async () => {
  const board = await newBoard({ segmentBy: ['team'] });
  const moved = file(['user_id,team,score', 'kit,Red,6', 'lou,Blue,2', 'kit,Blue,1']);
  const message = /user "kit" has team "Red" on line 2 and "Blue" on line 4.*transfers: STAY with updateBoard/;
  await fails(board.import(moved, ...INCREMENT), message);
  await fails(board.import(moved, ...INCREMENT, '--skip-bad-rows'), message);
  assert.deepEqual(await board.scores(), []);

  await board.update({ transfers: 'STAY' });
  await succeeds(board.import(moved, ...INCREMENT));
  assert.deepEqual(await teams(board), ['Blue=3', 'Red=6']);
  assert.deepEqual(await board.scores(), ['kit=7', 'lou=2']);
});

test('rows of one user may differ in other attributes, and in the order of their teams', async () => {
  const board = await newBoard({ segmentBy: ['team'] });
  const same = ['user_id;team;score;car', 'ida;Red;4;A', 'ida;;1;B', 'jo;["Red","Blue"];1;C', 'jo;["Blue","Red"];1;D'];
  await fails(board.import(file([...same, 'jo;Red;1;E']), ...INCREMENT), /"Blue", "Red" on line 4 and "Red" on line 6/);
  await succeeds(board.import(file(same), ...INCREMENT, '--attribute', 'car'));
  assert.deepEqual(await teams(board), ['Blue=2', 'Red=7']);
});

test('a STAY board takes only increments, which is said before anything is read', async () => {
  const board = await newBoard(STAY);
  for (const flags of [[], ['--operator', 'best', '--dry-run']]) {
    await fails(board.import(file(['user_id,score', 'a,1']), ...flags), /has transfers: STAY, so .* --operator increment/);
  }
});

test('dated rows count for their own team and month in any order', async () => {
  const rows = ['Red,1,2025-11-03', 'Blue,20,2025-12-01', 'Red,300,2025-12-01', 'Green,4000,2025-12-20'];
  for (const order of ['0123', '3210', '2031', '1302']) {
    const board = await newBoard({ ...STAY, windows: [{ key: 'all' }, { key: 'month', every: 'MONTH' }] });
    const id = `mover${order}`;
    await succeeds(board.import(file(['user_id,team,score,at', ...[...order].map((at) => `${id},${rows[at]}`)]), ...INCREMENT));
    assert.deepEqual(await teams(board), ['Blue=20', 'Green=4000', 'Red=301'], order);
    assert.deepEqual(await teams(board, '--window', 'month', '--at', '2025-11-15'), ['Red=1'], order);
    assert.deepEqual(await valuesOf(id), { team: ['Green'] }, order);
  }
});

for (const [kind, dates] of Object.entries({ dated: 'at', undated: 'note' })) {
  test(`${kind} deals count once and in their own team when they are imported again with edits`, async () => {
    const board = await newBoard(STAY);
    const deals = (...rows) => file([`user_id,deal,team,score,${dates}`, ...rows.map((row) => `${kind},${row}`)]);
    const [first, second] = ['D1,Red,6,2025-11-03', 'D2,Blue,1,2025-11-20'];
    await succeeds(board.import(deals(first, second), ...BY_DEAL));
    await succeeds(board.import(deals(second, first), ...BY_DEAL));
    await succeeds(board.import(deals(first, second), ...BY_DEAL));
    assert.deepEqual(await teams(board), ['Blue=1', 'Red=6']);
    assert.equal((await board.ledger()).length, 2);

    await succeeds(board.import(deals('D1,Red,8,2025-11-03', second, 'D3,Blue,10,2025-12-02'), ...BY_DEAL));
    assert.deepEqual(await teams(board), ['Blue=11', 'Red=8']);
    await succeeds(board.import(deals('D1,Green,8,2025-11-03', second), ...BY_DEAL));
    assert.deepEqual(await teams(board), ['Blue=11', 'Green=8']);
    assert.deepEqual(await board.scores(), [`${kind}=19`]);
  });
}

test('an undated deal gives all of its segments or none', async () => {
  const board = await newBoard({ ...STAY, segmentBy: ['team', 'city'] });
  const source = file(['deal,user_id,team,city,score', 'D1,pat,Red,Oslo,1', 'D2,pat,,,2', 'D3,pat,Blue,,4']);
  const { stderr } = await succeeds(board.import(source, ...BY_DEAL, '--skip-bad-rows'));
  assert.match(stderr, /line 4: team is given and city is not/);
  assert.deepEqual(await teams(board), ['Red=3']);
});

test("a STAY board exports each user's total, or what they earned in one segment", async () => {
  const board = await newBoard(STAY);
  await succeeds(board.import(file(['user_id,team,score', 'max,Red,6', 'ned,Blue,2', 'max,Blue,1']), ...INCREMENT));
  const overall = await board.export();
  const [red, blue] = [await board.export('--segment', 'team=Red'), await board.export('--segment', 'team=Blue')];
  assert.deepEqual(withoutTimes(overall), ['1,max,max,7,"[""Red"",""Blue""]"', '2,ned,ned,2,Blue']);
  assert.deepEqual(withoutTimes(red), ['1,max,max,6,Red']);
  assert.deepEqual(withoutTimes(blue), ['1,ned,ned,2,Blue', '2,max,max,1,Blue']);

  const copy = await newBoard(STAY);
  for (const source of [file(overall), file(await board.export('--format', 'jsonl'), 'jsonl')]) {
    await fails(copy.import(source, ...INCREMENT), /would each get the whole score.*export of each --segment/);
  }
  for (const part of [red, blue]) await succeeds(copy.import(file(part), ...INCREMENT));
  assert.deepEqual(await teams(copy), ['Blue=3', 'Red=6']);
  assert.deepEqual(await copy.scores(), await board.scores());
});

test('an export says when it may not list all the segments that a user earned in', async () => {
  const board = await newBoard(STAY);
  const rows = Array.from({ length: 70 }, (_, team) => `rover,T${team},1`);
  await succeeds(board.import(file(['user_id,team,score', ...rows]), ...INCREMENT));
  assert.match((await succeeds(board.run(['export']))).stderr, /1 user may have earned in more than the 64 segments/);
});

test('segments can be ranked by their average', async () => {
  const board = await newBoard({ segmentBy: ['team'] });
  await succeeds(board.import(file(['user_id,team,score', 'x1,X,60', 'x2,X,50', 'y1,Y,90'])));
  assert.deepEqual(rowsOf(await board.export('--totals', 'team', '--by', 'average')), ['1,Y,90,1', '2,X,55,2']);
  assert.deepEqual(rowsOf(await board.export('--totals', 'team', '--by', 'sum')), ['1,X,110,2', '2,Y,90,1']);
  await fails(board.run(['export', '--by', 'average']), /--totals/);
  await fails(board.run(['export', '--by', 'average', '--segment', 'team=X']), /cannot be used with/);
});

test('a list gives an attribute several values, and other text is one', async () => {
  const board = await newBoard({ segmentBy: ['team'] });
  const cells = ['"[""toys"", "" garden"", ""toys""]"', '"Home, Garden"', 'a|b;c', '[EU] Wolves', '[1]'];
  await succeeds(board.import(file(['user_id,score,team', ...cells.map((cell, index) => `csv${index},1,${cell}`)])));
  const lists = [['toys', 7], [], ['solo', null]];
  await succeeds(board.import(json(lists.map((team, index) => ({ user_id: `json${index}`, score: 1, team })))));

  const found = [];
  for (const { user } of await board.entries()) found.push((await valuesOf(user.id)).team);
  const fromCsv = [['toys', 'garden'], ['Home, Garden'], ['a|b;c'], ['[EU] Wolves'], ['[1]']];
  assert.deepEqual(found, [...fromCsv, ['toys', '7'], undefined, ['solo']]);
  assert.deepEqual(await board.scores({ segment: { attribute: 'team', value: 'toys' } }), ['csv0=1', 'json0=1']);
});

test('a list is checked value by value, and --where looks into it', async () => {
  const board = await newBoard({ segmentBy: ['team'] });
  const tooMany = Array.from({ length: 17 }, (_, index) => index);
  const given = [['a', 'b'], ['c', 'B'], [{ id: 1 }], tooMany, "['a', 'b']", '["a","b"'];
  const source = json([...given.map((team) => ({ user_id: 'listed', score: 1, team })), { user_id: ['x'], score: 1 }]);
  await fails(
    board.import(source),
    /item 2: team "B" is spelled "b" on item 1/,
    /item 3: .* is not a list of texts or numbers/,
    /item 4: .* is 17; the limit is 16/,
    /item 5: .* looks like a list/,
    /item 6: .* looks like a list/,
    /item 7: user_id .* is a list/,
  );
  assert.match((await succeeds(board.import(source, '--where', 'team=a'))).stdout, /Imported 1 row/);
});

test('importing an export keeps every value of every attribute', async () => {
  const settings = { segmentBy: ['team'] };
  const lists = [['toys', 'garden'], ['["a","b"]'], ['[]'], ["['x"], ['a;=1', ' b ', 'c,"d"\n', '雪']];
  const original = await newBoard(settings);
  for (const format of ['csv', 'jsonl']) {
    const user = (values) => ({ name: 'N', attributes: [{ name: 'team', values }, { name: 'tags', values }] });
    await original.apply(lists.map((values, at) => ({ userId: `kept${at}`, value: 1, options: { user: user(values) } })));
    assert.match(await original.export('--segment', 'team=garden', '--format', format), /toys.*garden/);
    const exported = await original.export('--format', format);
    for (const at of lists.keys()) await server.query('mutation($id: ID!) { removeUser(id: $id) }', { id: `kept${at}` });

    await succeeds((await newBoard(settings)).import(file(exported, format)));
    for (const [at, values] of lists.entries()) {
      assert.deepEqual(await valuesOf(`kept${at}`), format === 'csv' ? { team: values } : { team: values, tags: values });
    }
  }
});
