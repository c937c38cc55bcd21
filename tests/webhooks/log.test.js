import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startServer } from '../support/server.js';
import { LOOPBACK_ALLOWED, newBoard, startReceiver } from './support.js';

// Slack and others put their credential in the path or the query.
const PATH = '/hidden-path?key=hidden-query';

for (const log of [undefined, 'debug', 'trace']) {
  test(`the log has no webhook's path or secret at the ${log ?? 'default'} level`, async (t) => {
    const server = await startServer({ ...LOOPBACK_ALLOWED, log });
    t.after(() => server.stop());
    const healthy = await startReceiver(t);
    const failing = await startReceiver(t, (response) => response.writeHead(404).end(`Cannot POST ${PATH}`));
    const cutting = await startReceiver(t, (response) => response.destroy());
    const dead = await startReceiver(t);
    dead.stop();

    const board = await newBoard(server);
    const secrets = [];
    for (const receiver of [healthy, failing, cutting, dead]) {
      const webhook = await board.addWebhook(receiver.url + PATH);
      secrets.push(webhook.secret, await webhook.replaceSecret());
      await webhook.test();
    }
    assert.equal(healthy.requests[0].path, PATH);
    await server.kill('SIGTERM');

    const lines = (server.process.stdout + server.process.stderr).split('\n');
    assert.ok(lines.some((line) => line.includes('did not take a message')));
    const spellings = secrets.flatMap((secret) => {
      const bytes = Buffer.from(secret.replace('whsec_', ''), 'base64');
      return [bytes.toString('base64'), bytes.toString('hex'), bytes.join(','), bytes.join(', ')];
    });
    const hidden = ['hidden-path', 'hidden-query', ...spellings];
    assert.deepEqual(lines.filter((line) => hidden.some((text) => line.includes(text))), []);
  });
}
