// The console's sign-in, and its pages about users and tokens.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { colleague } from './console-support.js';
import { becomes, fillIn, hasTexts, inRegion, press, useWorld } from './support.js';

const world = useWorld();
const { salesBoard, scoreOf, userOf } = colleague(world);

test('signing in lasts through a reload, until signing out', async (t) => {
  const page = await world.newPage(t);
  await page.goto(`${world.server.url}/#/tokens`);
  await fillIn(page, { 'Admin key or token': 'not-the-key' });
  await press(page, 'Sign in');
  await page.getByRole('alert').getByText(/token/).waitFor();

  await fillIn(page, { 'Admin key or token': world.server.adminKey });
  await press(page, 'Sign in');
  await hasTexts(page.locator('h1'), ['Tokens']);
  await page.reload();
  await press(page, 'Sign out');
  await page.reload();
  await hasTexts(page.locator('h1'), ['Sign in to Rankwire']);
});

test('a reader is offered only reading, and is signed out when revoked', async (t) => {
  const board = await world.board({ mia: 1 }, { visibility: 'PRIVATE' });
  const token = await world.token({ role: 'READER', boards: [board] });
  const page = await world.openConsole(t, `ranking?board=${board}`, token.secret);
  await page.getByRole('cell', { name: 'mia' }).waitFor();
  await hasTexts(page.locator('nav a'), ['Boards', 'GraphiQL', 'Ranking', 'Embed']);
  await page.goBack();
  assert.equal(page.url(), `${world.server.url}/`, 'the token is not left in the history');
  await page.goForward();

  await token.revoke();

  await hasTexts(page.locator('h1'), ['Sign in to Rankwire']);
});

test('a writer limited to one board moderates its scores, and no user', async (t) => {
  const board = await world.board({ nia: 1 }, { visibility: 'PRIVATE' });
  const { secret } = await world.token({ role: 'WRITER', boards: [board] });
  const page = await world.openConsole(t, `ranking?board=${board}`, secret);
  await page.getByRole('link', { name: 'nia' }).click();
  await press(page, 'Void');
  await press(page, 'Void event');

  await becomes(() => scoreOf(board, 'nia'), undefined);
  await hasTexts(page.getByRole('button', { name: /Edit|Hide|Erase/ }), []);
});

test('a user is found, their score charted and adjusted, and an event voided', async (t) => {
  const board = await world.board({ Quentin: 10, Quill: 50 });
  await world.add(board, 'Quentin', 9000);
  const page = await world.openConsole(t, 'users');
  await fillIn(page, { Search: 'quen' });
  await hasTexts(page.locator('tbody bdi'), ['Quentin']);
  await page.getByRole('link', { name: 'Quentin' }).click();
  await page.getByRole('img', { name: 'Score from 10 to 9,010 over 2 events' }).waitFor();
  await page.getByText('Rank 1 · top 50%').waitFor();

  await press(page.getByRole('row', { name: '+9,000' }), 'Void');
  await press(page, 'Cancel');
  assert.equal(await scoreOf(board, 'Quentin'), 9010);
  await press(page.getByRole('row', { name: '+9,000' }), 'Void');
  await press(page, 'Void event');
  await page.getByRole('row', { name: '+9,000' }).getByText('Voided').waitFor();
  assert.equal(await scoreOf(board, 'Quentin'), 10);

  await press(page, 'Adjust score');
  await fillIn(page, { Value: '-2.5' });
  await press(page, 'Save score');
  await page.getByRole('img', { name: 'Score from 10.0 to 7.5 over 4 events' }).waitFor();
  await hasTexts(page.locator('.tile strong'), ['7.5']);
});

test('a board’s activity pages back through its events', async (t) => {
  const board = await world.board({ lou: 1 });
  for (let by = 2; by <= 23; by++) await world.add(board, 'lou', by);
  const page = await world.openConsole(t, `activity?board=${board}`);
  await press(page, 'Show more');
  await hasTexts(
    page.locator('tbody td:nth-child(3)'),
    Array.from({ length: 23 }, (_, n) => `+${23 - n}`),
  );
  await hasTexts(page.getByRole('button', { name: 'Show more' }), []);
});

test('a user is edited, hidden, shown, taken off a board and erased', async (t) => {
  const board = await world.board();
  await world.add(board, 'u7', 10, inRegion('Rude', 'east'));
  const page = await world.openConsole(t, `user?id=u7&board=${board}`);

  await press(page, 'Edit');
  await fillIn(page, { Name: 'Polite', Metadata: '{"avatar": "🦊"}', Attribute: 'team' });
  await press(page, 'Save user');
  await hasTexts(page.locator('h1 bdi'), ['Polite']);
  assert.deepEqual(await userOf('u7'), {
    name: 'Polite',
    metadata: { avatar: '🦊' },
    attributes: [{ name: 'team', value: 'east' }],
  });

  await press(page, 'Hide');
  await becomes(() => scoreOf(board, 'u7'), undefined);
  await press(page, 'Show');
  await page.getByRole('button', { name: 'Hide' }).waitFor();
  assert.equal(await scoreOf(board, 'u7'), 10);

  await press(page, 'Remove from board…');
  await press(page, 'Remove scores');
  await page.getByRole('cell', { name: 'Removed' }).waitFor();
  assert.equal(await scoreOf(board, 'u7'), undefined);

  await press(page, 'Erase…');
  await fillIn(page, { 'Type the id to confirm': 'u7' });
  await press(page, 'Erase user');
  await hasTexts(page.locator('h1'), ['Users']);
  assert.equal(await userOf('u7'), null);
});

test('a new user cannot take the id of another', async (t) => {
  await world.board({ taken: 1 });
  const page = await world.openConsole(t, 'users');
  await press(page, 'New user');
  await fillIn(page, { Id: 'taken', Name: 'Newcomer' });
  await press(page, 'Save user');
  await page.getByText('There is already a user').waitFor();

  await fillIn(page, { Id: 'free' });
  await press(page, 'Save user');
  await hasTexts(page.locator('h1 bdi'), ['Newcomer']);
  assert.equal((await userOf('taken')).name, 'taken');
});

test('a token is created, shown once, and revoked', async (t) => {
  const board = await salesBoard();
  const page = await world.openConsole(t, 'tokens');
  await press(page, 'New token');
  await fillIn(page, { Label: 'Lobby screen', Boards: board, 'Expires in': '7' });
  await press(page, 'Add segment limit');
  await fillIn(page, { Attribute: 'region', Value: 'east' });
  await press(page, 'Create token');
  const secret = await page.getByRole('group', { name: 'Secret' }).locator('pre').textContent();
  const viewer = () =>
    world.server.as(secret).query('{ viewer { role boards segments { value } expiresAt } }');
  const { expiresAt, ...grant } = (await viewer()).viewer;
  assert.deepEqual(grant, { role: 'READER', boards: [board], segments: [{ value: 'east' }] });
  assert.equal(Math.round((Date.parse(expiresAt) - Date.now()) / 86_400_000), 7);

  await press(page, 'Done');
  await press(page.getByRole('row', { name: 'Lobby screen' }), 'Revoke…');
  assert.ok(!(await page.content()).includes(secret));
  await press(page, 'Revoke token');
  await hasTexts(page.getByRole('row', { name: 'Lobby screen' }), []);
  await assert.rejects(viewer(), { code: 'UNAUTHENTICATED' });
});
