import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { EXAMPLES } from '../../web/graphiql/examples.js';
import { eventually, tempDir } from '../support/process.js';
import { rankwire, startServer } from '../support/server.js';
import { becomes, fillIn, hasTexts, NODE_MODULES, press, useWorld } from './support.js';

const world = useWorld({ 'graphiql-assets': NODE_MODULES });
let cdnServer;
before(async () => (cdnServer = await startServer()));
after(() => cdnServer?.stop());

async function runTab(page, name) {
  await page.getByRole('tab', { name }).click();
  // GraphiQL reads a tab's document a moment after showing it.
  const editor = page.locator('.graphiql-query-editor .CodeMirror').first();
  await becomes(
    () => editor.evaluate(({ CodeMirror }) => CodeMirror.documentAST?.definitions[0].name.value),
    name,
  );
  await page.locator('.graphiql-execute-button').click();
}

/** Waits until the result pane holds JSON that passes `check`. */
function showsResult(page, check) {
  const pane = page.locator('.result-window .CodeMirror');
  return eventually(async () =>
    check(JSON.parse(await pane.evaluate((editor) => editor.CodeMirror.getValue()))),
  );
}

/** Opens the page of a server that uses the CDN. `answer` stands in for it, given the real file from npm. */
async function openWithCdn(t, answer) {
  const page = await world.newPage(t);
  await page.route('https://cdn.jsdelivr.net/**', (route) => {
    const [, name, version, file] = /npm\/(.+)@([\d.]+)\/(.+)/.exec(route.request().url());
    assert.equal(version, JSON.parse(readFileSync(path.join(NODE_MODULES, name, 'package.json'))).version);
    const contentType = `${file.endsWith('.css') ? 'text/css' : 'text/javascript'}; charset=utf-8`;
    const body = readFileSync(path.join(NODE_MODULES, name, file));
    return answer(route, { body, contentType, headers: { 'access-control-allow-origin': '*' } });
  });
  await page.goto(`${cdnServer.url}/graphiql#token=${cdnServer.adminKey}`);
  return page;
}

test('it opens on its examples, and runs a mutation, a query and a subscription', async (t) => {
  const page = await world.newPage(t);
  await page.goto(`${world.server.url}/graphiql#token=${world.server.adminKey}`);
  await hasTexts(page.locator('.graphiql-tab-button'), ['Start', 'Top', 'Watch', 'Score', 'AddUser', 'Find']);
  assert.equal(page.url(), `${world.server.url}/graphiql`);
  const names = (data) => data.top.nodes.map((entry) => entry.user.name);

  await runTab(page, 'Start');
  await showsResult(page, ({ data }) => assert.equal(data.applyScores.length, 3));
  await runTab(page, 'Top');
  await showsResult(page, ({ data }) => assert.deepEqual(names(data), ['Mia', 'Zoe', 'Kai']));
  await runTab(page, 'Watch');
  await showsResult(page, ({ data }) => assert.deepEqual(Object.keys(data.top), ['nodes']));
  const [second] = await Promise.all([page.waitForEvent('popup'), press(page, 'Second window')]);
  await runTab(second, 'Score');
  await showsResult(page, ({ data }) => assert.deepEqual(names(data), ['Mia', 'Kai', 'Zoe']));

  assert.doesNotMatch(
    await page.evaluate(() => JSON.stringify(localStorage)),
    new RegExp(world.server.adminKey),
  );
});

test('every example works on a new server', async () => {
  for (const example of EXAMPLES) {
    if (!/^subscription/m.test(example)) {
      assert.ok(Object.values(await cdnServer.query(example)).every(Boolean), example);
      continue;
    }
    const watch = cdnServer.subscribe(example);
    await eventually(() => watch.results.length > 0).finally(watch.close);
  }
});

test('without a token it asks for one, and refuses a wrong one', async (t) => {
  const page = await world.newPage(t);
  await page.goto(`${world.server.url}/graphiql`);
  await fillIn(page, { 'Admin key or token': 'not-the-key' });
  await press(page, 'Sign in');
  await page.getByRole('alert').getByText(/token/).waitFor();

  await fillIn(page, { 'Admin key or token': world.server.adminKey });
  await press(page, 'Sign in');
  await runTab(page, 'Top');
  await showsResult(page, ({ data }) => assert.equal(typeof data.top.totalCount, 'number'));
});

test('the pinned versions and hashes are those of the npm packages', async (t) => {
  const page = await openWithCdn(t, (route, file) => route.fulfill(file));
  await page.getByRole('tab', { name: 'Start' }).waitFor();
});

test('a file that the CDN altered does not run', async (t) => {
  const page = await openWithCdn(t, (route, file) => route.fulfill({ ...file, body: 'window.hacked = 1' }));
  await page.getByRole('heading', { name: 'GraphiQL could not load' }).waitFor();
  assert.equal(await page.evaluate('window.hacked'), undefined);
});

test('when the CDN is out of reach, the page says what to do', async (t) => {
  const page = await openWithCdn(t, (route) => route.abort());
  const advice = await page.getByRole('alert').textContent();
  assert.match(advice, /npm install graphiql@[\d.]+ react@[\d.]+ react-dom@[\d.]+ graphql-ws@[\d.]+/);
  assert.match(advice, /--graphiql-assets/);
});

test('a folder that lacks a file stops the start, and names it', async () => {
  const settings = { listen: '127.0.0.1:0', 'data-dir': tempDir(), 'graphiql-assets': tempDir() };
  const { code, stderr } = await rankwire(['serve'], settings);
  assert.notEqual(code, 0);
  assert.match(stderr, /graphiql-assets needs graphiql@[\d.]+ from npm: cannot read .*style\.css/);
});
