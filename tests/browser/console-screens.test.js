// What is on screen stays true, shows all that was written, and can be worked by keyboard and behind a proxy.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TcpProxy } from '../support/proxy.js';
import { colleague, lastMonth, MONTHLY, ranks, suggests } from './console-support.js';
import { becomes, fillIn, hasTexts, inRegion, press, useWorld } from './support.js';

const world = useWorld();
const other = colleague(world);

test('an open ranking follows its board’s title, currency and columns, and keeps its dialog', async (t) => {
  const board = await world.board({}, { metadata: { format: 'money', currency: 'EUR' } });
  const page = await world.openConsole(t, `ranking?board=${board}`);
  await press(page, 'Add score');
  await fillIn(page, { Value: '3' });

  const metadata = { format: 'money', currency: 'GBP' };
  await other.updateBoard(board, { title: 'Pounds', metadata, tiebreakers: [{ name: 'deals' }] });
  await world.add(board, 'mia', 5, { user: { name: 'mia' }, tiebreaks: [2] });

  await hasTexts(page.locator('h1'), ['Pounds']);
  assert.equal(await page.getByLabel('Value').inputValue(), '3');
  await press(page, 'Cancel');
  await ranks(page, ['1 mia £5.00']);
  await hasTexts(page.locator('th'), ['Rank', 'User', 'Score', 'deals', 'Reached']);
});

test('a board’s badge and buttons change when it closes', async (t) => {
  const board = await world.board({}, { closesAt: '2099-01-01T00:00:00Z' });
  const { secret } = await world.token({ role: 'WRITER' });
  const page = await world.openConsole(t, `activity?board=${board}`, secret);
  await page.getByRole('button', { name: 'Add score' }).waitFor();

  await other.updateBoard(board, { closesAt: new Date(Date.now() + 1500).toISOString() });

  await page.getByText('Closed', { exact: true }).waitFor();
  assert.equal(await page.getByRole('button', { name: 'Add score' }).count(), 0);
});

test('offline, another choice does not show the rows of the last', async (t) => {
  const board = await other.salesBoard();
  const proxy = await TcpProxy.start(world.server.url);
  t.after(() => proxy.stop());
  const page = await world.newPage(t);
  await page.goto(`${proxy.url}/#token=${world.server.adminKey}`);
  await page.getByRole('link', { name: board, exact: true }).click();
  await ranks(page, ['1 Cy 70', '2 Ana 40']);
  proxy.cut();
  await page.getByRole('status').getByText('Reconnecting…').waitFor();

  await fillIn(page, { Rank: 'Totals by region' });

  await page.getByText('Not loaded yet').waitFor();
  await ranks(page, []);
  proxy.restore();
  await ranks(page, ['1 west 70', '2 east 40']);
});

test('“One region” suggests those of the period on screen, and never shows everyone', async (t) => {
  const board = await world.board({ nobody: 1 }, { segmentBy: ['region'], windows: MONTHLY.toReversed() });
  const page = await world.openConsole(t, `ranking?board=${board}`);
  await fillIn(page, { Rank: 'One region' });
  await page.getByText('Choose a region').waitFor();
  await ranks(page, []);

  await world.add(board, 'old', 9, { ...inRegion('Old', 'north'), at: lastMonth() });
  await world.add(board, 'new', 90, inRegion('New', 'south'));
  await press(page, '‹ Earlier');
  await suggests(page, 'Segment', ['north', 'south']);
  await ranks(page, ['1 Old 9']);
  await fillIn(page, { Segment: ' south ' });
  await press(page, 'Later ›');
  await ranks(page, ['1 New 90']);
});

test('a user’s chart keeps up with their tiles, which show their region’s rank and their tiebreaks', async (t) => {
  const board = await other.salesBoard({ tiebreakers: [{ name: 'deals' }] });
  const page = await world.openConsole(t, `user?id=ana-${board}&board=${board}`);
  const tile = page.locator('.tile :is(span, strong)');
  await hasTexts(tile, ['All time', '40', 'deals: 0', 'Rank 2 · top 100%', 'Rank 1 in east']);

  await world.add(board, `ana-${board}`, 60, { tiebreaks: [3] });

  await hasTexts(tile, ['All time', '100', 'deals: 3', 'Rank 1 · top 50%', 'Rank 1 in east']);
  // A reading that overlaps the write can have the new score and not yet its event. The next has both.
  await page.getByRole('img', { name: 'Score from 40 to 100 over 2 events' }).waitFor();
});

test('a user’s chart ends on their present score after a write to an ended period', async (t) => {
  const board = await world.board({ late: 5 }, { windows: MONTHLY.toReversed() });
  const page = await world.openConsole(t, `user?id=late&board=${board}`);
  await world.add(board, 'late', 900, { at: lastMonth() });
  await page.getByRole('img', { name: 'Score from 5 to 5 over 2 events' }).waitFor();
});

test('a hidden user’s page shows their scores, live', async (t) => {
  const board = await world.board({ shy: 5 }, { windows: MONTHLY });
  const page = await world.openConsole(t, `user?id=shy&board=${board}`);
  await page.getByText('Rank 1').first().waitFor();

  await world.server.query('mutation { hideUser(id: "shy") { id } }');
  await hasTexts(page.locator('.tile > span:last-of-type'), ['Hidden, so not ranked', 'Hidden, so not ranked']);
  await world.add(board, 'shy', 2, { at: lastMonth() });

  await hasTexts(page.locator('.tile strong'), ['7', '5']);
});

test('a void says what it undid, and the list stays open with the focus on its row', async (t) => {
  const board = await world.board({}, { tiebreakers: [{ name: 'deals' }] });
  await world.add(board, 'lou', 777, { user: { name: 'Lou' }, tiebreaks: [4], at: '2020-03-04T05:06:07Z' });
  for (let by = 1; by <= 22; by++) await world.add(board, 'lou', by);
  const page = await world.openConsole(t, `activity?board=${board}`);
  await press(page, 'Show more');

  await press(page.getByRole('row', { name: '+777' }), 'Void');
  await press(page, 'Void event');

  const change = page.locator('tbody tr').first().locator('td.strong > div > *');
  await becomes(
    async () => (await change.allTextContents()).map((text) => text.replace(/\s/g, ' ')),
    ['Undid “+777”', 'from Mar 4, 2020, 5:06:07 AM', 'deals: 4'],
  );
  assert.equal(await page.locator('tbody tr').count(), 24);
  await hasTexts(page.locator('tr:focus .badge'), ['Voided']);
});

test('a search is trimmed', async (t) => {
  await world.board({ 'id-9': 1 });
  await other.saveUser('id-9', { name: 'Searched' });
  const page = await world.openConsole(t, 'users');
  await fillIn(page, { Search: ' id-9 ' });
  await hasTexts(page.locator('tbody bdi'), ['Searched']);
});

test('a board is made, scored, corrected and left by keyboard alone', async (t) => {
  const page = await world.newPage(t);
  const { keyboard } = page;
  const focusedName = () =>
    page.evaluate(
      () => document.activeElement.labels?.[0]?.textContent ?? document.activeElement.textContent,
    );
  const tabTo = async (name) => {
    await page.getByText(name).first().waitFor();
    for (
      let presses = 0;
      !new RegExp(name).test(await focusedName()) || (await page.locator('main:focus, tr:focus').count());
      presses++
    ) {
      assert.ok(presses < 200, `Tab never reaches ${name}`);
      await keyboard.press('Tab');
    }
  };
  const enter = (name) => tabTo(name).then(() => keyboard.press('Enter'));
  const type = (name, text) => tabTo(name).then(() => keyboard.type(text));

  await page.goto(world.server.url);
  await type(/^Admin key or token$/, `${world.server.adminKey}\n`);
  await enter(/^New board$/);
  await type(/^Id$/, 'keys\n');
  await enter(/^Add score$/);
  await type(/^User id$/, 'kay');
  await type(/^Name$/, 'Kay');
  await type(/^Value$/, '12\n');
  await ranks(page, ['1 Kay 12']);
  await enter(/^Activity$/);
  await enter(/^Void$/);
  await enter(/^Void event$/);
  await becomes(() => other.scoreOf('keys', 'kay'), undefined);
  await page.getByText('Voided').waitFor();
  await enter(/^Sign out$/);
  await hasTexts(page.locator('h1'), ['Sign in to Rankwire']);
});

test('a last page that empties gives way to the one before, and Next keeps the focus', async (t) => {
  const board = await world.board(
    Object.fromEntries(Array.from({ length: 26 }, (_, n) => [`q${n}`, 100 - n])),
  );
  const page = await world.openConsole(t, `ranking?board=${board}`);
  await page.getByText('1–25 of 26').waitFor();
  await page.getByRole('button', { name: 'Next' }).press('Enter');
  await page.getByText('26–26 of 26').waitFor();
  await hasTexts(page.locator('button:focus'), ['Next']);

  await world.server.query('mutation { hideUser(id: "q0") { id } }');

  await page.getByText('1–25 of 25').waitFor();
});

test('a dialog returns the focus to its button, though the page was redrawn under it', async (t) => {
  const board = await world.board();
  const page = await world.openConsole(t, `ranking?board=${board}`);
  await press(page, 'Add score');
  await other.updateBoard(board, { title: 'Redrawn' });
  await hasTexts(page.locator('h1'), ['Redrawn']);
  await page.keyboard.press('Escape');
  await hasTexts(page.locator('button:focus'), ['Add score']);
});

test('a page that was opened during an outage comes by itself afterwards', async (t) => {
  const board = await world.board({ mia: 1 });
  const page = await world.openConsole(t, 'tokens');
  await page.route('**/graphql', (route) => route.abort());
  await page.goto(`${world.server.url}/#/ranking?board=${board}`);
  await page.getByText('The server cannot be reached.').waitFor();
  await page.unroute('**/graphql');
  await ranks(page, ['1 mia 1']);
});

test('on a phone, a preview and the ledger fit', async (t) => {
  const board = await world.board({}, { windows: MONTHLY, metadata: { format: 'money', currency: 'EUR' } });
  await world.add(board, 'max', 1234567, { user: { name: 'Maximiliane von Hohenzollern' }, at: lastMonth() });
  await world.add(board, 'max', 7654321);
  const page = await world.newPage(t, { locale: 'de-DE', viewport: { width: 360, height: 740 } });
  await page.goto(`${world.server.url}/#token=${world.server.adminKey}`);
  await page.getByRole('heading', { name: 'Boards', exact: true }).waitFor();
  await page.goto(`${world.server.url}/#/activity?board=${board}`);
  await press(page.getByRole('row', { name: '7.654.321' }), 'Void');
  await press(page, 'Void event');
  await page.getByText('Voided').waitFor();
  await press(page, 'Add score');
  await fillIn(page, { 'User id': 'max', Operation: 'Set', Value: '1.500' });
  await page
    .getByRole('button', { name: /instead/ })
    .first()
    .waitFor();

  const overflows = await page
    .locator('.scroller')
    .evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth));
  assert.deepEqual(overflows, [0, 0]);
});
