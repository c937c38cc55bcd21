// Import and export on boards with stages.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails, file, newBoard, succeeds } from './support.js';

const RACES = ['user_id,stage,score', 'ann,monza,25', 'ann,spa,4', 'ann,suzuka,18', 'bob,spa,25'];
const withoutTimes = (text) => text.trimEnd().split('\n').map((line) => line.replace(/,[^,]*$/, ''));

test('each row goes to its stage, from a column, a key or --stage', async () => {
  const board = await newBoard({ stages: { best: 2 } });
  assert.equal((await succeeds(board.import(file(RACES)))).stderr, '');
  assert.deepEqual(await board.scores(), ['ann=43', 'bob=25']);

  const levels = file(JSON.stringify([1, 2].map((score) => ({ user_id: 'bob', Level: 7, score }))), 'json');
  const { stderr } = await succeeds(board.import(levels, '--column', 'stage=Level'));
  assert.match(stderr, /"bob" is on items 1 and 2 for stage "7"/);
  await succeeds(board.import(file(['user_id,score', 'ann,3']), '--stage', '7'));
  assert.deepEqual(await board.scores({ stage: '7' }), ['ann=3', 'bob=2']);
});

test('a missing, unknown or mistyped stage is refused before anything is written', async () => {
  const listed = await newBoard({ stages: { ids: ['monza', 'spa'] } });
  await fails(listed.import(file(['user_id,score', 'ann,1'])), /no column is headed "stage".*--column stage=HEADER.*--stage/);
  await fails(
    listed.import(file([...RACES, 'bob,,1', 'bob,Monza,1'])),
    /line 4: stage "suzuka" is not in the board's stages.ids. They are "monza", "spa"/,
    /line 6: stage is empty/,
    /line 7: .*Did you mean "monza"/,
  );
  await fails(listed.import(file(RACES), '--stage', 'spa'), /line 2: stage "monza" is not the --stage "spa"/);
  assert.deepEqual(await listed.ledger(), []);

  const open = await newBoard({ stages: {} });
  const rows = ['spa', 'Spa', 'Total', null].map((stage) => JSON.stringify({ user_id: 'ann', stage, score: 1 }));
  await fails(open.import(file(rows, 'jsonl')), /line 2: .*spelled "spa"/, /line 3: .*totals row/, /line 4: stage is missing/);
});

test('increments count once, and stages never give one team the points of another', async () => {
  const board = await newBoard({ stages: { ids: ['monza', 'spa', 'suzuka'] }, segmentBy: ['team'] });
  await succeeds(board.import(file(RACES), '--operator', 'increment'));
  await fails(board.import(file(RACES), '--operator', 'increment'), /already imported/);
  const moved = file(['user_id,stage,team,score', 'kit,monza,Red,6', 'kit,spa,Blue,1']);
  assert.doesNotMatch((await fails(board.import(moved), /"Red" on line 2 and "Blue" on line 3/)).stderr, /STAY/);
  assert.deepEqual(await board.scores(), ['ann=47', 'bob=25']);
});

test('on a board without stages, "stage" is a column like any other', async () => {
  const board = await newBoard({ segmentBy: ['stage'] });
  const deals = file(['user_id,stage,score', 'ann,won,5']);
  await succeeds(board.import(deals));
  assert.deepEqual(withoutTimes(await board.export()), ['rank,user_id,name,score,stage', '1,ann,ann,5,won']);
  assert.match((await succeeds((await newBoard()).import(deals))).stderr, /not importing "stage"/);
  await fails(board.import(deals, '--stage', 'won'), /has no stages, so it takes no --stage/);
  await fails(board.run(['export', '--stage', 'won']), /has no stages, so it takes no --stage/);
});

test("a stage's export imports into the same stage, and the overall one is refused", async () => {
  const settings = { stages: {}, segmentBy: ['stage'], windows: [{ key: 'all' }, { key: 'year', every: 'YEAR' }] };
  const board = await newBoard(settings);
  const rows = ['cy,=1,5,pro,2020-06-01', 'cy,=1,9,pro,2021-06-01', 'cy,b,2,pro,2021-06-01', 'di,=1,7,new,2020-06-01'];
  await succeeds(board.import(file(['user_id,stage,score,attribute:stage,at', ...rows])));
  const narrowed = await board.export('--stage', '=1', '--window', 'year', '--at', '2020-01-01', '--segment', 'stage=pro');
  assert.deepEqual(withoutTimes(narrowed), ['rank,user_id,name,score,attribute:stage,stage', "1,cy,cy,5,pro,'=1"]);
  assert.equal(await board.export('--stage', 'b', '--totals', 'stage'), 'rank,stage,score,members\n1,pro,2,1\n');

  for (const format of ['csv', 'jsonl']) {
    const copy = await newBoard(settings);
    await succeeds(copy.import(file(await board.export('--stage', '=1', '--format', format), format)));
    await fails(copy.import(file(await board.export('--format', format), format), '--stage', 'b'), /holds overall scores/);
    assert.deepEqual(await copy.entries({ stage: '=1' }), await board.entries({ stage: '=1' }));
  }
});

test('the overall export counts stages, and ties only averages that are exactly equal', async () => {
  const board = await newBoard({ decimals: 0, ties: 'SHARED', stages: { combine: 'AVERAGE' } });
  await succeeds(board.import(file(['user_id,stage,score', 'a,1,2', 'b,1,1', 'b,2,3', 'c,1,1', 'c,2,2'])));
  assert.deepEqual(withoutTimes(await board.export()), ['rank,user_id,name,score,stage_count', '1,a,a,2,1', '1,b,b,2,2', '3,c,c,2,2']);
});
