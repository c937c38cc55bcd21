// Bans, locked names, merges and guests in the console.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agree, alerts, colleague, reviewSettings } from './console-support.js';
import { becomes, fillIn, hasTexts, HOSTILE, press, useWorld } from './support.js';

const world = useWorld();
const { saveUser, scoreOf, settingsOf, updateBoard, userOf } = colleague(world);

const hasBadges = (page, expected) => hasTexts(page.locator('.page-header .badge'), expected);
const erase = (id) => world.server.query('mutation ($id: ID!) { removeUser(id: $id) }', { id });
const guestsBox = (page) => page.getByRole('checkbox', { name: 'Admit guests' });

test('a ban stops a user’s scores until it is lifted, and outlives their erasure', async (t) => {
  const board = await world.board({ cheat: 9 });
  const page = await world.openConsole(t, `user?id=cheat&board=${board}`);
  const ban = async () => {
    await press(page, 'Ban…');
    await agree(page, 'Ban user');
    await hasBadges(page, ['Banned']);
  };

  await ban();
  await hasTexts(page.getByRole('button', { name: /^(Show|Hide|Adjust score)$/ }), []);
  await assert.rejects(world.add(board, 'cheat', 1), /banned/);
  await press(page, 'Lift ban');
  await hasBadges(page, []);
  await becomes(() => scoreOf(board, 'cheat'), 9);

  await ban();
  await press(page, 'Erase…');
  await page.getByRole('dialog').getByText('The ban stays').waitFor();
  await fillIn(page, { 'Type the id to confirm': 'cheat' });
  await agree(page, 'Erase user');
  await hasTexts(page.locator('h1'), ['Users']);
  await assert.rejects(saveUser('cheat', { name: 'Back' }), /banned/);

  await page.goBack();
  await press(page, 'Lift any ban');
  await page.getByText('The ban on “cheat” is lifted.').waitFor();
  await press(page, 'Lift any ban');
  await page.getByText('There is no ban on “cheat”.').waitFor();
  await saveUser('cheat', { name: 'Back' });
});

test('a guest is renamed and locked in one step, and the list of users says so', async (t) => {
  const board = await world.board({}, { players: { operators: ['BEST'], guests: true } });
  await world.server.query('mutation { signInGuest(name: "Rude") { secret } }');
  const page = await world.openConsole(t, `users?search=Rude&board=${board}`);
  await page.getByRole('link', { name: 'Rude' }).click();
  await hasBadges(page, ['Guest']);

  await press(page, 'Edit');
  await fillIn(page, { Name: 'Polite' });
  await page.getByRole('checkbox', { name: 'Lock the name' }).check();
  await agree(page, 'Save user');
  await hasBadges(page, ['Name locked', 'Guest']);
  await press(page, 'Unlock name');
  await hasBadges(page, ['Guest']);
  await press(page, 'Lock name');
  await hasBadges(page, ['Name locked', 'Guest']);

  await page.goto(`${world.server.url}/#/users?search=Polite`);
  await hasTexts(page.getByRole('row', { name: 'Polite' }).locator('.badge'), ['Name locked', 'Guest']);
});

test('a user is merged only into another who exists, whose page then opens', async (t) => {
  const board = await world.board({ old: 5, kept: 7, brief: 1 });
  await saveUser('kept', { name: HOSTILE });
  const page = await world.openConsole(t, `user?id=old&board=${board}`);
  const choose = async (id) => {
    await fillIn(page, { 'User who remains': id });
    await press(page, 'Continue');
  };
  const confirm = async () => {
    await fillIn(page, { 'Type the id to confirm': 'old' });
    await press(page, 'Merge users');
  };

  await press(page, 'Merge…');
  await choose('old');
  await alerts(page, 'That is the same user.');
  await choose('kpet');
  await alerts(page, 'No user has the id “kpet”');
  await choose('brief');
  await page.getByText('brief (brief) remains').waitFor();
  await erase('brief');
  await confirm();
  await alerts(page, 'No user has the id “brief”');
  await agree(page, 'Cancel');
  assert.deepEqual([await userOf('kpet'), await userOf('brief')], [null, null]);

  await press(page, 'Merge…');
  await choose('kept');
  await page.getByText(`${HOSTILE} (kept) remains`).waitFor();
  await confirm();
  await hasTexts(page.locator('h1 bdi'), [HOSTILE]);
  await hasTexts(page.locator('.tile strong'), ['12']);
  await becomes(() => userOf('old'), null);
});

test('a writer limited to one board is offered no ban, lock or merge', async (t) => {
  const board = await world.board({ nia: 1 });
  const { secret } = await world.token({ role: 'WRITER', boards: [board] });
  const page = await world.openConsole(t, `user?id=nia&board=${board}`, secret);
  await hasTexts(page.locator('h1 bdi'), ['nia']);
  await hasTexts(page.locator('.page-header button'), []);

  await page.goto(`${world.server.url}/#/user?id=nobody`);
  await hasTexts(page.locator('main button'), ['Try again']);
});

test('admitting guests says what follows before it is saved, and keeps the other rules', async (t) => {
  const board = await world.board({}, { visibility: 'PRIVATE', players: { operators: ['BEST'], maxValue: 50 } });
  const players = async () => (await settingsOf(board, 'players { guests maxValue }')).players;
  const page = await world.openConsole(t, `settings?board=${board}`);
  const isRedrawn = () => page.locator('main form[data-edited]').waitFor({ state: 'detached' });

  await guestsBox(page).check();
  const dialog = await reviewSettings(page);
  await dialog.getByText(/Anyone on the internet .* even if it is private/).waitFor();
  assert.deepEqual(await players(), { guests: false, maxValue: 50 });
  await agree(page, 'Admit guests');
  assert.deepEqual(await players(), { guests: true, maxValue: 50 });
  await isRedrawn();
  assert.ok(await guestsBox(page).isChecked());

  await updateBoard(board, { players: { guests: false } });
  await becomes(() => guestsBox(page).isChecked(), false);
});

test('a new board admits guests, and then stops', async (t) => {
  const players = async () => (await settingsOf('open', 'players { guests }')).players;
  const page = await world.openConsole(t, 'new-board');
  await fillIn(page, { Id: 'open' });
  await page.locator('[type=checkbox][value=BEST]').check();
  await guestsBox(page).check();
  await press(page, 'Create board');
  await agree(page, 'Admit guests');
  assert.deepEqual(await players(), { guests: true });

  await page.getByRole('link', { name: 'Settings' }).click();
  await guestsBox(page).uncheck();
  await press(page, 'Save settings');
  await becomes(players, { guests: false });
});
