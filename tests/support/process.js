// Child processes, ports and folders that do not outlive the test that made them.
import { execFile, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import net from 'node:net';
import { constants, tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** @type {Set<Daemon>} */
const running = new Set();
/** @type {Set<string>} */
const folders = new Set();

process.on('exit', () => {
  for (const daemon of running) daemon.signal(daemon.crashSignal);
  for (const folder of folders) removeDir(folder);
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

/** A new empty folder, removed at exit. */
export function tempDir(name = 'test') {
  const folder = mkdtempSync(path.join(tmpdir(), `rankwire-${name}-`));
  folders.add(folder);
  return folder;
}

/** @param {string} folder */
export function removeDir(folder) {
  rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  folders.delete(folder);
}

const portsGiven = new Set();

/** A free port below the ephemeral range, so that no outgoing connection takes it during a restart. */
export async function freePort() {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    if (portsGiven.has(port)) continue;
    portsGiven.add(port);
    const free = await new Promise((resolve) => {
      const probe = net.createServer().on('error', () => resolve(false));
      probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
    });
    if (free) return port;
  }
}

/**
 * Calls `attempt` until it neither throws nor returns false or null, and returns its result.
 * @template T
 * @param {() => T | Promise<T>} attempt
 * @returns {Promise<T>}
 */
export async function eventually(attempt, { timeout = 30_000, interval = 50 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      const result = await attempt();
      if (result !== false && result !== null) return result;
      throw new Error(`still ${result} after ${timeout} ms: ${attempt}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(interval);
  }
}

/**
 * Runs a program to its end, whatever its exit code.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').ExecFileOptions & { input?: string }} [options]
 * @returns {Promise<{ code: number, stdout: string, stderr: string }>}
 */
export function run(program, args, { input, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const limits = { timeout: 120_000, killSignal: 'SIGKILL', maxBuffer: 1 << 28 };
    const child = execFile(program, args, { ...limits, ...options }, (error, stdout, stderr) => {
      if (error && typeof error.code !== 'number') reject(error);
      else resolve({ code: error?.code ?? 0, stdout, stderr });
    });
    // A program may end without reading its input; its exit code tells what happened.
    child.stdin.on('error', () => {}).end(input);
  });
}

/**
 * Runs a program that must succeed, and returns what it printed.
 * @param {Parameters<typeof run>} call
 */
export async function output(...call) {
  const { code, stdout, stderr } = await run(...call);
  if (code !== 0) throw new Error(`${call[0]} ended with ${code}: ${stderr}${stdout}`);
  return stdout.trim();
}

/** A server process, in a process group of its own so that a signal reaches its children too. */
export class Daemon {
  stdout = '';
  stderr = '';

  /**
   * @param {string} program
   * @param {string[]} args
   * @param {import('node:child_process').SpawnOptions & { crashSignal?: NodeJS.Signals }} [options]
   *   `crashSignal` ends the process at once, with no shutdown work
   */
  constructor(program, args, { crashSignal = 'SIGKILL', ...options } = {}) {
    this.program = program;
    this.crashSignal = crashSignal;
    this.child = spawn(program, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.child.on('error', (error) => (this.stderr += error.message));
    running.add(this);
    /** @type {Promise<{ code: number | null, signal: string | null }>} */
    this.exited = new Promise((resolve) => {
      this.child.on('close', (code, signal) => {
        running.delete(this);
        resolve({ code, signal });
      });
    });
  }

  get running() {
    return running.has(this);
  }

  /**
   * Waits until the process prints `pattern`, and fails with its output if it ends first.
   * @param {RegExp} pattern
   */
  async printed(pattern) {
    const deadline = Date.now() + 90_000;
    for (;;) {
      const match = pattern.exec(this.stdout) ?? pattern.exec(this.stderr);
      if (match) return match;
      if (!this.running || Date.now() > deadline) {
        this.signal('SIGKILL');
        throw new Error(`${this.program} never printed ${pattern}:\n${this.stdout}${this.stderr}`);
      }
      await sleep(10);
    }
  }

  /** @param {NodeJS.Signals} signal */
  signal(signal) {
    const { pid, exitCode, signalCode } = this.child;
    if (pid && exitCode === null && signalCode === null) process.kill(-pid, signal);
  }

  /**
   * Sends a signal and waits for the end; a process that ignores it for a minute is killed.
   * @param {NodeJS.Signals} [signal]
   */
  async stop(signal = 'SIGTERM') {
    this.signal(signal);
    this.signal('SIGCONT');
    const timer = setTimeout(() => this.signal('SIGKILL'), 60_000);
    return this.exited.finally(() => clearTimeout(timer));
  }
}
