// Creates a webhook, or gives one a new secret.
import { h } from '../shared/dom.js';
import { request } from './client.js';
import { field, fieldGrid, input, select, typed } from './fields.js';
import { row } from './parts.js';
import { secretDialog } from './secret-dialog.js';
import { describeWindow } from './words.js';

const CREATE = 'mutation ($webhook: WebhookInput!) { createWebhook(webhook: $webhook) { secret } }';
const REPLACE_SECRET = 'mutation ($id: ID!) { replaceWebhookSecret(id: $id) { secret } }';
const ADVICE = 'Copy it now: it is not shown again. Your receiver checks each request’s signature with it.';
const FORMATS = { STANDARD: 'Standard Webhooks', SLACK: 'Slack message' };

/** @param {import('./client.js').Board} board */
export function newWebhookDialog(board) {
  const url = input('', { type: 'url', required: true, placeholder: 'https://' });
  const onFinal = h('input', { type: 'checkbox', value: 'PERIOD_FINAL', checked: true });
  const onTop = h('input', { type: 'checkbox', value: 'TOP_CHANGED' });
  const window = select([
    ['', 'Default'],
    ...board.windows.map((each) => /** @type {[string, string]} */ ([each.key, describeWindow(each)])),
  ]);
  const format = select(FORMATS);
  const top = input(1, { type: 'number', min: 1, max: 100, required: true });
  const topField = field('Places watched', top, '1 announces new leaders.');
  topField.hidden = true;
  onTop.onchange = () => (topField.hidden = !onTop.checked);

  async function create() {
    const events = [onFinal, onTop].filter((box) => box.checked).map((box) => box.value);
    if (!events.length) throw new Error('Choose at least one thing to send.');
    const webhook = {
      board: board.id,
      url: typed(url),
      events,
      window: window.value || undefined,
      top: onTop.checked ? top.valueAsNumber : undefined,
      format: format.value,
    };
    return (await request(CREATE, { webhook })).createWebhook.secret;
  }
  secretDialog(
    { title: 'New webhook', submit: 'Create webhook', advice: ADVICE, create },
    field('URL', url, 'Its host must be public, or listed in the server’s RANKWIRE_WEBHOOK_HOSTS.'),
    row(
      h('strong', {}, 'Send when'),
      h('label', { class: 'check' }, onFinal, 'A period is final'),
      h('label', { class: 'check' }, onTop, 'The top changes'),
    ),
    fieldGrid(
      field('Window', window, 'By default, all for final periods, and the first for the top.'),
      field('Format', format),
      topField,
    ),
  );
}

/** @param {import('./webhooks.js').Webhook} webhook */
export function replaceSecretDialog({ id, url }) {
  const create = async () => (await request(REPLACE_SECRET, { id })).replaceWebhookSecret.secret;
  secretDialog(
    { title: 'Replace the secret?', submit: 'Replace secret', advice: ADVICE, create },
    h('p', {}, `For a day, requests to ${url} are signed with the old secret too. Then only the new one works.`),
  );
}
