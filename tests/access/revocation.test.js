// A right that ends on one node ends on another, for requests and for open sockets.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { aliases, codeOf, createBoard, expectCode, scoreOf, setScores, settlesOn, signIn, updateBoard, watch } from '../clients/fixtures.js';
import { RawSocket, messageCode } from '../clients/raw-socket.js';
import { eventually } from '../support/process.js';
import { startRedis } from '../support/redis.js';
import { startServer } from '../support/server.js';

// Two nodes need a Redis, whichever stores the other tests run on.
const redis = await startRedis();
const first = await startServer({ 'redis-url': redis.url });
const second = await first.peer();
after(async () => {
  for (const part of [second, first, redis]) await part.stop();
});
await setScores(first, 'default', { mia: 1 });

/** The promise is two seconds; the rest is for a busy machine. */
const SOON = { timeout: 6000, interval: 10 };
const LIVE = 'subscription { top { totalCount } }';
const boards = ['default'];

/** Each prepares a caller, and returns them with the step that ends their token. */
const ENDINGS = {
  async revokeToken() {
    const caller = await signIn(first, { role: 'READER', boards });
    return [caller, `revokeToken(id: "${caller.tokenId}")`];
  },
  async "revokeToken of a player's token"() {
    const caller = await signIn(first, { role: 'PLAYER', userId: 'ann', boards });
    return [caller, `revokeToken(id: "${caller.tokenId}")`];
  },
  async "revokeToken of the token's maker"() {
    const maker = await signIn(first, { role: 'WRITER' });
    return [await signIn(maker, { role: 'PLAYER', userId: 'bob', boards }), `revokeToken(id: "${maker.tokenId}")`];
  },
  revokePlayerTokens: async () => [await signIn(first, { role: 'PLAYER', userId: 'zoe', boards }), 'revokePlayerTokens(userId: "zoe")'],
  async removeUser() {
    await setScores(first, 'default', { gone: 1 });
    return [await signIn(first, { role: 'PLAYER', userId: 'gone', boards }), 'removeUser(id: "gone")'];
  },
};

/** Opens an idle socket and a subscribed one on the second node, ends the token, and sees both close. */
async function assertEnds(t, { token }, end, wait = SOON) {
  const caller = second.as(token);
  const [idle, busy] = [await RawSocket.connect(t, caller), await RawSocket.connect(t, caller)];
  busy.subscribe('1', LIVE);
  assert.equal(messageCode(await busy.take()), 'OK');
  await expectCode('OK', caller, '{ top { totalCount } }');

  await end();

  await eventually(() => assert.deepEqual([idle.closeCode, busy.closeCode], [4403, 4403]), wait);
  assert.equal(messageCode(busy.messages.at(-1)), 'UNAUTHENTICATED');
  assert.equal((await caller.request('{ top { totalCount } }')).status, 401);
}

test('a new token works on another node at once', async () => {
  for (const grant of [{ role: 'WRITER' }, { role: 'PLAYER', userId: 'mia', boards }]) {
    await expectCode('OK', second.as((await signIn(first, grant)).token), '{ top { totalCount } }');
    await expectCode('OK', first.as((await signIn(second, grant)).token), '{ top { totalCount } }');
  }
});

test("a player's token from a new writer works on another node at once", async () => {
  for (let round = 0; round < 5; round++) {
    const player = await signIn(await signIn(first, { role: 'WRITER' }), { role: 'PLAYER', userId: 'mia', boards });
    await expectCode('OK', second.as(player.token), '{ top { totalCount } }');
  }
});

test('rights end on the other node', { concurrency: true }, async (t) => {
  await Promise.all([
    ...Object.entries(ENDINGS).map(([name, prepare]) =>
      t.test(name, async (t) => {
        const [caller, mutation] = await prepare();
        await assertEnds(t, caller, () => first.query(`mutation { ${mutation} }`));
      }),
    ),

    ...[{ role: 'READER' }, { role: 'PLAYER', userId: 'mia' }].map((grant) =>
      t.test(`the token of a ${grant.role} expires`, async (t) => {
        const caller = await signIn(first, { ...grant, boards, expiresIn: 'PT3S' });
        await assertEnds(t, caller, () => {}, { timeout: 3000 + SOON.timeout });
      }),
    ),

    t.test('a board turns private: those without the right lose it, and the rest keep it', async (t) => {
      const board = await createBoard(first, 'turning', { visibility: 'PUBLIC' }, { mia: 1 });
      const read = '{ rank(board: "turning", userId: "mia") { score } }';
      const as = async (grant) => second.as((await signIn(first, grant)).token);
      const player = await as({ role: 'PLAYER', userId: 'mia' });
      const losers = [
        [await watch(t, second.as(), `subscription ${read}`), 'UNAUTHENTICATED'],
        [await watch(t, second.as(), 'subscription { board(id: "turning") { title } }'), 'UNAUTHENTICATED'],
        [await watch(t, player, `subscription ${read}`), 'FORBIDDEN'],
      ];
      const feed = player.subscribe('subscription { scoreEvents(board: "turning", userId: "mia") { id } }');
      t.after(() => feed.close());
      const keeper = await watch(t, await as({ role: 'READER', boards: [board] }), `subscription ${read}`);
      await expectCode('OK', second.as(), read);

      await updateBoard(first, board, { visibility: 'PRIVATE', title: 'Secret' });

      for (const [live, code] of [...losers, [feed, 'FORBIDDEN']]) {
        await eventually(() => assert.equal(codeOf({ errors: live.error }), code), SOON);
      }
      await expectCode('UNAUTHENTICATED', second.as(), read);
      await setScores(first, board, { mia: 2 });
      await settlesOn(keeper, { rank: { score: 2 } });
      for (const [live] of losers) assert.equal(live.results.length, 1);
    }),

    t.test('a public board is deleted, and made again as a private one', async (t) => {
      const board = await createBoard(first, 'reborn', { visibility: 'PUBLIC' }, { mia: 1 });
      const live = await watch(t, second.as(), 'subscription { rank(board: "reborn", userId: "mia") { score } }');

      await first.query('mutation { deleteBoard(id: "reborn") }');
      await createBoard(first, board, {}, { mia: 2 });

      await eventually(() => live.error !== undefined, SOON);
      assert.ok(live.results.every(({ rank }) => rank?.score !== 2));
    }),
  ]);
});

test('a long request stops writing when its token is revoked', async () => {
  const board = await createBoard(first, 'long', {}, { mia: 0 });
  const writer = await signIn(first, { role: 'WRITER' });
  const reply = writer.request(`mutation { ${aliases(3500, 'incrementScore(board: "long", userId: "mia", by: 1) { changed }')} }`);
  await eventually(async () => (await scoreOf(first, board, 'mia')) > 0, { interval: 1 });

  await first.query(`mutation { revokeToken(id: "${writer.tokenId}") }`);

  assert.equal(codeOf(await reply), 'UNAUTHENTICATED');
  assert.ok((await scoreOf(first, board, 'mia')) < 3500);
});

test('a reader who pauses their socket gets nothing that was written after the revocation', async (t) => {
  const board = await createBoard(first, 'paused', {}, { mia: 1 }, { mia: { metadata: 'x'.repeat(4000) } });
  const reader = await signIn(first, { role: 'READER', boards: [board] });
  // Too large for the socket's buffers, so the node is in the middle of sending when the token ends.
  const query = `subscription { rank(board: "paused", userId: "mia") { score user { ${aliases(3000, 'metadata')} } } }`;
  const sockets = await Promise.all([1, 2, 3, 4].map(() => RawSocket.connect(t, reader)));
  for (const socket of sockets) {
    socket.wire.pause();
    socket.subscribe('1', query);
  }
  const witness = await watch(t, await signIn(first, { role: 'READER', boards: [board] }), query);

  await first.query(`mutation { revokeToken(id: "${reader.tokenId}") }`);
  await setScores(first, board, { mia: 2 });
  await eventually(() => witness.results.at(-1).rank.score === 2);

  for (const socket of sockets) {
    socket.wire.resume();
    assert.equal(await socket.closed(), 4403);
    assert.ok(socket.messages.every(({ payload }) => payload?.data?.rank.score !== 2));
  }
});
