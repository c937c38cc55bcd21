// Headless browsers, a Rankwire server, and a site on another origin to put widgets on.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { eventually } from '../support/process.js';
import { ROOT, startServer } from '../support/server.js';
import { launchChromium, launchFirefox } from './browsers.js';

export const NODE_MODULES = path.join(ROOT, 'node_modules');
export const HOSTILE = '<img src=x onerror="window.hacked=1">&amp;</b>';

/** Firefox logs a lost websocket as it does an uncaught error. */
const FIREFOX_SOCKET_LOG = /^(Firefox can’t establish a connection|The connection to ws:\S+ was interrupted)/;
const firefoxTests = new WeakSet();

/** What the tests of one file share. */
class World {
  #boards = 0;
  /** Started by the first test that needs it. */
  #firefox;
  /** @type {Map<string, { body: string | Buffer, headers: object }>} */
  #files = new Map();
  #site = http.createServer((request, response) => {
    const file = this.#files.get(request.url);
    response.writeHead(file ? 200 : 404, file?.headers).end(file?.body);
  });

  async start(settings) {
    this.browser = await launchChromium();
    this.server = await startServer(settings);
    await once(this.#site.listen(0, '127.0.0.1'), 'listening');
  }

  async stop() {
    await this.browser?.close();
    await this.server?.stop();
    this.#site.close();
    await (await this.#firefox)?.close();
  }

  /** A new tab. An uncaught error or a breach of the content security policy in it fails the test. */
  async newPage(t, options) {
    const browser = firefoxTests.has(t) ? await (this.#firefox ??= launchFirefox()) : this.browser;
    const context = await browser.newContext({ locale: 'en-US', timezoneId: 'UTC', ...options });
    context.setDefaultTimeout(30_000);
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => FIREFOX_SOCKET_LOG.test(error.stack) || faults.push(error.stack));
    page.on(
      'console',
      (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
    );
    t.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    return page;
  }

  /** Serves a file from the other origin, and returns its address. */
  host(body, type, headers) {
    const name = `/${this.#files.size}`;
    this.#files.set(name, { body, headers: { 'content-type': `${type}; charset=utf-8`, ...headers } });
    return `http://127.0.0.1:${this.#site.address().port}${name}`;
  }

  /** A script element for a file of an npm package. */
  library(file) {
    return `<script src="${this.host(readFileSync(path.join(NODE_MODULES, file)), 'text/javascript')}"></script>`;
  }

  /** Opens a page on the other origin, with the widget's script and then `html`. */
  async visit(page, html, headers) {
    const script = `<script src="${this.server.url}/widget.js"></script>`;
    await page.goto(this.host(`<!doctype html><html lang="en">${script}${html}`, 'text/html', headers));
  }

  /** A new tab with one widget. `attributes` is HTML, and `options` are those of `newPage`. */
  async openWidget(t, board, attributes = '', options = {}) {
    const page = await this.newPage(t, options);
    await this.visit(page, `<rankwire-board board="${board}" ${attributes}></rankwire-board>`);
    return page;
  }

  /** A new public board, with users whose ids and names are the keys of `scores`. */
  async board(scores = {}, settings = {}) {
    const id = `board${++this.#boards}`;
    const create =
      'mutation ($id: ID!, $settings: BoardSettings) { createBoard(id: $id, settings: $settings) { id } }';
    await this.server.query(create, { id, settings: { visibility: 'PUBLIC', ...settings } });
    for (const [name, score] of Object.entries(scores)) await this.add(id, name, score, { user: { name } });
    return id;
  }

  add(board, userId, by, options) {
    const increment = `mutation ($board: ID, $userId: ID!, $by: Score!, $options: WriteOptions) {
      incrementScore(board: $board, userId: $userId, by: $by, options: $options) { score }
    }`;
    return this.server.query(increment, { board, userId, by, options });
  }

  /** Calls a mutation on a board, such as `takeSnapshot(board: $board)`. */
  mutate(board, field) {
    return this.server.query(`mutation ($board: ID) { ${field} }`, { board });
  }

  async token(grant) {
    const create = 'mutation ($grant: Grant!) { createToken(grant: $grant) { secret token { id } } }';
    const { secret, token } = (await this.server.query(create, { grant })).createToken;
    const revoke = () => this.server.query('mutation ($id: ID!) { revokeToken(id: $id) }', token);
    return { secret, revoke };
  }

  /** Opens the console at `route`, signed in. */
  async openConsole(t, route, token = this.server.adminKey) {
    const page = await this.newPage(t);
    await page.goto(`${this.server.url}/#token=${token}`);
    await page.getByRole('heading', { name: 'Boards', exact: true }).waitFor();
    if (route) await page.goto(`${this.server.url}/#/${route}`);
    return page;
  }
}

/** Starts a world before the file's tests, and stops it after them. */
export function useWorld(settings) {
  const world = new World();
  before(() => world.start(settings));
  after(() => world.stop());
  return world;
}

/**
 * Declares a test twice: its pages open in Chromium, and then in Firefox. There Playwright reports no
 * websockets, and emulates no colour scheme or reduced motion.
 */
export function testInBoth(name, body) {
  test(name, body);
  test(`in Firefox, ${name}`, (t) => {
    firefoxTests.add(t);
    return body(t);
  });
}

/** Waits until `read` gives `expected`, and fails with the difference if it never does. */
export function becomes(read, expected) {
  return eventually(async () => assert.deepEqual(await read(), expected));
}

/** Waits until the elements that `locator` finds have these texts. */
export function hasTexts(locator, expected) {
  return becomes(() => locator.allTextContents(), expected);
}

/** Waits until the widgets in `scope` show these rows, each as `rank name score`. */
export function showsRows(scope, expected) {
  const read = (rows) =>
    rows.map((row) =>
      ['rank', 'name', 'score'].map((part) => row.querySelector(`[part~=${part}]`).textContent).join(' '),
    );
  return becomes(() => scope.locator('[part~=row]').evaluateAll(read), expected);
}

export function reachesState(page, state) {
  return becomes(() => page.locator('rankwire-board').getAttribute('state'), state);
}

/** Sets attributes of the page's first widget; null removes one. */
export function setAttributes(page, attributes) {
  return page
    .locator('rankwire-board')
    .first()
    .evaluate((widget, pairs) => {
      for (const [name, value] of pairs) {
        if (value === null) widget.removeAttribute(name);
        else widget.setAttribute(name, value);
      }
    }, Object.entries(attributes));
}

/**
 * Gives each later page `sockets`, its websockets, and `hold(field)`, which keeps back the results of a
 * live query until `release()`. The fields of all that arrive are noted in `received`.
 */
export function tapSockets(page) {
  return page.addInitScript(() => {
    let heldField;
    const held = [];
    window.sockets = [];
    window.received = [];
    window.hold = (field) => (heldField = field);
    window.release = () => {
      heldField = undefined;
      for (const [socket, data] of held.splice(0))
        socket.dispatchEvent(new MessageEvent('message', { data }));
    };
    window.WebSocket = class extends WebSocket {
      constructor(...address) {
        super(...address);
        window.sockets.push(this);
        this.addEventListener('message', (event) => {
          const [field] = Object.keys(JSON.parse(event.data).payload?.data ?? {});
          if (!field) return;
          window.received.push(field);
          if (field !== heldField) return;
          event.stopImmediatePropagation();
          held.push([this, event.data]);
        });
      }
    };
  });
}

export function press(scope, name) {
  return scope.getByRole('button', { name, exact: true }).click();
}

/** Fills in fields by their labels. */
export async function fillIn(scope, values) {
  for (const [label, value] of Object.entries(values)) {
    const control = scope.getByLabel(label, { exact: true });
    if (await control.evaluate((element) => element.tagName === 'SELECT'))
      await control.selectOption({ label: value });
    else await control.fill(value);
  }
}

/** Options of a write that put its user in a region. */
export function inRegion(name, value) {
  return { user: { name, attributes: [{ name: 'region', value }] } };
}
