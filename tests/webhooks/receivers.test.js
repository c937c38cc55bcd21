import assert from 'node:assert/strict';
import { Readable, pipeline } from 'node:stream';
import { after, test } from 'node:test';
import { eventually } from '../support/process.js';
import { startServer } from '../support/server.js';
import { LOOPBACK_ALLOWED, newBoard, startReceiver } from './support.js';

const server = await startServer(LOOPBACK_ALLOWED);
after(() => server.stop());

test('a redirect is a failure, and is not followed', async (t) => {
  const elsewhere = await startReceiver(t);
  const board = await newBoard(server);
  for (const code of [301, 302, 307, 308]) {
    const receiver = await startReceiver(t, (response) => response.writeHead(code, { location: elsewhere.url }).end());
    const { status, attempts } = await (await board.addWebhook(receiver.url)).test();
    assert.deepEqual([status, attempts[0].status], ['PENDING', code]);
  }
  assert.deepEqual(elsewhere.requests, []);
});

test('a receiver that hangs and one that is dead delay neither another webhook nor a write', async (t) => {
  const hanging = await startReceiver(t, () => {});
  const dead = await startReceiver(t);
  const healthy = await startReceiver(t);
  const board = await newBoard(server);
  const events = ['TOP_CHANGED', 'PERIOD_FINAL'];
  const toHanging = await board.addWebhook(hanging.url, { events });
  const toDead = await board.addWebhook(dead.url, { events });
  await board.addWebhook(healthy.url, { events });
  dead.stop();

  await board.score('ann', 1);
  await Promise.all([hanging.request(), healthy.request()]);
  await eventually(async () => assert.equal((await toDead.deliveries())[0].attempts[0].status, null));
  await board.score('bob', 2);
  assert.equal(JSON.parse((await healthy.request(2)).body).data.entries[0].user.id, 'bob');
  await board.finishSeason();
  await eventually(() => healthy.requests.some(({ body }) => JSON.parse(body).type === 'period.final'));

  // All of that happened while the first request to the hanging receiver was still open.
  assert.deepEqual((await toHanging.deliveries()).flatMap(({ attempts }) => attempts), []);
  assert.equal(hanging.requests.length, 1);
});

test('a huge or endless reply is cut at 1,000 bytes, and its connection is closed', async (t) => {
  function* forever() {
    for (;;) yield 'x'.repeat(300);
  }
  let isClosed = false;
  const endless = await startReceiver(t, (response) => pipeline(Readable.from(forever()), response, () => (isClosed = true)));
  const huge = await startReceiver(t, (response) => response.end(Buffer.alloc(20 << 20, 'x')));
  const board = await newBoard(server);

  for (const receiver of [endless, huge]) {
    const { status, attempts } = await (await board.addWebhook(receiver.url)).test();
    assert.equal(status, 'DELIVERED');
    assert.deepEqual(attempts, [{ status: 200, reply: 'x'.repeat(1000) }]);
  }
  await eventually(() => isClosed);
});
