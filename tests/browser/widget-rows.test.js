// Which rows the widget shows, when it has to put several live queries together.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  becomes,
  hasTexts,
  inRegion,
  reachesState,
  setAttributes,
  showsRows,
  tapSockets,
  testInBoth,
  useWorld,
} from './support.js';

const world = useWorld();
const FIVE = { a: 50, b: 40, c: 30, d: 20, e: 10 };

async function openTapped(t, board, attributes) {
  const page = await world.newPage(t);
  await tapSockets(page);
  await page.clock.install();
  await world.visit(page, `<rankwire-board board="${board}" ${attributes}></rankwire-board>`);
  return page;
}

for (const ties of ['EARLIEST', 'SHARED', 'DENSE']) {
  test(`with ${ties} ties, no two rows share a rank while the top lags`, async (t) => {
    const board = await world.board(FIVE, { ties });
    const page = await openTapped(t, board, 'rows="2" highlight="e"');
    await showsRows(page, ['1 a 50', '2 b 40', '4 d 20', '5 e 10']);

    await page.evaluate('hold("top")');
    await world.add(board, 'e', 35);
    await showsRows(page, ['1 a 50', '2 b 40']);
    await page.evaluate('release()');
    await showsRows(page, ['1 a 50', '2 e 45']);
  });
}

testInBoth('no two rows share a rank while the pinned rows lag', async (t) => {
  const board = await world.board(FIVE);
  const page = await openTapped(t, board, 'rows="2" highlight="c"');
  await showsRows(page, ['1 a 50', '2 b 40', '3 c 30', '4 d 20']);

  await page.evaluate('hold("around")');
  await world.add(board, 'e', 90);
  await showsRows(page, ['1 e 100', '2 a 50', '3 c 30', '4 d 20']);
  await page.evaluate('release()');
  await showsRows(page, ['1 e 100', '2 a 50', '3 b 40', '4 c 30', '5 d 20']);
});

test('a user who enters the top keeps their row while the top catches up', async (t) => {
  const board = await world.board(FIVE);
  const page = await openTapped(t, board, 'rows="2" highlight="e"');
  const before = ['1 a 50', '2 b 40', '4 d 20', '5 e 10'];
  await showsRows(page, before);
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await page.evaluate('hold("top"), received.length = 0');

  await world.add(board, 'e', 35);
  await becomes(() => page.evaluate('received.toSorted()'), ['around', 'top']);
  await page.clock.runFor(200);
  await showsRows(page, before);
  await page.evaluate('release()');
  await page.clock.runFor(50);
  await showsRows(page, ['1 a 50', '2 e 45']);
});

testInBoth('scores of 0 can be left out, and those below them take their rows', async (t) => {
  const board = await world.board({ a: '0.001', b: 0, c: 0, d: 0, e: '-0.001', f: -2, g: -3 });
  const page = await world.openWidget(t, board, 'rows="3" zeros="hide"');
  await showsRows(page, ['1 a 0.001', '5 e -0.001', '6 f -2.000']);
  await hasTexts(page.locator('[part=count]'), ['4 ranked']);

  await world.add(board, 'c', 5);
  await world.add(board, 'a', '-0.001');
  await showsRows(page, ['1 c 5.000', '5 e -0.001', '6 f -2.000']);

  await setAttributes(page, { rows: '1', highlight: 'e' });
  await showsRows(page, ['1 c 5.000', '5 e -0.001', '6 f -2.000']);
  await hasTexts(page.locator('.gap [part=name]'), ['e']);
  await setAttributes(page, { highlight: 'd' });
  await showsRows(page, ['1 c 5']);
  await setAttributes(page, { rows: '2', highlight: null, zeros: null });
  await showsRows(page, ['1 c 5', '2 b 0']);
});

test('zeros that lead a lowest-first board hide nobody else', async (t) => {
  const board = await world.board({ a: 0, b: 0, c: 0 }, { order: 'LOWEST_FIRST', decimals: 0 });
  const page = await world.openWidget(t, board, 'rows="2" zeros="hide"');
  await reachesState(page, 'empty');

  await world.add(board, 'a', 7);
  await showsRows(page, ['3 a 7']);
  await world.add(board, 'b', -1);
  await showsRows(page, ['1 b -1', '3 a 7']);

  await setAttributes(page, { board: 'missing' });
  await reachesState(page, 'refused');
});

test('totals of 0 can be left out', async (t) => {
  const board = await world.board({}, { segmentBy: ['region'] });
  for (const [region, score] of Object.entries({ east: 4, north: 0, south: -1, west: -2 }))
    await world.add(board, region, score, inRegion(region, region));
  const page = await world.openWidget(t, board, 'rows="2" totals="region" zeros="hide"');
  await showsRows(page, ['1 east 4', '3 south -1']);
  assert.equal(await page.locator('[part=count]').textContent(), '3 ranked');
});
