// Whether background work keeps pace with writes, and whether storage and memory stay bounded.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { finishes, insist, post } from './ask.js';
import { sendRequests } from './load.js';
import { anyUser, increment } from './operations.js';
import { figure } from './report.js';
import { range, seedBoard } from './seed.js';
import { BATCH, flood } from './traffic.js';

/**
 * @callback Measure
 * @param {Omit<import('./disturbances.js').Scene, 'watch'>} scene
 * @returns {Promise<import('./report.js').Finding>}
 */

const WRITERS = 8;
const KEPT_SECONDS = 2;
const KEPT = `PT${KEPT_SECONDS}S`;

const increments = (board, count) => range(1, count).map((n) => ({ board, userId: `u${n}`, value: 1 }));

/** @type {Measure} */
async function rollingLag({ stack, scaled }) {
  const board = 'rolling';
  await seedBoard(stack, { id: board, size: 0, settings: { windows: [{ key: 'recent', rolling: KEPT }] } });
  const admin = stack.adminFor(stack.options.seconds);

  // Each batch has a user of its own, whose entry shows for how long that batch stays in the window.
  const markers = [];
  const batchOf = (writer, batch) => {
    const userId = `marker-${writer}-${batch}`;
    markers.push(userId);
    return { changes: [...increments(board, BATCH - 1), { board, userId, value: 1, options: { user: { name: 'Marker' } } }] };
  };

  const ages = [];
  const sample = async () => {
    const query = `query($userIds: [ID!]!) { among(board: "${board}", userIds: $userIds) { nodes { achievedAt } } }`;
    while (!admin.signal.aborted) {
      await sleep(250);
      for (let from = 0; from < markers.length; from += BATCH) {
        const askedAt = Date.now();
        const { among } = await insist(admin, query, { userIds: markers.slice(from, from + BATCH) });
        ages.push(...among.nodes.map(({ achievedAt }) => (askedAt - Date.parse(achievedAt)) / 1000));
      }
    }
  };
  const [rate] = await Promise.all([flood(admin, scaled(WRITERS), batchOf), finishes(admin.signal, sample())]);
  assert.ok(ages.length > 0, 'no read showed an increment');
  const lag = ages.reduce((longest, age) => Math.max(longest, age - KEPT_SECONDS), 0);
  const what = 'Longest lag of a two-second rolling window, s';
  return { what, value: lag, goal: 'at most 2', met: lag <= 2, note: `at ${figure(rate)} changes/s` };
}

/** @type {Measure} */
async function pruning({ stack, scaled }) {
  const { seconds } = stack.options;
  await seedBoard(stack, { id: 'pruned', size: 0, settings: { keepEvents: KEPT } });
  const overdue = `SELECT count(*) FROM rankwire_events
    WHERE board = (SELECT generation FROM rankwire_boards WHERE id = 'pruned')
    AND recorded_at < ((extract(epoch FROM now()) - ${KEPT_SECONDS}) * 1000000)::bigint`;
  const overdueAfter = (share) => sleep(1000 * seconds * share).then(async () => Number(await stack.sql(overdue)));
  const changes = increments('pruned', BATCH);
  const [rate, halfway, atEnd] = await Promise.all([
    flood(stack.adminFor(seconds), scaled(WRITERS), () => ({ changes })),
    overdueAfter(0.5),
    overdueAfter(1),
  ]);
  return {
    what: `Events overdue for pruning after ${seconds} s`,
    value: atEnd,
    goal: 'does not grow',
    note: `${figure(halfway)} halfway; at ${figure(rate)} changes/s, they are ${figure(atEnd / rate)} s of writes`,
  };
}

/** @type {Measure} */
async function receipts({ stack }) {
  const measure = async () => {
    const row = await stack.sql("SELECT count(*), pg_total_relation_size('rankwire_receipts') FROM rankwire_receipts");
    const [count, bytes] = row.split('|').map(Number);
    return { count, bytes };
  };
  const before = await measure();
  const keyed = increment({ userId: anyUser(stack.options.size), idempotencyKey: `key-<0..${2 ** 53}>` });
  await sendRequests(stack, [keyed], { seconds: stack.options.seconds / 2 });
  const after = await measure();
  const count = after.count - before.count;
  assert.ok(count > 0, 'no receipt was stored');
  const value = (after.bytes - before.bytes) / count;
  const note = `${figure(count)} receipts, with their indexes`;
  return { what: 'SQL for an idempotency receipt, bytes', value, goal: 'well under 313', note };
}

/** @type {Measure} */
async function largeReplies({ stack, scaled }) {
  // The 10,000 rows that an operation may ask for then come to 31 MiB.
  const metadata = { text: 'x'.repeat(3200) };
  const pages = 10;
  await seedBoard(stack, { id: 'wordy', size: 1000, change: () => ({ options: { metadata } }) });
  await stack.restart();
  await stack.count('wordy');

  const admin = stack.adminFor(4 * stack.options.seconds);
  const isWhole = async (client) => {
    // Aliases of its own, so that no client is given another's answer.
    const fields = range(1, pages).map((n) => `c${client}p${n}: top(board: "wordy", first: 1000) { nodes { metadata } }`);
    const reply = await post(admin, `{ ${fields.join(' ')} }`);
    let bytes = 0;
    for await (const chunk of reply.body) bytes += chunk.length;
    return bytes > pages * 1000 * metadata.text.length;
  };
  const clients = scaled(20);
  const whole = (await Promise.all(range(1, clients).map(isWhole))).filter(Boolean).length;
  assert.ok(whole > 0, 'every request was refused');
  const value = stack.node.daemon.memoryBytes('VmHWM') / 1e6;
  const what = `Node's peak memory during ${clients} replies of 31 MiB, MB`;
  return { what, value, goal: 'well under 1,000', note: `${whole} of ${clients} were answered in full` };
}

/** @type {{ name: string, measure: Measure }[]} */
export const UPKEEP = [
  { name: 'upkeep-rolling', measure: rollingLag },
  { name: 'upkeep-pruning', measure: pruning },
  { name: 'upkeep-receipts', measure: receipts },
  { name: 'upkeep-replies', measure: largeReplies },
];
