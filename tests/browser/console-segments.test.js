// Users in several segments, and segments ranked by their average.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { alerts, colleague, ranks } from './console-support.js';
import { becomes, fillIn, hasTexts, inRegion, press, showsRows, useWorld } from './support.js';

const world = useWorld();
const other = colleague(world);

const inCategories = (...values) => ({ attributes: [{ name: 'category', values }] });

async function openProduct(t, id, ...categories) {
  const board = await world.board({}, { segmentBy: ['category'] });
  await world.add(board, id, 10, { user: { name: 'Lamp', ...inCategories(...categories) } });
  return world.openConsole(t, `user?id=${id}&board=${board}`);
}

function hasCategories(id, ...values) {
  const query = 'query ($id: ID!) { user(id: $id) { attributes { name values } } }';
  return becomes(async () => (await world.server.query(query, { id })).user, inCategories(...values));
}

test('every value of an attribute is shown, and outlasts an edit of the name and a new score', async (t) => {
  const page = await openProduct(t, 'kept', 'garden', 'home, office');
  await hasTexts(page.locator('.page-header .badge'), ['category: garden', 'category: home, office']);
  await hasTexts(page.locator('.tile .lines span'), ['Rank 1 in garden', 'Rank 1 in home, office']);

  await press(page, 'Edit');
  await fillIn(page, { Name: 'Lantern' });
  await press(page, 'Save user');
  await hasTexts(page.locator('h1 bdi'), ['Lantern']);
  await press(page, 'Adjust score');
  await fillIn(page, { Value: '1' });
  await page.getByText('Lantern (category: garden + home, office)').waitFor();
  await press(page, 'Save score');

  await page.getByText('Lantern now has 11').waitFor();
  await hasCategories('kept', 'garden', 'home, office');
});

test('values are added and removed one by one, but one has to stay', async (t) => {
  const page = await openProduct(t, 'edited', 'garden', 'home');
  await press(page, 'Edit');
  await fillIn(page, { Value: '', 'Value 2': '' });
  await press(page, 'Save user');
  await alerts(page, /^Value:/);

  await press(page, 'Add value');
  await page.keyboard.type('toys');
  await fillIn(page, { 'Value 2': 'home' });
  await press(page, 'Save user');

  await hasCategories('edited', 'home', 'toys');
  await hasTexts(page.locator('.tile .lines span'), ['Rank 1 in home', 'Rank 1 in toys']);
});

test('a value that a colleague has added meanwhile is not dropped', async (t) => {
  const page = await openProduct(t, 'shared', 'garden');
  await press(page, 'Edit');
  await fillIn(page, { Value: 'home' });
  await other.saveUser('shared', inCategories('garden', 'toys'));

  await press(page, 'Save user');

  await alerts(page, 'Someone else has changed a list that you edited too.');
  await hasCategories('shared', 'garden', 'toys');
});

test('segments are ranked by their average, in the ranking and in the embed code', async (t) => {
  const board = await other.salesBoard({ visibility: 'PUBLIC' });
  await world.add(board, 'bo', 45, inRegion('Bo', 'east'));
  const page = await world.openConsole(t, `ranking?board=${board}`);
  await fillIn(page, { Rank: 'Averages by region' });
  await ranks(page, ['1 west 70.0', '2 east 42.5']);
  await page.reload();
  await hasTexts(page.locator('th'), ['Rank', 'Segment', 'Average', 'Members']);

  await page.getByRole('link', { name: 'Embed' }).click();
  await page.getByRole('heading', { name: 'Options' }).waitFor();
  await fillIn(page, { Rank: 'Averages by region' });
  await showsRows(page.getByRole('region', { name: 'Preview' }), ['1 west 70.0', '2 east 42.5']);
  const address = await page.getByRole('group', { name: 'On a big screen' }).locator('pre').textContent();
  assert.match(address, /totals=region&by=average/);
  await page.goto(address);
  await showsRows(page, ['1 west 70.0', '2 east 42.5']);
});
