// Pins, suspends and measures processes. Linux only: it uses taskset and /proc.
import { appendFileSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Daemon } from '../../tests/support/process.js';

const TICKS_A_SECOND = 100;
/** @type {Pinned[]} */
const started = [];

// A suspended process would never act on the signal that ends it.
process.prependListener('exit', () => started.forEach((daemon) => daemon.signalFamily('SIGCONT')));

/** Stops all that was started, last first, so that servers go before their stores. */
export async function stopAll() {
  for (const daemon of started) daemon.signalFamily('SIGCONT');
  // PostgreSQL takes SIGINT as a fast shutdown; on SIGTERM it would wait for its clients.
  for (const daemon of started.toReversed()) await daemon.stop('SIGINT');
}

/** A file of /proc, or nothing once its process has ended, as PostgreSQL's workers do at any time. */
function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** A server that may use only the cores `cpus`, and whose output goes to the file `log`. */
export class Pinned extends Daemon {
  constructor({ cpus, log }, program, args, options) {
    super('taskset', ['-c', cpus, program, ...args], options);
    this.program = program;
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on('data', (text) => appendFileSync(log, text));
    started.push(this);
  }

  /** PostgreSQL's children leave its process group, so they are looked up. */
  #children() {
    const { pid } = this.child;
    return readProc(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
  }

  /** Signals the process and its children, in an order in which it cannot reap one meanwhile. */
  signalFamily(signal) {
    if (!this.running) return;
    this.signal('SIGSTOP');
    for (const pid of this.#children()) process.kill(pid, signal);
    this.signal(signal);
  }

  /** The CPU time so far of the process and its children, ended ones included. */
  cpuSeconds() {
    const ticksOf = (pid) => readProc(pid, 'stat').split(') ').at(-1).split(' ').slice(11, 15);
    const ticks = [this.child.pid, ...this.#children()].flatMap(ticksOf);
    return ticks.reduce((sum, count) => sum + Number(count), 0) / TICKS_A_SECOND;
  }

  /** @param {"VmRSS" | "VmHWM"} field resident memory now, or at its peak */
  memoryBytes(field = 'VmRSS') {
    return 1024 * Number(readProc(this.child.pid, 'status').match(`${field}:\\s+(\\d+)`)[1]);
  }

  /** Repeats a request until the server answers it, which after a start may take minutes. */
  async retry(attempt) {
    const deadline = Date.now() + 10 * 60_000;
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (!this.running) throw new Error(`${this.program} has ended: ${this.stderr.slice(-1000)}`, { cause: error });
        if (Date.now() > deadline) throw error;
        await sleep(20);
      }
    }
  }
}
