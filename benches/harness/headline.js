// Rankwire against the baseline, in alternating turns.
import { timeRequests, withSockets } from './load.js';
import { LIVE_TOP, anyUser, around, increment, mix, rank, top } from './operations.js';
import { LOAD_COLUMNS, figure, medians, say, table } from './report.js';

const SOCKETS = 5000;

/** A contest of requests a second. */
const requests = (name, title, target, operations) => ({
  name,
  title,
  target,
  measure: (stack) => timeRequests(stack, operations(anyUser(stack.options.size), stack.options.size)),
});

const timePush = (stack, sockets, seconds) =>
  withSockets(stack, { ...LIVE_TOP, sockets }, ({ probe }) => probe({ seconds }));

async function socketKib(stack) {
  // A node that has been under load has freed memory in which the sockets could hide.
  await stack.restart();
  const sockets = stack.options.sockets ?? SOCKETS;
  const before = stack.node.daemon.memoryBytes();
  return withSockets(
    stack,
    { ...LIVE_TOP, sockets },
    () => (stack.node.daemon.memoryBytes() - before) / sockets / 1024,
  );
}

/** Those with a `target` are ratios to the baseline; those with a `limit` are Rankwire's alone. */
export const scenarios = [
  {
    name: 'redis-memory',
    title: 'Redis memory per million entries, MB',
    limit: 350,
    needsStores: true,
    async measure(stack) {
      // A ranking is loaded when it is first read.
      const entries = await stack.count('default');
      return (await stack.redis.usedBytes()) / entries;
    },
  },
  { name: 'socket-memory', title: 'Memory per idle subscribed socket, KiB', limit: 10, measure: socketKib },
  {
    name: 'push-latency',
    title: 'From a write to its subscriber on a quiet node, median ms',
    limit: 5,
    measure: async (stack) => (await timePush(stack, 1, stack.options.seconds)).p50,
  },
  requests('top10', 'top 10', 6, () => [top({ first: 10 })]),
  requests('top100', 'top 100', 20, () => [top({ first: 100 })]),
  requests('rank', 'rank', 2.5, (userId) => [rank({ userId })]),
  requests('around', 'around', 3, (userId) => [around({ userId })]),
  {
    name: 'fan-out',
    title: 'one change to all subscribers',
    target: 7,
    measure: (stack) => timePush(stack, stack.options.sockets ?? SOCKETS, stack.options.seconds / 2),
  },
  requests('increment', 'increment', 5, (userId) => [increment({ userId })]),
  requests('mix', 'mix, 10% writes', 4, (_, size) => mix(size)),
];

const speed = ({ perSecond, p50 }) => perSecond ?? 1000 / p50;

/** A result as requests a second, or else as its median time. */
export const shown = (result) =>
  result && (result.perSecond ? `${figure(result.perSecond)}/s` : `${figure(result.p50)} ms`);
const verdict = (met) => (met ? 'yes' : '**no**');

function print({ contests, limits }) {
  if (contests.length) {
    const printContest = table({
      title: 'Operation',
      baseline: 'Baseline',
      rankwire: 'Rankwire',
      ratio: 'Ratio',
      target: 'Target',
      met: 'Met',
      baselineP99: 'Baseline p99 ms',
      rankwireP99: 'Rankwire p99 ms',
    });
    for (const { Baseline, Rankwire, ...contest } of contests) {
      const met = Baseline && verdict(contest.ratio >= contest.target && Rankwire.p99 <= Baseline.p99);
      const p99s = { baselineP99: Baseline?.p99, rankwireP99: Rankwire.p99 };
      printContest({ ...contest, baseline: shown(Baseline), rankwire: shown(Rankwire), met, ...p99s });
    }
    const printCost = table({ title: 'Operation', server: 'Server', ...LOAD_COLUMNS });
    for (const contest of contests.filter(({ Rankwire }) => Rankwire.perSecond)) {
      for (const server of Object.keys(contest.rounds)) printCost({ ...contest, server, ...contest[server] });
    }
  }
  if (limits.length) {
    const printLimit = table({ title: 'Measure', value: 'Rankwire', limit: 'At most', met: 'Met' });
    for (const row of limits) printLimit({ ...row, met: verdict(row.value <= row.limit) });
  }
}

/** Runs the scenarios, prints the report and gives its figures. */
export async function run(picked, rankwire, baseline) {
  const stacks = baseline ? [baseline, rankwire] : [rankwire];
  let current = rankwire;
  const turnOf = async (stack) => {
    if (stack === current) return stack;
    await current.suspend();
    await stack.resume();
    return (current = stack);
  };

  const results = { contests: [], limits: [] };
  for (const { name, title, target, limit, measure } of picked) {
    if (limit) {
      results.limits.push({ name, title, limit, value: await measure(await turnOf(rankwire)) });
      continue;
    }
    const rounds = Object.fromEntries(stacks.map((stack) => [stack.name, []]));
    for (let round = 1; round <= rankwire.options.rounds; round++) {
      for (const stack of stacks) {
        const result = await measure(await turnOf(stack));
        rounds[stack.name].push(result);
        say(`${title}, round ${round}: ${stack.name} ${shown(result)}`);
      }
    }
    const middle = Object.fromEntries(stacks.map((stack) => [stack.name, medians(rounds[stack.name])]));
    const ratio = baseline && speed(middle.Rankwire) / speed(middle.Baseline);
    results.contests.push({ name, title, target, ratio, ...middle, rounds });
  }
  print(results);
  return results;
}
