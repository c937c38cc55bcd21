// Periods that end, in the console: their settings, seasons, final rankings, prizes and movement.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  agree,
  alerts,
  colleague,
  lastMonth,
  lastWindow,
  lists,
  MONTHLY,
  ranks,
  reviewSettings,
} from './console-support.js';
import { becomes, fillIn, hasTexts, HOSTILE, press, useWorld } from './support.js';

const world = useWorld();
const other = colleague(world);

const WINDOWS = `windows {
  key every times from manual finalAfter prizes { upToRank topPercent value } history { every cron keep top }
}`;
const windowsOf = async (board) => (await other.settingsOf(board, WINDOWS)).windows;
const offers = (page, expected) => hasTexts(page.locator('.panel .row.end .button:visible'), expected);

test('the form adds a window with every new setting, and leaves those of the others as they are', async (t) => {
  const values = ['500', 500, ' gold\n', '{not json', 'null', false, { bonus: [1, 2] }];
  const sprint = {
    key: 'sprint',
    every: 'WEEK',
    times: 2,
    from: '2026-01-05T09:00:30.5Z',
    finalAfter: 'PT1.5S',
    prizes: values.map((value, index) => ({ topPercent: index + 0.5, value })),
    history: { cron: '0 9 * * 1', keep: 7, top: 50 },
  };
  const board = await world.board({}, { windows: [sprint] });
  const [before] = await windowsOf(board);
  const page = await world.openConsole(t, `settings?board=${board}`);
  await press(page, 'Add window');
  await fillIn(lastWindow(page), { Key: 'season', Kind: 'Seasons', 'Final after': '3', Snapshots: 'Daily' });
  const prize = page.getByRole('group', { name: 'prize' }).last();
  await press(lastWindow(page), 'Add prize');
  await fillIn(prize, { For: 'Top percent', 'Up to': '12.5', Prize: 'A mug' });
  await press(lastWindow(page), 'Add prize');
  await fillIn(prize, { 'Up to': '1', Prize: '{"label": Gold}' });
  await press(page, 'Save settings');
  await alerts(page, 'Prize: Give some text, or valid JSON.');
  await fillIn(prize, { Prize: '{"label": "Gold"}' });
  await press(prize, 'Move up');

  await lists(await reviewSettings(page), 'What becomes final', [
    'Each period of “season” (Seasons) becomes final 3 days after it ends. Past periods that ended that long ago become final at once. A final ranking takes no more writes, and this cannot be undone.',
  ]);
  await agree(page, 'Save and make final');

  const season = {
    key: 'season',
    every: null,
    times: null,
    from: null,
    manual: true,
    finalAfter: 'P3D',
    prizes: [
      { upToRank: 1, topPercent: null, value: { label: 'Gold' } },
      { upToRank: null, topPercent: 12.5, value: 'A mug' },
    ],
    history: { every: 'DAY', cron: null, keep: 90, top: 10_000 },
  };
  assert.deepEqual(await windowsOf(board), [before, season]);
});

test('snapshots and final periods are given up only once the admin has been told', async (t) => {
  const key = 'the "month"\u0301';
  const board = await world.board({ mia: 5 }, { windows: [{ ...MONTHLY[1], key, history: {} }] });
  await world.add(board, 'mia', 2, { at: lastMonth() });
  await world.mutate(board, 'finalize(board: $board, scope: { periodsAgo: 1 })');
  const page = await world.openConsole(t, `settings?board=${board}`);
  await fillIn(page, { Snapshots: 'None' });
  const dialog = await reviewSettings(page);
  await dialog.getByText('This applies at once.').waitFor();
  await dialog.getByText(`The snapshots of “${key}” are deleted for good`).waitFor();
  await press(dialog, 'Cancel');
  await fillIn(page, { 'Time zone': 'Asia/Tokyo' });
  await reviewSettings(page);

  await press(page, 'Save and erase');

  await page.getByText('It has final periods. Their rankings and prizes').waitFor();
  assert.deepEqual(await other.settingsOf(board, 'timeZone'), { timeZone: 'UTC' });
  await becomes(() => dialog.count(), 1);
  await agree(page, 'Save and erase');
  assert.deepEqual(await other.settingsOf(board, 'timeZone'), { timeZone: 'Asia/Tokyo' });
});

test('a writer ends a season and makes it final, and the winner’s page has the prize', async (t) => {
  const windows = [{ key: 'season', manual: true, prizes: [{ upToRank: 1, value: HOSTILE }] }];
  const board = await world.board({ mia: 5, zoe: 3 }, { windows });
  const { secret } = await world.token({ role: 'WRITER', boards: [board] });
  const page = await world.openConsole(t, `ranking?board=${board}`, secret);
  await page.getByText('First season').waitFor();
  await offers(page, ['End season…']);

  await press(page, 'End season…');
  await agree(page, 'End season');
  await page.getByText(/^Since /).waitFor();
  assert.doesNotMatch(await page.locator('main').innerText(), /1900|9999/);
  await press(page, '‹ Earlier');
  await page.getByText(/^Until /).waitFor();
  await press(page, 'Make final…');
  await agree(page, 'Make final');

  await page.getByRole('status').getByText('Final', { exact: true }).waitFor();
  await ranks(page, ['1 mia 5', '2 zoe 3']);
  await hasTexts(page.locator('.prize:visible'), [HOSTILE]);
  await offers(page, []);
  await press(page, 'Add score');
  await fillIn(page, { 'User id': 'zoe', Value: '9' });
  await press(page, 'Save score');
  await alerts(page, /is final, so nothing was written. Final results never change/);
  await press(page, 'Cancel');

  await page.getByRole('link', { name: 'mia' }).click();
  const prize = page.getByRole('table', { name: 'Final results' }).locator('td').nth(1);
  await hasTexts(prize, [`${HOSTILE}Not claimed`]);
  const results = 'query ($board: ID) { finalResults(board: $board, userId: "mia") { nodes { id } } }';
  const [{ id }] = (await world.server.query(results, { board })).finalResults.nodes;
  await world.mutate(board, `claimPrize(board: $board, resultId: ${JSON.stringify(id)}) { id }`);
  await page.reload();
  await prize.getByText(/^Claimed /).waitFor();
});

test('a final ranking is shown with the tiebreakers that it had', async (t) => {
  const board = await world.board({}, { windows: [{ key: 'season', manual: true }], tiebreakers: [{ name: 'wins' }] });
  await world.mutate(board, 'setScore(board: $board, userId: "tia", score: 5, options: { tiebreaks: [2], user: { name: "tia" } }) { score }');
  await world.mutate(board, 'endPeriod(board: $board) { endsAt } finalize(board: $board, scope: { periodsAgo: 1 })');
  await world.mutate(board, 'updateBoard(id: $board, settings: { tiebreakers: [] }) { id }');

  const page = await world.openConsole(t, `ranking?board=${board}&ago=1`);

  await hasTexts(page.getByRole('table', { name: 'Ranking' }).locator('th'), ['Rank', 'User', 'Score', 'wins', 'Reached']);
});

test('agreeing to end a season that a colleague has ended meanwhile does not end the next', async (t) => {
  const board = await world.board({ mia: 5 }, { windows: [{ key: 'season', manual: true }] });
  const page = await world.openConsole(t, `ranking?board=${board}`);
  await press(page, 'End season…');
  await world.mutate(board, 'endPeriod(board: $board) { endsAt }');
  await world.add(board, 'mia', 1);

  await agree(page, 'End season');

  assert.equal(await other.scoreOf(board, 'mia'), 1);
});

test('a snapshot gives movement and a chart of rank, and a reader is offered no action', async (t) => {
  const board = await world.board({ mia: 5, zoe: 3 }, { windows: [{ key: 's', manual: true, history: {} }] });
  const page = await world.openConsole(t, `ranking?board=${board}`);
  await ranks(page, ['1 mia 5', '2 zoe 3']);
  assert.equal(await page.locator('tbody').getByRole('img').count(), 0);

  await press(page, 'Take snapshot');
  await page.getByText('Snapshot taken.').waitFor();
  await world.add(board, 'zoe', 9);
  await world.add(board, 'kai', 7, { user: { name: 'kai' } });

  const { secret } = await world.token({ role: 'READER' });
  const reader = await world.openConsole(t, `ranking?board=${board}`, secret);
  const movement = reader.locator('tbody').getByRole('img');
  await becomes(
    () => movement.evaluateAll((marks) => marks.map((mark) => mark.ariaLabel)),
    ['up 1', 'new', 'down 2'].map((words) => `${words} since the last snapshot`),
  );
  await offers(reader, []);
  await hasTexts(reader.locator('.tabs a'), ['Ranking', 'Embed']);

  await reader.getByRole('link', { name: 'Embed' }).click();
  await fillIn(reader, { Movement: 'Leave out' });
  await reader.getByRole('group', { name: 'On your page' }).getByText('movement="hide"').waitFor();

  await world.mutate(board, 'takeSnapshot(board: $board)');
  await page.getByRole('link', { name: 'zoe' }).click();
  const chart = page.getByRole('img', { name: 'Rank from 2 to 1 over 2 snapshots' });
  assert.equal(await chart.locator('.marker').evaluate((marker) => marker.style.top), '0%');
});
