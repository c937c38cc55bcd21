// The widget's movement, prizes, seasons and final rankings.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { becomes, hasTexts, HOSTILE, setAttributes, showsRows, testInBoth, useWorld } from './support.js';

const world = useWorld();

/** Waits until the rows say this of their movement to a screen reader. */
function moves(page, expected) {
  const read = (marks) => marks.map((mark) => mark.getAttribute('aria-label'));
  return becomes(() => page.locator('[part=movement]').evaluateAll(read), expected);
}

testInBoth('rows show their movement once the window has history and a snapshot', async (t) => {
  const board = await world.board({ mia: 5, zoe: 3, ida: 2 });
  const page = await world.openWidget(t, board, `words='{"down": "{count} runter"}'`);
  await showsRows(page, ['1 mia 5', '2 zoe 3', '3 ida 2']);
  const update = `mutation ($board: ID!) {
    updateBoard(id: $board, settings: { windows: [{ key: "all", history: { top: 4 } }] }) { id }
  }`;
  await world.server.query(update, { board });
  await world.add(board, 'ida', -1);
  await showsRows(page, ['1 mia 5', '2 zoe 3', '3 ida 1']);
  await moves(page, ['', '', '']);

  await world.mutate(board, 'takeSnapshot(board: $board)');
  await world.add(board, 'zoe', 9);
  await world.add(board, 'kai', 2, { user: { name: 'kai' } });
  // Below the places that a snapshot holds, nobody is known to be new.
  await world.add(board, 'bo', 0, { user: { name: 'bo' } });

  await moves(page, ['up 1', '1 runter', 'new', '1 runter', '']);
  await hasTexts(page.locator('[part=movement]:visible'), ['1', '1', 'new', '1']);
  await setAttributes(page, { movement: 'hide' });
  await moves(page, ['', '', '', '', '']);
});

test('a board without history is asked for no movement, and for prizes only on request', async (t) => {
  const values = [HOSTILE, 0, { label: 'Gold' }, { bonus: 5 }];
  const prizes = values.map((value, index) => ({ upToRank: index + 1, value }));
  const board = await world.board({ a: 5, b: 4, c: 3, d: 2, e: 1 }, { windows: [{ key: 'all', prizes }] });
  const page = await world.newPage(t);
  const sent = [];
  page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => sent.push(payload)));
  await page.goto(`${world.server.url}/embed/${board}`);
  await hasTexts(page.locator('[part=prize]'), ['', '', '', '', '']);
  assert.equal(sent.filter((frame) => frame.includes('subscription')).length, 2);
  assert.doesNotMatch(sent.join(), /previousRank|prize/);

  await page.goto(`${world.server.url}/embed/${board}?prizes=show`);

  await hasTexts(page.locator('[part=prize]'), [HOSTILE, '0', 'Gold', 'Prize', '']);
});

test('an open season has no countdown, the first has no start, and a final one says so', async (t) => {
  const board = await world.board({ mia: 5 }, { windows: [{ key: 'season', manual: true }] });
  const page = await world.openWidget(t, board);
  const marks = page.locator('[part=countdown], [part=status]');
  await hasTexts(marks, ['', 'Live']);

  const { endPeriod } = await world.mutate(board, 'endPeriod(board: $board) { endsAt }');
  await setAttributes(page, { 'periods-ago': '1' });
  await hasTexts(marks, ['Ended', 'Live']);
  const year = endPeriod.endsAt.slice(0, 4);
  assert.match(await page.locator('[part=scope]').textContent(), new RegExp(`^Until \\w+ \\d+, ${year}`));

  await world.mutate(board, 'finalize(board: $board, scope: { periodsAgo: 1 })');
  await hasTexts(marks, ['Final', 'Final']);
});
