// The game client in pages: the example game, the guide's snippet, and the React hooks.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { TcpProxy } from '../support/proxy.js';
import { ROOT } from '../support/server.js';
import { startProvider } from '../support/sign-in-provider.js';
import { becomes, fillIn, hasTexts, HOSTILE, press, useWorld } from './support.js';

const provider = await startProvider();
const world = useWorld(provider.settings);
const GAME = pathToFileURL(path.join(ROOT, 'examples/odd-tile.html')).href;
const FOR_GUESTS = { players: { guests: true, operators: ['BEST', 'INCREMENT'] } };

/** Finds the odd tile `score` times, and then misses. */
async function playRound(page, score) {
  const tiles = page.locator('#tiles button');
  for (let found = 0; found <= score; found++) {
    const colours = await tiles.evaluateAll((all) => all.map((tile) => tile.style.background));
    const odd = colours.findIndex((colour) => colours.indexOf(colour) === colours.lastIndexOf(colour));
    await tiles.nth(found < score ? odd : (odd + 1) % colours.length).click();
  }
}

const showsRanking = (page, rows) => hasTexts(page.locator('#ranking span'), rows.flat().map(String));
const showsStatus = (page, status) => hasTexts(page.locator('#status'), [status]);

async function startLink(t) {
  const link = await TcpProxy.start(world.server.url);
  t.after(() => link.stop());
  return link;
}

test('a guest plays the game, goes offline and back, signs in and keeps the score', async (t) => {
  const link = await startLink(t);
  const page = await world.newPage(t);
  const setOffline = (isOffline) => {
    // The browser's switch may leave a websocket open.
    if (isOffline) link.cut();
    else link.restore();
    return page.context().setOffline(isOffline);
  };
  // Whatever runs on the usual port of this machine is not the test's.
  await page.route('http://127.0.0.1:8000/**', (route) => route.abort());
  await page.goto(GAME);
  await fillIn(page, { 'Start a Rankwire server, and give its address': link.url });
  await press(page, 'Connect');
  await page.locator('#set-up').waitFor();
  await world.server.query(await page.locator('#set-up pre').textContent());
  await world.add('odd-tile', 'rival', 2, { user: { name: HOSTILE } });

  await playRound(page, 1);
  await fillIn(page, { 'Your name, to get on the board': 'Ada' });
  await press(page, 'Join');
  await showsRanking(page, [[1, HOSTILE, 2], [2, 'Ada', 1]]);

  await setOffline(true);
  await playRound(page, 3);
  await showsStatus(page, '1 unsent');
  await setOffline(false);
  await showsRanking(page, [[1, 'Ada', 3], [2, HOSTILE, 2]]);

  await setOffline(true);
  await playRound(page, 4);
  await page.reload();
  await page.getByText('No server answers').waitFor();
  await setOffline(false);
  await showsRanking(page, [[1, 'Ada', 4], [2, HOSTILE, 2]]);

  await page.getByText('Keep your scores in an account').click();
  await fillIn(page, { 'A JWT from your sign-in provider': await provider.jwt('ada@provider') });
  await press(page, 'Sign in');
  await hasTexts(page.locator('#who'), ['Playing as Ada']);
  const ranked = async () => (await world.server.query('{ top(board: "odd-tile") { nodes { score user { id } } } }')).top.nodes;
  await becomes(ranked, [{ score: 4, user: { id: 'ada@provider' } }, { score: 2, user: { id: 'rival' } }]);
  await hasTexts(page.locator('#ranking [aria-current] span'), ['1', 'Ada', '4']);
});

test('two tabs that start offline become one guest, and each score counts once', async (t) => {
  const board = await world.board({}, FOR_GUESTS);
  const link = await startLink(t);
  link.cut();
  const first = await world.newPage(t);
  const tabs = [first, await first.context().newPage()];
  const address = world.host('<!doctype html>', 'text/html');
  for (const tab of tabs) {
    await tab.goto(address);
    await tab.evaluate(async ([source, server, board]) => {
      const { Rankwire } = await import(`${source}/client.js`);
      window.rankwire = new Rankwire(server);
      await window.rankwire.signInGuest('Ada');
      window.results = Promise.all([1, 10].map((by) => window.rankwire.submit(board, by, { operator: 'increment' })));
    }, [world.server.url, link.url, board]);
  }
  await becomes(() => first.evaluate('rankwire.unsent'), 4);
  link.restore();

  const results = await Promise.all(tabs.map((tab) => tab.evaluate("dispatchEvent(new Event('online')), results")));
  assert.deepEqual(results.flat().map(({ score }) => score), [1, 11, 12, 22]);
  await tabs[1].evaluate('rankwire.signOut()');
  await becomes(() => first.evaluate('rankwire.player'), null);
});

test('the page of the five-minute guide works as it is printed', async (t) => {
  const guide = readFileSync(path.join(ROOT, 'docs/five-minutes.md'), 'utf8');
  const block = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(guide)[1];
  await world.server.query(block('graphql'));
  const page = await world.newPage(t);

  await page.goto(world.host(block('html').replaceAll('http://127.0.0.1:8000', world.server.url), 'text/html'));

  await hasTexts(page.locator('pre'), ['1. Ada 4200']);
});

test('the React hooks follow the ranking, the player and their options, and stop with the component', async (t) => {
  const board = await world.board({ mia: 9, zoe: 1 }, FOR_GUESTS);
  const page = await world.newPage(t);
  const sent = [];
  page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => sent.push(JSON.parse(payload).type)));
  const count = (type) => sent.filter((each) => each === type).length;
  const react = world.host('export const { useCallback, useEffect, useState, useSyncExternalStore } = React;', 'text/javascript');
  const html = `<!doctype html><main></main>
    ${world.library('react/umd/react.development.js')}${world.library('react-dom/umd/react-dom.development.js')}
    <script type="importmap">{ "imports": { "react": "${react}" } }</script>
    <script type="module">
      import { Rankwire } from '${world.server.url}/assets/client/index.js';
      import { usePlayer, useRanking } from '${world.server.url}/assets/client/react.js';
      window.rankwire = new Rankwire('${world.server.url}');
      function Board({ top }) {
        const { entries } = useRanking(rankwire, { board: '${board}', top });
        return (usePlayer(rankwire)?.name ?? 'Nobody') + ' sees ' + entries.map(({ user }) => user.name);
      }
      window.root = ReactDOM.createRoot(document.querySelector('main'));
      window.show = (top) => root.render(React.createElement(React.StrictMode, null, React.createElement(Board, { top })));
      show(2);
    </script>`;
  const shows = (text) => hasTexts(page.locator('main'), [text]);
  await page.goto(world.host(html, 'text/html'));
  await shows('Nobody sees mia,zoe');

  await page.evaluate(`rankwire.signInGuest('Ada').then(() => rankwire.submit('${board}', 5))`);
  await shows('Ada sees mia,Ada');
  await page.evaluate('show(3)');
  await shows('Ada sees mia,Ada,zoe');
  await page.evaluate('root.unmount()');

  // As nobody, as Ada, and for three rows: no render subscribed again.
  await becomes(() => [count('subscribe'), count('complete')], [3, 3]);
});
