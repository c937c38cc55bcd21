// The console offers each token what it may do, and nothing outlives the token.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { alerts, colleague, holdMutation, ranks } from './console-support.js';
import { fillIn, hasTexts, press, showsRows, useWorld } from './support.js';

const world = useWorld();
const other = colleague(world);
const EAST = [{ attribute: 'region', value: 'east' }];
const SIGN_IN = ['Sign in to Rankwire'];

test('a reader of one region opens on it, and is offered no other ranking', async (t) => {
  const board = await other.salesBoard({ title: 'Regional' });
  const { secret } = await world.token({ role: 'READER', boards: [board], segments: EAST });
  const page = await world.openConsole(t, '', secret);
  const card = page.getByRole('article').filter({ hasText: 'Regional' });
  await showsRows(card, ['1 Ana 40']);

  await card.click();
  await ranks(page, ['1 Ana 40']);
  await hasTexts(page.getByLabel('Rank', { exact: true }).locator('option'), [
    'One region',
    'Totals by region',
    'Averages by region',
  ]);
  await fillIn(page, { Rank: 'Totals by region' });
  await ranks(page, ['2 east 40']);
});

test('a writer for one board is offered nothing but reading on the others', async (t) => {
  const foreign = await world.board({ pia: 1 });
  const own = await world.board({ pia: 2 }, { visibility: 'PRIVATE' });
  const { secret } = await world.token({ role: 'WRITER', boards: [own] });
  const page = await world.openConsole(t, `ranking?board=${foreign}`, secret);
  await ranks(page, ['1 pia 1']);
  await hasTexts(page.locator('.tabs a'), ['Ranking', 'Embed']);
  assert.equal(await page.getByRole('button', { name: 'Add score' }).count(), 0);
  assert.equal(await page.getByRole('link', { name: 'pia' }).count(), 0);

  for (const tab of ['activity', 'settings']) {
    await page.goto(`${world.server.url}/#/${tab}?board=${foreign}`);
    await page.reload();
    await page.getByText('This token may not see that').waitFor();
  }

  await page.goto(`${world.server.url}/#/user?id=pia`);
  await hasTexts(page.locator('.tile strong'), ['2']);
  await hasTexts(page.getByLabel('Board', { exact: true }).locator('option'), [own]);
});

test('only an admin is offered a write to a board that is not open', async (t) => {
  const board = await world.board({ ida: 1 }, { opensAt: '2099-01-02T03:04:00Z' });
  const { secret } = await world.token({ role: 'WRITER' });
  for (const [token, buttons] of [
    [secret, 0],
    [undefined, 1],
  ]) {
    const page = await world.openConsole(t, `ranking?board=${board}`, token);
    await page
      .locator('.badge')
      .getByText(/^Opens Jan 2, 2099/)
      .waitFor();
    assert.equal(await page.getByText('Closed').count(), 0);
    assert.equal(await page.getByRole('button', { name: 'Add score' }).count(), buttons);
  }
});

test('revoking a token signs out every page, and takes its dialog away', async (t) => {
  const board = await other.salesBoard();
  const token = await world.token({ role: 'ADMIN' });
  const pages = [];
  for (const route of ['boards', `activity?board=${board}`, `embed?board=${board}`, 'users', 'tokens']) {
    pages.push(await world.openConsole(t, route, token.secret));
  }
  await press(pages.at(-1), 'New token');

  await token.revoke();

  for (const page of pages) {
    await hasTexts(page.locator('h1, h2'), SIGN_IN);
    await alerts(page, 'Sign in with the admin key, or with a token that is still valid.');
    assert.ok(!(await page.evaluate(() => JSON.stringify(sessionStorage))).includes(token.secret));
  }
});

test('a page goes when its board may no longer be read', async (t) => {
  const board = await world.board({ mia: 1 });
  const { secret } = await world.token({ role: 'READER' });
  const page = await world.openConsole(t, `embed?board=${board}`, secret);
  await showsRows(page.getByRole('region', { name: 'Preview' }), ['1 mia 1']);

  await other.updateBoard(board, { visibility: 'PRIVATE' });

  await page.getByText('Ask an admin for a token that may.').waitFor();
});

test('embed code never takes a token that can write as a backend', async (t) => {
  const board = await other.salesBoard();
  const elsewhere = await world.token({ role: 'WRITER', boards: ['default'] });
  const blind = await world.token({ role: 'READER' });
  const page = await world.openConsole(t, `embed?board=${board}`);
  const preview = page.getByRole('region', { name: 'Preview' });

  for (const [secret, refusal] of [
    [world.server.adminKey, 'would let every visitor change scores'],
    [blind.secret, 'may not read this board'],
    [elsewhere.secret, 'would let every visitor change scores'],
    ['nonsense', 'wrong, expired or revoked'],
  ]) {
    await fillIn(page, { Token: secret });
    await alerts(page, refusal);
    assert.ok(!(await page.locator('pre').allTextContents()).join().includes(secret));
    await preview.getByText('The code needs a reader’s token.').waitFor();
  }
});

test('the preview runs on the code’s own token, and a region must be chosen for a token of one', async (t) => {
  const board = await other.salesBoard();
  const page = await world.openConsole(t, `embed?board=${board}`);
  const preview = page.getByRole('region', { name: 'Preview' });
  await fillIn(page, { Rank: 'One region' });
  await press(page, 'Create a reader token');
  await page.getByText('Choose a region first.').waitFor();
  assert.equal(await page.getByLabel('Token').inputValue(), '');

  await fillIn(page, { Segment: 'east ' });
  await press(page, 'Create a reader token');
  await page.getByText('every visitor can read only region: east.').waitFor();
  await showsRows(preview, ['1 Ana 40']);

  await fillIn(page, { Rank: 'Everyone' });
  await alerts(page, 'This token may not read this ranking, so it is left out.');
  await showsRows(preview, []);

  await press(page, 'Create a reader token');
  await showsRows(preview, ['1 Cy 70', '2 Ana 40']);
  await fillIn(page, { Rank: 'One region', Segment: 'east' });
  await alerts(page, 'This token would show visitors every region, so it is left out.');
  assert.ok(
    !(await page.locator('pre').allTextContents())
      .join()
      .includes(await page.getByLabel('Token').inputValue()),
  );
});

test('embed options and their secret last until signing out, and impossible ones give no code', async (t) => {
  const board = await other.salesBoard();
  const page = await world.openConsole(t, `embed?board=${board}`);
  const code = page.getByRole('group', { name: 'On your page' }).locator('pre');
  await fillIn(page, { Rows: '-5' });
  await alerts(page, /^Rows: .*greater than or equal to 1/);
  assert.equal(await code.count(), 0);

  await fillIn(page, { Rows: '1', Theme: 'Dark', 'Scores of 0': 'Leave out' });
  await press(page, 'Create a reader token');
  await page.getByText('Created a token').waitFor();
  const [snippet, secret] = [await code.textContent(), await page.getByLabel('Token').inputValue()];
  assert.ok(
    snippet.endsWith(`rows="1" theme="dark" zeros="hide" token="${secret}"></rankwire-board>`),
    snippet,
  );
  await page.getByRole('link', { name: 'Ranking' }).click();
  await ranks(page, ['1 Cy 70', '2 Ana 40']);
  await page.getByRole('link', { name: 'Embed' }).click();
  await hasTexts(code, [snippet]);

  await press(page, 'Sign out');
  assert.ok(!(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).includes(secret));
});

test('a reader’s token is kept even if its tab was left while it was being made', async (t) => {
  const board = await other.salesBoard();
  const page = await world.openConsole(t, `embed?board=${board}`);
  const release = await holdMutation(page);
  await press(page, 'Create a reader token');
  await page.getByRole('link', { name: 'Ranking' }).click();
  await ranks(page, ['1 Cy 70', '2 Ana 40']);
  release();
  await page.getByText('Created a token').waitFor();

  await page.getByRole('link', { name: 'Embed' }).click();
  await showsRows(page.getByRole('region', { name: 'Preview' }), ['1 Cy 70', '2 Ana 40']);
});
