// Receivers on loopback, and webhooks that call them. No test makes a webhook for any other address.
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { eventually } from '../support/process.js';

export const LOOPBACK_ALLOWED = { 'webhook-hosts': '127.0.0.1' };

let boardsMade = 0;

/** An HTTP server that keeps its `requests`. `answer` is given each response, and may leave it open. */
export async function startReceiver(t, answer = (response) => response.end('ok')) {
  const requests = [];
  const listener = http.createServer(async (request, response) => {
    requests.push({ path: request.url, headers: request.headers, body: await buffer(request) });
    answer(response);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const stop = () => listener.close().closeAllConnections();
  t.after(stop);
  return {
    url: `http://127.0.0.1:${listener.address().port}`,
    requests,
    stop,
    /** Waits for its request of this number, from 1. */
    request: (number = 1) => eventually(() => requests[number - 1] ?? null, { interval: 10 }),
  };
}

/** A new board with seasons, in which the winner gets a prize. */
export async function newBoard(server) {
  const id = `board${++boardsMade}`;
  const settings = { windows: [{ key: 'season', manual: true, prizes: [{ upToRank: 1, value: { cup: '🏆' } }] }] };
  await server.query('mutation($id: ID!, $settings: BoardSettings) { createBoard(id: $id, settings: $settings) { id } }', { id, settings });
  return {
    id,
    score: (name, by) =>
      server.query(
        `mutation($id: ID!, $userId: ID!, $name: String!, $by: Score!) {
          incrementScore(board: $id, userId: $userId, by: $by, options: { user: { name: $name } }) { rank }
        }`,
        { id, userId: name, name, by },
      ),
    finishSeason: () =>
      server.query('mutation($id: ID!) { endPeriod(board: $id) { endsAt } finalize(board: $id, scope: { periodsAgo: 1 }) }', { id }),
    addWebhook: (url, settings) => addWebhook(server, { board: id, url, events: ['PERIOD_FINAL'], ...settings }),
  };
}

async function addWebhook(server, webhook) {
  const create = 'mutation($webhook: WebhookInput!) { createWebhook(webhook: $webhook) { secret webhook { id } } }';
  const { secret, webhook: { id } } = (await server.query(create, { webhook })).createWebhook;
  const list = 'query($id: ID!) { webhookDeliveries(webhookId: $id) { nodes { id status attempts { status reply } } } }';
  const deliveries = async () => (await server.query(list, { id })).webhookDeliveries.nodes;
  return {
    secret,
    /** Newest first. */
    deliveries,
    /** Sends a test message, and returns its delivery once the first attempt has ended. */
    async test() {
      const { testWebhook } = await server.query('mutation($id: ID!) { testWebhook(id: $id) { id } }', { id });
      return eventually(async () => (await deliveries()).find((each) => each.id === testWebhook.id && each.attempts.length) ?? null);
    },
    async replaceSecret() {
      const reply = await server.query('mutation($id: ID!) { replaceWebhookSecret(id: $id) { secret } }', { id });
      return reply.replaceWebhookSecret.secret;
    },
  };
}
