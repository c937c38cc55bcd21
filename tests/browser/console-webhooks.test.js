// Webhooks in the console, against a receiver of the tests' own on this machine.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { Webhook } from 'standardwebhooks';
import { startServer } from '../support/server.js';
import { agree, alerts } from './console-support.js';
import { fillIn, hasTexts, HOSTILE, press, useWorld } from './support.js';

const world = useWorld({ 'webhook-hosts': '127.0.0.1' });

/** It keeps what it is sent, and answers with its `status` and some markup. */
async function startReceiver(t) {
  const receiver = { status: 200, requests: [] };
  const server = http.createServer(async (request, response) => {
    receiver.requests.push({ body: await text(request), headers: request.headers });
    response.writeHead(receiver.status, { connection: 'close' }).end(HOSTILE);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return Object.assign(receiver, { url: `http://127.0.0.1:${server.address().port}/hook` });
}

async function takeSecret(page) {
  const secret = await page.getByRole('group', { name: 'Secret' }).locator('pre').textContent();
  await agree(page, 'Done');
  return secret;
}

test('a webhook is created, tested, sent again under a new secret, disabled and deleted', async (t) => {
  const receiver = await startReceiver(t);
  const verifyLast = (secret) => {
    const { body, headers } = receiver.requests.at(-1);
    return new Webhook(secret).verify(body, headers);
  };
  const page = await world.openConsole(t, `webhooks?board=${await world.board()}`);
  await press(page, 'New webhook');
  await fillIn(page, { URL: receiver.url });
  await page.getByLabel('The top changes').check();
  await fillIn(page, { 'Places watched': '3' });
  await press(page, 'Create webhook');
  const secret = await takeSecret(page);
  await page.getByText('a period of any window is final, or the top 3 of “all” changes.').waitFor();

  receiver.status = 500;
  await press(page, 'Send test');
  await page.locator('summary').click();
  const attempts = page.getByRole('table', { name: 'Attempts' });
  await hasTexts(attempts.locator('tbody tr').first().locator('td:not(:first-child)'), ['500', HOSTILE]);
  const shownBody = await page.getByRole('group', { name: 'Body' }).locator('pre').textContent();
  assert.deepEqual(JSON.parse(shownBody), verifyLast(secret));

  await press(page, 'Replace secret…');
  await press(page, 'Replace secret');
  const newSecret = await takeSecret(page);
  await page.locator('details:not([open]) summary').click();
  receiver.status = 200;
  await press(page, 'Send again');
  await hasTexts(page.locator('summary .badge'), ['Delivered']);
  assert.equal(verifyLast(newSecret).type, 'webhook.test');

  await press(page, 'Disable');
  await page.getByText('Disabled', { exact: true }).waitFor();
  await press(page, 'Enable');
  await page.getByText('Enabled', { exact: true }).waitFor();
  await press(page, 'Delete…');
  await agree(page, 'Delete webhook');
  await page.getByText('No webhooks yet').waitFor();
});

test('an address that the server may not call is refused, with the setting that would allow it', async (t) => {
  const receiver = await startReceiver(t);
  const server = await startServer();
  t.after(() => server.stop());
  const page = await world.newPage(t);
  await page.goto(`${server.url}/#token=${server.adminKey}`);
  await page.getByRole('link', { name: 'default', exact: true }).click();
  await page.getByRole('link', { name: 'Webhooks' }).click();
  await press(page, 'New webhook');
  await fillIn(page, { URL: receiver.url });

  await press(page, 'Create webhook');

  await alerts(page, /not a public address.*RANKWIRE_WEBHOOK_HOSTS/);
});
