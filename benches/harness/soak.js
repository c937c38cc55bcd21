// Memory over a long time at full load.
import { sendRequests, withSockets } from './load.js';
import { LIVE_TOP, increment, mix } from './operations.js';
import { table } from './report.js';

const SLICES = 20;

export const scenarios = [{ name: 'soak' }];

/** Runs the mix while sockets watch a changing top ten, and prints a row for each slice of the time. */
export async function run(_, stack) {
  const { size, seconds, sockets = 1000 } = stack.options;
  const print = table({
    elapsed: 'After, s',
    perSecond: 'Requests/s',
    p99: 'p99 ms',
    serverMb: 'Server memory, MB',
    redisMb: 'Redis memory, MB',
  });
  const newLeader = [increment({ userId: 'u<1..20>', by: 1e6 })];
  // Memory that loading the data left behind would hide growth.
  await stack.restart();
  const results = [];
  for (let slice = 1; slice <= SLICES; slice++) {
    // Connections and sockets are new in each slice, so a leak on closing them shows too.
    const plan = { seconds: seconds / SLICES };
    const [result] = await withSockets(stack, { ...LIVE_TOP, sockets }, () =>
      Promise.all([
        sendRequests(stack, mix(size), plan),
        sendRequests(stack, newLeader, { ...plan, connections: 1, rate: 5 }),
      ]),
    );
    const serverMb = stack.node.daemon.memoryBytes() / 1e6;
    const redisMb = stack.redis && (await stack.redis.usedBytes()) / 1e6;
    results.push({ elapsed: slice * plan.seconds, perSecond: result.perSecond, p99: result.p99, serverMb, redisMb });
    print(results.at(-1));
  }
  return results;
}
