// Writing a score in the console: typed as it is shown, in the right period and segment, and previewed first.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { alerts, colleague, lastMonth, MONTHLY, ranks, suggests } from './console-support.js';
import { becomes, fillIn, hasTexts, inRegion, press, useWorld } from './support.js';

const world = useWorld();
const other = colleague(world);

async function openDialog(t, route, options) {
  const page = await world.newPage(t, options);
  await page.goto(`${world.server.url}/#token=${world.server.adminKey}`);
  await page.getByRole('heading', { name: 'Boards', exact: true }).waitFor();
  await page.goto(`${world.server.url}/#/${route}`);
  await press(page, 'Add score');
  return { page, dialog: page.getByRole('dialog') };
}

/** Waits until the preview shows these rows, each as `before after`. */
function previews(dialog, expected) {
  const read = (rows) => rows.map(({ cells }) => `${cells[1].textContent} ${cells[2].textContent}`);
  return becomes(() => dialog.locator('tbody tr').evaluateAll(read), expected);
}

test('with a past month and a region on screen, a new person’s score goes there', async (t) => {
  const board = await other.salesBoard({ windows: MONTHLY });
  const { page, dialog } = await openDialog(
    t,
    `ranking?board=${board}&window=month&ago=1&attribute=region&value=west`,
  );
  await suggests(dialog, 'region', ['west', 'east']);
  await fillIn(dialog, { 'User id': ' dee ', Value: '1,250' });
  await dialog.getByText('No user has the id “dee”. Give a name to create one.').waitFor();

  await fillIn(dialog, { Name: 'Dee', region: '' });
  await dialog.getByText('Adds 1,250 to the score of Dee (new, no region).').waitFor();
  await fillIn(dialog, { region: 'west ' });
  await dialog.getByText('Adds 1,250 to the score of Dee (new, region: west).').waitFor();
  assert.equal(await other.userOf('dee'), null, 'a preview writes nothing');
  await press(dialog, 'Save score');

  await ranks(page, ['1 Dee 1,250']);
  assert.equal(await other.scoreOf(board, 'dee', { window: 'month' }), undefined);
});

test('a user who exists is suggested, and keeps their name and region', async (t) => {
  const board = await other.salesBoard();
  await world.add(board, 'u77', 1, inRegion('Wilhelmina', 'east'));
  const { dialog } = await openDialog(t, `ranking?board=${board}&attribute=region&value=west`);
  await fillIn(dialog, { Name: 'Someone else', Value: '2', 'User id': 'wilh' });
  await suggests(dialog, 'User id', ['u77']);

  await fillIn(dialog, { 'User id': 'u77' });
  await dialog.getByText('Adds 2 to the score of Wilhelmina (region: east).').waitFor();
  await press(dialog, 'Save score');

  await becomes(() => other.scoreOf(board, 'u77'), 3);
  assert.deepEqual(await other.userOf('u77'), { ...inRegion('Wilhelmina', 'east').user, metadata: null });
});

test('a lap is typed as a time and kept if it is the best, and its tiebreak must be given', async (t) => {
  const tiebreakers = [{ name: 'cones', order: 'LOWEST_FIRST' }];
  const board = await world.board({}, { order: 'LOWEST_FIRST', metadata: { format: 'time' }, tiebreakers });
  await world.add(board, 'lee', 90, { user: { name: 'Lee' }, tiebreaks: [3] });
  const { page, dialog } = await openDialog(t, `ranking?board=${board}`);
  await fillIn(dialog, { 'User id': 'lee', Value: '1:23.456' });
  await press(dialog, 'Save score');
  await alerts(dialog, /^cones: /);

  await fillIn(dialog, { cones: '2' });
  await previews(dialog, ['1:30.000 1:23.456']);
  await press(dialog, 'Save score');

  await ranks(page, ['1 Lee 1:23.456']);
  assert.deepEqual((await other.entryOf(board, 'lee')).tiebreaks, [2]);
});

test('in German, 1.500 is fifteen hundred, and a point that separates no thousands is refused', async (t) => {
  const board = await world.board(
    { jan: 0 },
    { decimals: 2, metadata: { format: 'money', currency: 'EUR' } },
  );
  const { dialog } = await openDialog(t, `ranking?board=${board}`, { locale: 'de-DE' });
  await fillIn(dialog, { 'User id': 'jan', Value: '12.50' });
  await dialog.getByText('Value: Write a number such as 12.345,60 €.').waitFor();
  await fillIn(dialog, { Value: '12,50' });
  await previews(dialog, ['0,00\u00a0€ 12,50\u00a0€']);

  await fillIn(dialog, { Value: '1.500' });
  await press(dialog, 'Save score');

  await becomes(() => other.scoreOf(board, 'jan'), 1500);
});

test('in every language and format, a score reads back as it is shown', async (t) => {
  const scores = ['0', '7', '-14', '0.5', '1500', '-1234.56', '83.456', '3723.5', '1234567.891'];
  const hints = [{}, { unit: 'pts' }, { format: 'time' }, { format: 'time-ms' }];
  hints.push(...['EUR', 'JPY', 'CHF', 'INR'].map((currency) => ({ format: 'money', currency })));
  for (const locale of [
    'en-US',
    'en-IN',
    'de-DE',
    'de-AT',
    'de-CH',
    'fr-FR',
    'fr-CH',
    'sv-SE',
    'pt-BR',
    'ar-EG',
    'fa-IR',
    'he-IL',
  ]) {
    const page = await world.newPage(t, { locale });
    await page.goto(world.server.url);
    const misread = await page.evaluate(
      async ([scores, hints]) => {
        const { readScore } = await import('/assets/console/score-text.js');
        const { formatScore } = await import('/assets/console/words.js');
        return hints.flatMap((metadata) => {
          const long = metadata.format?.startsWith('time') ? [] : ['9007199254740993.001'];
          const shown = [...scores, ...long].map((score) => [score, formatScore({ metadata }, score)]);
          return shown.filter(([score, text]) => readScore(text, metadata) !== score);
        });
      },
      [scores, hints],
    );
    assert.deepEqual(misread, [], locale);
    await page.close();
  }
});

test('what could be read in two ways is refused', async (t) => {
  const page = await world.newPage(t);
  await page.goto(world.server.url);
  const read = (texts, hints) =>
    page.evaluate(
      async ([texts, hints]) => {
        const { readScore } = await import('/assets/console/score-text.js');
        return Promise.all(texts.map((text) => Promise.try(readScore, text, hints).catch(() => 'refused')));
      },
      [texts, hints],
    );
  const numbers = ['12,50', '0,500', '1.2.3', '1e3', '-', '$5', '1:30'];
  assert.deepEqual(
    await read(numbers, {}),
    numbers.map(() => 'refused'),
  );
  assert.deepEqual(await read(['1:75', '1:5', '1:2:03', '1:02:03'], { format: 'time' }), [
    'refused',
    'refused',
    'refused',
    '3723',
  ]);
  assert.deepEqual(await read(['1:23.4', '23.456', '23456'], { format: 'time-ms' }), [
    '83400',
    '23456',
    '23456',
  ]);
});

test('Set shows each window before and after, and offers to add the difference instead', async (t) => {
  const board = await world.board({}, { windows: MONTHLY });
  await world.add(board, 'sam', 1000, { user: { name: 'Sam' }, at: lastMonth() });
  await world.add(board, 'sam', 200.1);
  const { dialog } = await openDialog(t, `ranking?board=${board}`);
  await fillIn(dialog, { 'User id': 'sam', Operation: 'Set', Value: '250.3' });
  await previews(dialog, ['1,200.1 250.3', '200.1 250.3']);

  await press(dialog.getByRole('row', { name: 'Monthly' }), '+50.2 instead');
  await previews(dialog, ['1,200.1 1,250.3', '200.1 250.3']);
  await press(dialog, 'Save score');

  await becomes(() => other.scoreOf(board, 'sam'), 1250.3);
  assert.equal(await other.scoreOf(board, 'sam', { window: 'month' }), 250.3);
});

/** Lets the page's next write through, and loses its reply. */
function loseNextReply(page) {
  let isLost = false;
  return page.route('**/graphql', async (route) => {
    if (isLost || !route.request().postData().includes('applyScores')) return route.continue();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}

test('saving again after a lost reply counts once, also for a user whom the first try made', async (t) => {
  const board = await world.board();
  const { page, dialog } = await openDialog(t, `ranking?board=${board}`);
  await fillIn(dialog, { 'User id': 'ida', Name: 'Ida', Value: '5' });
  await loseNextReply(page);

  await press(dialog, 'Save score');
  await alerts(dialog, 'The server cannot be reached.');
  await press(dialog, 'Save score');

  await page.getByText('Ida now has 5.').waitFor();
  assert.equal(await other.scoreOf(board, 'ida'), 5);
});

test('a value that is edited after a lost reply is written only once its user knows of the first', async (t) => {
  const board = await world.board({ eva: 10 });
  const { page, dialog } = await openDialog(t, `ranking?board=${board}`);
  await fillIn(dialog, { 'User id': 'eva', Value: '5' });
  await loseNextReply(page);
  await press(dialog, 'Save score');
  await alerts(dialog, 'The server cannot be reached.');

  await fillIn(dialog, { Value: '6' });
  await press(dialog, 'Save score');
  await alerts(dialog, 'Your earlier try was saved after all');
  assert.equal(await other.scoreOf(board, 'eva'), 15);
  await press(dialog, 'Save score');

  await hasTexts(page.locator('td.strong'), ['21']);
});

test('the region on screen is not given to a user who exists', async (t) => {
  const board = await other.salesBoard();
  await other.saveUser('boss', { name: 'Boss' });
  const { dialog } = await openDialog(t, `ranking?board=${board}&attribute=region&value=east`);
  await fillIn(dialog, { 'User id': 'boss', Value: '5' });
  await dialog.getByText('Adds 5 to the score of Boss (no region).').waitFor();
  await other.saveUser('boss', inRegion('Boss', 'west').user);

  await press(dialog, 'Save score');

  await becomes(() => other.scoreOf(board, 'boss', { segment: { attribute: 'region', value: 'west' } }), 5);
});

test('where the best counts, Set is not turned into a difference, and its tiebreaks are previewed', async (t) => {
  const settings = { windows: MONTHLY, order: 'LOWEST_FIRST', tiebreakers: [{ name: 'cones' }] };
  const board = await world.board({}, settings);
  await world.add(board, 'ria', 80, { user: { name: 'Ria' }, at: lastMonth() });
  const { dialog } = await openDialog(t, `ranking?board=${board}`);
  await fillIn(dialog, { 'User id': 'ria', Operation: 'Set', Value: '84', cones: '2' });

  await dialog.getByText('Sets the score of Ria to 84 (cones: 2).').waitFor();
  await dialog.getByText('void the wrong event under Activity').waitFor();
  assert.equal(await dialog.getByRole('button', { name: /instead/ }).count(), 0);
});

test('a refusal gives no number or time in the API’s spelling', async (t) => {
  const board = await world.board({ udo: 0 }, { decimals: 2 });
  const { dialog } = await openDialog(t, `ranking?board=${board}`, { locale: 'de-DE' });
  await fillIn(dialog, { 'User id': 'udo', Value: '1,234' });
  await dialog.getByText("The value has more than the board's 2 decimal places.").waitFor();
  await fillIn(dialog, { Value: '1', Date: '2099-01-01T00:00' });
  await dialog.getByText(/^The date is in the future: the server's time is \d+\.\d+\.\d{4}, /).waitFor();
});
