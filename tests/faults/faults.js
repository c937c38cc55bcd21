// The faults. Each one strikes, lasts a while, and returns once its cause is gone.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/process.js';
import { startRedis } from '../support/redis.js';
import { JOB_FAULTS } from './jobs.js';

/**
 * @typedef {object} Scene
 * @property {import('./rig.js').Rig} rig
 * @property {import('./rig.js').Rig['nodes'][0]} node the victim, where a fault has one
 * @property {import('./writers.js').Writers} writers
 * @property {import('./checker.js').History} history
 * @property {() => Promise<void>} last waits for as long as the fault is to last
 * @property {import('../support/random.js').Random} random
 *
 * @typedef {object} Fault
 * @property {string} name
 * @property {(scene: Scene) => Promise<void | (() => Promise<void>)>} strike may return what tidies up after the recovery
 * @property {boolean} [mayLag] Redis is unreachable, loses data or fails over, so reads may lag
 * @property {'single' | 'cluster'} [only] the kind of Redis that it needs
 * @property {boolean} [needsPostgres]
 */

/** A write that touches no board of the history. */
export function probeWrite(node, options) {
  return node.query('mutation { incrementScore(userId: "probe", by: 1, options: { user: { name: "Probe" } }) { rank } }', {}, options);
}

/** Freezes the node inside a transaction that holds the lock of the probe's board, and returns what thaws it. */
async function freezeHoldingLock(node, other) {
  const holder = 'lock-holder';
  // Most writes take the lock and give it back within one statement. A removal holds it between several.
  const removal = `mutation {
    incrementScore(userId: "${holder}", by: 1, options: { user: { name: "Holder" } }) { score }
    removeScore(userId: "${holder}") }`;
  let provoking = true;
  const provoke = async () => {
    while (provoking) await node.request(removal).catch(() => sleep(50));
  };
  const provoked = provoke();

  // The lock may be taken after the first statement that names the user, so each attempt lets one more pass.
  let attempts = 0;
  await eventually(async () => {
    node.process.signal('SIGCONT');
    let toPass = attempts++ % 4;
    await node.transactions.when(
      ({ inTransaction, text }) => inTransaction && text.includes(holder) && toPass-- === 0,
      () => node.process.signal('SIGSTOP'),
    );
    // It holds the lock if no other node can write.
    return probeWrite(other, { timeout: 1000 }).then(() => false, () => true);
  }).finally(() => (provoking = false));

  return () => {
    node.process.signal('SIGCONT');
    return provoked;
  };
}

/** Cuts, stalls or abandons the links of one node, or of all. */
function linkFault(store, how) {
  return {
    name: `${how} the link to ${store}`,
    ...(store === 'Redis' && { mayLag: true, only: 'single' }),
    async strike({ rig, node, last, random }) {
      const links = random.pick([[node], rig.nodes]).map((each) => (store === 'Redis' ? each.redisLink : each.sqlLink));
      for (const link of links) link[how]();
      await last();
      for (const link of links) link.restore();
    },
  };
}

function memoryFault(name, policy) {
  return {
    name,
    mayLag: true,
    async strike({ rig, last }) {
      const primaries = await rig.redisPrimaries();
      for (const redis of primaries) {
        // Just under what it holds, so that some keys of a ranking go and others stay.
        const used = Number(/used_memory:(\d+)/.exec(await redis.command('INFO', 'memory'))[1]);
        await redis.command('CONFIG', 'SET', 'maxmemory-policy', policy, 'maxmemory', used - 300_000);
      }
      await last();
      for (const redis of primaries) await redis.command('CONFIG', 'SET', 'maxmemory', 0);
    },
  };
}

/** @type {Fault[]} */
export const FAULTS = [
  {
    name: 'kill a node',
    async strike({ node, last }) {
      await node.kill();
      await last();
      await node.start();
    },
  },
  {
    name: 'kill a node between COMMIT and its reply',
    async strike({ node, last }) {
      await node.transactions.whenCommitting(() => node.kill());
      await last();
      await node.start();
    },
  },
  ...JOB_FAULTS,
  {
    name: 'freeze a node',
    async strike({ node, last }) {
      node.process.signal('SIGSTOP');
      await last();
      node.process.signal('SIGCONT');
    },
  },
  {
    name: 'freeze a node that holds the write lock',
    async strike({ rig, node }) {
      const other = rig.nodes.find((each) => each !== node);
      const thaw = await freezeHoldingLock(node, other);
      // The others must get the lock back while it is still frozen.
      await eventually(() => probeWrite(other));
      await thaw();
    },
  },
  {
    name: 'crash and restart SQL',
    async strike({ rig, last }) {
      await rig.sql.kill();
      await last();
      await rig.sql.start();
    },
  },
  {
    name: 'fail PostgreSQL over to a synchronous standby',
    needsPostgres: true,
    async strike({ rig, last }) {
      const standby = await rig.addStandby();
      await rig.sql.stop();
      await last();
      await rig.promote(standby);
    },
  },
  linkFault('SQL', 'cut'),
  linkFault('SQL', 'stall'),
  linkFault('SQL', 'abandon'),
  {
    name: 'cut the link to SQL between COMMIT and its reply',
    async strike({ node }) {
      for (let n = 0; n < 3; n++) await node.transactions.whenCommitting((link) => link.cut());
    },
  },
  {
    name: 'stall the link to SQL between COMMIT and its reply',
    async strike({ node, last }) {
      await node.transactions.whenCommitting(() => node.sqlLink.stall());
      await last();
      node.sqlLink.restore();
    },
  },
  linkFault('Redis', 'cut'),
  linkFault('Redis', 'stall'),
  linkFault('Redis', 'abandon'),
  {
    name: 'flush Redis',
    mayLag: true,
    async strike({ rig, random }) {
      for (let n = 0; n < 3; n++) {
        await sleep(random.between(0, 300));
        await rig.tellRedis('FLUSHALL');
      }
    },
  },
  {
    name: 'freeze Redis',
    mayLag: true,
    async strike({ rig, last }) {
      for (const redis of rig.redisServers) redis.signal('SIGSTOP');
      await last();
      for (const redis of rig.redisServers) redis.signal('SIGCONT');
      await rig.cluster?.settled();
    },
  },
  {
    name: 'drop the pub/sub connections',
    mayLag: true,
    async strike({ rig, last }) {
      await last();
      await rig.tellRedis('CLIENT', 'KILL', 'TYPE', 'pubsub');
    },
  },
  {
    name: 'restart Redis from an old snapshot',
    mayLag: true,
    only: 'single',
    async strike({ rig: { redis }, last }) {
      await redis.command('SAVE');
      await last();
      await redis.kill();
      await redis.start();
      rmSync(path.join(redis.dir, 'dump.rdb'));
    },
  },
  memoryFault('fill Redis, with eviction', 'allkeys-random'),
  memoryFault('fill Redis, without eviction', 'noeviction'),
  {
    name: 'fail Redis over to a replica that is behind',
    mayLag: true,
    only: 'single',
    async strike({ rig, last }) {
      const primary = rig.redis;
      rig.redis = await startRedis({ args: ['--repl-diskless-sync-delay', '0'] });
      await rig.redis.command('REPLICAOF', '127.0.0.1', primary.port);
      await eventually(async () => (await rig.redis.command('INFO', 'replication')).includes('master_link_status:up'));
      await rig.redis.command('REPLICAOF', 'NO', 'ONE');
      await last();
      for (const { redisLink } of rig.nodes) redisLink.targetPort = rig.redis.port;
      await primary.stop();
    },
  },
  {
    name: 'fail a shard over',
    mayLag: true,
    only: 'cluster',
    async strike({ rig, random }) {
      const primaries = await rig.redisPrimaries();
      const sizes = await Promise.all(primaries.map((redis) => redis.command('DBSIZE')));
      const victim = random.pick(primaries.filter((_, n) => sizes[n] !== '0'));
      await victim.kill();
      const survivors = rig.redisServers.filter((redis) => redis !== victim);
      await eventually(async () => {
        const roles = await Promise.all(survivors.map((redis) => redis.command('ROLE')));
        return roles.filter((role) => role.startsWith('master')).length === primaries.length;
      });
      await rig.cluster.settled(survivors);
      // The old primary stays down until the nodes have recovered without it.
      return () => victim.start().then(() => rig.cluster.settled());
    },
  },
];
