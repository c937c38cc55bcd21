// Changing the rules of a board that has results: what the console says first, and what it then sends.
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

const openSettings = (t, board) => world.openConsole(t, `settings?board=${board}`);

/** The variables of each `updateBoard` that the page sends from now on. */
function updatesFrom(page) {
  const sent = [];
  page.on('request', (request) => {
    if (request.postData()?.includes('updateBoard')) sent.push(request.postDataJSON().variables);
  });
  return sent;
}

/** A board with the windows `all` and `month`, whose only event has been erased. */
async function boardWithoutEvents(settings) {
  const board = await world.board({ mia: 5 }, { windows: MONTHLY, keepEvents: 'PT1S', ...settings });
  const events = 'query ($board: ID) { scoreEvents(board: $board) { nodes { id } } }';
  await becomes(async () => (await world.server.query(events, { board })).scoreEvents.nodes, []);
  return board;
}

test('new rules are explained before they are sent, and an open ranking follows them', async (t) => {
  const board = await world.board({ mia: 5, zoe: 3 });
  const witness = await world.openConsole(t, `ranking?board=${board}`);
  const page = await openSettings(t, board);
  const sent = updatesFrom(page);
  await fillIn(page, { Order: 'Lowest first', Decimals: '1' });
  await press(page, 'Add window');
  await fillIn(lastWindow(page), { Key: HOSTILE, Kind: 'Yearly' });
  await press(page, 'Add tiebreaker');
  await fillIn(page, { Tiebreaker: 'cones' });
  await press(page, 'Save settings');
  await alerts(page, /^In earlier results:/);
  await fillIn(page, { 'In earlier results': '7' });

  const dialog = await reviewSettings(page);

  await dialog.getByText('The board is rebuilt from its ledger').waitFor();
  await lists(dialog, 'What changes', [
    'The lowest score leads. Where a user’s best result is kept, it is chosen again.',
    'Equal scores are settled by “cones” (highest first).',
    'Earlier results get 7 for “cones”.',
    `The window “${HOSTILE}” (Yearly) is added, and counts every write so far.`,
  ]);
  await lists(dialog, 'What the board will no longer take', [
    'Values with more than 1 decimal place. Nothing is rounded: if the board has one, the change fails.',
    'Writes with no tiebreaks. Each needs 1, except an increment.',
  ]);
  await lists(dialog, 'What is given up', []);
  assert.deepEqual(sent, []);

  await agree(page);
  assert.deepEqual(Object.keys(sent[0].settings), ['order', 'decimals', 'tiebreakers', 'windows']);
  await ranks(witness, ['1 zoe 3', '2 mia 5']);
  await hasTexts(witness.locator('th'), ['Rank', 'User', 'Score', 'cones', 'Reached']);
  await hasTexts(witness.getByLabel('Window').locator('option'), ['All time', 'Yearly']);
  assert.deepEqual(await other.entryOf(board, 'mia'), { score: 5, tiebreaks: [7] });
});

test('a tie rule and fewer past periods apply at once, and the periods are named as a loss', async (t) => {
  const board = await world.board({ mia: 5 }, { windows: MONTHLY });
  const page = await openSettings(t, board);
  await fillIn(page, { Ties: 'Shared: 1, 2, 2, 4' });
  await fillIn(lastWindow(page), { 'Past periods kept': '1' });

  const dialog = await reviewSettings(page);

  await dialog.getByText('This applies at once.').waitFor();
  await lists(dialog, 'What is given up', [
    'The window “month” (Monthly) keeps 1 past period. Older ones are deleted. Only those that are not final can come back, from the ledger.',
  ]);
  await agree(page, 'Save and erase');
  assert.deepEqual(await other.settingsOf(board, 'ties windows { keepPeriods }'), {
    ties: 'SHARED',
    windows: [{ keepPeriods: null }, { keepPeriods: 1 }],
  });
});

test('a refusal names the setting as the form does, and what was typed stays', async (t) => {
  const board = await world.board({ mia: 2.25 });
  const page = await openSettings(t, board);
  await fillIn(page, { Decimals: '0' });
  const dialog = await reviewSettings(page);

  await press(dialog, 'Change rules');

  await alerts(dialog, /^“Decimals”: the event \d+ has the number 2.25/);
  await press(dialog, 'Cancel');
  assert.equal(await page.getByLabel('Decimals').inputValue(), '0');
  assert.deepEqual(await other.settingsOf(board, 'decimals'), { decimals: 3 });
});

test('a ranking whose window is removed goes to the present of the first', async (t) => {
  const board = await world.board({ mia: 5 }, { windows: [{ key: 'day', every: 'DAY' }, MONTHLY[1]] });
  await world.add(board, 'mia', 2, { at: lastMonth() });
  const page = await world.openConsole(t, `ranking?board=${board}&window=month&ago=1`);
  await ranks(page, ['1 mia 2']);

  await other.updateBoard(board, { windows: [{ key: 'day' }] });

  await ranks(page, ['1 mia 5']);
});

test('results that the ledger lacks are given up only once the admin has agreed', async (t) => {
  const board = await boardWithoutEvents();
  const page = await openSettings(t, board);
  const sent = updatesFrom(page);
  await fillIn(page, { 'Time zone': 'Asia/Tokyo' });
  await lists(await reviewSettings(page), 'What is given up', [
    'The window “month” (Monthly) gets new boundaries, and is counted again. Results whose events have been erased are lost for good, and so are any final rankings and prizes.',
  ]);
  await press(page, 'Cancel');
  assert.deepEqual(sent, []);

  await reviewSettings(page);
  await agree(page, 'Save and erase');

  assert.deepEqual(sent, [{ id: board, settings: { timeZone: 'Asia/Tokyo' }, dropWindows: ['month'] }]);
  await lastWindow(page).getByText(/^Counts writes from/).waitFor();
  await page.getByRole('link', { name: 'Ranking' }).click();
  await ranks(page, ['1 mia 5']);
  await fillIn(page, { Window: 'Monthly' });
  await page.getByText(/^Counts writes from/).waitFor();
});

test('a board that has stopped erasing events asks again when the ledger turns out to lack some', async (t) => {
  const board = await boardWithoutEvents();
  await other.updateBoard(board, { keepEvents: null });
  const page = await openSettings(t, board);
  await press(lastWindow(page), 'Remove');
  await (await reviewSettings(page)).getByText('would bring them back from the ledger').waitFor();

  await press(page, 'Save and erase');

  await hasTexts(page.getByRole('dialog').locator('li'), [
    'The window “month” (Monthly) goes with its rankings, and widgets that show it stop. Results whose events have been erased are lost for good, and so are any final rankings and prizes.',
  ]);
  assert.equal((await other.settingsOf(board, 'windows { key }')).windows.length, 2);
  await agree(page, 'Save and erase');
  assert.deepEqual(await other.settingsOf(board, 'windows { key }'), { windows: [{ key: 'all' }] });
});

test('rules that need erased events are refused, with a way out that the form offers', async (t) => {
  const page = await openSettings(t, await boardWithoutEvents({ segmentBy: ['region'] }));
  await fillIn(page, { Transfers: 'Points stay where earned' });
  const dialog = await reviewSettings(page);

  await press(dialog, 'Change rules');

  await alerts(dialog, /^“Points stay where earned” needs .* Remove that window, and add one with another key/);
});

test('an agreement does not cover a window that a colleague adds while the dialog is open', async (t) => {
  const board = await world.board({ mia: 5 }, { windows: MONTHLY });
  const page = await openSettings(t, board);
  await press(lastWindow(page), 'Remove');
  const dialog = await reviewSettings(page);
  await other.updateBoard(board, { windows: [...MONTHLY, { key: 'day', every: 'DAY' }] });

  await press(dialog, 'Save and erase');

  await alerts(dialog, 'The board’s rules have changed since this opened.');
  assert.equal((await other.settingsOf(board, 'windows { key }')).windows.length, 3);
});

test('a score typed for tiebreakers that have since changed places is not saved', async (t) => {
  const tiebreakers = [{ name: 'kills' }, { name: 'coins' }];
  const board = await world.board({ mia: 5 }, { tiebreakers });
  const page = await world.openConsole(t, `user?id=mia&board=${board}`);
  await press(page, 'Adjust score');
  await fillIn(page, { Value: '1', kills: '2', coins: '300' });
  await other.updateBoard(board, { tiebreakers: tiebreakers.toReversed() });

  await press(page, 'Save score');

  await alerts(page, 'The board’s tiebreakers have changed');
  assert.equal(await other.scoreOf(board, 'mia'), 5);
});

test('points are made to stay where they were earned, and then the board only adds', async (t) => {
  const board = await other.salesBoard();
  const ana = `ana-${board}`;
  await other.saveUser(ana, { attributes: [{ name: 'region', value: 'west' }] });
  await world.add(board, ana, 2);
  const page = await openSettings(t, board);
  await fillIn(page, { Transfers: 'Points stay where earned' });
  await lists(await reviewSettings(page), 'What the board will no longer take', [
    'Writes that set a score or keep the best. If the ledger has one that is not voided, the change fails.',
  ]);

  await agree(page);

  await page.goto(`${world.server.url}/#/user?id=${ana}&board=${board}`);
  await hasTexts(page.locator('.tile .lines span'), ['Rank 1 in east, with 40', 'Rank 2 in west, with 2']);
  await press(page, 'Adjust score');
  await hasTexts(page.getByLabel('Operation').locator('option'), ['Add']);
});
