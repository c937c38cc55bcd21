import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tempDir } from '../support/process.js';
import { rankwire, startServer } from '../support/server.js';
import { LOOPBACK_ALLOWED, newBoard, startReceiver } from './support.js';

const byAddressAndName = ({ url }) => [url, url.replace('127.0.0.1', 'localhost')];

test('without the setting, loopback is refused, also for a webhook that was made while it was allowed', async (t) => {
  const receiver = await startReceiver(t);
  const server = await startServer({ 'webhook-hosts': '127.0.0.1,localhost' });
  t.after(() => server.stop());
  const board = await newBoard(server);
  const webhooks = [];
  for (const url of byAddressAndName(receiver)) webhooks.push(await board.addWebhook(url));
  for (const webhook of webhooks) assert.equal((await webhook.test()).status, 'DELIVERED');

  delete server.settings['webhook-hosts'];
  await server.restart();
  for (const url of byAddressAndName(receiver)) {
    await assert.rejects(board.addWebhook(url), /BAD_USER_INPUT.*not a public address.*RANKWIRE_WEBHOOK_HOSTS/);
  }
  for (const webhook of webhooks) {
    const [attempt] = (await webhook.test()).attempts;
    assert.equal(attempt.status, null);
    assert.match(attempt.reply, /RANKWIRE_WEBHOOK_HOSTS/);
  }
  assert.equal(receiver.requests.length, webhooks.length);
});

test('a proxy that the environment names is not used', async (t) => {
  const proxy = await startReceiver(t);
  const receiver = await startReceiver(t);
  // An inherited NO_PROXY would spare loopback, and the test would prove nothing.
  const env = { HTTP_PROXY: proxy.url, http_proxy: proxy.url, ALL_PROXY: proxy.url, NO_PROXY: '', no_proxy: '' };
  const server = await startServer(LOOPBACK_ALLOWED, { env });
  t.after(() => server.stop());

  await (await (await newBoard(server)).addWebhook(receiver.url)).test();
  assert.deepEqual([receiver.requests.length, proxy.requests.length], [1, 0]);
});

test('a bad setting stops the start, and the message names it', async () => {
  for (const item of ['http://127.0.0.1', 'localhost:8080', '127.0.0.1/33']) {
    const settings = { listen: '127.0.0.1:0', 'data-dir': tempDir() };
    const { code, stderr } = await rankwire(['serve', '--webhook-hosts', `127.0.0.1,${item}`], settings, { timeout: 30_000 });
    assert.notEqual(code, 0);
    assert.ok(stderr.includes(`RANKWIRE_WEBHOOK_HOSTS has "${item}", which is no host name, address or network`), stderr);
  }
});
