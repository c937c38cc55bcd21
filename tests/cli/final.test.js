import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/process.js';
import { fails, file, manyRows, newBoard, relay, server, succeeds } from './support.js';

const PRIZES = [{ upToRank: 1, value: { bonus: 500 } }, { topPercent: 75, value: '=mug' }];
const MONTH = { key: 'month', every: 'MONTH' };
const MAY = ['--at', '2025-05-10'];

const linesOf = (text) => text.trimEnd().split('\n');
const withoutTimes = (text) => linesOf(text).map((line) => line.replace(/,[^,]*$/, ''));
const inMay = ([header, ...rows]) => file([`${header},at`, ...rows.map((row) => `${row},2025-05-10`)]);
const finalize = ({ id }, scope = { at: '2025-05-10T00:00:00Z' }) =>
  server.query('mutation($id: ID!, $scope: RankingScope) { finalize(board: $id, scope: $scope) }', { id, scope });
const endSeason = ({ id }) => server.query('mutation($id: ID!) { endPeriod(board: $id) { endsAt } }', { id });

test('an export has the prizes, before and after its period is final, and imports without them', async () => {
  const settings = { ties: 'SHARED', segmentBy: ['prize'], windows: [{ ...MONTH, prizes: PRIZES }] };
  const board = await newBoard(settings);
  await succeeds(board.import(inMay(['user_id,score,prize', 'a,9,x', 'b,9,x', 'c,5,x', 'd,1,x'])));
  const live = await board.export(...MAY);
  assert.deepEqual(withoutTimes(live), [
    'rank,user_id,name,score,attribute:prize,prize',
    '1,a,a,9,x,"{""bonus"":500}"',
    '1,b,b,9,x,"{""bonus"":500}"',
    "3,c,c,5,x,'=mug",
    '4,d,d,1,x,',
  ]);
  assert.match(await board.export(...MAY, '--segment', 'prize=x'), /^rank,user_id,name,score,prize,achieved_at\n1,a,a,9,x,2025/);

  await finalize(board);
  assert.equal(await board.export(...MAY), live);
  const lines = await board.export(...MAY, '--format', 'jsonl');
  assert.deepEqual(linesOf(lines).map((line) => JSON.parse(line).prize), [{ bonus: 500 }, { bonus: 500 }, '=mug', null]);
  for (const exported of [file(live), file(lines, 'jsonl')]) {
    const copy = await newBoard(settings);
    assert.equal((await succeeds(copy.import(exported))).stderr, '');
    assert.equal(await copy.export(...MAY), live);
  }
});

test('an export says why a period is not final, and --require-final then writes nothing', async () => {
  const windows = [MONTH, { key: 'slow', every: 'DAY', finalAfter: 'P3D' }, { key: 'all' }, { key: 'recent', rolling: 'P1D' }];
  const board = await newBoard({ windows, segmentBy: ['region'] });
  const cases = [
    [[], /"month" is not final: its period has not ended/],
    [[...MAY, '--totals', 'region'], /ended at 2025-06-01 00:00 UTC.*`finalize`/],
    [['--window', 'slow', '--periods-ago', '1'], /takes corrections until \d{4}/],
    [['--window', 'all'], /^$/, /closesAt/],
    [['--window', 'recent'], /^$/, /never is/],
  ];
  for (const [flags, note, refusal = note] of cases) {
    assert.match((await succeeds(board.run(['export', ...flags]))).stderr, note);
    assert.equal((await fails(board.run(['export', '--require-final', ...flags]), refusal)).stdout, '');
  }
  await finalize(board);
  assert.equal((await succeeds(board.run(['export', '--require-final', ...MAY]))).stderr, '');
});

test('a final ranking is exported by the rules that it had, with the places of erased users', async () => {
  const rules = { ties: 'DENSE', decimals: 1, tiebreakers: [{ name: 'wins' }], segmentBy: ['region'] };
  const board = await newBoard({ ...rules, windows: [{ ...MONTH, prizes: [{ upToRank: 1, value: 'cup' }] }] });
  await succeeds(board.import(inMay(['user_id,score,wins,region', 'ann,9.5,2,east', 'bob,9.5,2,west', 'gone,1,0,west'])));
  await finalize(board);
  await board.update({ order: 'LOWEST_FIRST', ties: 'EARLIEST', decimals: 3, tiebreakers: [], segmentBy: ['team'], windows: [{ key: 'month', prizes: [] }] });
  await server.query('mutation { removeUser(id: "gone") }');

  await eventually(async () => {
    const { stdout } = await succeeds(board.run(['export', ...MAY]));
    assert.deepEqual(withoutTimes(stdout.replace(/erased-\w+/, 'nobody')), [
      'rank,user_id,name,score,wins,team,region,prize',
      '1,ann,ann,9.5,2,,east,cup',
      '1,bob,bob,9.5,2,,west,cup',
      '2,nobody,Erased user,1,0,,west,',
    ]);
  }, { timeout: 10_000 });
});

test('an export starts again if its period becomes final between two pages', async (t) => {
  const board = await newBoard({ windows: [MONTH] });
  await succeeds(board.import(inMay(manyRows(1001))));
  const url = await relay(t, async ({ query, variables }, forward) => {
    if (query.includes('entriesByUser') && variables.after) {
      await board.apply([{ userId: 'u0', value: 7, options: { at: '2025-05-11T00:00:00Z' } }]);
      await finalize(board);
    }
    return forward();
  });
  const { stdout, stderr } = await succeeds(board.run(['export', ...MAY], { url }));
  assert.deepEqual([linesOf(stdout).length, withoutTimes(stdout)[1], stderr], [1002, '1,u0,u0,8', '']);
});

test('seasons and periods of several units can be exported', async () => {
  const fortnight = { key: 'fortnight', every: 'WEEK', times: 2, from: '2025-05-05T00:00:00Z' };
  const board = await newBoard({ windows: [{ key: 'season', manual: true }, fortnight] });
  const ids = async (...flags) => linesOf(await board.export(...flags)).slice(1).map((line) => line.split(',')[1]);
  await succeeds(board.import(file(['user_id,score,at', 'early,2,2025-05-18', 'late,1,2025-05-19'])));
  await endSeason(board);
  await succeeds(board.import(file(['user_id,score', 'second,1'])));
  await endSeason(board);
  await finalize(board, { periodsAgo: 1 });

  assert.deepEqual(await ids(), []);
  assert.deepEqual(await ids('--periods-ago', '1', '--require-final'), ['second']);
  assert.deepEqual(await ids(...MAY), ['early', 'late']);
  assert.deepEqual(await ids('--window', 'fortnight', ...MAY), ['early']);
  assert.deepEqual(await ids('--window', 'fortnight', '--periods-ago', '1'), []);
  await fails(board.run(['export', '--periods-ago', '3']), /no season before the first/);
});

test('the first season can be exported, while it lasts and afterwards', async () => {
  const board = await newBoard({ windows: [{ key: 'season', manual: true }] });
  await succeeds(board.import(file(manyRows(1001))));
  const exported = await board.export();
  assert.equal(linesOf(exported).length, 1002);
  await endSeason(board);
  assert.equal(await board.export('--periods-ago', '1'), exported);
});

test('a row in a final period stops an import or its dry run, and the mended file counts each row once', async () => {
  const board = await newBoard({ windows: [MONTH, { key: 'all' }] });
  await finalize(board);
  const june = Array.from({ length: 1001 }, () => 'ann,1,2025-06-10');
  const add = (lastDate, ...flags) => board.import(file(['user_id,score,at', ...june, `ann,1,${lastDate}`]), '--operator', 'increment', ...flags);
  const refusal = /line 1003 would change a final ranking.*PERIOD_FINAL/s;

  await fails(add('2025-05-31', '--dry-run'), refusal);
  assert.deepEqual(await board.scores({ window: 'all' }), []);
  await fails(add('2025-05-31'), refusal, /Stopped after 1,?000 rows/);
  await succeeds(add('2025-06-01'));
  assert.deepEqual(await board.scores({ window: 'all' }), ['ann=1002']);
});

test('a file with refs can be imported again after a period is final, unless it changes that period', async () => {
  const board = await newBoard({ windows: [MONTH, { key: 'all' }] });
  const add = (rows, ...flags) => board.import(file(['deal,user_id,score,at', ...rows]), '--operator', 'increment', '--column', 'ref=deal', ...flags);
  await succeeds(add(['d1,ann,5,2025-05-10']));
  await finalize(board);
  for (const flags of [['--dry-run'], []]) {
    await succeeds(add(['d1,ann,5,2025-05-10', 'd2,ann,2,2025-06-10'], ...flags));
    await fails(add(['d2,ann,2,2025-06-10', 'd1,ann,6,2025-05-10'], ...flags), /line 3 would change a final ranking/);
  }
  assert.deepEqual(await board.scores({ window: 'all' }), ['ann=7']);
});
