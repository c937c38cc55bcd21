// The widget in other languages.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { TcpProxy } from '../support/proxy.js';
import { ROOT } from '../support/server.js';
import { hasTexts, HOSTILE, inRegion, reachesState, setAttributes, useWorld } from './support.js';

const world = useWorld();
const GUIDE = readFileSync(path.join(ROOT, 'docs/widget.md'), 'utf8');

/** Waits until the widget's texts, seen or only heard, are these. Rows and blank parts are left out. */
function says(page, expected) {
  const parts = ['heading', 'scope', 'countdown', 'notice', 'count', 'status'].map(
    (part) => `[part=${part}]`,
  );
  const texts = page.locator([...parts, '[role=columnheader]:visible', '[aria-live]'].join());
  return hasTexts(texts.filter({ hasText: /./ }), expected);
}

test('every word can be replaced, under the name that the guide gives it', async (t) => {
  const section = GUIDE.split('\n## ').find((text) => text.startsWith('Other languages'));
  const names = [...section.matchAll(/^\| `(\w+)` \|/gm)].map(([, name]) => name);
  const words = JSON.stringify(Object.fromEntries(names.map((name) => [name, `<${name}>`])));
  const board = await world.board(
    {},
    { title: 'T', segmentBy: ['region'], windows: [{ key: 'y', every: 'YEAR' }] },
  );
  await world.add(board, 'mia', 1, inRegion('Mia', 'east'));
  const proxy = await TcpProxy.start(world.server.url);
  t.after(() => proxy.stop());
  proxy.stall();
  const page = await world.openWidget(t, '', `server="${proxy.url}" words='${words}'`);
  await says(page, ['<leaderboard>', '<loading>']);
  proxy.cut();
  await says(page, ['<leaderboard>', '<offline>', '<reconnecting>']);

  await setAttributes(page, { server: null, board, window: 'y', totals: 'region', highlight: 'east' });
  const table = ['<rank>', '<name>', '<score>', '<ranked>'];
  await says(page, ['T', '<window> · <totals>', '<timeLeft>', ...table, '<live>', '<announcement>']);
  await hasTexts(page.locator('[part=detail]'), ['<members>']);
  await setAttributes(page, { by: 'average' });
  await hasTexts(page.locator('[part=scope]'), ['<window> · <averages>']);

  const { secret } = await world.token({ role: 'READER', boards: [board] });
  const hidden = await world.board({}, { visibility: 'PRIVATE' });
  await setAttributes(page, { window: null, totals: null, by: null, heading: 'T' });
  // It would keep its text for ten seconds.
  await page.locator('[aria-live]').evaluate((announcement) => announcement.remove());
  for (const [attributes, expected] of [
    [
      { board: await world.board({}, { opensAt: '2999-01-01T00:00:00Z' }) },
      ['<opensIn>', '<empty>', '<live>'],
    ],
    [
      { board: await world.board({}, { closesAt: '2001-01-01T00:00:00Z' }) },
      ['<ended>', '<empty>', '<live>'],
    ],
    [{ board: hidden }, ['<refused><needsToken>']],
    [{ token: secret }, ['<refused><forbidden>']],
    [{ board, totals: 'unknown' }, ['<totals>', '<refused><reason>']],
    [{ totals: null, stage: 'unknown' }, ['<stage>', '<refused><reason>']],
  ]) {
    await setAttributes(page, attributes);
    await says(page, ['T', ...expected]);
  }
});

test('words take values and plurals, and those that are missing or unusable stay English', async (t) => {
  const board = await world.board({ mia: 3, zoe: 2, kai: 1 }, { title: 'T' });
  const words = JSON.stringify({
    ranked: { one: '{count} gracz', few: '{count} gracze', other: '{count} graczy' },
    announcement: '{name}: miejsce {rank} {constructor}',
    rank: 7,
    name: null,
  });
  const page = await world.openWidget(t, board, `locale="pl" highlight="zoe" words='${words}'`);
  await says(page, ['T', 'Rank', 'Name', 'Score', '3 gracze', 'Live', 'zoe: miejsce 2 {constructor}']);

  for (const name of ['ana', 'bo']) await world.add(board, name, 1, { user: { name } });
  await hasTexts(page.locator('[part=count]'), ['5 graczy']);
  for (const unusable of ['{"live":', 'null', '"text"']) {
    await setAttributes(page, { words: unusable });
    assert.equal(await page.locator('[part=count]').textContent(), '5 ranked');
  }
});

test('the embed page takes words, as text, and a direction from its query', async (t) => {
  const words = JSON.stringify({ empty: HOSTILE, live: 'חי' });
  const query = new URLSearchParams({ words, locale: 'he', dir: 'rtl', zeros: 'hide', heading: 'T' });
  const page = await world.newPage(t);
  await page.goto(`${world.server.url}/embed/${await world.board({ mia: 0 })}?${query}`);

  await reachesState(page, 'empty');
  await says(page, ['T', HOSTILE, 'חי']);
  assert.equal(await page.locator('img').count(), 0);
  assert.equal(await page.locator('html').getAttribute('lang'), 'he');
  assert.equal(await page.locator('[part=card]').evaluate((card) => getComputedStyle(card).direction), 'rtl');
});
