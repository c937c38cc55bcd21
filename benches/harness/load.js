// Drives the load generator of ../load, which inherits this process's cores.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** @typedef {import("./stack.js").Stack} Stack */

/** Lends `work` a function that sends the generator a line and gives its answer. */
async function withGenerator({ loadBin }, work) {
  const child = spawn(loadBin, ['--plan'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = once(child, 'exit');
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  try {
    return await work(async (message) => {
      child.stdin.write(`${JSON.stringify(message)}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error('the load generator failed');
      return JSON.parse(value);
    });
  } finally {
    child.kill();
    await ended;
  }
}

function checkReplies({ failures, firstFailure, samples }, operations, stack) {
  if (failures) throw new Error(`${failures} requests failed, the first with ${firstFailure.slice(0, 500)}`);
  for (const { operation, request, reply } of samples) {
    try {
      operations[operation].check(Object.values(JSON.parse(reply).data)[0], JSON.parse(request).variables, stack);
    } catch (cause) {
      throw new Error(`${request.slice(0, 500)} was answered with ${reply.slice(0, 1500)}`, { cause });
    }
  }
}

/**
 * Sends the operations at random and checks the replies. Times are in ms, and CPU in µs a request.
 * @param {Stack} stack
 * @param {import("./operations.js").Operation[]} operations
 * @param {object} [plan] overrides fields of the `Plan` in load/requests.rs
 */
export async function sendRequests(stack, operations, plan) {
  const { connections, seconds } = stack.options;
  const bodies = operations.map(({ body }) => body);
  const requests = { addresses: [stack.node.address], token: stack.token, bodies, connections, seconds, ...plan };
  const [report, cpu] = await stack.withCpu(() => withGenerator(stack.options, (tell) => tell({ requests })));
  checkReplies(report, operations, stack);
  const { count, ...latencies } = report.latencies;
  const perRequest = Object.entries(cpu).map(([name, used]) => [`${name}Cpu`, (used * 1e6) / count]);
  return { perSecond: count / report.seconds, ...latencies, ...Object.fromEntries(perRequest), loadBusy: report.busy };
}

/** The same, after a quarter as long of the same load to warm caches and compilers. */
export async function timeRequests(stack, operations, plan) {
  await sendRequests(stack, operations, { ...plan, seconds: stack.options.seconds / 4 });
  return sendRequests(stack, operations, plan);
}

/**
 * Holds subscriptions open during `work`. That is given the times until their first results, and a
 * function that times how long writes take to reach them (see `Probes` in load/sockets.rs).
 * @param {Stack} stack
 */
export function withSockets(stack, { subscription, write, toAll, sockets, connecting = 128 }, work) {
  return withGenerator(stack.options, async (tell) => {
    const { node, token, firstResult } = stack;
    const plan = { address: node.address, token, sockets, connecting, subscription, firstResult };
    const opening = await tell({ sockets: plan });
    // The pause outlasts the time for which Rankwire merges changes, so each one meets a quiet node.
    const defaults = { write, toAll, writers: 1, pauseSeconds: 0.1, seconds: stack.options.seconds };
    return work({ opening, probe: (probes) => tell({ ...defaults, ...probes }) });
  });
}
