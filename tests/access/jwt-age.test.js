// Revocations are kept for 30 days, so a provider's JWT must work for no longer.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';
import { SignJWT, exportJWK, generateKeyPair } from 'jose';
import { serve } from '../clients/fixtures.js';

const DAY = 86_400;

test('a JWT ends 30 days after its issue whatever its `exp`, and needs an `iat`', async (t) => {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const keySet = JSON.stringify({ keys: [await exportJWK(publicKey)] });
  const provider = http.createServer((request, response) => response.end(keySet)).listen(0, '127.0.0.1');
  t.after(() => provider.close().closeAllConnections());
  await once(provider, 'listening');
  const server = await serve({ 'jwks-url': `http://localhost:${provider.address().port}`, 'jwt-issuer': 'us', 'jwt-audience': 'game' }, t);
  const now = Math.floor(Date.now() / 1000);
  async function issuedAt(iat) {
    const claims = { iss: 'us', aud: 'game', sub: 'mia', iat, exp: now + 365 * DAY };
    return server.as(await new SignJWT(claims).setProtectedHeader({ alg: 'ES256' }).sign(privateKey));
  }
  const query = '{ viewer { expiresAt } }';

  for (const [iat, daysLeft] of [[now - 29 * DAY, 1], [now + 100 * DAY, 30]]) {
    const { viewer } = await (await issuedAt(iat)).query(query);
    assert.equal(Math.round((Date.parse(viewer.expiresAt) / 1000 - now) / DAY), daysLeft);
  }
  await assert.rejects((await issuedAt(now - 31 * DAY)).query(query), /expired/);
  await assert.rejects((await issuedAt(undefined)).query(query), /no `iat`/);
});
