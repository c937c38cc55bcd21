// A webhook's deliveries, newest first. The list holds still, but one that is pending is followed to its end.
import { fill, h } from '../shared/dom.js';
import { sameJson } from '../shared/json.js';
import { request } from './client.js';
import { pagedList } from './paged-list.js';
import { badge, button, copyBox, emptyState, table } from './parts.js';
import { refresh } from './route.js';
import { counted, describeTime } from './words.js';

/**
 * @typedef {{ at: string, status: number?, reply: string }} Attempt
 * @typedef {{ status: string, nextAttemptAt: string?, attemptCount: number, attempts: Attempt[] }} Progress
 * @typedef {Progress & { id: string, type: string, createdAt: string, body: unknown }} Delivery
 */

const PROGRESS = 'status nextAttemptAt attemptCount attempts { at status reply }';
const deliveriesQuery = (/** @type {string} */ fields) => `query ($id: ID!, $first: Int, $after: String) {
  webhookDeliveries(webhookId: $id, first: $first, after: $after) {
    nodes { id ${fields} }
    pageInfo { hasNextPage endCursor }
  }
}`;
const DELIVERIES = deliveriesQuery(`type createdAt body ${PROGRESS}`);
const ALL_PROGRESS = deliveriesQuery(PROGRESS);
const RESEND = `mutation ($id: ID!) { resendDelivery(id: $id) { ${PROGRESS} } }`;

const PAGE_SIZE = 10;
/** Newer deliveries push those on screen down the server's list. */
const NEWER_ALLOWED_FOR = 50;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 10_000;

/** @type {Record<string, [text: string, tone: import('./parts.js').Tone]>} */
const STATUSES = { PENDING: ['Pending', 'warn'], DELIVERED: ['Delivered', 'good'], FAILED: ['Failed', 'bad'] };

/** @param {string} status */
export function statusBadge(status) {
  return badge(...STATUSES[status]);
}

/**
 * @param {import('./webhooks.js').Webhook} webhook
 * @param {AbortSignal} signal
 */
export async function deliveriesPanel({ id, disabled }, signal) {
  /** @type {Map<string, ReturnType<typeof deliveryItem>>} */
  const items = new Map();
  /** @type {number | undefined} */
  let timer;

  /** Deliveries have no live query, so this asks, less and less often, while one is pending. */
  function follow(pause = FIRST_PAUSE_MS) {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      if (signal.aborted || ![...items.values()].some((item) => item.isPending())) return;
      const reply = await request(ALL_PROGRESS, { id, first: items.size + NEWER_ALLOWED_FOR }).catch(() => {});
      for (const node of reply?.webhookDeliveries.nodes ?? []) items.get(node.id)?.show(node);
      follow(Math.min(1.5 * pause, LONGEST_PAUSE_MS));
    }, pause);
  }

  const list = h('div');
  const more = await pagedList(list, {
    pageSize: PAGE_SIZE,
    load: async (first, after) => (await request(DELIVERIES, { id, first, after })).webhookDeliveries,
    draw(/** @type {Delivery} */ delivery) {
      const item = deliveryItem(delivery, { canResend: !disabled, onResent: follow });
      items.set(delivery.id, item);
      follow();
      return item.element;
    },
  });
  return h(
    'section',
    { class: 'panel stack' },
    h('div', { class: 'row spread' }, h('h2', {}, 'Deliveries'), button('Refresh', refresh, 'small')),
    items.size ? list : emptyState('Nothing sent yet', 'Send a test to see what your receiver replies.'),
    more,
  );
}

/**
 * @param {Delivery} delivery
 * @param {{ canResend: boolean, onResent: () => void }} options
 */
function deliveryItem(delivery, { canResend, onResent }) {
  const { id, type, createdAt, body } = delivery;
  const summary = h('summary');
  const attempts = h('div');
  /** @type {Progress | undefined} */
  let shown;

  /** @param {Progress} progress */
  function show(progress) {
    if (sameJson(progress, shown)) return;
    shown = progress;
    const next = progress.nextAttemptAt ? `, next by ${describeTime(progress.nextAttemptAt)}` : '';
    const story = `${describeTime(createdAt)} · ${counted(progress.attemptCount, 'attempt')}${next}`;
    fill(summary, h('code', {}, type), statusBadge(progress.status), h('span', { class: 'muted' }, story));
    fill(attempts, attemptsTable(progress.attempts));
  }
  async function resend() {
    show((await request(RESEND, { id })).resendDelivery);
    onResent();
  }

  show(delivery);
  const action = canResend ? button('Send again', resend, 'small') : 'Enable the webhook to send it again.';
  const details = h(
    'div',
    { class: 'stack' },
    h('div', { class: 'row spread muted' }, h('code', { class: 'breaks' }, `webhook-id: ${id}`), action),
    attempts,
    copyBox('Body', JSON.stringify(body, null, 2)).element,
  );
  const element = h('details', { class: 'delivery' }, summary, details);
  return { element, show, isPending: () => shown?.status === 'PENDING' };
}

/** @param {Attempt[]} attempts */
function attemptsTable(attempts) {
  if (!attempts.length) return h('p', { class: 'muted' }, 'It has not been tried.');
  const grid = table('Attempts', [['Attempt', 'muted'], ['Status', 'fit'], ['Reply']]);
  for (const { at, status, reply } of attempts) {
    grid.body.append(grid.row([describeTime(at), status ?? 'No reply', h('code', {}, reply)]));
  }
  return grid.element;
}
