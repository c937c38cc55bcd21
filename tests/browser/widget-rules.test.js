// The widget shows averages, and follows its board's rules as they change.
import { test } from 'node:test';
import { colleague, lastMonth, MONTHLY } from './console-support.js';
import { hasTexts, inRegion, reachesState, setAttributes, showsRows, useWorld } from './support.js';

const world = useWorld();
const { salesBoard, updateBoard } = colleague(world);

test('`by` ranks segments by their average, live', async (t) => {
  const board = await salesBoard({ visibility: 'PUBLIC' });
  const page = await world.openWidget(t, board, 'totals="region" by="average"');
  await showsRows(page, ['1 west 70', '2 east 40']);

  await world.add(board, 'bo', 50, inRegion('Bo', 'east'));

  await showsRows(page, ['1 west 70', '2 east 45']);
  await hasTexts(page.locator('[part=scope]'), ['Average by region']);
  await setAttributes(page, { by: 'sum' });
  await showsRows(page, ['1 east 90', '2 west 70']);
});

test('the leaders and a pinned user follow a new order and tie rule', async (t) => {
  const board = await world.board({ a: 9, b: 7, c: 7, d: 1 });
  const page = await world.openWidget(t, board, 'rows="1" highlight="c" neighbours="0"');
  await showsRows(page, ['1 a 9', '3 c 7']);

  await updateBoard(board, { order: 'LOWEST_FIRST', ties: 'DENSE' });

  await showsRows(page, ['1 d 1', '2 c 7']);
});

test('without zeros, it follows fewer decimals and then more', async (t) => {
  const board = await world.board({ gain: 2, none: 0, loss: -1 });
  const page = await world.openWidget(t, board, 'zeros="hide"');
  await showsRows(page, ['1 gain 2', '3 loss -1']);

  await updateBoard(board, { decimals: 0, order: 'LOWEST_FIRST' });
  await showsRows(page, ['1 loss -1', '3 gain 2']);

  await updateBoard(board, { decimals: 4 });
  await world.add(board, 'none', 0.0001);
  await showsRows(page, ['1 loss -1.0000', '2 none 0.0001', '3 gain 2.0000']);
});

test('it follows a new first window, and one that it names as that goes and comes back', async (t) => {
  const board = await world.board({ mia: 5 });
  await world.add(board, 'mia', 2, { at: lastMonth() });
  const page = await world.openWidget(t, board);
  await showsRows(page, ['1 mia 7']);

  await updateBoard(board, { windows: MONTHLY.toReversed() });
  await showsRows(page, ['1 mia 5']);
  await page.locator('[part=countdown]').getByText(/left$/).waitFor();

  await setAttributes(page, { window: 'all' });
  await showsRows(page, ['1 mia 7']);
  await updateBoard(board, { windows: [MONTHLY[1]] });
  await reachesState(page, 'refused');
  await updateBoard(board, { windows: MONTHLY });
  await showsRows(page, ['1 mia 7']);
});
