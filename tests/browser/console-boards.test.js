// The console's pages about boards.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { colleague, ranks } from './console-support.js';
import { becomes, fillIn, hasTexts, HOSTILE, inRegion, press, showsRows, useWorld } from './support.js';

const world = useWorld();
const { settingsOf, updateBoard } = colleague(world);

test('the first page lists boards live, with hostile text as text', async (t) => {
  const board = await world.board({ [HOSTILE]: 5 }, { title: HOSTILE, visibility: 'PRIVATE' });
  const page = await world.openConsole(t);
  const card = page.getByRole('article').filter({ hasText: HOSTILE });
  await world.add(board, HOSTILE, 1);
  await showsRows(card, [`1 ${HOSTILE} 6`]);

  await card.click();
  await ranks(page, [`1 ${HOSTILE} 6`]);
  await page.getByRole('link', { name: HOSTILE }).click();
  await page.getByRole('button', { name: 'Adjust score' }).waitFor();
  await hasTexts(page.locator('h1 bdi'), [HOSTILE]);
  assert.equal(await page.locator('main img').count(), 0);
});

test('a board is created with its settings, after the server’s refusal is shown', async (t) => {
  const page = await world.openConsole(t, 'new-board');
  await fillIn(page, {
    Id: 'laps/1',
    Title: 'Laps',
    Order: 'Lowest first',
    'Segment by': 'team, country',
    'Time zone': 'Mars/Base',
  });
  await fillIn(page, {
    Format: 'Time, from seconds',
    'Other metadata': '{"track": 7}',
    Closes: '2099-01-02T03:04',
  });
  await press(page, 'Add tiebreaker');
  await fillIn(page, { Tiebreaker: 'cones', Direction: 'Lowest first' });
  await press(page, 'Add window');
  await fillIn(page.getByRole('group', { name: 'window', exact: true }).last(), {
    Key: 'week',
    Kind: 'Weekly',
    'Past periods kept': '4',
  });
  await page.getByLabel('Keep best').check();
  await fillIn(page, { 'Least value': '30.5' });
  await press(page, 'Create board');
  await page
    .getByRole('alert')
    .getByText(/Mars\/Base/)
    .waitFor();

  await fillIn(page, { 'Time zone': 'Europe/Berlin' });
  await press(page, 'Create board');
  await page.getByRole('heading', { name: 'Laps' }).waitFor();
  const fields =
    'order segmentBy timeZone metadata closesAt tiebreakers { name order } windows { key every keepPeriods } players { operators minValue }';
  assert.deepEqual(await settingsOf('laps/1', fields), {
    order: 'LOWEST_FIRST',
    segmentBy: ['team', 'country'],
    timeZone: 'Europe/Berlin',
    metadata: { track: 7, format: 'time' },
    closesAt: '2099-01-02T03:04:00Z',
    tiebreakers: [{ name: 'cones', order: 'LOWEST_FIRST' }],
    windows: [
      { key: 'all', every: null, keepPeriods: null },
      { key: 'week', every: 'WEEK', keepPeriods: 4 },
    ],
    players: { operators: ['BEST'], minValue: 30.5 },
  });

  await press(page, 'Add score');
  await fillIn(page.getByRole('dialog'), {
    'User id': 'lee',
    Name: 'Lee',
    Operation: 'Keep best',
    Value: '83.25',
    cones: '0',
  });
  await press(page, 'Save score');
  await ranks(page, ['1 Lee 1:23.25']);
});

test('a ranking rounds no fraction away, whatever its format', async (t) => {
  for (const [metadata, shown] of [
    [{ format: 'money', currency: 'JPY' }, ['¥61,200.75', '¥61,200.50']],
    [{ format: 'time-ms' }, ['1:01.20075', '1:01.20050']],
  ]) {
    const board = await world.board({ mia: 61200.75, zoe: 61200.5 }, { metadata });
    const page = await world.openConsole(t, `ranking?board=${board}`);
    await hasTexts(page.locator('td.strong'), shown);
  }
});

test('editing a board changes only what was edited', async (t) => {
  const metadata = { format: 'money', currency: 'EUR', own: [1] };
  const board = await world.board({ mia: 1 }, { metadata, windows: [{ key: 'day', rolling: 'PT36H' }] });
  const page = await world.openConsole(t, `settings?board=${board}`);
  assert.equal(await page.getByLabel('Length').inputValue(), '36');
  await fillIn(page, { Title: 'Renamed', Currency: 'CHF' });
  await updateBoard(board, { visibility: 'PRIVATE' });

  await press(page, 'Save settings');

  await page.getByRole('heading', { name: 'Renamed' }).waitFor();
  assert.deepEqual(await settingsOf(board, 'visibility metadata'), {
    visibility: 'PRIVATE',
    metadata: { ...metadata, currency: 'CHF' },
  });
});

test('a field that is emptied removes its setting from a window or the player rules', async (t) => {
  const windows = [
    { key: 'week', every: 'WEEK', keepPeriods: 4 },
    { key: 'day', every: 'DAY' },
  ];
  const players = { operators: ['BEST'], minValue: 1, maxValue: 100, writesPerMinute: 5 };
  const settings = { title: 'Emptied', windows, players };
  await world.server.query(
    'mutation ($settings: BoardSettings) { createBoard(id: "emptied", settings: $settings) { id } }',
    { settings },
  );
  const page = await world.openConsole(t, 'settings?board=emptied');
  const groups = page.getByRole('group', { name: 'window', exact: true });

  await fillIn(groups.first(), { 'Past periods kept': '' });
  await fillIn(groups.last(), { Kind: 'All time' });
  await fillIn(page, { 'Least value': '', 'Writes a minute': '' });
  await press(page, 'Save settings');

  const fields = 'windows { every keepPeriods } players { minValue maxValue writesPerMinute }';
  await becomes(() => settingsOf('emptied', fields), {
    windows: [
      { every: 'WEEK', keepPeriods: null },
      { every: null, keepPeriods: null },
    ],
    players: { minValue: null, maxValue: 100, writesPerMinute: 60 },
  });
});

test('clearing and deleting a board need its id typed', async (t) => {
  const board = await world.board({ mia: 1 });
  const count = async () =>
    (await world.server.query('query ($board: ID) { top(board: $board) { totalCount } }', { board })).top
      .totalCount;
  const page = await world.openConsole(t, `settings?board=${board}`);

  await press(page, 'Clear board…');
  await fillIn(page, { 'Type the id to confirm': 'yes' });
  await press(page, 'Clear board');
  await page.getByText('That is not the id.').waitFor();
  assert.equal(await count(), 1);
  await fillIn(page, { 'Type the id to confirm': board });
  await press(page, 'Clear board');
  await becomes(count, 0);

  await press(page, 'Delete board…');
  await fillIn(page, { 'Type the id to confirm': board });
  await press(page, 'Delete board');
  await page.getByRole('heading', { name: 'Boards', exact: true }).waitFor();
  await assert.rejects(count(), { code: 'NOT_FOUND' });
});

test('a board is watched live in any window, period and segment', async (t) => {
  const board = await world.board(
    {},
    { segmentBy: ['region'], windows: [{ key: 'all' }, { key: 'year', every: 'YEAR' }] },
  );
  await world.add(board, 'ana', 40, {
    ...inRegion('Ana', 'east'),
    at: `${new Date().getUTCFullYear() - 1}-03-01T00:00:00Z`,
  });
  await world.add(board, 'bo', 5, inRegion('Bo', 'east'));
  await world.add(board, 'cy', 7, inRegion('Cy', 'west'));
  const page = await world.openConsole(t, `ranking?board=${board}`);
  await ranks(page, ['1 Ana 40', '2 Cy 7', '3 Bo 5']);

  await fillIn(page, { Rank: 'Totals by region' });
  await ranks(page, ['1 east 45', '2 west 7']);
  await fillIn(page, { Rank: 'One region' });
  await ranks(page, ['1 Ana 40', '2 Bo 5']);
  await fillIn(page, { Segment: 'west' });
  await world.add(board, 'cy', 1);
  await ranks(page, ['1 Cy 8']);
  await fillIn(page, { Rank: 'Everyone', Window: 'Yearly' });
  await ranks(page, ['1 Cy 8', '2 Bo 5']);
  await press(page, '‹ Earlier');
  await ranks(page, ['1 Ana 40']);

  await page.reload();
  await ranks(page, ['1 Ana 40']);
});

test('a long ranking is paged, and a row keeps the focus as it moves', async (t) => {
  const board = await world.board(
    Object.fromEntries(Array.from({ length: 27 }, (_, n) => [`p${n + 1}`, 100 - n])),
  );
  const page = await world.openConsole(t, `ranking?board=${board}`);
  await page.getByText('1–25 of 27').waitFor();
  await press(page, 'Next');
  await ranks(page, ['26 p26 75', '27 p27 74']);
  await page.getByRole('link', { name: 'p27' }).focus();

  await world.add(board, 'p26', -70);

  await ranks(page, ['26 p27 74', '27 p26 5']);
  await hasTexts(page.locator(':focus bdi'), ['p27']);
});

test('the embed code of a private board works on another site, and never holds the admin key', async (t) => {
  const board = await world.board({ mia: 3, zoe: 2 }, { visibility: 'PRIVATE' });
  const page = await world.openConsole(t, `embed?board=${board}`);
  await page.context().grantPermissions(['clipboard-read']);
  await fillIn(page, { Rows: '1' });
  assert.ok(!(await page.locator('main').textContent()).includes(world.server.adminKey));

  await press(page, 'Create a reader token');
  await showsRows(page.getByRole('region', { name: 'Preview' }), ['1 mia 3']);
  await press(page.getByRole('group', { name: 'On your page' }), 'Copy');
  const snippet = await page.evaluate(() => navigator.clipboard.readText());

  assert.ok(!snippet.includes(world.server.adminKey));
  await page.goto(world.host(snippet, 'text/html'));
  await showsRows(page, ['1 mia 3']);
});
