// Whether one board's trouble stays its own, and whether upkeep keeps pace.
import { setTimeout as sleep } from 'node:timers/promises';
import { finishes } from './ask.js';
import { BYSTANDER, withBystander } from './bystander.js';
import { DISTURBANCES } from './disturbances.js';
import { failed, figure, goalTable, table, verdict } from './report.js';
import { seedBoard } from './seed.js';
import { startRedisCluster } from './stores.js';
import { UPKEEP } from './upkeep.js';

const GOAL_MS = 100;
/** A short disturbance is watched this long, for the work that it leaves behind. */
const SHORTEST_WATCH_SECONDS = 5;

export const scenarios = [...DISTURBANCES, ...UPKEEP];

/** Gives a scenario a node and data that no earlier one has touched. */
async function freshScene(stack) {
  await stack.useCopy();
  return { stack, scaled: (full) => Math.ceil(full * stack.options.scale) };
}

/** Runs `work` with a cluster in the place of the stack's Redis. */
async function onCluster(stack, work) {
  const single = stack.redis;
  const cluster = await startRedisCluster(stack);
  stack.redis = cluster;
  try {
    return await work();
  } finally {
    await stack.node.daemon.stop('SIGKILL');
    stack.redis = single;
    for (const { daemon } of cluster.shards) await daemon.stop('SIGKILL');
  }
}

/** @param {import('./disturbances.js').Disturb} disturb */
async function watch(stack, disturb) {
  const { seconds } = stack.options;
  const result = {};
  const tallies = await withBystander(stack, async () => {
    const admin = stack.adminFor(seconds);
    const shortest = sleep(1000 * Math.min(seconds, SHORTEST_WATCH_SECONDS));
    const started = performance.now();
    const disturbing = disturb(admin, (note) => (result.note = note));
    result.finished = await finishes(admin.signal, disturbing);
    result.seconds = (performance.now() - started) / 1000;
    await shortest;
  });
  return { ...result, ...tallies, peakMb: stack.node.daemon.memoryBytes('VmHWM') / 1e6 };
}

/** @param {import('./disturbances.js').Disturbance} disturbance */
async function measureDisturbance(stack, { stage, goalMs = GOAL_MS }) {
  const scene = await freshScene(stack);
  await seedBoard(stack, BYSTANDER);
  let result;
  await stage({ ...scene, watch: async (disturb) => void (result = await watch(stack, disturb)) });
  const met = [result.reads, result.writes].every(({ errors, p99 }) => errors === 0 && p99 < goalMs);
  return { ...result, goalMs, met };
}

function cells({ reads, writes, goalMs, met, finished, seconds, peakMb, note }) {
  if (!reads) return { note };
  const errors = (tally) => `${tally.errors} of ${tally.count}`;
  const times = ({ p50, p99, max }) => [p50, p99, max].map(figure).join(' / ');
  return {
    readErrors: errors(reads),
    readTimes: times(reads),
    writeErrors: errors(writes),
    writeTimes: times(writes),
    goal: `no error, p99 under ${goalMs}`,
    met: verdict(met),
    took: `${finished ? '' : 'over '}${seconds.toFixed(2)}`,
    peakMb,
    note: [note, reads.firstError ?? writes.firstError].filter(Boolean).join('; '),
  };
}

async function runDisturbances(picked, stack) {
  if (picked.length === 0) return [];
  const print = table({
    name: 'Elsewhere',
    readErrors: 'Failed reads',
    readTimes: 'Reads, ms: p50 / p99 / max',
    writeErrors: 'Failed writes',
    writeTimes: 'Writes, ms: p50 / p99 / max',
    goal: 'Goal',
    met: 'Met',
    took: 'It took, s',
    peakMb: "Node's peak memory, MB",
    note: 'Note',
  });
  const results = [];
  for (const disturbance of picked) {
    const { name, cluster } = disturbance;
    const measure = () => measureDisturbance(stack, disturbance);
    const result = await (cluster ? onCluster(stack, measure) : measure()).catch(failed);
    results.push({ name, ...result });
    print({ name, ...cells(result) });
  }
  return results;
}

async function runUpkeep(picked, stack) {
  if (picked.length === 0) return [];
  const print = goalTable();
  const results = [];
  for (const { name, measure } of picked) {
    const finding = await freshScene(stack).then(measure).catch(failed);
    results.push({ name, what: name, ...finding });
    print(results.at(-1));
  }
  return results;
}

/** Runs the scenarios, prints a row for each and gives their figures. One that fails stops no other. */
export async function run(picked, stack) {
  const among = (group) => picked.filter((scenario) => group.includes(scenario));
  return [...(await runDisturbances(among(DISTURBANCES), stack)), ...(await runUpkeep(among(UPKEEP), stack))];
}
