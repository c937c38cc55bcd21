// A fault run: rounds of one fault each, under load, with a wait for full recovery after every one.
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/process.js';
import { sql } from '../support/sql.js';
import { ALL_BOARDS, BRIEF_WINDOW_MS } from './boards.js';
import { check } from './checker.js';
import { FAULTS, probeWrite } from './faults.js';
import { inspectJobs } from './jobs.js';
import { Periods } from './periods.js';
import { Random } from '../support/random.js';
import { Renames } from './renames.js';
import { Rig } from './rig.js';
import { Rolling } from './rolling.js';
import { Rules } from './rules.js';
import { Watchers } from './watchers.js';
import { Writers } from './writers.js';

/** The design's promises: reads and rolling windows lag by two seconds at most, and all works again within five. */
export const PROMISED = { lag: 2000, expiry: 2000, recovery: 5000 };

/**
 * @typedef {object} Plan
 * @property {string | number} seed fixes the order, victims and length of the faults, and each writer's choices
 * @property {number} [seconds] goes on until then, after every fault has struck once
 * @property {number} [longestFault] in milliseconds
 * @property {RegExp} [only] picks faults by name
 * @property {boolean} [mariadb]
 * @property {boolean} [cluster]
 * @property {import('./checker.js').Limits} [limits]
 * @property {(line: string) => void} [log]
 */

/** @param {Plan} plan */
export async function faultRun(plan) {
  const rig = new Rig();
  const random = new Random(plan.seed);
  /** @type {import('./checker.js').History} */
  const history = {
    writes: [],
    sightings: [],
    ledgers: {},
    feeds: [],
    faults: [],
    lanes: {},
    races: [],
    rolling: { increments: [], reads: [] },
    periods: { seasons: [], increments: [], corrections: [], announcements: [] },
    jobs: [],
    rebuilds: [],
    surprises: [],
  };
  const limits = plan.limits ?? PROMISED;
  const writers = new Writers(rig.nodes, history, random.fork('writers'));
  const watchers = new Watchers(rig.nodes, history, random.fork('watchers'));
  const renames = new Renames(writers, history);
  const rolling = new Rolling(writers, history);
  const rules = new Rules(writers, history);
  const periods = new Periods(writers, history, random.fork('periods'));
  const run = { plan, rig, history, writers, watchers, random: random.fork('faults') };
  try {
    await rig.start(plan);
    await writers.createBoards();
    history.lanes = await lanesOfBoards(rig);
    await watchers.markLedgers();
    await writers.start();
    await watchers.start();
    renames.start();
    rolling.start();
    rules.start();
    await periods.start();
    await eventually(() => requireWorking(run));
    // Faults follow each other too closely for an increment to be overdue between two, so a calm comes first.
    writers.active = true;
    await sleep(BRIEF_WINDOW_MS + limits.expiry + 500);
    const recovered = await strikeInTurn(run);
    if (recovered) await Promise.all([inspectJobs(history.jobs), rules.stop(), rolling.drain(), renames.readAll(), periods.finish()]);
    await watchers.stop();
    await watchers.readLedgers();
    await compareIndex(run);
    for (const node of rig.nodes) history.surprises.push(...(node.process.stderr.match(/ERROR.*/g) ?? []));
  } finally {
    await Promise.all([watchers.stop(), writers.stop(), rules.stop(), periods.stop(), rig.stop()]);
  }
  return { history, refusedReads: watchers.refusedReads, ...check(history, limits) };
}

async function lanesOfBoards({ databaseUrl }) {
  const rows = await sql(databaseUrl, 'SELECT id, lane FROM rankwire_boards');
  const pairs = rows.split('\n').map((row) => row.split(/[|\t]/));
  return Object.fromEntries(pairs.map(([id, lane]) => [id, Number(lane)]));
}

/** Returns whether the nodes recovered from every fault. */
async function strikeInTurn(run) {
  const { seconds = 0, only = /./, cluster, mariadb } = run.plan;
  const suitsStores = (fault) => fault.only !== (cluster ? 'single' : 'cluster') && !(mariadb && fault.needsPostgres);
  const faults = FAULTS.filter((fault) => only.test(fault.name) && suitsStores(fault));
  if (faults.length === 0) throw new Error(`no fault for these stores matches ${only}`);
  const deadline = performance.now() + seconds * 1000;
  for (let pass = 0; ; pass++) {
    for (const fault of run.random.shuffle(faults)) {
      if (pass > 0 && performance.now() > deadline) return true;
      if (!(await round(run, fault))) return false;
    }
  }
}

/** Returns whether the nodes recovered at all. */
async function round(run, { name, strike, mayLag = false }) {
  const { plan, rig, history, writers, watchers, random } = run;
  const duration = random.between(200, plan.longestFault ?? 3000);
  const scene = { rig, writers, history, node: random.pick(rig.nodes), last: () => sleep(duration), random: random.fork(history.faults.length) };
  writers.active = true;
  await sleep(400);

  const fault = { name, mayLag, startedAt: performance.now() };
  history.faults.push(fault);
  const tidy = await strike(scene);
  fault.endedAt = performance.now();
  // New writes either race with the recovery, or stop at once so that none can mend what the fault broke.
  await sleep(random.pick([0, 300]));
  writers.active = false;

  const failure = await eventually(() => requireWorking(run)).catch((error) => error);
  fault.recoveredAt = performance.now();
  if (failure) history.surprises.push(`no recovery after "${name}": ${failure.message}`);
  if (writers.idle) watchers.recordSettled();
  plan.log?.(`${name}: lasted ${Math.round(fault.endedAt - fault.startedAt)} ms, recovered in ${Math.round(fault.recoveredAt - fault.endedAt)} ms`);
  await tidy?.();
  return !failure;
}

/** Throws unless every write is acknowledged and every node is ready, writes, reads and has caught up. */
async function requireWorking({ rig, writers, watchers }) {
  if (!writers.idle) throw new Error('a write is not acknowledged');
  await Promise.all(
    rig.nodes.map(async (node) => {
      if (!node.process.running) throw new Error(`a node has ended: ${node.process.stderr.slice(-2000)}`);
      const ready = await fetch(`${node.url}/readyz`);
      const reason = await ready.text();
      if (!ready.ok) throw new Error(`a node is not ready: ${reason}`);
      if (!(await probeWrite(node)).incrementScore.rank) throw new Error('a write gets no rank');
    }),
  );
  await watchers.requireCaughtUp();
}

/** The server's own comparison also covers the rows that no view shows. */
async function compareIndex({ rig, history }) {
  for (const id of [...ALL_BOARDS.map((board) => board.id), ...history.jobs.map(({ board }) => board)]) {
    const { data, errors } = await rig.nodes[0].request(`mutation { checkIndex(board: "${id}") { faults } }`);
    const faults = data?.checkIndex.faults ?? errors.map(({ message }) => message);
    history.surprises.push(...faults.map((fault) => `the index of ${id} differs from SQL: ${fault}`));
  }
}
