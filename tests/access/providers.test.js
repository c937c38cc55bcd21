// Players who sign in with the JWT of a provider, here a mock that serves its keys on loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { after, test } from 'node:test';
import { SignJWT, UnsecuredJWT, exportJWK, exportSPKI, generateKeyPair } from 'jose';
import { codeOf, createBoard, expectCode, serve, times } from '../clients/fixtures.js';
import { RawSocket } from '../clients/raw-socket.js';
import { eventually } from '../support/process.js';
import { startRedis } from '../support/redis.js';
import { startServer } from '../support/server.js';

const ISSUER = 'https://sign-in.example';
const AUDIENCE = 'the-game';
const now = () => Math.floor(Date.now() / 1000);

async function newKey(kid, alg = 'ES256') {
  const { publicKey, privateKey } = await generateKeyPair(alg);
  return { kid, alg, publicKey, privateKey, jwk: { ...(await exportJWK(publicKey)), kid, alg, use: 'sig' } };
}

const claimsWith = (changes) => ({ iss: ISSUER, aud: AUDIENCE, sub: 'mia', iat: now() - 5, exp: now() + 3600, ...changes });
const sign = ({ kid, alg, privateKey }, changes) => new SignJWT(claimsWith(changes)).setProtectedHeader({ kid, alg }).sign(privateKey);

/** A provider that serves `keys` (or fails while that is null), and a server that trusts it. */
async function start(keys, t = { after }) {
  const provider = { keys, fetches: 0 };
  const mock = http.createServer((request, response) => {
    provider.fetches++;
    response.writeHead(provider.keys ? 200 : 503, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ keys: provider.keys?.map(({ jwk }) => jwk) }));
  });
  await once(mock.listen(0, '127.0.0.1'), 'listening');
  t.after(() => mock.close().closeAllConnections());
  // By name, or a logged failure to fetch it would be taken for the line that gives the server's address.
  const settings = { 'jwks-url': `http://localhost:${mock.address().port}/jwks.json`, 'jwt-issuer': ISSUER, 'jwt-audience': AUDIENCE, 'jwt-boards': 'game,quiz' };
  return { provider, server: await serve(settings, t) };
}

const keys = await Promise.all(['ES256', 'RS256', 'EdDSA'].map((alg) => newKey(`key-${alg}`, alg)));
const [key, rsaKey] = keys;
const secondKey = await newKey('second');
const encryptionKey = await newKey('encryption', 'RS256');
encryptionKey.jwk.use = 'enc';
// Providers also publish keys that are not for signatures, or of kinds that the server does not know.
const { provider, server } = await start([{ jwk: { kid: 'unknown', kty: 'AKP', alg: 'ML-DSA-44', pub: 'AA' } }, encryptionKey, ...keys, secondKey]);
const players = { operators: ['BEST'] };
for (const board of ['game', 'staff']) await createBoard(server, board, { players });

const status = async (token, node = server) => (await node.as(token).request('{ viewer { role } }')).status;

test("a provider's JWT is the token of the player `sub`, whatever else it claims", async () => {
  for (const each of keys) {
    const exp = now() + 60;
    const token = await sign(each, { exp, aud: ['other', AUDIENCE], role: 'ADMIN', boards: ['staff'] });

    const { viewer } = await server.as(token).query('{ viewer { role userId boards expiresAt } }');

    assert.deepEqual({ ...viewer, expiresAt: Date.parse(viewer.expiresAt) }, { role: 'PLAYER', userId: 'mia', boards: ['game', 'quiz'], expiresAt: exp * 1000 });
  }
});

test('a game needs no backend: a new player names themselves, submits a score and reads it', async () => {
  const ann = server.as(await sign(key, { sub: 'auth0|ann' }));
  const submit = 'mutation($board: ID, $id: ID!) { submitBestScore(board: $board, userId: $id, score: 5, options: { user: { name: "Ann" } }) { rank } }';

  await expectCode('OK', ann, submit, { board: 'game', id: 'auth0|ann' });

  assert.deepEqual(await ann.query('{ top(board: "game") { nodes { user { name } } } }'), { top: { nodes: [{ user: { name: 'Ann' } }] } });
  await expectCode('FORBIDDEN', ann, submit, { board: 'game', id: 'mia' });
  await expectCode('FORBIDDEN', ann, submit, { board: 'staff', id: 'auth0|ann' });
  await expectCode('FORBIDDEN', ann, '{ top(board: "staff") { totalCount } }');
});

test('without `aud`, the audience may be in `azp` or `client_id`', async () => {
  for (const claim of ['azp', 'client_id']) assert.equal(await status(await sign(key, { aud: undefined, [claim]: AUDIENCE })), 200, claim);
});

test('without `kid`, each signing key is tried', async () => {
  for (const each of [...keys, secondKey]) assert.equal(await status(await sign({ ...each, kid: undefined })), 200, each.kid);
});

const REFUSED = {
  'another issuer': () => sign(key, { iss: 'https://other.example' }),
  'no issuer': () => sign(key, { iss: undefined }),
  'another audience': () => sign(key, { aud: 'other' }),
  'no audience': () => sign(key, { aud: undefined }),
  'no `aud`, and another `azp` and `client_id`': () => sign(key, { aud: undefined, azp: 'other', client_id: 'other' }),
  'another `aud`, though our `azp` and `client_id`': () => sign(key, { aud: 'other', azp: AUDIENCE, client_id: AUDIENCE }),
  'the signature of an encryption key': () => sign(encryptionKey),
  'no `kid`, and the signature of an encryption key': () => sign({ ...encryptionKey, kid: undefined }),
  'no `kid`, and the signature of an unknown key': async () => sign(await newKey(undefined)),
  'an expiry in the past': () => sign(key, { exp: now() - 5 }),
  'no expiry': () => sign(key, { exp: undefined }),
  'a start in the future': () => sign(key, { nbf: now() + 3600 }),
  'no subject': () => sign(key, { sub: undefined }),
  'an empty subject': () => sign(key, { sub: '' }),
  'a subject that is no user id': () => sign(key, { sub: 'a\0b' }),
  'a subject that is too long': () => sign(key, { sub: 'x'.repeat(256) }),
  'the signature of another key': async () => sign(await newKey(key.kid)),
  'no signature': () => new UnsecuredJWT(claimsWith()).encode(),
  'the public key used as a shared secret': async () => sign({ kid: rsaKey.kid, alg: 'HS256', privateKey: Buffer.from(await exportSPKI(rsaKey.publicKey)) }),
  'the claims of another token': async () => (await sign(key)).split('.').with(1, (await sign(key, { sub: 'zoe' })).split('.')[1]).join('.'),
};

for (const [fault, make] of Object.entries(REFUSED)) {
  test(`a JWT with ${fault} is refused`, async () => assert.equal(await status(await make()), 401));
}

test('times far in the future do no harm', async () => {
  for (const changes of [{ exp: 2 ** 62 }, { iat: 2 ** 62 }, { iat: -(2 ** 62) }]) {
    assert.ok([200, 401].includes(await status(await sign(key, changes))));
  }
});

test('revokePlayerTokens ends the JWTs issued so far, also those that do not say when', async () => {
  const [old, undated] = [await sign(key, { sub: 'zoe' }), await sign(key, { sub: 'zoe', iat: undefined })];
  assert.equal(await status(old), 200);

  await server.query('mutation { revokePlayerTokens(userId: "zoe") }');

  assert.deepEqual([await status(old), await status(undated)], [401, 401]);
  await eventually(async () => (await status(await sign(key, { sub: 'zoe', iat: now() }))) === 200);
});

test('in the second of a revocation, a JWT in use ends and a fresh one works, on every node', async (t) => {
  const redis = await startRedis();
  const trust = Object.entries(server.settings).filter(([name]) => name.startsWith('jw'));
  const first = await startServer({ ...Object.fromEntries(trust), 'redis-url': redis.url });
  const second = await first.peer();
  t.after(async () => {
    for (const part of [second, first, redis]) await part.stop();
  });
  const statuses = async (token) => [await status(token, second), await status(token, first)];
  // Tries again until all of this falls in one second.
  let players = 0;
  const { used, fresh, atOnce } = await eventually(async () => {
    const claims = { sub: `player${players++}`, iat: now() };
    const [used, fresh] = [await sign(key, { ...claims, jti: 'used' }), await sign(key, { ...claims, jti: 'fresh' })];
    assert.deepEqual(await statuses(used), [200, 200]);
    await first.query(`mutation { revokePlayerTokens(userId: "${claims.sub}") }`);
    assert.equal(now(), claims.iat);
    return { used, fresh, atOnce: await statuses(fresh) };
  });

  assert.deepEqual(atOnce, [200, 200]);
  await eventually(async () => assert.deepEqual(await statuses(used), [401, 401]));
  assert.deepEqual(await statuses(fresh), [200, 200]);
});

test('a JWT in use is revoked even if the clock of its provider is ahead', async () => {
  const token = await sign(key, { sub: 'early', iat: now() + 30 });
  assert.equal(await status(token), 200);

  await server.query('mutation { revokePlayerTokens(userId: "early") }');

  assert.equal(await status(token), 401);
});

test('tokens with unknown key ids do not each cost the provider a request', async () => {
  const before = provider.fetches;
  const tokens = await Promise.all(times(50, (n) => sign({ ...key, kid: `unknown${n}` })));

  assert.deepEqual(new Set(await Promise.all(tokens.map((token) => status(token)))), new Set([401]));

  assert.ok(provider.fetches - before < 10, `${provider.fetches - before} requests`);
});

test('time passes', { concurrency: true }, async (t) => {
  await Promise.all([
    t.test('an open socket closes when its JWT expires', async (t) => {
      const socket = await RawSocket.connect(t, server.as(await sign(key, { exp: now() + 4 })));

      assert.equal(await socket.closed(), 4403);
    }),

    t.test('keys rotate: a new one is taken up, and one that is withdrawn stops working', async (t) => {
      const { provider, server: node } = await start([key], t);
      const next = await newKey('next');
      const [old, fresh] = [await sign(key), await sign(next)];
      assert.equal(await status(old, node), 200);

      provider.keys = [next];

      await eventually(async () => (await status(fresh, node)) === 200);
      assert.equal(await status(old, node), 401);
    }),

    t.test("a withdrawn key closes its sockets and no others, and works again if it's published again", async (t) => {
      const { provider, server: node } = await start([key, rsaKey], t);
      const token = await sign(key);
      const [ending, staying] = [await RawSocket.connect(t, node.as(token)), await RawSocket.connect(t, node.as(await sign(rsaKey)))];

      provider.keys = [rsaKey, secondKey];
      // An unknown key makes the node fetch the keys now.
      assert.equal(await status(await sign({ ...secondKey, kid: undefined }), node), 200);

      assert.equal(await ending.closed(), 4403);
      staying.subscribe('1', '{ __typename }');
      assert.equal((await staying.take()).type, 'next');
      provider.keys = [key];
      assert.equal(await status(token, node), 200);
    }),

    t.test('a provider that is down stops neither the start nor the keys already known', async (t) => {
      const { provider, server: node } = await start(null, t);
      const token = await sign(key);
      assert.equal(codeOf(await node.as(token).request('{ viewer { role } }')), 'UNAVAILABLE');
      provider.keys = [key];
      await eventually(async () => (await status(token, node)) === 200);

      provider.keys = null;
      await status(await sign({ ...key, kid: 'unknown' }), node);

      assert.equal(await status(await sign(key, { sub: 'zoe' }), node), 200);
    }),
  ]);
});
