// The package `rankwire` in Node, behind a link that loses replies.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { eventually, tempDir } from '../support/process.js';
import { startProvider } from '../support/sign-in-provider.js';
import { Device } from './device.js';
import { createBoard, scoreOf, serve, setScores, signIn } from './fixtures.js';

const provider = await startProvider();
const blockedWords = path.join(tempDir(), 'blocked.txt');
writeFileSync(blockedWords, 'rude');
const server = await serve({ ...provider.settings, 'blocked-words': blockedWords });
const ADD = { operator: 'increment' };
let boards = 0;

/** A private board that admits guests, and a device with one tab. */
async function setUp(t, settings = {}, rules = {}) {
  const players = { guests: true, operators: ['BEST', 'INCREMENT', 'SET'], maxValue: 1000, ...rules };
  const board = await createBoard(server, `game${++boards}`, { players, ...settings });
  const device = await Device.start(t, server);
  return { board, device, tab: device.openTab() };
}

async function setUpGuest(...options) {
  const made = await setUp(...options);
  await made.tab.signInGuest('Ada');
  return made;
}

const becomes = (read, expected) => eventually(async () => assert.deepEqual(await read(), expected));

/** A board's rows, each as `name score`. */
async function rowsOf(board) {
  const { top } = await server.query('query($board: ID) { top(board: $board) { nodes { score user { name } } } }', { board });
  return top.nodes.map(({ user, score }) => `${user.name} ${score}`);
}

/** Gives a function that reads a live ranking as its status and its rows. The player's has a star. */
function watching(tab, options) {
  let latest = [];
  tab.watch(options, ({ status, entries }) => {
    latest = [status, ...entries.map(({ user, score, isMe }) => `${user.name} ${score}${isMe ? '*' : ''}`)];
  });
  return () => latest;
}

const userExists = async (id) => (await server.query('query($id: ID!) { user(id: $id) { id } }', { id })).user !== null;
const removeUser = (id) => server.query('mutation($id: ID!) { removeUser(id: $id) }', { id });

// They mostly wait for the client's pauses.
describe('scores', { concurrency: 4 }, () => {
  test('each operator works, with a stage, tiebreaks and metadata', async (t) => {
    const { board, tab } = await setUpGuest(t, { stages: { combine: 'SUM', ids: ['cave'] }, tiebreakers: [{ name: 'time', order: 'LOWEST_FIRST' }] });
    const details = { stage: 'cave', tiebreaks: [7], metadata: { car: 'red' } };

    const first = await tab.submit(board, 5, details);
    assert.deepEqual(first, { score: 5, exactScore: '5', previousScore: null, rank: 1, previousRank: null, changed: true });
    assert.equal((await tab.submit(board, 3, details)).changed, false);
    assert.equal((await tab.submit(board, 3, { ...details, ...ADD })).score, 8);
    assert.equal((await tab.submit(board, '2', { ...details, operator: 'set' })).score, 2);

    const { entries } = await new Promise((resolve) => tab.watch({ board, scope: { stage: 'cave' } }, resolve));
    assert.deepEqual([entries[0].tiebreaks, entries[0].metadata], [[7], { car: 'red' }]);
  });

  test('a score whose reply is lost counts once, and its promise gets the answer', async (t) => {
    const { board, device, tab } = await setUpGuest(t);
    const lost = device.loseReplyTo('applyScores');
    const result = tab.submit(board, 5, ADD);
    await lost;
    device.link.restore();

    assert.equal((await result).score, 5);
    assert.deepEqual(await rowsOf(board), ['Ada 5']);
  });

  test('scores from before the first sign-in outlast a reload, and two tabs send them once, in order', async (t) => {
    const { board, device, tab } = await setUp(t);
    device.link.cut();
    await tab.signInGuest('Ada');
    assert.deepEqual(tab.player, { id: null, name: 'Ada', isGuest: true, needsSignIn: false });
    tab.submit(board, 1, ADD);
    tab.submit(board, 100, { operator: 'set' });

    const tabs = [device.reload(), device.openTab()];
    const results = tabs.map((each, index) => each.submit(board, 10 * (index + 1), ADD));
    assert.equal(tabs[0].unsent, 4);
    device.link.restore();

    assert.deepEqual((await Promise.all(results)).map(({ score }) => score), [110, 130]);
    assert.deepEqual(await rowsOf(board), ['Ada 130']);
  });

  test('a refused score is reported, also after a reload, and holds up no other', async (t) => {
    const { board, device, tab } = await setUpGuest(t);
    await assert.rejects(tab.submit(board, 5000), { name: 'RankwireError', code: 'OUT_OF_RANGE' });
    device.link.cut();
    tab.submit(board, 6000);
    const result = device.reload().submit(board, 7);
    device.link.restore();

    assert.equal((await result).score, 7);
    assert.deepEqual(device.errors, ['OUT_OF_RANGE 6000']);
  });

  test('a score past the rate waits for as long as the server says', async (t) => {
    const { board, device, tab } = await setUpGuest(t, {}, { writesPerMinute: 1 });
    await tab.submit(board, 1);
    let tries = 0;
    device.link.onSent = (chunk) => (tries += chunk.includes('applyScores'));
    tab.submit(board, 2);
    await becomes(() => tries, 1);
    tab.submit(board, 3);

    // Longer than the first two pauses of the back-off.
    await new Promise((wake) => setTimeout(wake, 2000));
    assert.deepEqual([tries, tab.unsent, device.errors], [1, 2, []]);
  });

  test('a score in doubt is not sent again once the server has forgotten its key, unless it is a best', async (t) => {
    for (const [operator, errors] of [['increment', ['OUTCOME_UNKNOWN 5']], ['best', []]]) {
      const { board, device, tab } = await setUpGuest(t);
      const lost = device.loseReplyTo('applyScores');
      tab.submit(board, 5, { operator });
      await lost;
      tab.close();
      const [key, text] = [...device.storage.items].find(([name]) => name.includes('score:'));
      const score = JSON.parse(text);
      score.doubt.at -= 7 * 86_400_000;
      device.storage.setItem(key, JSON.stringify(score));
      device.link.restore();

      assert.equal((await device.reload().submit(board, 1, ADD)).score, 6);
      assert.deepEqual(device.errors, errors);
    }
  });

  test('a full storage loses no score while the page is open', async (t) => {
    const { board, device, tab } = await setUpGuest(t);
    device.storage.setItem = () => assert.fail('QuotaExceededError');
    assert.equal((await tab.submit(board, 5, ADD)).score, 5);
    assert.equal(tab.unsent, 0);
  });
});

describe('guests', { concurrency: 4 }, () => {
  test('a guest is remembered, and can be renamed', async (t) => {
    const { board, device, tab } = await setUpGuest(t);
    const { id } = tab.player;
    await tab.rename('Bea');
    await assert.rejects(tab.rename('rude'), { code: 'BAD_USER_INPUT' });

    const later = device.reload();
    await later.signInGuest('Cyd');
    await later.submit(board, 1);

    assert.deepEqual(later.player, { id, name: 'Bea', isGuest: true, needsSignIn: false });
    assert.deepEqual(await later.request('{ viewer { userId } }'), { viewer: { userId: id } });
    assert.deepEqual(await rowsOf(board), ['Bea 1']);
  });

  test('a name that is refused is reported, and the scores wait for another', async (t) => {
    const { board, device, tab } = await setUp(t);
    await assert.rejects(tab.submit(board, 1), { code: 'UNAUTHENTICATED' });
    await assert.rejects(tab.signInGuest('rude'), { code: 'BAD_USER_INPUT' });
    device.link.cut();
    await tab.signInGuest('RUDE');
    const result = tab.submit(board, 4);
    device.link.restore();
    await becomes(() => [device.errors, tab.player], [['BAD_USER_INPUT'], null]);

    await tab.signInGuest('Ada');
    await result;
    assert.deepEqual(await rowsOf(board), ['Ada 4']);
  });

  test('a guest whom the server has removed starts again under their name', async (t) => {
    const { board, tab } = await setUpGuest(t);
    const { id } = tab.player;
    const shown = watching(tab, { board });
    await becomes(shown, ['live']);
    await removeUser(id);

    await tab.submit(board, 3, ADD);

    assert.notEqual(tab.player.id, id);
    await becomes(shown, ['live', 'Ada 3*']);
  });

  test('erasing leaves nothing on the server or the device', async (t) => {
    const { board, device, tab } = await setUpGuest(t);
    const { id } = tab.player;
    await tab.submit(board, 3);
    await becomes(watching(tab, { board }), ['live', 'Ada 3*']);

    await tab.erase();

    assert.deepEqual([tab.player, device.storage.length, await userExists(id)], [null, 0, false]);
    await becomes(() => rowsOf(board), []);
  });

  test('the unsent scores of a guest who signs out stay theirs', async (t) => {
    const { board, device, tab } = await setUpGuest(t);
    device.link.cut();
    const results = [tab.submit(board, 9, ADD)];
    tab.signOut();
    await tab.signInGuest('Bea');
    results.push(tab.submit(board, 2, ADD));
    device.link.restore();

    await Promise.all(results);
    assert.deepEqual(await rowsOf(board), ['Ada 9', 'Bea 2']);
  });

  test('a ranking around the player waits for them, and keeps its rows while offline', async (t) => {
    const { board, device, tab } = await setUp(t);
    await setScores(server, board, { a: 9, b: 8, c: 2, d: 1 });
    const shown = watching(tab, { board, aroundMe: 1 });
    await becomes(shown, ['waiting']);
    await tab.signInGuest('Ada');
    await tab.submit(board, 5);
    await becomes(shown, ['live', 'b 8', 'Ada 5*', 'c 2']);

    device.link.cut();
    await becomes(shown, ['offline', 'b 8', 'Ada 5*', 'c 2']);
    await setScores(server, board, { c: 3 });
    device.link.restore();
    await becomes(shown, ['live', 'b 8', 'Ada 5*', 'c 3']);
  });
});

describe('accounts', { concurrency: 4 }, () => {
  test('a score in doubt is settled before the merge, and a merge in doubt is finished after a reload', async (t) => {
    const { board, device, tab } = await setUpGuest(t);
    const guestId = tab.player.id;
    const jwt = await provider.jwt('ann');
    const scoreLost = device.loseReplyTo('applyScores');
    tab.submit(board, 5, ADD);
    await scoreLost;
    const mergeLost = device.loseReplyTo('mergeUsers');
    device.link.restore();
    await tab.signIn(jwt);
    await mergeLost;
    tab.submit(board, 10, ADD);

    const later = device.reload();
    assert.equal(later.player.needsSignIn, true);
    device.link.restore();
    await later.signIn(jwt);

    await becomes(() => later.unsent, 0);
    assert.deepEqual([await rowsOf(board), await userExists(guestId), device.errors], [['Ada 15'], false, []]);
    assert.deepEqual(later.player, { id: 'ann', name: 'Ada', isGuest: false, needsSignIn: false });
    assert.ok(![...device.storage.items.values()].join().includes(jwt));
  });

  test('a guest whom the server never met gives their name and scores to the account', async (t) => {
    const { board, device, tab } = await setUp(t);
    device.link.cut();
    await tab.signInGuest('Ada');
    const result = tab.submit(board, 5, ADD);
    await tab.signIn(await provider.jwt('bea'));
    device.link.restore();

    await result;
    assert.deepEqual([await rowsOf(board), await scoreOf(server, board, 'bea')], [['Ada 5'], 5]);
  });

  test('an account can play before the server has seen its token', async (t) => {
    const { board, device, tab } = await setUp(t);
    device.link.cut();
    await tab.signIn(await provider.jwt('hal'));
    const result = tab.submit(board, 5);
    device.link.restore();

    await result;
    assert.deepEqual(await rowsOf(board), ['Player 5']);
  });

  test('two people who share a device each get only their own scores, even offline', async (t) => {
    const { board, device, tab } = await setUp(t);
    await tab.signIn(await provider.jwt('cyd'), { name: 'Cyd' });
    device.link.cut();
    tab.submit(board, 9, ADD);

    const later = device.reload();
    await later.signIn(await provider.jwt('dée'), { name: 'Dee' });
    const result = later.submit(board, 2, ADD);
    device.link.restore();
    await result;
    assert.deepEqual(await rowsOf(board), ['Dee 2']);

    later.signOut();
    await later.signIn(await provider.jwt('cyd'));
    await becomes(() => rowsOf(board), ['Cyd 9', 'Dee 2']);
  });

  test('a token that is refused leaves the guest as they were', async (t) => {
    const { board, tab } = await setUpGuest(t);
    const guest = tab.player;
    for (const source of [await provider.jwt('eve', { aud: 'other' }), server.adminKey, () => null]) {
      await assert.rejects(tab.signIn(source), { code: 'UNAUTHENTICATED' });
    }
    assert.equal(tab.player, guest);
    assert.equal((await tab.submit(board, 1)).score, 1);
  });

  test('a token that ends is replaced from its function, and without one the scores wait', async (t) => {
    const { board, device, tab } = await setUp(t);
    let latest;
    const newToken = async () => (latest = await signIn(server, { role: 'PLAYER', userId: 'fay' })).token;
    const revoke = () => server.query('mutation($id: ID!) { revokeToken(id: $id) }', { id: latest.tokenId });
    await tab.signIn(newToken);
    await revoke();
    await tab.rename('Fay');
    await revoke();
    assert.equal((await tab.submit(board, 1, ADD)).score, 1);

    await tab.signIn(await newToken());
    await revoke();
    const result = tab.submit(board, 2, ADD);
    await becomes(() => [tab.player.needsSignIn, device.errors], [true, ['UNAUTHENTICATED']]);
    await tab.signIn(newToken);
    await result;
    assert.deepEqual(await rowsOf(board), ['Fay 3']);
  });

  test('a second merge in a day is put off without holding up scores, and erasing takes that guest too', async (t) => {
    const { board, device, tab } = await setUpGuest(t);
    const jwt = await provider.jwt('gus');
    await tab.signIn(jwt);
    tab.signOut();
    await tab.signInGuest('Second');
    const { id } = tab.player;
    await tab.submit(board, 7);

    await tab.signIn(jwt);
    await tab.submit(board, 3);
    assert.deepEqual([await rowsOf(board), device.errors], [['Second 7', 'Ada 3'], []]);

    await tab.erase();
    assert.deepEqual([await userExists(id), await userExists('gus'), device.storage.length], [false, false, 0]);
  });
});
