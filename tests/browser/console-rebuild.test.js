// A board that is too large to be rebuilt at once: its progress, cancelling, and a failure.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { alerts, colleague, reviewSettings } from './console-support.js';
import { becomes, fillIn, hasTexts, press, showsRows, useWorld } from './support.js';

const world = useWorld();
const other = colleague(world);

const USERS = 30_000;
const BATCH = 1000;
const UNITS = ['HOUR', 'DAY', 'WEEK', 'MONTH', 'QUARTER', 'YEAR'];
/** Rules that take long enough to build for a page to be worked meanwhile. */
const SLOW_CHANGE = { windows: [{ key: 'all' }, ...UNITS.map((every) => ({ key: every, every }))] };

let made;
/** One for all the tests, since it takes a while to fill. User `n` has the score `n + 0.5`. */
function largeBoard() {
  const write = 'mutation ($changes: [ScoreChange!]!) { applyScores(changes: $changes) { changed } }';
  return (made ??= world.board().then(async (board) => {
    for (let first = 0; first < USERS; first += BATCH) {
      const changes = Array.from({ length: BATCH }, (_, index) => {
        const userId = `u${first + index}`;
        return { board, userId, value: first + index + 0.5, options: { user: { name: userId } } };
      });
      await world.server.query(write, { changes });
    }
    return board;
  }));
}

const statusOn = (page) => page.getByRole('region', { name: 'Rebuild' });

test('a rebuild goes on when the title is saved, and ends when it is cancelled', async (t) => {
  const board = await largeBoard();
  const page = await world.openConsole(t, `settings?board=${board}`);
  await fillIn(page, { Title: 'Large' });
  const change = other.updateBoard(board, SLOW_CHANGE);
  await statusOn(page).waitFor();

  await press(page, 'Save settings');
  await hasTexts(page.locator('h1'), ['Large']);
  await fillIn(page, { Decimals: '4' });
  await (await reviewSettings(page)).getByText('This cancels the change of rules').waitFor();
  await press(page, 'Cancel');
  await press(statusOn(page), 'Cancel rebuild');

  await page.getByText('The rebuild is cancelled.').waitFor();
  await statusOn(page).waitFor({ state: 'hidden' });
  await change;
  assert.deepEqual(await other.settingsOf(board, 'rebuild { error } windows { key }'), {
    rebuild: null,
    windows: [{ key: 'all' }],
  });
});

test('a failure’s reason is shown to admins until it is dismissed', async (t) => {
  const board = await largeBoard();
  const page = await world.openConsole(t, `settings?board=${board}`);
  await fillIn(page, { Decimals: '0' });
  await press(await reviewSettings(page), 'Change rules');
  await alerts(statusOn(page), /^“Decimals”: the event \d+ has the number/);

  await page.goto(`${world.server.url}/#/ranking?board=${board}`);
  await page.getByRole('table', { name: 'Ranking' }).waitFor();
  await press(statusOn(page), 'Dismiss');

  await statusOn(page).waitFor({ state: 'hidden' });
  assert.deepEqual(await other.settingsOf(board, 'rebuild { error } decimals'), {
    rebuild: null,
    decimals: 3,
  });
});

test('progress is live, the old rules show until the end, and then a page and a widget switch', async (t) => {
  const board = await largeBoard();
  const widget = await world.openWidget(t, board, 'rows="1"');
  const page = await world.openConsole(t, `ranking?board=${board}`);
  const leader = page.locator('tbody tr:first-child bdi');
  await hasTexts(leader, ['u29999']);

  const change = other.updateBoard(board, { ...SLOW_CHANGE, order: 'LOWEST_FIRST' });

  await becomes(() => page.getByRole('progressbar').evaluate((bar) => bar.value > 0), true);
  assert.equal(await leader.textContent(), 'u29999');
  await change;
  await statusOn(page).waitFor({ state: 'hidden', timeout: 120_000 });
  await hasTexts(leader, ['u0']);
  await showsRows(widget, ['1 u0 0.5']);
});
