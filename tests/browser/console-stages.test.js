// Boards with stages in the console and the widget, and a user's places.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { alerts, colleague, ranks, reviewSettings } from './console-support.js';
import { becomes, fillIn, hasTexts, HOSTILE, press, setAttributes, showsRows, useWorld } from './support.js';

const world = useWorld();
const other = colleague(world);

const LISTED = { ids: ['monza', 'spa'] };
const stagesOf = async (board) => (await other.settingsOf(board, 'stages { combine best atLeast ids }')).stages;

/** Waits until the user's page lists these places, each as `board | ranking | rank | score`. */
function showsPlaces(page, expected) {
  const read = (rows) => rows.map(({ cells }) => [...cells].map((cell) => cell.textContent).join(' | '));
  const rows = page.getByRole('table', { name: 'Places' }).locator('tbody tr');
  return becomes(() => rows.evaluateAll(read), expected);
}

test('a ranking starts overall, and a typed stage stays in the address and takes the next score', async (t) => {
  const board = await other.seriesBoard();
  const page = await world.openConsole(t, `ranking?board=${board}`);
  await ranks(page, ['1 Ann 29', '2 Bob 18']);
  await hasTexts(page.locator('tr > :nth-child(4)'), ['Stages', '2', '1']);

  await fillIn(page, { Stage: 'spa' });
  await ranks(page, ['1 Bob 18', '2 Ann 4']);
  await page.reload();
  await hasTexts(page.locator('th'), ['Rank', 'User', 'Score', 'Reached']);

  await press(page, 'Add score');
  await fillIn(page, { 'User id': `ann-${board}`, Value: '20' });
  await hasTexts(page.locator('.outcome td'), ['All time', '4', '24']);
  await press(page, 'Save score');
  await page.getByText('Ann now has 24 in the stage “spa”.').waitFor();
  await ranks(page, ['1 Ann 24', '2 Bob 18']);
});

test('a score needs one of the listed stages, and the ledger names it', async (t) => {
  const board = await other.seriesBoard({ ids: [...LISTED.ids, HOSTILE] });
  const page = await world.openConsole(t, `activity?board=${board}`);
  await press(page, 'Add score');
  await fillIn(page, { 'User id': `bob-${board}`, Value: '7' });
  await press(page, 'Save score');
  await alerts(page, /^Stage:/);

  await fillIn(page, { Stage: HOSTILE });
  await press(page, 'Save score');

  await hasTexts(page.locator('main .detail'), [`stage ${HOSTILE}`, 'stage spa', 'stage spa', 'stage monza']);
});

test('a board is made with stages, and a refusal names the form’s fields', async (t) => {
  const page = await world.openConsole(t, 'new-board');
  await page.getByLabel('Every write names a stage').check();
  await fillIn(page, { Id: 'golf', Order: 'Lowest first', 'Stage ids': 'day 1, front\n day 2 \n' });
  await press(page, 'Create board');
  await alerts(page, 'Make “Stages needed” equal to “Best stages”, or to the number of “Stage ids”.');

  await fillIn(page, { 'Stages needed': '2' });
  await press(page, 'Create board');

  const choices = page.getByLabel('Stage', { exact: true }).locator('option');
  await hasTexts(choices, ['Overall', 'day 1, front', 'day 2']);
  assert.equal((await stagesOf('golf')).atLeast, 2);
});

test('changes to stages are explained, and keep those of a colleague', async (t) => {
  const board = await other.seriesBoard(LISTED);
  const page = await world.openConsole(t, `settings?board=${board}`);
  const review = async (method, effects) => {
    const dialog = await reviewSettings(page);
    await dialog.getByText(method).waitFor();
    await hasTexts(dialog.locator('li'), effects);
  };
  const ids = [...LISTED.ids, 'suzuka'];

  await page.getByLabel('Every write names a stage').uncheck();
  await press(page, 'Save settings');
  await alerts(page, "Stages can't be turned on or off on a board that has results.");
  await page.getByLabel('Every write names a stage').check();

  await fillIn(page, { 'Stage ids': ids.join('\n') });
  await review('This applies at once.', ['Writes may also name “suzuka”.']);
  await press(page, 'Cancel');

  await fillIn(page, { 'Overall score': 'Average' });
  await other.updateBoard(board, { stages: { ...LISTED, best: 2 } });
  await review('The board is rebuilt', [
    'The overall score is the average of a user’s best 2 stages.',
    'Writes may also name “suzuka”.',
  ]);
  await press(page, 'Change rules');
  await becomes(() => stagesOf(board), { combine: 'AVERAGE', best: 2, atLeast: 1, ids });
});

test('a user’s page lists their places a page at a time, and their boards once they are hidden', async (t) => {
  const levels = Array.from({ length: 10 }, (_, n) => `level ${n}`);
  const staged = await world.board({}, { title: 'Levels', stages: {} });
  const plain = await world.board({}, { title: 'Sales', metadata: { format: 'money' } });
  await world.add(plain, 'pat', 5, { user: { name: 'Pat' } });
  for (const stage of levels) await world.add(staged, 'pat', 3, { stage });
  const page = await world.openConsole(t, 'user?id=pat');
  const inLevels = [
    'Levels | All time · Overall, 10 stages | 1 | 30',
    ...levels.map((level) => `Levels | All time · ${level} | 1 | 3`),
  ];
  const inSales = 'Sales | All time | 1 | $5.00';
  await hasTexts(page.locator('.tile strong'), ['30']);
  await showsPlaces(page, inLevels.slice(0, 10));
  await press(page, 'Show more');
  await showsPlaces(page, [...inLevels, inSales]);

  await page.getByRole('link', { name: 'Sales' }).click();
  await hasTexts(page.locator('.tile strong'), ['$5.00']);
  await fillIn(page, { 'Which places': 'On this board' });
  await showsPlaces(page, [inSales]);

  await press(page, 'Hide');
  await page.getByText('Hidden, so in no ranking').waitFor();
  await page.goto(`${world.server.url}/#/user?id=pat`);
  await hasTexts(page.locator('.empty a'), ['Levels', 'Sales']);
  await hasTexts(page.locator('.tile strong'), ['30']);
});

test('a stage goes from the embed builder to the widget, which can leave it for the overall ranking', async (t) => {
  const board = await other.seriesBoard(LISTED);
  const page = await world.openConsole(t, `embed?board=${board}`);
  await fillIn(page, { Stage: 'spa' });
  await showsRows(page.getByRole('region', { name: 'Preview' }), ['1 Bob 18', '2 Ann 4']);

  await page.goto(await page.getByRole('group', { name: 'On a big screen' }).locator('pre').textContent());
  await showsRows(page, ['1 Bob 18', '2 Ann 4']);
  await hasTexts(page.locator('[part=scope]'), ['spa']);
  await setAttributes(page, { words: '{"stage": "Race at {id}"}' });
  await hasTexts(page.locator('[part=scope]'), ['Race at spa']);

  await setAttributes(page, { stage: null });
  await showsRows(page, ['1 Ann 29', '2 Bob 18']);
});
