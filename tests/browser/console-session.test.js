// Signing out ends the session in every window and in the browser's history, and leaves no token on the disk.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { test } from 'node:test';
import { launchChromium } from './browsers.js';
import { ranks } from './console-support.js';
import { becomes, fillIn, hasTexts, NODE_MODULES, press, showsRows, useWorld } from './support.js';

const world = useWorld({ 'graphiql-assets': NODE_MODULES });
const PREFIXES = /^\/(scores|other)\//;

/** A proxy that serves the server under two prefixes, and nothing outside them. */
async function startPrefixProxy(t) {
  const { hostname, port } = new URL(world.server.url);
  const strays = [];
  const sockets = new Set();
  const inner = (request) => {
    if (!PREFIXES.test(request.url)) strays.push(request.url);
    return request.url.replace(PREFIXES, '/');
  };
  const proxy = http.createServer((request, response) => {
    const { method, headers } = request;
    const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    request.pipe(http.request({ hostname, port, method, headers, path: inner(request) }, relay));
  });
  proxy.on('upgrade', (request, client) => {
    const server = net.connect(port, hostname);
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    server.write(`GET ${inner(request)} HTTP/1.1\r\n${headers.join('')}\r\n`);
    client.pipe(server).pipe(client);
    for (const socket of [client, server]) sockets.add(socket.on('error', () => {}));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    for (const socket of sockets) socket.destroy();
    proxy.close().closeAllConnections();
  });
  return { url: `http://127.0.0.1:${proxy.address().port}`, strays };
}

test('Back does not return to a session that has been signed out of', async (t) => {
  const browser = await launchChromium({ ignoreDefaultArgs: ['--disable-back-forward-cache'] });
  t.after(() => browser.close());
  const page = await browser.newPage();
  // Playwright loses track of a page that comes back from that cache, so the browser is asked directly.
  const devtools = await page.context().newCDPSession(page);
  const evaluate = async (expression) =>
    (await devtools.send('Runtime.evaluate', { expression })).result.value;
  await page.goto(`${world.server.url}/graphiql#token=${world.server.adminKey}`);
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  await evaluate('addEventListener("pageshow", () => (sessionStorage.wasCached = true))');
  await page.getByRole('link', { name: 'Console' }).click();
  await page.getByRole('heading', { name: 'Boards', exact: true }).waitFor();
  await evaluate('addEventListener("pageshow", () => (sessionStorage.wasCached = true))');
  await page.getByRole('link', { name: 'GraphiQL' }).click();
  await page.waitForURL('**/graphiql');
  await page.locator('#graphiql').getByRole('button', { name: 'Sign out' }).click();
  await hasTexts(page.locator('h1'), ['Sign in to GraphiQL']);

  for (const heading of ['Sign in to Rankwire', 'Sign in to GraphiQL']) {
    await evaluate('history.back()');
    await becomes(() => evaluate('document.querySelector("h1")?.textContent'), heading);
  }
  assert.equal(await evaluate('sessionStorage.wasCached'), 'true');
});

test('signing out ends GraphiQL’s second window, also one that has gone elsewhere', async (t) => {
  const page = await world.newPage(t);
  await page.goto(`${world.server.url}/graphiql#token=${world.server.adminKey}`);
  const openWindow = async () => {
    const [popup] = await Promise.all([page.waitForEvent('popup'), press(page, 'Second window')]);
    await popup.getByRole('button', { name: 'Sign out' }).waitFor();
    return popup;
  };
  const [second, away] = [await openWindow(), await openWindow()];
  await away.goto(world.host('Elsewhere', 'text/html'));

  await press(page, 'Sign out');

  await hasTexts(second.locator('h1'), ['Sign in to GraphiQL']);
  await away.goBack();
  await hasTexts(away.locator('h1'), ['Sign in to GraphiQL']);
});

test('GraphiQL’s history keeps a query, and no token from the Headers pane', async (t) => {
  const page = await world.newPage(t);
  await page.goto(world.server.url);
  const older = {
    favorites: [{ query: '{ viewer { id } }', headers: '{"Authorization": "Bearer older-secret"}' }],
  };
  await page.evaluate(
    (history) => localStorage.setItem('graphiql:favorites', history),
    JSON.stringify(older),
  );
  await page.goto(`${world.server.url}/graphiql#token=${world.server.adminKey}`);
  const { secret } = await world.token({ role: 'READER' });
  await page.getByRole('tab', { name: 'Top' }).click();
  await page.getByRole('button', { name: 'Headers', exact: true }).click();
  const headers = JSON.stringify({ Authorization: `Bearer ${secret}` });
  await page
    .locator('.graphiql-editor-tool .CodeMirror')
    .last()
    .evaluate((pane, text) => pane.CodeMirror.setValue(text), headers);

  const isWithHeader = (request) => request.headers().authorization === `Bearer ${secret}`;
  await Promise.all([page.waitForRequest(isWithHeader), page.locator('.graphiql-execute-button').click()]);

  await becomes(() => page.evaluate(() => /top/.test(localStorage.getItem('graphiql:queries'))), true);
  const stored = await page.evaluate(() => JSON.stringify(localStorage));
  assert.ok(!stored.includes(secret) && !stored.includes('older-secret'), stored);
  assert.match(stored, /viewer \{ id \}/);
});

test('under a proxy’s prefix everything works, and the token stays under that prefix', async (t) => {
  const board = await world.board({ mia: 1 }, { visibility: 'PRIVATE' });
  const page = await world.newPage(t);
  const proxy = await startPrefixProxy(t);
  await page.goto(`${proxy.url}/scores/#token=${world.server.adminKey}`);
  const card = page.getByRole('article').filter({ hasText: board });
  await showsRows(card, ['1 mia 1']);
  await card.click();
  await press(page, 'Add score');
  await fillIn(page, { 'User id': 'mia', Value: '2' });
  await press(page, 'Save score');
  await ranks(page, ['1 mia 3']);

  await page.getByRole('link', { name: 'Embed' }).click();
  await press(page, 'Create a reader token');
  await showsRows(page.getByRole('region', { name: 'Preview' }), ['1 mia 3']);
  const screen = await page.getByRole('group', { name: 'On a big screen' }).locator('pre').textContent();
  await page.getByRole('link', { name: 'GraphiQL' }).click();
  await page.getByRole('link', { name: 'Console' }).click();
  await hasTexts(page.locator('h1'), ['Boards']);
  await page.goto(screen);
  await showsRows(page, ['1 mia 3']);

  await page.goto(`${proxy.url}/other/`);
  await hasTexts(page.locator('h1'), ['Sign in to Rankwire']);
  assert.deepEqual(proxy.strays, []);
});
