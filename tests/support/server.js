// The real binary, started on a fresh database.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from './graphql.js';
import { Daemon, freePort, removeDir, run, tempDir } from './process.js';
import { createDatabase } from './sql.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BINARY = path.resolve(process.env.RANKWIRE_BIN ?? path.join(ROOT, 'target/debug/rankwire'));
export const ADMIN_KEY = 'the-admin-key-of-the-tests';

/**
 * Settings by the names of their flags, such as `{ 'ping-interval': '1s' }`. Undefined leaves one unset.
 * @typedef {Record<string, string | number | undefined>} Settings
 * @typedef {{ env?: Record<string, string>, cwd?: string }} Launch
 */

/** This process's environment, with `settings` in place of its own RANKWIRE_ variables. */
function environment(settings, extra) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('RANKWIRE_'));
  const own = Object.entries(settings).map(([name, value]) => [`RANKWIRE_${name.toUpperCase().replaceAll('-', '_')}`, value]);
  return { ...Object.fromEntries([...inherited, ...own]), ...extra };
}

/**
 * Runs `rankwire ARGS` to its end, and returns its `code`, `stdout` and `stderr`.
 * @param {string[]} args
 * @param {Settings} [settings]
 * @param {Launch & { input?: string, timeout?: number }} [options]
 */
export function rankwire(args, settings = {}, { env, ...options } = {}) {
  return run(BINARY, args, { ...options, env: environment(settings, env) });
}

/** A server process, and a client of it that holds the admin key. */
export class Server extends Client {
  /**
   * @param {Settings} settings
   * @param {Launch} launch
   * @param {() => Promise<void>} cleanUp
   */
  constructor(settings, launch, cleanUp) {
    super(`http://${settings.listen}`);
    Object.assign(this, { settings, launch, cleanUp });
  }

  get adminKey() {
    return this.token;
  }

  get dataDir() {
    return this.settings['data-dir'] ?? path.join(this.launch.cwd, 'rankwire-data');
  }

  /** Starts the process; after `kill`, again with the same address and data. */
  async start() {
    const { env, cwd } = this.launch;
    this.process = new Daemon(BINARY, ['serve'], { cwd, env: environment(this.settings, env) });
    [this.url] = await this.process.printed(/http:\/\/127\.0\.0\.1:\d+(?=\D)/);
    this.token = this.settings['admin-key'] ?? readFileSync(path.join(this.dataDir, 'admin.key'), 'utf8').trim();
  }

  /** Ends the process and keeps its data. */
  kill(signal = 'SIGKILL') {
    return this.process.stop(signal);
  }

  async restart(signal = 'SIGTERM') {
    await this.kill(signal);
    await this.start();
  }

  /** Another node on the same stores. Stop it before this one, which owns the database. */
  peer(settings) {
    return startServer({ ...this.settings, listen: undefined, ...settings }, this.launch);
  }

  /** Ends the process and removes its data. */
  async stop() {
    await this.kill();
    await this.cleanUp();
  }
}

/**
 * Starts a server on the stores that RANKWIRE_TEST_DATABASE_URL and RANKWIRE_TEST_REDIS_URL name, or
 * on the embedded ones. Call `stop` when done: `t.after(() => server.stop())`.
 * @param {Settings} [settings]
 * @param {Launch} [launch]
 */
export async function startServer(settings = {}, launch = {}) {
  const adminUrl = process.env.RANKWIRE_TEST_DATABASE_URL;
  const database = adminUrl && !('database-url' in settings) ? await createDatabase(adminUrl) : undefined;
  const dir = tempDir();
  const defaults = {
    'data-dir': dir,
    'admin-key': ADMIN_KEY,
    'database-url': database?.url,
    'redis-url': process.env.RANKWIRE_TEST_REDIS_URL,
  };
  const listen = settings.listen ?? `127.0.0.1:${await freePort()}`;
  const server = new Server({ ...defaults, ...settings, listen }, launch, async () => {
    await database?.drop();
    removeDir(dir);
  });
  try {
    await server.start();
  } catch (error) {
    await server.stop();
    throw error;
  }
  return server;
}
