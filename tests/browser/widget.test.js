// What the widget shows, on a page of another origin.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/process.js';
import {
  becomes,
  hasTexts,
  HOSTILE,
  inRegion,
  reachesState,
  setAttributes,
  showsRows,
  tapSockets,
  testInBoth,
  useWorld,
} from './support.js';

const world = useWorld();
const EIGHT = { a: 80, b: 70, c: 60, d: 50, e: 40, f: 30, g: 20, h: 10 };

/** Notes every glide and arrow from now on: both are over too soon to be waited for. */
function recordMoves(page) {
  return page.evaluate(() => {
    const nameIn = (row) => row.querySelector('[part=name]').textContent;
    const moves = (window.moves = { glides: [], arrows: {} });
    const { animate } = Element.prototype;
    Element.prototype.animate = function (...keyframes) {
      moves.glides.push(nameIn(this));
      return animate.apply(this, keyframes);
    };
    new MutationObserver((changes) => {
      for (const { target } of changes) moves.arrows[nameIn(target)] ??= target.dataset.move;
    }).observe(document.querySelector('rankwire-board').shadowRoot, {
      subtree: true,
      attributeFilter: ['data-move'],
    });
  });
}

testInBoth('rows glide to their new places, with a brief arrow', async (t) => {
  const board = await world.board({ mia: 30, zoe: 20, kai: 10 }, { title: 'Arcade' });
  const page = await world.openWidget(t, board);
  await showsRows(page, ['1 mia 30', '2 zoe 20', '3 kai 10']);
  await hasTexts(page.locator('[part=heading], [part=count], [part~=gold]'), ['Arcade', '1', '3 ranked']);
  await recordMoves(page);

  await world.add(board, 'zoe', 1000.5);

  await showsRows(page, ['1 zoe 1,020.5', '2 mia 30.0', '3 kai 10.0']);
  assert.deepEqual(await page.evaluate('moves'), {
    glides: ['zoe', 'mia'],
    arrows: { zoe: 'up', mia: 'down' },
  });
  await becomes(() => page.locator('[data-move]').count(), 0);
});

test('nothing glides under reduced motion', async (t) => {
  const board = await world.board({ mia: 30, zoe: 20 });
  const page = await world.openWidget(t, board, '', { reducedMotion: 'reduce' });
  await showsRows(page, ['1 mia 30', '2 zoe 20']);
  await recordMoves(page);

  await world.add(board, 'zoe', 20);

  await showsRows(page, ['1 zoe 40', '2 mia 30']);
  assert.deepEqual(await page.evaluate('moves'), { glides: [], arrows: { zoe: 'up', mia: 'down' } });
});

testInBoth('a highlighted user is pinned with their neighbours, and no row shows twice', async (t) => {
  const board = await world.board(EIGHT);
  const page = await world.openWidget(t, board, 'rows="2" highlight="g"');
  await showsRows(page, ['1 a 80', '2 b 70', '6 f 30', '7 g 20', '8 h 10']);
  await hasTexts(page.locator('[aria-current] [part=name]'), ['g']);
  await hasTexts(page.locator('.gap [part=name]'), ['f']);

  await world.add(board, 'g', 35);
  await showsRows(page, ['1 a 80', '2 b 70', '3 c 60', '4 g 55', '5 d 50']);
  await hasTexts(page.locator('.gap'), []);

  await world.add(board, 'g', 10);
  await showsRows(page, ['1 a 80', '2 b 70', '3 g 65', '4 c 60']);

  await world.add(board, 'g', 10);
  await showsRows(page, ['1 a 80', '2 g 75']);

  await setAttributes(page, { highlight: 'h', neighbours: '0' });
  await showsRows(page, ['1 a 80', '2 g 75', '8 h 10']);

  await setAttributes(page, { highlight: 'nobody' });
  await showsRows(page, ['1 a 80', '2 g 75']);
  await reachesState(page, 'live');
});

test('rows left out among equal ranks still show as a gap', async (t) => {
  const page = await world.openWidget(
    t,
    await world.board({ a: 5, b: 5, c: 5, d: 5, e: 5 }, { ties: 'SHARED' }),
    'rows="2" highlight="e"',
  );
  await showsRows(page, ['1 a 5', '1 b 5', '1 d 5', '1 e 5']);
  await hasTexts(page.locator('.gap [part=name]'), ['d']);
});

testInBoth('attributes choose the window, period, segment and totals while it runs', async (t) => {
  const board = await world.board(
    {},
    { segmentBy: ['region'], windows: [{ key: 'all' }, { key: 'year', every: 'YEAR' }] },
  );
  const lastYear = `${new Date().getUTCFullYear() - 1}-06-01T00:00:00Z`;
  await world.add(board, 'ana', 10, inRegion('Ana', 'east:1'));
  await world.add(board, 'bo', 20, { ...inRegion('Bo', 'east:1'), at: lastYear });
  await world.add(board, 'cy', 25, inRegion('Cy', 'west'));
  const page = await world.openWidget(t, board);
  await showsRows(page, ['1 Cy 25', '2 Bo 20', '3 Ana 10']);

  await setAttributes(page, { segment: 'region:east:1' });
  await showsRows(page, ['1 Bo 20', '2 Ana 10']);

  await setAttributes(page, { segment: null, totals: 'region' });
  await showsRows(page, ['1 east:1 30', '2 west 25']);
  await hasTexts(page.locator('[part=detail]'), ['2 members', '1 member']);

  await setAttributes(page, { totals: null, window: 'year' });
  await showsRows(page, ['1 Cy 25', '2 Ana 10']);
  assert.match(await page.locator('[part=countdown]').textContent(), /^\d+[dhms]( \d+[hms])? left$/);

  await setAttributes(page, { 'periods-ago': '1' });
  await showsRows(page, ['1 Bo 20']);
  await hasTexts(page.locator('[part=countdown]'), ['Ended']);
});

testInBoth('scores read in the locale, as money or as a time, and keep every digit', async (t) => {
  const board = await world.board(
    { mia: '3723.5', zoe: '59.96' },
    { metadata: { format: 'money', currency: 'EUR' } },
  );
  const page = await world.openWidget(t, board, '', { locale: 'de-DE' });
  const scores = page.locator('[part=score]');
  await hasTexts(scores, ['3.723,50\u00a0€', '59,96\u00a0€']);

  for (const [attributes, expected] of [
    [{ locale: 'en-US', currency: 'USD' }, ['$3,723.50', '$59.96']],
    [{ format: 'time' }, ['1:02:03.50', '0:59.96']],
    [{ decimals: '1' }, ['1:02:03.5', '1:00.0']],
    [{ format: 'time-ms', decimals: null }, ['0:03.724', '0:00.060']],
    [{ format: 'number', unit: 'pts', locale: 'not a locale' }, ['3.723,50 pts', '59,96 pts']],
    [
      { board: await world.board({ mia: '9007199254740993' }, { decimals: 0 }) },
      ['9.007.199.254.740.993 pts'],
    ],
  ]) {
    await setAttributes(page, attributes);
    await hasTexts(scores, expected);
  }
});

test('a loss that rounds to nothing has no sign', async (t) => {
  const page = await world.openWidget(t, await world.board({ mia: '-0.004', zoe: '-61' }), 'decimals="2"');
  for (const [format, expected] of Object.entries({
    money: ['$0.00', '-$61.00'],
    number: ['0.00', '-61.00'],
    time: ['0:00.00', '-1:01.00'],
    'time-ms': ['0:00.00', '-0:00.06'],
  })) {
    await setAttributes(page, { format });
    await hasTexts(page.locator('[part=score]'), expected);
  }
});

testInBoth('a past period shows its dates, by the calendar of its board', async (t) => {
  const units = ['YEAR', 'QUARTER', 'MONTH', 'WEEK', 'DAY', 'HOUR'];
  const windows = units.map((every) => ({ key: every.toLowerCase(), every }));
  const board = await world.board({}, { timeZone: 'Asia/Tokyo', windows });
  const page = await world.newPage(t, { timezoneId: 'America/New_York' });
  await world.visit(page, `<rankwire-board board="${board}" periods-ago="1"></rankwire-board>`);
  const scope = async () => (await page.locator('[part=scope]').textContent()).replace(/\s/g, ' ');
  const shows = (pattern) => eventually(async () => assert.match(await scope(), pattern));

  // Read in New York, each of Tokyo's periods would begin a day early, and so span two of its units.
  await shows(/^\d{4}$/);
  for (const [window, pattern] of Object.entries({
    quarter: /^quarter · (Jan – Mar|Apr – Jun|Jul – Sep|Oct – Dec) \d{4}$/,
    month: /^month · [A-Z][a-z]+ \d{4}$/,
    week: /^week · \w{3} \d+(, \d{4})? – (\w{3} )?\d+, \d{4}$/,
    day: /^day · \w{3} \d+, \d{4}$/,
    hour: /^hour · \w{3} \d+, \d{4}, \d+:00.* – .*\d+:00 [AP]M$/,
  })) {
    await setAttributes(page, { window });
    await shows(pattern);
  }
  await setAttributes(page, { 'periods-ago': null });
  await shows(/^hour$/);
});

testInBoth('names, titles and metadata are only ever text', async (t) => {
  const board = await world.board(
    {},
    { title: HOSTILE, metadata: { unit: HOSTILE, format: 'money', currency: [HOSTILE] } },
  );
  await world.add(board, 'one', 2, {
    user: { name: HOSTILE, metadata: { avatar: 'javascript:window.hacked=1' } },
  });
  await world.add(board, '__proto__', 1, { user: { name: '雪碧 🥤', metadata: { avatar: { length: 1 } } } });
  const page = await world.openWidget(t, board);

  await showsRows(page, [`1 ${HOSTILE} 2 ${HOSTILE}`, `2 雪碧 🥤 1 ${HOSTILE}`]);
  await hasTexts(page.locator('[part=heading]'), [HOSTILE]);
  assert.equal(await page.locator('img').count(), 0);
  assert.equal(await page.evaluate('window.hacked'), undefined);
});

testInBoth('an avatar is an image, an emoji, or else initials', async (t) => {
  const image = world.host('<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>', 'image/svg+xml');
  const board = await world.board();
  for (const [index, avatar] of [image, '🦊', `${image}-missing`, undefined].entries()) {
    await world.add(board, `face${index}`, 10 - index, {
      user: { name: 'ada de Vries', metadata: { avatar } },
    });
  }
  const page = await world.openWidget(t, board);
  await hasTexts(page.locator('[part=avatar]'), ['', '🦊', 'AD', 'AD']);
  await becomes(() => page.locator('img').evaluate((element) => element.naturalWidth), 8);

  await setAttributes(page, { avatars: 'initials' });
  await hasTexts(page.locator('[part=avatar]'), ['AD', 'AD', 'AD', 'AD']);
});

testInBoth('a screen reader finds a table, and hears the highlighted rank', async (t) => {
  const page = await world.openWidget(
    t,
    await world.board({ mia: 30, zoe: 20 }, { title: 'Arcade' }),
    'highlight="zoe"',
  );
  const table = page.getByRole('table', { name: 'Arcade' });
  await hasTexts(table.getByRole('columnheader'), ['Rank', 'Name', 'Score']);
  await table.getByRole('row', { name: '2 zoe 20', exact: true }).waitFor();
  await hasTexts(page.locator('[aria-live]'), ['zoe: rank 2']);
});

testInBoth('themes, variables and parts style it, under a strict policy and on a phone', async (t) => {
  const board = await world.board({ ['Wolfeschlegelsteinhausen'.repeat(5)]: 1_234_567_890 });
  const page = await world.newPage(t, { viewport: { width: 320, height: 600 } });
  const css = world.host(
    '.own { --rankwire-background: rgb(1, 2, 3) } .own::part(name) { color: rgb(4, 5, 6) }',
    'text/css',
  );
  const policy = `default-src 'self'; script-src ${world.server.url}; connect-src ${world.server.socketUrl}; require-trusted-types-for 'script'`;
  const html = `<link rel="stylesheet" href="${css}"><rankwire-board board="${board}" theme="dark"></rankwire-board>`;
  await world.visit(page, html, { 'content-security-policy': policy });
  const style = (part, name) =>
    page.locator(`[part=${part}]`).evaluate((element, key) => getComputedStyle(element)[key], name);

  await reachesState(page, 'live');
  const score = await page.locator('[part=score]').boundingBox();
  assert.ok(score.x + score.width < 320, 'a long name leaves room for the score');
  assert.equal(await style('card', 'backgroundColor'), 'rgb(22, 25, 35)');
  await setAttributes(page, { theme: 'light' });
  assert.equal(await style('card', 'backgroundColor'), 'rgb(255, 255, 255)');
  await setAttributes(page, { class: 'own' });
  assert.equal(await style('card', 'backgroundColor'), 'rgb(1, 2, 3)');
  assert.equal(await style('name', 'color'), 'rgb(4, 5, 6)');
});

test('it is dark for a reader who prefers that, unless its theme is light', async (t) => {
  const page = await world.openWidget(t, await world.board({ mia: 1 }), '', { colorScheme: 'dark' });
  const background = () =>
    page.locator('[part=card]').evaluate((card) => getComputedStyle(card).backgroundColor);
  assert.equal(await background(), 'rgb(22, 25, 35)');
  await setAttributes(page, { theme: 'light' });
  assert.equal(await background(), 'rgb(255, 255, 255)');
});

/** Each renders a widget from `render(attributes)`. */
const FRAMEWORKS = {
  React: () => `${world.library('react/umd/react.production.min.js')}
    ${world.library('react-dom/umd/react-dom.production.min.js')}
    <script>
      const root = ReactDOM.createRoot(app);
      window.render = (attributes) => root.render(attributes && React.createElement('rankwire-board', attributes));
    </script>`,
  Vue: () => `${world.library('vue/dist/vue.runtime.global.prod.js')}
    <script>window.render = (attributes) => Vue.render(attributes && Vue.h('rankwire-board', attributes), app);</script>`,
};

for (const [name, scripts] of Object.entries(FRAMEWORKS)) {
  testInBoth(`inside ${name} it follows its props, and hangs up when unmounted`, async (t) => {
    const [board, other] = [await world.board(EIGHT), await world.board({ mia: 1 })];
    const page = await world.newPage(t);
    await tapSockets(page);
    await world.visit(page, `<div id="app"></div>${scripts()}`);
    const render = (attributes) => page.evaluate((given) => window.render(given), attributes);

    await render({ board, rows: 1, highlight: 'h' });
    await showsRows(page, ['1 a 80', '7 g 20', '8 h 10']);
    await render({ board, rows: 2, highlight: undefined });
    await showsRows(page, ['1 a 80', '2 b 70']);
    await render({ board: other });
    await showsRows(page, ['1 mia 1']);
    await render(null);
    await becomes(
      () => page.evaluate('sockets.map((socket) => socket.readyState === WebSocket.CLOSED)'),
      [true],
    );
  });
}
