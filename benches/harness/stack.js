// A server under test, together with its stores.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort, output } from '../../tests/support/process.js';
import { Pinned } from './processes.js';
import { seedUsers } from './seed.js';
import { startPostgres, startRedis } from './stores.js';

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
    this.postgres = await startPostgres(this);
    this.redis = await startRedis(this);
    if (await this.postgres.has(this.database)) return;
    await this.postgres.sql('postgres', `CREATE DATABASE ${this.database}`);
  }

  /** Gives the data of a GraphQL operation, or throws its errors. */
  async ask(query, variables, address = this.node.address) {
    const reply = await fetch(`http://${address}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${this.token}` },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = await reply.json();
    if (errors) throw new Error(`${this.name} answered ${JSON.stringify(errors[0])}`);
    return data;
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
    const all = { server: this.node.daemon, redis: this.redis?.daemon, postgres: this.postgres?.daemon };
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
    super('Baseline', options);
  }

  async setUp() {
    if (!existsSync(join(BASELINE, 'node_modules'))) await output('npm', ['ci'], { cwd: BASELINE });
    await this.startStores();
    const port = await freePort();
    const env = {
      ...process.env,
      NODE_ENV: 'production',
      DATABASE_URL: this.postgres.url(this.database),
      REDIS_URL: this.redis.url,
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
    if (this.postgres) args.push('--database-url', this.postgres.url(this.database), '--redis-url', this.redis.url);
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
    const own = this.options.mode === 'breadth' ? 'breadth' : MAIN_DATABASE;
    if (!this.postgres) this.database = own;
    this.node = await this.startNode();
    await seedUsers(this);
    if (this.database === own) return;
    // Breadth adds boards and attributes, so it works on a copy and the other modes keep plain data.
    await this.restart(async () => {
      // An earlier run's copy may still be purging the board that it cleared.
      await this.postgres.sql('postgres', `DROP DATABASE IF EXISTS ${own}`);
      await this.postgres.sql('postgres', `CREATE DATABASE ${own} TEMPLATE ${MAIN_DATABASE} STRATEGY FILE_COPY`);
      await this.redis.call('FLUSHALL');
      this.database = own;
    });
  }
}
