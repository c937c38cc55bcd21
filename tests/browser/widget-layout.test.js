// How the widget fits a narrow column, a right-to-left page, and the frame of an overlay.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/process.js';
import { TcpProxy } from '../support/proxy.js';
import { becomes, hasTexts, reachesState, setAttributes, testInBoth, useWorld } from './support.js';

const world = useWorld();
const LONG_NAME = 'Hattie Hedgehog-Featherstonehaugh';

function players(count) {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`Player ${index}`, 900 - index]));
}

testInBoth('in a sidebar the avatars give way to the names, which have a tooltip', async (t) => {
  const board = await world.board({ [LONG_NAME]: '17805.84', Bo: 5 }, { title: LONG_NAME });
  const page = await world.openWidget(t, board, 'format="money" style="width: 500px"');
  const avatars = () => page.locator('[part=avatar]:visible').count();
  const name = page.locator('[part=name]').first();
  const nameIsReadable = () => eventually(async () => (await name.boundingBox()).width >= 56);
  await becomes(avatars, 2);

  await setAttributes(page, { style: 'width: 250px' });
  await becomes(avatars, 0);
  await nameIsReadable();
  assert.equal(await name.getAttribute('title'), LONG_NAME);
  assert.equal(await page.locator('[part=heading]').getAttribute('title'), LONG_NAME);

  await setAttributes(page, { format: 'number', unit: 'experience points' });
  await nameIsReadable();
  const score = await page.locator('[part=score]').first().boundingBox();
  assert.ok(score.x + score.width < 258, 'the score is whole');

  await setAttributes(page, { unit: null, style: 'width: 500px' });
  await becomes(avatars, 2);
});

test('in a sidebar, names that fit keep their avatars', async (t) => {
  const page = await world.openWidget(t, await world.board({ mia: 30, zoe: 20 }), 'style="width: 250px"');
  await reachesState(page, 'live');
  assert.equal(await page.locator('[part=avatar]:visible').count(), 2);
});

/** An element's characters as they stand on the screen, from left to right. */
function leftToRight(element) {
  const letters = [];
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const [index, letter] of [...texts.currentNode.data].entries()) {
      const range = new Range();
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + 1);
      letters.push({ letter, x: range.getBoundingClientRect().x });
    }
  }
  letters.sort((one, other) => one.x - other.x);
  return letters.map(({ letter }) => letter).join('');
}

testInBoth('on a right-to-left page, signs, units and English words keep their order', async (t) => {
  const board = await world.board({ mia: -14 }, { closesAt: '2999-01-01T00:00:00Z' });
  const page = await world.newPage(t);
  await world.visit(page, `<body dir="rtl"><rankwire-board board="${board}"></rankwire-board>`);
  const seen = (part) => page.locator(`[part=${part}]`).evaluate(leftToRight);

  await becomes(() => seen('score'), '-14');
  assert.equal(await seen('count'), '1 ranked');
  assert.match(await seen('countdown'), /^[\d,]+d \d+h left$/);
  for (const [attributes, expected] of [
    [{ unit: 'pts' }, '-14 pts'],
    [{ unit: 'ש' }, 'ש -14'],
    [{ unit: null, format: 'money' }, '-$14.00'],
    [{ format: 'time' }, '-0:14'],
  ]) {
    await setAttributes(page, attributes);
    await becomes(() => seen('score'), expected);
  }
});

/** Waits until `count` elements lie wholly in the window, and returns their boxes. */
function boxesInFrame(locator, count) {
  const inFrame = (elements) =>
    elements
      .map((element) => element.getBoundingClientRect().toJSON())
      .filter((box) => box.height && box.x >= 0 && box.y >= 0)
      .filter((box) => box.right <= innerWidth && box.bottom <= innerHeight);
  return eventually(async () => {
    const boxes = await locator.evaluateAll(inFrame);
    assert.equal(boxes.length, count);
    return boxes;
  });
}

testInBoth('an overlay shows every row in any frame, as large as the frame allows', async (t) => {
  const page = await world.newPage(t);
  await page.goto(`${world.server.url}/embed/${await world.board(players(10))}?mode=overlay`);
  for (const [width, height, leastRowHeight] of [
    [800, 600, 45],
    [3840, 2160, 165],
    [1920, 200, 40],
    [300, 1000, 36],
    [160, 90, 7],
  ]) {
    await page.setViewportSize({ width, height });
    await eventually(async () => {
      const boxes = await boxesInFrame(page.locator('[part~=row]'), 10);
      const rowHeight = Math.min(...boxes.map((box) => box.height));
      assert.ok(rowHeight >= leastRowHeight, `rows of ${rowHeight} px in ${width} × ${height}`);
    });
  }
});

test('an overlay makes room for pinned rows, and a screen for many', async (t) => {
  const board = await world.board(players(40));
  const page = await world.newPage(t, { viewport: { width: 800, height: 600 } });
  await page.goto(`${world.server.url}/embed/${board}?mode=overlay&highlight=Player 30&neighbours=3`);
  await boxesInFrame(page.locator('[part~=row]'), 17);

  await page.setViewportSize({ width: 1920, height: 1080 });
  await page.goto(`${world.server.url}/embed/${board}?mode=screen&rows=40`);
  await eventually(async () => (await boxesInFrame(page.locator('[part~=row]'), 40))[0].height > 40);
});

test('an overlay says when it is offline, and only then', async (t) => {
  const proxy = await TcpProxy.start(world.server.url);
  t.after(() => proxy.stop());
  const page = await world.newPage(t, { viewport: { width: 800, height: 600 } });
  await page.goto(`${proxy.url}/embed/${await world.board(players(10))}?mode=overlay`);
  const status = page.locator('[part=status]:visible');
  await reachesState(page, 'live');
  await hasTexts(status, []);

  proxy.cut();
  await hasTexts(status, ['Reconnecting…']);
  await boxesInFrame(page.locator('[part~=row], [part=status]'), 11);
  proxy.restore();
  await hasTexts(status, []);
});
