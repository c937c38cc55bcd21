// Result files as other programs and people write them, and the values that they must give.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails, file, newBoard, server, succeeds } from './support.js';

const INCREMENT = ['--operator', 'increment'];
const column = (scores) => file(['user_id;score', ...scores.map((score, index) => `u${index};${score}`)]);
const json = (rows) => file(JSON.stringify(rows, null, 2), 'json');
const jsonLines = (rows) => file(rows.map((row) => JSON.stringify(row)), 'jsonl');

/** What a column of scores becomes, in the file's order. */
async function valuesOf(scores, settings) {
  const board = await newBoard(settings);
  await succeeds(board.import(column(scores)));
  return (await board.ledger()).map(({ value }) => value);
}

test('durations are seconds, or milliseconds on a board that shows those', async () => {
  const times = ['1:30.031', '2:39:44', '00:20:26'];
  assert.deepEqual(await valuesOf(['59.812', ...times]), [59.812, 90.031, 9584, 1226]);
  const inMilliseconds = { decimals: 0, metadata: { format: 'time-ms' } };
  assert.deepEqual(await valuesOf(times, inMilliseconds), [90031, 9584000, 1226000]);

  const board = await newBoard(inMilliseconds);
  await fails(board.import(column(['1:01.2', '59'])), /line 3: score "59" is in another unit than "1:01.2"/);
  await fails(board.import(column(['59 s'])), /line 2: score "59 s" is not in the board's milliseconds/);
  assert.match((await succeeds(board.import(column(['2:39'])))).stderr, /2:39 are read as minutes and seconds/);
  assert.deepEqual(await board.scores(), ['u0=159000']);
});

test('an accounting zero, even par and half points are numbers', async () => {
  assert.deepEqual(await valuesOf([' $1,200.50 ', ' $-   ']), [1200.5, 0]);
  assert.deepEqual(await valuesOf(['E', '-3', 'E', '+1']), [0, -3, 0, 1]);
  assert.deepEqual(await valuesOf(['5½', '½', '4']), [5.5, 0.5, 4]);
  // In show jumping, E is for eliminated.
  await fails((await newBoard()).import(column(['0', '4', 'E'])), /line 4: score "E" is not a number/);
});

test('one unit down a column is dropped, and mixed units are refused', async () => {
  assert.deepEqual(await valuesOf(['85%', '7.5 %']), [85, 7.5]);
  assert.deepEqual(await valuesOf(['12 pts', '1 pt', '0']), [12, 1, 0]);
  assert.deepEqual(await valuesOf(['R$ 1.200', 'R$ 5,50']), [1200, 5.5]);
  await fails((await newBoard()).import(column(['12 km', '8 mi'])), /line 3: score "8 mi" is in another unit than "12 km"/);
});

test('a value with two meanings is refused if rows below it contradict those above', async () => {
  await fails((await newBoard()).import(column(['2.5', '1.234', '2,5'])), /line 3: score "1.234" .* say which/);
});

test('--skip-bad-rows imports the rest, and lists every row that it leaves out', async () => {
  const board = await newBoard();
  const source = column(['70', ...Array(25).fill('CUT'), 'DNF', '68']);
  await fails(board.import(source), /line 3: score "CUT" is not a number/, /26 bad rows.*--skip-bad-rows/);
  assert.deepEqual(await board.scores(), []);

  const { stderr } = await succeeds(board.import(source, '--skip-bad-rows'));
  assert.equal(stderr.match(/^line \d+: score "CUT"/gm).length, 25);
  assert.match(stderr, /line 28: score "DNF".*\nNote: skipping 26 bad rows/);
  assert.deepEqual(await board.scores(), ['u0=70', 'u27=68']);
});

test('a name that the server would refuse is named by its line, and can be skipped', async () => {
  const board = await newBoard();
  const source = file(['user_id,name,score', 'nul,A\0n,1', 'bo,Bo,2']);
  await fails(board.import(source), /line 2: user "nul", named "A\\0n": The name /);
  await fails(board.import(file(['user_id,name,score', 'bo,Bo,2', 'rlo,A\u202En,1'])), /line 3: user "rlo".*U\+202E/);
  await succeeds(board.import(source, '--skip-bad-rows'));
  assert.deepEqual(await board.scores(), ['bo=2']);
});

test('short years are read with --date-order, and a narrow space before PM always', async () => {
  const board = await newBoard();
  const source = file(['user_id,score,at', 'a,1,31-Jan-26', 'b,1,2026-01-31 6:30\u202fPM']);
  await fails(board.import(source), /line 2: at "31-Jan-26" has a two-digit year: give --date-order/, /1 bad row/);
  await succeeds(board.import(source, '--date-order', 'dmy'));
  const times = (await board.ledger()).map(({ at }) => new Date(at).toISOString());
  assert.deepEqual(times, ['2026-01-31T00:00:00.000Z', '2026-01-31T18:30:00.000Z']);
});

test('a JSON array and JSON lines are read like CSV, with --column', async () => {
  const rows = [
    { driver: { id: 44, name: 'Lewis' }, Points: 1.234, team: 'Red', laps: [1, 2] },
    { Points: '1:30.5', team: null, driver: { id: 'max' } },
  ];
  const flags = ['--column', 'user_id=driver.id', '--column', 'name=driver.name', '--column', 'score=points'];
  for (const source of [json(rows), jsonLines(rows), file(`\ufeff${JSON.stringify(rows)}`, 'json')]) {
    const board = await newBoard({ segmentBy: ['team'] });
    assert.match((await succeeds(board.import(source, ...flags))).stderr, /not importing "laps"\./);
    assert.deepEqual((await board.entries()).map(({ user, exactScore }) => [user.name, exactScore]), [
      ['max', '90.5'],
      ['Lewis', '1.234'],
    ]);
    assert.deepEqual(await board.scores({ segment: { attribute: 'team', value: 'Red' } }), ['44=1.234']);
  }
});

test('JSON that is not a list of rows says where', async () => {
  const board = await newBoard();
  const good = { user_id: 'a', score: 1 };
  await fails(board.import(json([good, { user_id: 'b', score: 'DNF' }, 7])), /item 2: score "DNF"/, /item 3: /);
  await fails(board.import(json({ results: [good] })), /line 1 starts an object of several lines. Give an array/);
  await fails(board.import(file(`[\n${JSON.stringify(good)},\n{"user`, 'json'), '--skip-bad-rows'), /at line 3/);
  await fails(board.import(json([{ ...good, tiebreaks: [1] }])), /item 1: the board has 0 tiebreakers/);
  assert.deepEqual(await board.scores(), []);
});

test('attribute values in JSON get the checks that they get in CSV', async () => {
  const board = await newBoard({ segmentBy: ['region'] });
  const rows = ['east', 'EAST', ' east '].map((region, index) => ({ user_id: `e${index}`, score: 1, attributes: { region } }));
  await fails(board.import(jsonLines(rows)), /line 2: .*region "EAST" is spelled "east" on line 1/, /1 bad row/);
  await succeeds(board.import(jsonLines(rows), '--skip-bad-rows'));
  assert.deepEqual(await board.scores({ segment: { attribute: 'region', value: 'east' } }), ['e0=1', 'e2=1']);
});

test('--where chooses one kind of row, and the others are not checked', async () => {
  const source = file(['Kind,Sex,user_id,score', 'Driver,F,ada,25', 'Team,,Red Total,n/a', 'driver,M,ben,18']);
  const board = await newBoard();
  await fails(board.import(source, '--where', 'type=driver'), /no column is headed "type".*--where/);
  await fails(board.import(source, '--where', 'kind=pilot'), /leaves out 3 rows/, /no rows to import/);

  const { stderr } = await succeeds(board.import(source, '--where', 'kind=driver', '--where', 'sex!=F'));
  assert.equal(stderr, 'Note: --where leaves out 2 rows.\n');
  assert.deepEqual(await board.scores(), ['ben=18']);
});

test('rows that rename a user are counted and shown, also by --dry-run', async () => {
  const rows = (name) => file(['user_id,name,score', ...Array.from({ length: 1200 }, (_, id) => `n${id},${name(id)},1`)]);
  const nameOf = async (id) => (await server.query('query($id: ID!) { user(id: $id) { name } }', { id })).user.name;
  assert.equal((await succeeds((await newBoard()).import(rows(() => 'Ann')))).stderr, '');

  const board = await newBoard();
  const renaming = rows((id) => (id % 100 === 99 ? 'Bob' : 'Ann'));
  for (const [flags, name] of [[['--dry-run'], 'Ann'], [[], 'Bob']]) {
    const { stderr } = await succeeds(board.import(renaming, ...flags));
    assert.match(stderr, /12 rows will rename a user.*\n {2}line 101: "n99" from "Ann" to "Bob"/);
    assert.equal(stderr.match(/ from "Ann"/g).length, 5);
    assert.equal(await nameOf('n99'), name);
  }
});

test("an exported score counts in its own week, not in the import's", async () => {
  const original = await newBoard();
  await original.apply([{ userId: 'oct', value: 5, options: { at: '2025-10-15T12:00:00Z', user: { name: 'Oct' } } }]);
  for (const format of ['csv', 'jsonl']) {
    const exported = file(await original.export('--format', format), format);
    const board = await newBoard({ windows: [{ key: 'week', every: 'WEEK' }] });
    await succeeds(board.import(exported));
    assert.deepEqual(await board.scores(), [], format);
    assert.deepEqual(await board.scores({ at: '2025-10-15T12:00:00Z' }), ['oct=5'], format);

    await succeeds(board.import(exported, '--column', 'at='));
    assert.deepEqual(await board.scores(), ['oct=5'], format);
  }
});

test('an exported trending score does not fade a second time', async () => {
  const board = await newBoard({ windows: [{ key: 'hot', halfLife: 'P30D' }] });
  const exported = file(['rank,user_id,name,score,achieved_at', '1,old,Old,100,2025-10-15T12:00:00Z']);
  await succeeds(board.import(exported, ...INCREMENT));
  assert.equal(Math.round((await board.entries())[0].exactScore), 100);
});
