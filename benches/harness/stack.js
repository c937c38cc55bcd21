// A server under test, together with its stores.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort, output } from '../../tests/support/process.js';
import { ask } from './ask.js';
import { Pinned } from './processes.js';
import { startRelay } from './relay.js';
import { seedUsers } from './seed.js';
import { startMariadb, startPostgres, startRedis, startRedisCluster } from './stores.js';

const BASELINE = fileURLToPath(new URL('../baseline', import.meta.url));
const MAIN_DATABASE = 'main';

export class Stack {
  token = randomUUID();
  database = MAIN_DATABASE;

  /** @param {import("./options.js").Options} options */
  constructor(name, options) {
    Object.assign(this, {
      name,
      options,
      cpus: options.serverCpus,
      folder: join(options.data, `${name.toLowerCase()}-${options.size}`),
    });
    mkdirSync(this.folder, { recursive: true });
    this.log = join(this.folder, 'log');
    writeFileSync(this.log, '');
  }

  async startStores() {
    this.redis = await (this.options.cluster ? startRedisCluster : startRedis)(this);
    if (this.options.mariadb) {
      this.mariadb = await startMariadb(this);
      return;
    }
    this.postgres = await startPostgres(this);
    if (this.options.relay) this.relay = await startRelay([this.postgres.url(this.database), this.redis.url]);
    if (await this.postgres.has(this.database)) return;
    await this.postgres.sql('postgres', `CREATE DATABASE ${this.database}`);
  }

  /** Gives the data of a GraphQL operation, or throws its errors. */
  ask(query, variables, address = this.node.address) {
    return ask({ address, token: this.token }, query, variables);
  }

  /** A caller with the admin key, whose requests are given up once that many seconds have passed. */
  adminFor(seconds) {
    const signal = AbortSignal.timeout(Math.round(1000 * seconds));
    setMaxListeners(Infinity, signal);
    return { address: this.node.address, token: this.token, signal };
  }

  /** Runs SQL on the server's database, and gives the rows as lines. */
  sql(statement) {
    return this.postgres.sql(this.database, statement);
  }

  /** Where the server finds its stores. */
  storeUrls() {
    const direct = { database: (this.postgres ?? this.mariadb).url(this.database), redis: this.redis.url };
    if (!this.relay) return direct;
    return { database: this.relay.url(direct.database), redis: this.relay.url(direct.redis) };
  }

  /** Waits until the node serves the main board. */
  ready({ daemon, address } = this.node) {
    return daemon.retry(() => this.ask('{ top(first: 1) { nodes { rank } } }', {}, address));
  }

  /** Does now what PostgreSQL would do during the first turns after a bulk load. */
  async settle() {
    for (const statement of ['VACUUM ANALYZE', 'CHECKPOINT']) await this.postgres?.sql(this.database, statement);
  }

  /** The server and its stores, by the names that the report gives them. */
  processes() {
    const all = { server: this.node.daemon, redis: this.redis?.daemon, sql: (this.postgres ?? this.mariadb)?.daemon };
    return Object.entries(all).filter(([, daemon]) => daemon);
  }

  /** Runs `work`, and gives its result and the CPU seconds that each process used meanwhile. */
  async withCpu(work) {
    const before = this.processes().map(([name, daemon]) => ({ name, daemon, used: daemon.cpuSeconds() }));
    const result = await work();
    return [result, Object.fromEntries(before.map(({ name, daemon, used }) => [name, daemon.cpuSeconds() - used]))];
  }

  /** Suspends every process, so that its checkpoints and vacuums wait for its own next turn. */
  async suspend() {
    for (const [, daemon] of this.processes()) daemon.signalFamily('SIGSTOP');
    await output('sync', ['--file-system', this.folder]);
  }

  async resume() {
    for (const [, daemon] of this.processes().reverse()) daemon.signalFamily('SIGCONT');
    await this.ready();
  }
}

export class Baseline extends Stack {
  /** Its subscriptions send nothing until something changes. */
  firstResult = false;
  /** It reads `around` in two steps, between which the user may move, and its last page is short. */
  exactAround = false;

  constructor(options) {
    super('Baseline', { ...options, mariadb: false, cluster: false });
  }

  async setUp() {
    const changedAt = (file) => statSync(join(BASELINE, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
      await output('npm', ['ci'], { cwd: BASELINE });
    }
    await this.startStores();
    const port = await freePort();
    const env = {
      ...process.env,
      NODE_ENV: 'production',
      DATABASE_URL: this.storeUrls().database,
      REDIS_URL: this.storeUrls().redis,
      PORT: String(port),
      USERS: String(this.options.size),
    };
    const daemon = new Pinned(this, 'node', ['server.js'], { cwd: BASELINE, env });
    this.node = { daemon, address: `127.0.0.1:${port}` };
    await this.ready();
    await this.settle();
  }
}

export class Rankwire extends Stack {
  firstResult = true;
  exactAround = true;

  constructor(options) {
    super('Rankwire', options);
  }

  /** Starts one more node on this stack's data. */
  async startNode() {
    const address = `127.0.0.1:${await freePort()}`;
    const args = ['serve', '--listen', address, '--data-dir', join(this.folder, this.database)];
    args.push('--webhook-hosts', '127.0.0.1');
    if (this.redis) args.push('--database-url', this.storeUrls().database, '--redis-url', this.storeUrls().redis);
    const env = { ...process.env, RANKWIRE_ADMIN_KEY: this.token };
    const node = { address, daemon: new Pinned(this, this.options.serverBin, args, { env }) };
    await this.ready(node);
    return node;
  }

  /** Replaces the node with a new one, and gives the seconds until that served the whole board. */
  async restart(meanwhile) {
    await this.node.daemon.stop();
    await meanwhile?.();
    const started = performance.now();
    this.node = await this.startNode();
    const seconds = (performance.now() - started) / 1000;
    assert.equal(await this.count('default'), this.options.size);
    return seconds;
  }

  /** How many entries a board has, once it can be read. */
  async count(board) {
    const query = 'query($board: ID) { top(board: $board) { totalCount } }';
    return (await this.node.daemon.retry(() => this.ask(query, { board }))).top.totalCount;
  }

  async setUp() {
    if (!this.options.embedded) await this.startStores();
    // These modes add boards and attributes, so they work on a copy and the others keep plain data.
    const changesData = ['breadth', 'fields', 'bulk'].includes(this.options.mode);
    if (changesData && this.options.embedded) this.database = this.options.mode;
    this.node = await this.startNode();
    await seedUsers(this);
    if (changesData && this.postgres) await this.useCopy();
  }

  /** Goes on with a new node, an empty Redis and a fresh copy of the main database. */
  async useCopy() {
    const copy = this.options.mode;
    await this.restart(async () => {
      // An earlier copy may still have background work to do, such as purging a cleared board.
      await this.postgres.sql('postgres', `DROP DATABASE IF EXISTS ${copy} WITH (FORCE)`);
      await this.postgres.sql('postgres', `CREATE DATABASE ${copy} TEMPLATE ${MAIN_DATABASE} STRATEGY FILE_COPY`);
      await this.redis.call('FLUSHALL');
      this.database = copy;
    });
  }
}
