// A mock sign-in provider on loopback, with one key.
import { once } from 'node:events';
import http from 'node:http';
import { after } from 'node:test';
import { SignJWT, exportJWK, generateKeyPair } from 'jose';

const ISSUER = 'https://sign-in.example';
const AUDIENCE = 'the-game';

/** Runs until the file's tests end. `settings` make a server trust it, and `jwt` signs somebody in. */
export async function startProvider() {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const keys = JSON.stringify({ keys: [await exportJWK(publicKey)] });
  const site = http.createServer((_, response) => response.end(keys));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  after(() => site.close().closeAllConnections());
  return {
    // By name, or a log line about it could be taken for the one that gives the server's address.
    settings: { 'jwks-url': `http://localhost:${site.address().port}/`, 'jwt-issuer': ISSUER, 'jwt-audience': AUDIENCE },
    jwt(sub, claims) {
      const iat = Math.floor(Date.now() / 1000) - 5;
      const payload = { iss: ISSUER, aud: AUDIENCE, sub, iat, exp: iat + 3600, ...claims };
      return new SignJWT(payload).setProtectedHeader({ alg: 'ES256' }).sign(privateKey);
    },
  };
}
