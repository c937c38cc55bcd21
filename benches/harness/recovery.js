// How soon a new node serves the whole board.
import { table } from './report.js';

const SLOW_MICROSECONDS = '1000';

export const scenarios = [
  { name: 'empty-redis', needsStores: true, meanwhile: (stack) => stack.redis.call('FLUSHALL') },
  { name: 'restart' },
];

async function slowestRedisMs(redis) {
  const log = await redis.call('--no-raw', 'SLOWLOG', 'GET', '-1');
  // An entry's third item is its microseconds.
  const times = [...log.matchAll(/^ +3\) \(integer\) (\d+)$/gm)].map(([, time]) => Number(time));
  return times.length ? times.reduce((slowest, time) => Math.max(slowest, time)) / 1000 : 'under 1';
}

/** Runs the scenarios, prints a row for each and gives their figures. */
export async function run(picked, stack) {
  const { redis } = stack;
  await redis?.call('CONFIG', 'SET', 'slowlog-log-slower-than', SLOW_MICROSECONDS, 'slowlog-max-len', '1000000');
  const print = table({
    name: 'Scenario',
    seconds: 'Ready after, s',
    peakMb: "Node's peak memory, MB",
    slowestRedisMs: 'Slowest Redis call, ms',
  });
  const results = [];
  for (const { name, meanwhile } of picked) {
    const seconds = await stack.restart(async () => {
      await meanwhile?.(stack);
      // Twice, since freeing a long log is itself a slow call.
      await redis?.call('SLOWLOG', 'RESET');
      await redis?.call('SLOWLOG', 'RESET');
    });
    const peakMb = stack.node.daemon.memoryBytes('VmHWM') / 1e6;
    results.push({ name, seconds, peakMb, slowestRedisMs: redis && (await slowestRedisMs(redis)) });
    print(results.at(-1));
  }
  return results;
}
