// The widget as one player's league group.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { endSeason, leagueBoard, playInSilver } from './league-support.js';
import { hasTexts, HOSTILE, reachesState, setAttributes, showsRows, useWorld } from './support.js';

const world = useWorld();

test('a group waits for its user’s first score, and follows them into the next tier', async (t) => {
  const board = await leagueBoard(world, { bob: 5 });
  const page = await world.openWidget(t, board, 'group-of="ann" prizes="show"');
  const header = page.locator('[part=scope], [part=countdown]');
  await reachesState(page, 'waiting');
  await hasTexts(page.locator('[part=notice]'), ['Score to join a group']);

  await world.add(board, 'ann', 9, { user: { name: 'ann' } });
  await showsRows(page, ['1 ann 9', '2 bob 5']);
  await hasTexts(header, ['Bronze', '']);
  await hasTexts(page.locator('[part=prize]'), ['A mug', '']);
  await hasTexts(page.locator('[part~=highlight] [part=name]'), ['ann']);

  await endSeason(world, board);
  await reachesState(page, 'waiting');
  await world.add(board, 'bob', 7);
  await world.add(board, 'ann', 2);
  await showsRows(page, ['1 ann 2']);
  await hasTexts(header, ['Silver', '']);

  await setAttributes(page, { 'periods-ago': '1' });
  await showsRows(page, ['1 ann 9', '2 bob 5']);
  await hasTexts(page.locator('[part=countdown]'), ['Final']);
});

test('zones are named in words, and move with the ranks', async (t) => {
  const board = await leagueBoard(world);
  await playInSilver(world, board, { cat: 9, dan: 5, eve: 1 });
  const page = await world.newPage(t);
  const words = encodeURIComponent('{"relegation": "Abstieg"}');
  await page.goto(`${world.server.url}/embed/${board}?group-of=eve&words=${words}`);
  await hasTexts(page.locator('[part=zone]'), ['Promotion zone', '', 'Abstieg']);
  await page.getByRole('row', { name: /eve.*Abstieg/ }).waitFor();
  await hasTexts(page.locator('[aria-live]'), ['eve: rank 3, Abstieg']);

  await world.add(board, 'eve', 20);

  await hasTexts(page.locator('[part~=promotion] [part=name]'), ['eve']);
  await hasTexts(page.locator('[part~=relegation] [part=name]'), ['dan']);
});

test('the time left ticks even before the user has a group, and a tier’s name stays text', async (t) => {
  const league = { tiers: [{ name: HOSTILE }] };
  const board = await world.board({}, { windows: [{ key: 'year', every: 'YEAR' }], league });
  const page = await world.newPage(t);
  const end = Date.UTC(new Date().getUTCFullYear() + 1, 0);
  await page.clock.setFixedTime(end - 30_000);
  await world.visit(page, `<rankwire-board board="${board}" group-of="fay"></rankwire-board>`);
  await reachesState(page, 'waiting');
  const countdown = page.locator('[part=countdown]');
  assert.match(await countdown.textContent(), /30.* left$/);
  await page.clock.setFixedTime(end - 20_000);
  await countdown.getByText(/20.* left$/).waitFor();

  await world.add(board, 'fay', 1, { user: { name: 'fay' } });

  await hasTexts(page.locator('[part=scope]'), [HOSTILE]);
});
