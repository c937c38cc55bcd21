// Leagues and contests in the console: their settings, tiers, groups and final results.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agree, alerts, colleague, ranks } from './console-support.js';
import { endSeason, leagueBoard, playInSilver } from './league-support.js';
import { becomes, fillIn, hasTexts, HOSTILE, press, showsRows, useWorld } from './support.js';

const world = useWorld();
const other = colleague(world);

const LEAGUE = `league {
  window groupSize idleDrop isPending tiers { name promote relegate groupSize prizes { upToRank value } }
}`;
const leagueOf = async (board) => (await other.settingsOf(board, LEAGUE)).league;

/** Saves the settings, and waits until the form has been drawn again. */
async function save(page) {
  await press(page, 'Save settings');
  await page.locator('form[data-edited]').waitFor({ state: 'detached' });
}

test('the form starts a league, keeps it through other changes, says when it is pending, and ends it', async (t) => {
  const board = await world.board({}, { windows: [{ key: 'all' }, { key: 'season', manual: true }] });
  const page = await world.openConsole(t, `settings?board=${board}`);
  const tiers = page.getByRole('group', { name: 'tier', exact: true });
  await page.getByLabel('Put players in groups').check();
  await fillIn(page, { 'Group size': '12', 'Idle drop': '1' });
  await press(tiers.nth(1), 'Remove');
  await fillIn(tiers.last(), { Tier: HOSTILE, Relegate: '2', 'Own group size': '4' });
  await press(tiers.last(), 'Add prize');
  await fillIn(tiers.last(), { 'Up to': '1', Prize: 'A mug' });
  await save(page);
  const league = {
    window: 'season',
    groupSize: 12,
    idleDrop: 1,
    isPending: false,
    tiers: [
      { name: 'Bronze', promote: 5, relegate: 0, groupSize: null, prizes: [] },
      { name: HOSTILE, promote: 0, relegate: 2, groupSize: 4, prizes: [{ upToRank: 1, value: 'A mug' }] },
    ],
  };
  assert.deepEqual(await leagueOf(board), league);

  await world.add(board, 'ann', 1, { user: { name: 'Ann' } });
  await fillIn(page, { Title: 'XP' });
  await save(page);
  assert.deepEqual(await leagueOf(board), league);

  await fillIn(page, { 'Group size': '20', 'Most entries': '5' });
  await press(page, 'Save settings');
  await alerts(page, "A league can't be combined with “Most entries”.");
  await fillIn(page, { 'Most entries': '' });
  await save(page);
  await page.getByText('They apply from the next period.').waitFor();
  assert.deepEqual(await leagueOf(board), { ...league, groupSize: 20, isPending: true });

  await page.getByLabel('Put players in groups').uncheck();
  await save(page);
  assert.equal(await leagueOf(board), null);
});

test('the form sets a contest’s limits and keeps them, and a full board says what to do', async (t) => {
  const board = await world.board({ bob: 1 }, { players: { operators: ['BEST'] } });
  await other.saveUser('late', { name: 'Late' });
  const page = await world.openConsole(t, `settings?board=${board}`);
  await fillIn(page, { 'Most entries': '1', Attempts: '3' });
  await save(page);
  await fillIn(page, { 'Writes a minute': '9' });
  await save(page);
  assert.deepEqual(await other.settingsOf(board, 'maxEntries players { attempts writesPerMinute }'), {
    maxEntries: 1,
    players: { attempts: 3, writesPerMinute: 9 },
  });

  await page.goto(`${world.server.url}/#/user?id=late&board=${board}`);
  await press(page, 'Adjust score');
  await fillIn(page.getByRole('dialog'), { Value: '5' });
  await page.keyboard.press('Enter');
  await alerts(page, /takes no more users\. Remove a user from it, or raise “Most entries”/);
});

test('a league shows its tiers’ players, and a row leads to that user’s group and its embed code', async (t) => {
  const board = await leagueBoard(world, { bob: 50 });
  await playInSilver(world, board, { cat: 9, dan: 5, eve: 1 });
  const page = await world.openConsole(t, `ranking?board=${board}&window=season`);
  await hasTexts(page.locator('.tile'), ['Bronze1in 1 group', 'Silver3in 1 group', 'Gold0no groups yet']);

  await page.getByRole('link', { name: 'Open group of dan' }).click();
  await ranks(page, ['1 cat 9', '2 dan 5', '3 eve 1']);
  await page.getByRole('heading', { name: 'Silver group' }).waitFor();
  await hasTexts(page.locator('.zone'), ['↑ Promotion', '↓ Relegation']);
  await fillIn(page, { 'Group of': 'nobody' });
  await page.getByText('No group in this period').waitFor();

  await page.getByRole('link', { name: 'Embed' }).click();
  await page.getByRole('heading', { name: 'Options' }).waitFor();
  await fillIn(page, { Rank: 'A league group', 'Group of': 'bob' });
  await showsRows(page, ['1 bob 50']);
  await page.getByText('rows="3" group-of="bob"').waitFor();
});

test('a user’s page shows where a period left them, sets their tier and opens their group', async (t) => {
  const board = await leagueBoard(world, { fay: 9, gus: 5 });
  await endSeason(world, board);
  const results = `query ($board: ID) { finalResults(board: $board, userId: "fay") { nodes { rank } } }`;
  await becomes(async () => (await world.server.query(results, { board })).finalResults.nodes, [{ rank: 1 }]);
  const page = await world.openConsole(t, `user?id=fay&board=${board}`);
  await hasTexts(page.getByRole('table', { name: 'Final results' }).locator('td:first-child .row > *'), [
    'Seasons · Bronze',
    '↑ Promoted',
  ]);
  await page.getByText('No group until their first score of the period. Last played in Bronze.').waitFor();

  await press(page, 'Set tier…');
  await fillIn(page.getByRole('dialog'), { Tier: 'Gold' });
  await agree(page, 'Set tier');
  await world.add(board, 'fay', 3);
  await page.reload();
  await page.getByRole('link', { name: 'Open group' }).click();

  await page.getByRole('heading', { name: 'Gold group' }).waitFor();
  await ranks(page, ['1 fay 3']);
});
