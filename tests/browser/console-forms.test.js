// A form sends what its user changed and no more, and loses neither their work nor its answer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { alerts, colleague, holdMutation, suggests } from './console-support.js';
import { becomes, fillIn, hasTexts, inRegion, press, useWorld } from './support.js';

const world = useWorld();
const other = colleague(world);

async function openUser(t, id, user) {
  const board = await world.board();
  await world.add(board, id, 10, user);
  return world.openConsole(t, `user?id=${id}&board=${board}`);
}

test('an edit of a user leaves what a colleague changed meanwhile', async (t) => {
  const page = await openUser(t, 'moved', {
    user: { ...inRegion('Mo', 'east').user, metadata: { avatar: '🐢', level: 1 } },
  });
  await press(page, 'Edit');
  await other.saveUser('moved', {
    attributes: [{ name: 'region', value: 'west' }],
    metadata: { avatar: '🐢', level: 2 },
  });

  await fillIn(page, { Name: ' Moe ', Metadata: '{"avatar": "🦊", "level": 1}' });
  await press(page, 'Save user');

  await hasTexts(page.locator('h1 bdi'), ['Moe']);
  assert.deepEqual(await other.userOf('moved'), {
    name: 'Moe',
    metadata: { avatar: '🦊', level: 2 },
    attributes: [{ name: 'region', value: 'west' }],
  });
});

test('an edit does not bring back a user who was erased, even at the last moment', async (t) => {
  const page = await openUser(t, 'gone', { user: { name: 'Gone' } });
  await press(page, 'Edit');
  await fillIn(page, { Name: 'Back' });
  const release = await holdMutation(page);
  await Promise.all([
    page.waitForRequest((request) => request.postData()?.includes('saveUser')),
    press(page, 'Save user'),
  ]);
  await world.server.query('mutation { removeUser(id: "gone") }');
  release();

  await alerts(page, 'There is no user "gone". It may have been removed.');
  await press(page, 'Save user');
  await alerts(page, 'Gone has been erased since this page opened');
  assert.equal(await other.userOf('gone'), null);
});

test('long numbers in metadata keep their digits when something beside them is edited', async (t) => {
  const page = await openUser(t, 'steam', { user: { name: 'Steam' } });
  await world.server.query(`mutation {
    saveUser(id: "steam", user: { metadata: { avatar: "🐢", account: 76561198000000001 } }) { id }
    createBoard(id: "long", settings: { metadata: { app: 76561198000000003 } }) { id }
  }`);
  const stored = async (query) => {
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${world.server.adminKey}` };
    return (
      await fetch(`${world.server.url}/graphql`, { method: 'POST', headers, body: JSON.stringify({ query }) })
    ).text();
  };
  await page.reload();
  await press(page, 'Edit');
  await fillIn(page, { Metadata: (await page.getByLabel('Metadata').inputValue()).replace('🐢', '🦊') });
  await press(page, 'Save user');
  await hasTexts(page.locator('h1 .avatar'), ['🦊']);
  assert.match(await stored('{ user(id: "steam") { metadata } }'), /"account":76561198000000001/);

  await page.goto(`${world.server.url}/#/settings?board=long`);
  await fillIn(page, { Unit: 'pts' });
  await press(page, 'Save settings');
  await page.getByText('Settings saved.').waitFor();
  assert.match(await stored('{ board(id: "long") { metadata } }'), /"app":76561198000000003,"unit":"pts"/);
});

test('saving one player rule or display hint leaves a colleague’s change to another', async (t) => {
  const board = await world.board(
    {},
    { players: { operators: ['BEST'], maxValue: 100 }, metadata: { unit: 'pts' } },
  );
  const page = await world.openConsole(t, `settings?board=${board}`);
  await fillIn(page, { 'Writes a minute': '5', 'Other metadata': '{"track": 7}' });
  await other.updateBoard(board, { players: { operators: ['SET'], maxValue: 50 }, metadata: { unit: 'km' } });

  await press(page, 'Save settings');

  await page.getByText('Settings saved.').waitFor();
  assert.deepEqual(await other.settingsOf(board, 'metadata players { operators maxValue writesPerMinute }'), {
    metadata: { unit: 'km', track: 7 },
    players: { operators: ['SET'], maxValue: 50, writesPerMinute: 5 },
  });
});

test('a list that a colleague has changed too is not overwritten', async (t) => {
  const board = await world.board();
  const page = await world.openConsole(t, `settings?board=${board}`);
  await fillIn(page, { Kind: 'Daily' });
  await other.updateBoard(board, { windows: [{ key: 'all' }, { key: 'week', every: 'WEEK' }] });

  await press(page, 'Save settings');

  await alerts(page, 'Someone else has changed a list that you edited too.');
  assert.deepEqual(await other.settingsOf(board, 'windows { every }'), {
    windows: [{ every: null }, { every: 'WEEK' }],
  });
});

test('a slow double click on Hide hides', async (t) => {
  const page = await openUser(t, 'twice', { user: { name: 'Twice' } });
  await page.getByRole('button', { name: 'Hide' }).hover();
  const click = async (clickCount) => {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
  };
  const mutations = [];
  page.on('request', (request) => request.postData()?.includes('hideUser') && mutations.push(request));

  await click(1);
  await page.getByRole('button', { name: 'Show', exact: true }).hover();
  await click(2);

  await press(page, 'Edit');
  await page.getByRole('dialog').waitFor();
  assert.equal(mutations.length, 1);
});

test('a second Enter copies a token’s secret, and Escape during a slow save does not lose it', async (t) => {
  const page = await world.openConsole(t, 'tokens');
  await press(page, 'New token');
  const release = await holdMutation(page);
  await page.getByLabel('Label').press('Enter');
  await page.keyboard.press('Escape');
  await hasTexts(page.getByRole('dialog'), []);
  release();

  await page.getByRole('group', { name: 'Secret' }).waitFor();
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').getByRole('button', { name: 'Copied' }).waitFor();
});

test('an error that comes after Escape brings the form back as it was', async (t) => {
  await world.board({ taken: 1 });
  const page = await world.openConsole(t, 'users');
  await press(page, 'New user');
  await fillIn(page, { Id: 'taken', Name: 'Newcomer' });
  const release = await holdMutation(page);
  await press(page, 'Save user');
  await page.keyboard.press('Escape');
  await hasTexts(page.getByRole('dialog'), []);

  release();

  await alerts(page, 'There is already a user "taken". Choose another id.');
  assert.equal(await page.getByRole('dialog').getByLabel('Name').inputValue(), 'Newcomer');
});

test('an invalid field blocks a form by name while it shows, and not once it is hidden', async (t) => {
  const page = await world.openConsole(t, 'new-board');
  await page.getByLabel('Keep best').check();
  await fillIn(page, { Id: ' trimmed ', Kind: 'Rolling', Length: '-1', 'Least value': 'many' });
  await press(page, 'Create board');
  await alerts(page, /^Length: /);
  await fillIn(page, { Kind: 'Daily' });
  await press(page, 'Create board');
  await alerts(page, 'Least value: Write a number such as 12,345.60.');

  await page.getByLabel('Keep best').uncheck();
  await press(page, 'Create board');

  await hasTexts(page.locator('h1'), ['trimmed']);
  assert.deepEqual(await other.settingsOf('trimmed', 'players { operators }'), { players: null });
});

test('refusals name the form’s fields, and leave users’ own words alone', async (t) => {
  const page = await world.openConsole(t, 'new-board');
  await fillIn(page, { Id: 'default' });
  await press(page, 'Create board');
  await hasTexts(page.getByRole('alert'), ['There is already a board "default". Choose another id.']);

  await fillIn(page, { Id: 'brief', Key: 'keepEvents', Kind: 'Rolling', 'Keep events for': '1' });
  await press(page, 'Create board');
  await hasTexts(page.getByRole('alert'), [
    '“Keep events for” is shorter than the rolling window "keepEvents".',
  ]);
});

test('keeping events for less time asks first, and keeping them longer does not', async (t) => {
  const board = await world.board({ mia: 1 });
  const kept = async () => (await other.settingsOf(board, 'keepEvents')).keepEvents;
  const page = await world.openConsole(t, `settings?board=${board}`);
  await fillIn(page, { 'Keep events for': '7' });
  await press(page, 'Save settings');
  await page.getByText('Every event older than 7 days is erased').waitFor();
  await press(page, 'Cancel');
  assert.equal(await kept(), null);

  await press(page, 'Save settings');
  await press(page, 'Save and erase');
  await becomes(kept, 'P7D');

  await page.reload();
  await fillIn(page, { 'Keep events for': '30' });
  await press(page, 'Save settings');
  await becomes(kept, 'P30D');
});

test('a token’s form suggests boards, attributes and segments, and refuses those that are unknown', async (t) => {
  const board = await other.salesBoard();
  const page = await world.openConsole(t, 'tokens');
  await press(page, 'New token');
  await fillIn(page, { Boards: `${board}, slaes` });
  await press(page, 'Create token');
  await alerts(page, 'There is no board “slaes”.');
  assert.equal(await page.locator(`option[value="${board}, default"]`).count(), 1);

  await fillIn(page, { Boards: board });
  await press(page, 'Add segment limit');
  await suggests(page, 'Attribute', ['region']);
  await fillIn(page, { Attribute: 'regoin', Value: 'east' });
  await press(page, 'Create token');
  await alerts(page, 'None of these boards is segmented by “regoin”. They have: region.');

  await fillIn(page, { Attribute: 'region ', Value: 'East' });
  await press(page, 'Create token');
  await alerts(page, 'No score was found in the region “East”. There are scores in: west, east.');

  await fillIn(page, { Value: 'east ' });
  await suggests(page, 'Value', ['west', 'east']);
  await press(page, 'Create token');
  const secret = await page.getByRole('group', { name: 'Secret' }).locator('pre').textContent();
  const { viewer } = await world.server.as(secret).query('{ viewer { segments { attribute value } } }');
  assert.deepEqual(viewer.segments, [{ attribute: 'region', value: 'east' }]);
});

test('a token for a player who does not exist yet takes a second press', async (t) => {
  const page = await world.openConsole(t, 'tokens');
  await press(page, 'New token');
  await fillIn(page, { Role: 'Player', 'User id': 'nobody' });
  await press(page, 'Create token');
  await alerts(page, 'There is no user “nobody” yet.');
  await press(page, 'Create token');
  await page.getByRole('group', { name: 'Secret' }).waitFor();
});

test('players’ limits are typed in the format that the form has', async (t) => {
  const page = await world.openConsole(t, 'new-board');
  await page.getByLabel('Keep best').check();
  await fillIn(page, { Id: 'laps', 'Least value': '0:45.000', Format: 'Time, from milliseconds' });
  await press(page, 'Create board');
  await hasTexts(page.locator('h1'), ['laps']);
  assert.deepEqual(await other.settingsOf('laps', 'players { minValue }'), { players: { minValue: 45_000 } });
});

test('a window that was removed from the form stays out when a colleague edits the board', async (t) => {
  const board = await world.board({}, { windows: [{ key: 'all' }, { key: 'day', every: 'DAY' }] });
  const page = await world.openConsole(t, `settings?board=${board}`);
  const witness = await world.openConsole(t, `ranking?board=${board}`);
  await press(page.getByRole('group', { name: 'window', exact: true }).last(), 'Remove');
  await witness.getByLabel('Find a user').fill('half typ');

  await other.updateBoard(board, { title: 'Edited' });
  await hasTexts(witness.locator('h1'), ['Edited']);
  assert.equal(await witness.locator('input:focus').inputValue(), 'half typ');
  await press(page, 'Save settings');

  await becomes(() => other.settingsOf(board, 'title windows { key }'), {
    title: 'Edited',
    windows: [{ key: 'all' }],
  });
});
