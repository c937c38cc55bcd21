import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Webhook, WebhookVerificationError } from 'standardwebhooks';
import { startServer } from '../support/server.js';
import { LOOPBACK_ALLOWED, newBoard, startReceiver } from './support.js';

const server = await startServer(LOOPBACK_ALLOWED);
after(() => server.stop());

const NAME = 'Zoë 雪碧 🥤';
const WRONG_SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const verify = (secret, { body, headers }) => new Webhook(secret).verify(body, headers);

test("the standard's verifier accepts each type of message, and only with its secret and body", async (t) => {
  const receiver = await startReceiver(t);
  const board = await newBoard(server);
  const webhook = await board.addWebhook(receiver.url, { events: ['TOP_CHANGED'] });
  const resultsReceiver = await startReceiver(t);
  const results = await board.addWebhook(resultsReceiver.url);

  const delivery = await webhook.test();
  const trial = await receiver.request(1);
  assert.equal(verify(webhook.secret, trial).type, 'webhook.test');
  assert.equal(trial.headers['webhook-id'], delivery.id);

  await board.score(NAME, 5);
  const top = verify(webhook.secret, await receiver.request(2));
  assert.equal(top.type, 'top.changed');
  assert.deepEqual(top.data.changes, [{ user: { id: NAME, name: NAME }, rank: 1, previousRank: null }]);

  await board.finishSeason();
  const request = await resultsReceiver.request();
  const final = verify(results.secret, request);
  assert.equal(final.type, 'period.final');
  assert.deepEqual(final.data.entries.map(({ user, prize }) => [user.name, prize]), [[NAME, { cup: '🏆' }]]);

  assert.throws(() => verify(webhook.secret, request), WebhookVerificationError);
  for (const each of [trial, receiver.requests[1], request]) assert.throws(() => verify(WRONG_SECRET, each), WebhookVerificationError);
  assert.throws(() => verify(results.secret, { ...request, body: `${request.body} ` }), WebhookVerificationError);
});

test('a message for Slack is signed too', async (t) => {
  const receiver = await startReceiver(t);
  const board = await newBoard(server);
  await board.score('Cyd', 1);
  const { secret } = await board.addWebhook(receiver.url, { events: ['TOP_CHANGED'], format: 'SLACK' });
  await board.score(NAME, 5);
  assert.deepEqual(verify(secret, await receiver.request()), { text: `${board.id} (season): ${NAME} takes the lead, Cyd no longer leads.` });
});

test('after a secret is replaced, both the old and the new one verify', async (t) => {
  const receiver = await startReceiver(t);
  const webhook = await (await newBoard(server)).addWebhook(receiver.url);
  const newSecret = await webhook.replaceSecret();
  assert.notEqual(newSecret, webhook.secret);

  await webhook.test();
  const request = await receiver.request();
  for (const secret of [webhook.secret, newSecret]) assert.equal(verify(secret, request).type, 'webhook.test');
  assert.throws(() => verify(WRONG_SECRET, request), WebhookVerificationError);
});
