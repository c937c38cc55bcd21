// A board's webhooks, or one of them with its deliveries.
import { assign, h } from '../shared/dom.js';
import { request } from './client.js';
import { confirmDialog } from './dialog.js';
import { badge, button, emptyState, row, toast } from './parts.js';
import { currentRoute, go, link, refresh } from './route.js';
import { deliveriesPanel, statusBadge } from './webhook-deliveries.js';
import { newWebhookDialog, replaceSecretDialog } from './webhook-form.js';
import { describeTime } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {object} Webhook
 * @property {string} id
 * @property {string} url
 * @property {string[]} events
 * @property {string?} window
 * @property {number} top
 * @property {string} format
 * @property {boolean} disabled
 * @property {{ status: string, createdAt: string }[]} deliveries Newest first.
 */

/** A board has at most 20. */
const WEBHOOKS = `query ($board: ID) {
  webhooks(board: $board, first: 20) {
    nodes { id url events window top format disabled deliveries { status createdAt } }
  }
}`;
const TEST = 'mutation ($id: ID!) { testWebhook(id: $id) { id } }';
const ENABLE = 'mutation ($id: ID!, $enabled: Boolean!) { enableWebhook(id: $id, enabled: $enabled) { id } }';
const DELETE = 'mutation ($id: ID!) { deleteWebhook(id: $id) }';

/** @type {import('./board.js').Tab} */
export async function webhooksTab(board, params, signal) {
  /** @type {Webhook[]} */
  const webhooks = (await request(WEBHOOKS, { board: board.id })).webhooks.nodes;
  const chosen = webhooks.find(({ id }) => id === params.webhook);
  if (chosen) {
    const back = h('a', { class: 'button small', href: link('webhooks', { board: board.id }) }, '‹ All webhooks');
    const deliveries = await deliveriesPanel(chosen, signal);
    return h('div', { class: 'stack' }, row(back), webhookCard(board, chosen), deliveries);
  }
  const about = 'Tell your backend or a Slack channel when a period is final, or the top changes.';
  const create = button('New webhook', () => newWebhookDialog(board), 'primary');
  if (!webhooks.length) return h('section', { class: 'panel' }, emptyState('No webhooks yet', about, create));
  return h(
    'div',
    { class: 'stack' },
    h('div', { class: 'row spread' }, h('p', { class: 'muted' }, about), create),
    ...webhooks.map((webhook) => webhookCard(board, webhook, deliveriesLink(board, webhook))),
  );
}

/** @type {(board: Board, webhook: Webhook, footer?: HTMLElement) => HTMLElement} */
function webhookCard(board, webhook, footer) {
  const { id, url, disabled } = webhook;
  const toggle = async () => {
    await request(ENABLE, { id, enabled: disabled });
    refresh();
  };
  const actions = {
    test: !disabled && button('Send test', () => sendTest(board, webhook), 'small'),
    toggle: button(disabled ? 'Enable' : 'Disable', toggle, 'small'),
    secret: button('Replace secret…', () => replaceSecretDialog(webhook), 'small'),
    delete: button('Delete…', () => confirmDelete(webhook), 'small danger'),
  };
  // Every card has the same buttons, and the keyboard must come back to this one's.
  const buttons = Object.entries(actions).map(([name, each]) => each && assign(each, { 'data-place': name + id }));
  return h(
    'article',
    { class: 'panel stack', 'aria-label': url },
    h(
      'div',
      {},
      row(h('h2', {}, h('bdi', {}, url)), disabled ? badge('Disabled', 'warn') : badge('Enabled', 'good')),
      h('p', { class: 'muted' }, describeWebhook(board, webhook)),
    ),
    h('div', { class: 'row spread' }, row(...buttons), footer),
  );
}

/** @type {(board: Board, webhook: Webhook) => string} */
function describeWebhook(board, { events, window, top, format }) {
  const ranking = `“${window ?? board.windows[0].key}”`;
  const occasions = events.map((event) => {
    if (event === 'PERIOD_FINAL') return `a period of ${window ? ranking : 'any window'} is final`;
    return `the ${top === 1 ? 'leader' : `top ${top}`} of ${ranking} changes`;
  });
  return `Sends ${format === 'SLACK' ? 'a Slack message' : 'a message'} when ${occasions.join(', or ')}.`;
}

/** @type {(board: Board, webhook: Webhook) => HTMLElement} */
function deliveriesLink(board, { id, deliveries: [last] }) {
  return row(
    h('span', { class: 'muted' }, last ? `Last: ${describeTime(last.createdAt)}` : 'Nothing sent yet'),
    last && statusBadge(last.status),
    h('a', { class: 'button small', href: link('webhooks', { board: board.id, webhook: id }) }, 'Deliveries'),
  );
}

/** @type {(board: Board, webhook: Webhook) => Promise<void>} */
async function sendTest(board, { id }) {
  await request(TEST, { id });
  if (currentRoute().params.webhook === id) refresh();
  else go('webhooks', { board: board.id, webhook: id });
}

/** @param {Webhook} webhook */
function confirmDelete({ id, url }) {
  confirmDialog({
    title: 'Delete this webhook?',
    consequence: `Nothing more is sent to ${url}, not even messages that are waiting, and its deliveries go.`,
    submit: 'Delete webhook',
    async action() {
      await request(DELETE, { id });
      toast('The webhook is deleted.');
      refresh();
    },
  });
}
