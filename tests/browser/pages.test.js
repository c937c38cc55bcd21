// How the files are served, and the embed page.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Script } from 'node:vm';
import { ROOT } from '../support/server.js';
import { becomes, HOSTILE, reachesState, showsRows, useWorld } from './support.js';

const world = useWorld();
const get = (route, headers) => fetch(`${world.server.url}/${route}`, { headers });

test('the widget is a classic script of under 12 KB gzipped', async (t) => {
  const response = await get('widget.js', { 'accept-encoding': 'gzip' });
  const size = Number(response.headers.get('content-length'));
  t.diagnostic(`${size} bytes gzipped`);

  assert.equal(response.headers.get('content-encoding'), 'gzip');
  assert.ok(size > 0 && size < 12_000, `${size} bytes`);
  const source = await response.text();
  assert.doesNotThrow(() => new Script(source));
});

test('a file is gzipped only on request, and not sent again while it is unchanged', async () => {
  const plain = await get('widget.js', { 'accept-encoding': 'br, gzip;q=0' });
  assert.equal(plain.headers.get('content-encoding'), null);
  assert.match(await plain.text(), /customElements\.define/);

  const etag = plain.headers.get('etag');
  assert.equal((await get('widget.js', { 'if-none-match': `"other", ${etag}` })).status, 304);
  assert.equal((await get('', { 'if-none-match': etag })).status, 200);
});

test('every script, style sheet and image of the pages is served with its type', async () => {
  const types = {
    '.js': 'text/javascript; charset=utf-8',
    '.css': 'text/css; charset=utf-8',
    '.svg': 'image/svg+xml',
  };
  const files = readdirSync(path.join(ROOT, 'web'), { recursive: true }).filter(
    (file) => path.extname(file) in types && !/^(widget|bundles)/.test(file),
  );
  assert.ok(files.includes('console/main.js'));
  for (const file of files) {
    assert.equal((await get(`assets/${file}`)).headers.get('content-type'), types[path.extname(file)], file);
  }
});

test('the console allows no inline or foreign code, and no framing', async () => {
  const policy = (await get('')).headers.get('content-security-policy').split('; ');
  for (const rule of [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "frame-ancestors 'none'",
  ]) {
    assert.ok(policy.includes(rule), rule);
  }
});

test('the embed page works in an iframe, with options in its query and a token in its fragment', async (t) => {
  const board = `a/b ${HOSTILE}`;
  await world.server.query('mutation ($board: ID!) { createBoard(id: $board) { id } }', { board });
  for (const [name, score] of Object.entries({ mia: 3, zoe: 2, kai: 1 }))
    await world.add(board, name, score, { user: { name } });
  const { secret } = await world.token({ role: 'READER', boards: [board] });
  const page = await world.newPage(t);
  const address = `${world.server.url}/embed/${encodeURIComponent(board)}?rows=2&unit=pts#token=${secret}`;
  await world.visit(page, `<iframe src="${address}"></iframe>`);

  await showsRows(page.frameLocator('iframe'), ['1 mia 3 pts', '2 zoe 2 pts']);
  await world.add(board, 'kai', 5);
  await showsRows(page.frameLocator('iframe'), ['1 kai 6 pts', '2 mia 3 pts']);
});

test('the embed page takes no token or server from its query', async (t) => {
  const board = await world.board({ mia: 1 }, { visibility: 'PRIVATE' });
  const page = await world.newPage(t);
  await page.goto(`${world.server.url}/embed/${board}?token=${world.server.adminKey}&server=/elsewhere`);
  await reachesState(page, 'refused');

  await page.goto(`${page.url()}#token=${world.server.adminKey}`);
  await showsRows(page, ['1 mia 1']);
});

test('on a big screen the board fills the height, and an overlay has no background', async (t) => {
  const board = await world.board({ a: 8, b: 7, c: 6, d: 5, e: 4, f: 3 });
  const page = await world.newPage(t, { viewport: { width: 1920, height: 1080 } });
  await page.goto(`${world.server.url}/embed/${board}?mode=screen`);
  await reachesState(page, 'live');
  await becomes(async () => Math.floor((await page.locator('rankwire-board').boundingBox()).height / 108), 9);

  await page.goto(`${world.server.url}/embed/${board}?mode=overlay`);
  await reachesState(page, 'live');
  const backgrounds = await page
    .locator('html, body, [part=card]')
    .evaluateAll((all) => all.map((one) => getComputedStyle(one).backgroundColor));
  assert.deepEqual(backgrounds, Array(3).fill('rgba(0, 0, 0, 0)'));
});
