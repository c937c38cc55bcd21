// A small warm board in steady use. Its client has a thread of its own, so that a disturbance's client can't delay it.
import { once } from 'node:events';
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';
import { TRICKLE_USERS, trickle } from './traffic.js';

export const BYSTANDER = { id: 'bystander', size: TRICKLE_USERS };
const RATE = 20;
const WARM_UP_MS = 500;

/**
 * Runs `work`, and gives what the bystander's reads and writes met meanwhile.
 * @param {import('./stack.js').Rankwire} stack
 * @param {() => Promise<void>} work
 * @returns {ReturnType<typeof trickle>}
 */
export async function withBystander({ node, token }, work) {
  const worker = new Worker(new URL(import.meta.url), { workerData: { address: node.address, token } });
  try {
    await once(worker, 'message');
    await work();
    worker.postMessage('stop');
    const [tallies] = await once(worker, 'message');
    return tallies;
  } finally {
    await worker.terminate();
  }
}

if (!isMainThread) {
  const plan = { boards: [BYSTANDER.id], rate: RATE };
  const stop = new AbortController();
  parentPort.on('message', () => stop.abort());
  await trickle(workerData, { ...plan, until: AbortSignal.timeout(WARM_UP_MS) });
  parentPort.postMessage('warm');
  parentPort.postMessage(await trickle(workerData, { ...plan, until: stop.signal }));
}
