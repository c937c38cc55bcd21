// How writes fare with the stores a network hop away, on several nodes, and during a backup.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { eventually } from '../../tests/support/process.js';
import { sendRequests, timeRequests } from './load.js';
import { anyUser, increment } from './operations.js';
import { Pinned } from './processes.js';
import { HOP_MS } from './relay.js';
import { failed, figure, goalTable, medians } from './report.js';
import { range, seedBoards } from './seed.js';

/**
 * @callback Measure
 * @param {import('./stack.js').Rankwire} stack
 * @param {import('./stack.js').Baseline} [baseline] suspended
 * @returns {Promise<import('./report.js').Finding>}
 */

const NODES = 4;
const CLIENTS_A_NODE = 16;
const PINGS = 500;

const anyIncrement = ({ options }) => [increment({ userId: anyUser(options.size) })];

/** Runs the turns one after another in each round, and gives the medians of each. */
async function inRounds({ options }, ...turns) {
  const results = turns.map(() => []);
  for (let round = 0; round < options.rounds; round++) {
    for (const [index, turn] of turns.entries()) results[index].push(await turn());
  }
  return results.map(medians);
}

async function medianPingMs(url) {
  const socket = net.connect({ host: '127.0.0.1', port: Number(new URL(url).port), noDelay: true });
  const pings = [];
  for (let n = 0; n < PINGS; n++) {
    const started = performance.now();
    socket.write('PING\r\n');
    await once(socket, 'data');
    pings.push({ ms: performance.now() - started });
  }
  socket.destroy();
  return medians(pings).ms;
}

/** @type {Measure} */
async function hop(stack) {
  const value = (await medianPingMs(stack.storeUrls().redis)) - (await medianPingMs(stack.redis.url));
  return { what: 'What the relay adds to a round trip, ms', value, goal: `about ${2 * HOP_MS}` };
}

/** @type {Measure} */
async function loneWrite(stack, baseline) {
  const alone = (server) => timeRequests(server, anyIncrement(server), { connections: 1 });
  const baselineAlone = async () => {
    await stack.suspend();
    try {
      await baseline.resume();
      return await alone(baseline);
    } finally {
      await baseline.suspend();
      await stack.resume();
    }
  };
  const [ours, theirs] = await inRounds(stack, () => alone(stack), baselineAlone);
  const value = ours.p50 / theirs.p50;
  const note = `${figure(ours.p50)} ms against ${figure(theirs.p50)} ms (p50)`;
  return { what: "A lone write's time, over the baseline's", value, goal: 'at most 1.5', met: value <= 1.5, note };
}

/** Loads each node with increments on a board of its own. */
async function writeOnEach(stack, nodes, size) {
  const daemons = [...nodes, stack.redis, stack.postgres].map(({ daemon }) => daemon);
  const cpuSeconds = () => daemons.reduce((sum, daemon) => sum + daemon.cpuSeconds(), 0);
  const load = (seconds) =>
    Promise.all(
      nodes.map(({ address }, index) => {
        const operations = [increment({ board: `own${index + 1}`, userId: anyUser(size) })];
        return sendRequests(stack, operations, { addresses: [address], connections: CLIENTS_A_NODE, seconds });
      }),
    );
  const { seconds } = stack.options;
  await load(seconds / 4);
  const cpuBefore = cpuSeconds();
  const results = await load(seconds);
  return {
    perSecond: results.reduce((sum, { perSecond }) => sum + perSecond, 0),
    busy: (100 * (cpuSeconds() - cpuBefore)) / seconds,
  };
}

/** @type {Measure} */
async function fourNodes(stack) {
  const size = Math.min(stack.options.size, 10_000);
  await seedBoards(stack, { prefix: 'own', boards: NODES, size });
  for (const n of range(1, NODES)) await stack.count(`own${n}`);
  const others = [];
  try {
    while (others.length < NODES - 1) others.push(await stack.startNode());
    const [one, four] = await inRounds(
      stack,
      () => writeOnEach(stack, [stack.node], size),
      () => writeOnEach(stack, [stack.node, ...others], size),
    );
    const value = four.perSecond / one.perSecond;
    const side = ({ perSecond, busy }) => `${figure(perSecond)}/s on ${figure(busy)}% of a core`;
    const note = `${side(four)}, against ${side(one)}`;
    return { what: "Four nodes' writes, over one node's", value, goal: 'at least 3', met: value >= 3, note };
  } finally {
    for (const { daemon } of others) await daemon.stop();
  }
}

/** Runs `work` while a transaction keeps PostgreSQL from removing dead rows, as pg_dump's does. */
async function withSnapshot(stack, work) {
  const script = 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT pg_sleep(86400)';
  const env = { ...process.env, PGAPPNAME: 'backup' };
  const holder = new Pinned(stack, 'psql', [stack.postgres.url(stack.database), '-Xc', script], { env });
  const holders = "SELECT count(backend_xmin) FROM pg_stat_activity WHERE application_name = 'backup'";
  const isHeld = async () => (await stack.sql(holders)) === '1';
  try {
    await eventually(isHeld);
    const result = await work();
    assert.ok(await isHeld(), 'the snapshot ended early');
    return result;
  } finally {
    // On this signal psql cancels its statement; on others the server would sleep on.
    await holder.stop('SIGINT');
  }
}

/** @type {Measure} */
async function snapshot(stack) {
  const { hold } = stack.options;
  const turn = () => timeRequests(stack, anyIncrement(stack));
  const [free] = await inRounds(stack, turn);
  const [held] = await withSnapshot(stack, async () => {
    await sendRequests(stack, anyIncrement(stack), { seconds: hold });
    return inRounds(stack, turn);
  });
  const value = (100 * held.perSecond) / free.perSecond;
  const note = `${figure(held.perSecond)}/s against ${figure(free.perSecond)}/s`;
  return { what: `Increments after ${hold} s of a snapshot, % of before`, value, goal: 'at least 70', met: value >= 70, note };
}

export const scenarios = [
  { name: 'hop', measure: hop },
  { name: 'lone-write', measure: loneWrite, needsBaseline: true },
  { name: 'four-nodes', measure: fourNodes },
  // Last, as it leaves dead rows behind.
  { name: 'snapshot', measure: snapshot },
];

/** Runs the scenarios, prints a row for each and gives their figures. One that fails stops no other. */
export async function run(picked, stack, baseline) {
  await stack.useCopy();
  const print = goalTable();
  const results = [];
  for (const { name, measure } of picked) {
    results.push({ name, what: name, ...(await measure(stack, baseline).catch(failed)) });
    print(results.at(-1));
  }
  return results;
}
