// A TCP relay that holds each direction for a millisecond, as a network would. It runs on a thread of its own.
import { once } from 'node:events';
import net from 'node:net';
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';

export const HOP_MS = 1;
/** Bytes that arrive during a nap are noticed only after it, so a nap is a small part of the hop. */
const NAP_MS = 0.1;

/**
 * Starts a relay to each server on loopback. `url` gives a server's URL with its relay's port.
 * @param {string[]} urls
 */
export async function startRelay(urls) {
  const worker = new Worker(new URL(import.meta.url), { workerData: urls.map((url) => new URL(url).port) });
  const [relayPorts] = await once(worker, 'message');
  worker.unref();
  return {
    /** @param {string} direct */
    url(direct) {
      const url = new URL(direct);
      url.port = relayPorts[url.port];
      return url.href;
    },
  };
}

/** @type {{ due: number, deliver: () => void }[]} in order of `due`, since all are held equally long */
const held = [];
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

/** Timers count whole milliseconds and spinning takes a core, but `Atomics.wait` sleeps for a fraction of one. */
function deliverDue() {
  Atomics.wait(neverSignalled, 0, 0, Math.min(NAP_MS, held[0].due - performance.now()));
  while (held.length > 0 && held[0].due <= performance.now()) held.shift().deliver();
  if (held.length > 0) setImmediate(deliverDue);
}

function hold(deliver) {
  if (held.length === 0) setImmediate(deliverDue);
  held.push({ due: performance.now() + HOP_MS, deliver });
}

function forward(from, to) {
  from.on('data', (chunk) => hold(() => to.write(chunk)));
  from.on('close', () => hold(() => to.destroySoon()));
  // An error is followed by `close`.
  from.on('error', () => {});
}

async function listen(port) {
  const listener = net.createServer({ noDelay: true }, (client) => {
    const server = net.connect({ host: '127.0.0.1', port: Number(port), noDelay: true });
    forward(client, server);
    forward(server, client);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return [port, listener.address().port];
}

if (!isMainThread) parentPort.postMessage(Object.fromEntries(await Promise.all(workerData.map(listen))));
