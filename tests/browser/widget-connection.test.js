// The widget's states, and how it gets through outages and refusals.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { test } from 'node:test';
import { eventually } from '../support/process.js';
import { TcpProxy } from '../support/proxy.js';
import {
  becomes,
  hasTexts,
  reachesState,
  setAttributes,
  showsRows,
  tapSockets,
  testInBoth,
  useWorld,
} from './support.js';

const world = useWorld();

/** A widget whose link to the server goes through a proxy, on a page whose clock the test can move. */
async function openBehindProxy(t, board, prepare = () => {}) {
  const proxy = await TcpProxy.start(world.server.url);
  t.after(() => proxy.stop());
  prepare(proxy);
  const page = await world.newPage(t);
  await page.clock.install();
  await world.visit(page, `<rankwire-board server="${proxy.url}" board="${board}"></rankwire-board>`);
  return { page, proxy };
}

/** Moves the page's clock on until the widget is in `state`. */
function hurryTo(page, state) {
  return eventually(
    async () => {
      if ((await page.locator('rankwire-board').getAttribute('state')) === state) return true;
      await page.clock.runFor(2000);
      return false;
    },
    { interval: 100 },
  );
}

testInBoth('it keeps its rows through a server restart, and catches up', async (t) => {
  const board = await world.board({ mia: 30, zoe: 20 });
  const page = await world.newPage(t);
  await world.visit(page, `<rankwire-board board="${board}"></rankwire-board>`);
  await showsRows(page, ['1 mia 30', '2 zoe 20']);

  await world.server.kill();
  await reachesState(page, 'offline');
  await hasTexts(page.locator('[part=status]'), ['Reconnecting…']);
  await showsRows(page, ['1 mia 30', '2 zoe 20']);

  await world.server.start();
  await world.add(board, 'zoe', 20);
  await showsRows(page, ['1 zoe 40', '2 mia 30']);
  await reachesState(page, 'live');
});

testInBoth('it goes from loading to empty to live', async (t) => {
  const board = await world.board();
  const { page, proxy } = await openBehindProxy(t, board, (link) => link.stall());
  await hasTexts(page.locator('[part=status]'), ['Loading']);

  proxy.restore();
  await reachesState(page, 'empty');
  await hasTexts(page.locator('[part=notice]'), ['No scores yet']);

  await world.add(board, 'mia', 1, { user: { name: 'mia' } });
  await showsRows(page, ['1 mia 1']);
  await hasTexts(page.locator('[part=notice]'), ['']);
});

testInBoth('it notices a link that went silent, and shows what it missed', async (t) => {
  const board = await world.board({ mia: 30, zoe: 20 });
  const { page, proxy } = await openBehindProxy(t, board);
  await reachesState(page, 'live');

  proxy.stall();
  await world.add(board, 'zoe', 20);
  await hurryTo(page, 'offline');
  proxy.restore();

  await hurryTo(page, 'live');
  await showsRows(page, ['1 zoe 40', '2 mia 30']);
});

test('it waits longer after each failure to connect', async (t) => {
  const page = await world.newPage(t);
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  await page.addInitScript(() => {
    window.attempts = [];
    window.WebSocket = class {
      constructor() {
        window.attempts.push(Date.now());
        setTimeout(() => this.onclose({ code: 1006 }));
      }
      close() {}
    };
  });
  await world.visit(page, '<rankwire-board></rankwire-board>');
  await page.clock.runFor(60_000);

  const attempts = await page.evaluate('attempts');
  const pauses = attempts.slice(1).map((time, index) => time - attempts[index]);
  assert.ok(pauses[0] < 1000 && pauses.at(-1) > 7000 && pauses.at(-1) < 16_000, `${pauses}`);
  await hasTexts(page.locator('[part=notice]'), ['Can’t reach the leaderboard']);
});

testInBoth('a private board needs a token, and its rows go when that is revoked', async (t) => {
  const board = await world.board({ mia: 30 }, { visibility: 'PRIVATE' });
  const token = await world.token({ role: 'READER', boards: [board] });
  const page = await world.newPage(t);
  const listener = `<script>addEventListener('rankwire-state', (event) => (window.last = event.detail))</script>`;
  await world.visit(
    page,
    `${listener}<rankwire-board board="${board}"><p slot="refused">Members only</p></rankwire-board>`,
  );
  await page.getByText('Members only').waitFor();
  assert.equal(await page.evaluate('last.code'), 'UNAUTHENTICATED');

  await setAttributes(page, { token: token.secret });
  await showsRows(page, ['1 mia 30']);

  await token.revoke();
  await reachesState(page, 'refused');
  await showsRows(page, []);
});

test('a page that renews its token is asked again after a failure, with pauses', async (t) => {
  const board = await world.board({ mia: 30 }, { visibility: 'PRIVATE' });
  const { secret } = await world.token({ role: 'READER', boards: [board] });
  const page = await world.newPage(t);
  const renewer = `<script>
    const tokens = [null, 'wrong', '${secret}'];
    window.asked = [];
    addEventListener('rankwire-state', ({ target, detail }) => {
      if (detail.code !== 'UNAUTHENTICATED') return;
      const token = tokens[asked.push(performance.now()) - 1];
      if (token) target.setAttribute('token', token);
    });
  </script>`;
  await world.visit(page, `${renewer}<rankwire-board board="${board}"></rankwire-board>`);
  await page.locator('rankwire-board[state=live]').waitFor({ timeout: 30_000 });
  const asked = await page.evaluate('asked');
  assert.equal(asked.length, 3);
  assert.ok(asked[1] - asked[0] > 900 && asked[2] - asked[1] > 900, `asked at ${asked}`);
});

/** A widget on a page whose clock the test can move, and that lists in `codes` the failures it hears of. */
async function openListening(t, attributes) {
  const page = await world.newPage(t);
  await page.clock.install();
  const listener = `<script>
    window.codes = [];
    addEventListener('rankwire-state', ({ detail }) => detail.code && codes.push(detail.code));
  </script>`;
  await world.visit(page, `${listener}<rankwire-board ${attributes}></rankwire-board><aside></aside>`);
  await reachesState(page, 'refused');
  return page;
}

/** Moves the page's clock on, calling `meanwhile` at each step, until it hears of `code` once more. */
async function hearsAgain(page, code, meanwhile = () => {}) {
  await page.evaluate('codes.length = 0');
  await eventually(async () => {
    await meanwhile();
    await page.clock.runFor(500);
    return (await page.evaluate('codes')).includes(code);
  });
}

testInBoth('it asks for a token however often it is moved, until it is removed', async (t) => {
  const page = await openListening(t, `board="${await world.board()}" token="wrong"`);
  const widget = await page.locator('rankwire-board').elementHandle();
  const move = () => widget.evaluate((element) => document.querySelector('aside').append(element));
  await hearsAgain(page, 'UNAUTHENTICATED', move);
  await move();
  await hearsAgain(page, 'UNAUTHENTICATED');

  await widget.evaluate((element) => {
    element.remove();
    window.codes.length = 0;
    element.addEventListener('rankwire-state', ({ detail }) => window.codes.push(detail.code));
  });
  await page.clock.runFor(60_000);
  assert.deepEqual(await page.evaluate('codes'), []);
});

test('it asks for a token that ends while it is refused for another reason', async (t) => {
  const board = await world.board({ mia: 30 }, { visibility: 'PRIVATE' });
  const token = await world.token({ role: 'READER', boards: [board] });
  const page = await openListening(t, `board="${board}" window="none" token="${token.secret}"`);
  await becomes(() => page.evaluate('codes'), ['BAD_USER_INPUT']);

  await token.revoke();
  await becomes(() => page.evaluate('codes.slice(0, 2)'), ['BAD_USER_INPUT', 'UNAUTHENTICATED']);
  await hearsAgain(page, 'UNAUTHENTICATED');
});

test('it stops asking for a token when it is refused for another reason', async (t) => {
  const board = await world.board({ mia: 30 }, { visibility: 'PRIVATE' });
  const page = await openListening(t, `board="${board}" window="none"`);
  const makePublic =
    'mutation ($board: ID!) { updateBoard(id: $board, settings: { visibility: PUBLIC }) { id } }';
  await hearsAgain(page, 'BAD_USER_INPUT', () => world.server.query(makePublic, { board }));

  await page.evaluate('codes.length = 0');
  await page.clock.runFor(20_000);
  assert.ok(!(await page.evaluate('codes')).includes('UNAUTHENTICATED'));
});

/** Serves the server under a path, and nothing outside that, as a reverse proxy does. Returns the address. */
async function underPrefix(t, prefix) {
  const { hostname: host, port } = new URL(world.server.url);
  const inside = ({ url }) => (url.startsWith(`${prefix}/`) ? url.slice(prefix.length) : '/nowhere');
  const proxy = http.createServer((request, response) => {
    http.get({ host, port, path: inside(request) }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
  });
  proxy.on('upgrade', (request, client) => {
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const server = net.connect({ host, port });
    server.write(`GET ${inside(request)} HTTP/1.1\r\n${headers.join('')}\r\n`);
    pipeline(client, server, client, () => server.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  t.after(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}${prefix}`;
}

testInBoth('it dials the server that it came from, under a prefix, however it is loaded', async (t) => {
  const board = await world.board({ mia: 30 });
  const script = `${await underPrefix(t, '/scores(eu)/v:1')}/widget.js?v=2`;
  const page = await world.newPage(t);
  for (const loader of [
    `<script src="${script}"></script>`,
    `<script type="module" src="${script}"></script>`,
    `<script type="module">import '${script}';</script>`,
    `<script>import('${script}');</script>`,
  ]) {
    await page.goto(world.host(`${loader}<rankwire-board board="${board}"></rankwire-board>`, 'text/html'));
    await showsRows(page, ['1 mia 30']);
  }
});

test('a refused widget says why, and recovers when its board is made public', async (t) => {
  const board = await world.board({ mia: 30 }, { visibility: 'PRIVATE' });
  const { page } = await openBehindProxy(t, board);
  await reachesState(page, 'refused');
  assert.match(await page.locator('[part=notice]').textContent(), /isn’t available.*token/);

  await world.server.query(
    'mutation ($board: ID!) { updateBoard(id: $board, settings: { visibility: PUBLIC }) { id } }',
    { board },
  );

  await hurryTo(page, 'live');
  await showsRows(page, ['1 mia 30']);
});

testInBoth('widgets share a socket until it is full, and a refused one harms no other', async (t) => {
  const board = await world.board({ mia: 30 });
  const page = await world.newPage(t);
  await tapSockets(page);
  const widget = `<rankwire-board board="${board}"></rankwire-board>`;
  await world.visit(
    page,
    `<rankwire-board board="${board}" window="none"></rankwire-board>${widget.repeat(3)}`,
  );
  const states = () =>
    page.locator('rankwire-board').evaluateAll((all) => all.map((one) => one.getAttribute('state')));
  await becomes(states, ['refused', 'live', 'live', 'live']);
  assert.equal(await page.evaluate('sockets.length'), 1);

  await page.evaluate((html) => document.body.insertAdjacentHTML('beforeend', html), widget.repeat(57));
  await world.add(board, 'mia', 1);
  await showsRows(page, Array(60).fill('1 mia 31'));
  assert.equal(await page.evaluate('sockets.length'), 2);
});
