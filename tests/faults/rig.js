// The processes of a fault run: a database, Redis, and nodes that reach them through proxies.
import { eventually } from '../support/process.js';
import { TcpProxy } from '../support/proxy.js';
import { startRedis, startRedisCluster } from '../support/redis.js';
import { startServer } from '../support/server.js';
import { createDatabase, sql, startMariadb, startPostgres } from '../support/sql.js';
import { Transactions } from './transactions.js';

const NODES = 3;

/** A replica takes over about two seconds after its primary falls silent, however far behind it is. */
const QUICK_FAILOVER = ['--cluster-node-timeout', '2000', '--cluster-replica-validity-factor', '0', '--repl-ping-replica-period', '1'];

export class Rig {
  /** @type {(import('../support/server.js').Server & { sqlLink: TcpProxy, transactions: Transactions, redisLink?: TcpProxy })[]} */
  nodes = [];

  /** @param {{ mariadb?: boolean, cluster?: boolean }} stores */
  async start({ mariadb, cluster }) {
    this.sql = await (mariadb ? startMariadb() : startPostgres());
    this.databaseUrl = (await createDatabase(this.sql.url)).url;
    if (cluster) this.cluster = await startRedisCluster({ replicas: 1, args: QUICK_FAILOVER });
    else this.redis = await startRedis({ args: ['--repl-diskless-sync-delay', '0'] });

    for (let n = 0; n < NODES; n++) {
      const sqlLink = await TcpProxy.start(this.databaseUrl);
      const transactions = new Transactions(sqlLink);
      // A cluster tells its clients its own addresses, so no proxy can stand between them.
      const redisLink = cluster ? undefined : await TcpProxy.start(this.redis.url);
      const node = await startServer({ 'database-url': sqlLink.url, 'redis-url': (redisLink ?? this.cluster).url, 'webhook-hosts': '127.0.0.1' });
      this.nodes.push(Object.assign(node, { sqlLink, transactions, redisLink }));
    }
  }

  get redisServers() {
    return this.cluster?.nodes ?? [this.redis];
  }

  async redisPrimaries() {
    const roles = await Promise.all(this.redisServers.map((server) => server.command('ROLE')));
    return this.redisServers.filter((_, n) => roles[n].startsWith('master'));
  }

  /** Sends a command to every primary. */
  async tellRedis(...words) {
    await Promise.all((await this.redisPrimaries()).map((server) => server.command(...words)));
  }

  /** Starts a standby of PostgreSQL, without which no commit is acknowledged from then on. */
  async addStandby() {
    const standby = await this.sql.copy({ standby: true });
    await sql(this.sql.url, "ALTER SYSTEM SET synchronous_standby_names = '*'; SELECT pg_reload_conf();");
    await eventually(async () => (await sql(this.sql.url, 'SELECT sync_state FROM pg_stat_replication')) === 'sync');
    // This commit waits until the standby also has the earlier ones, which did not wait for it.
    await sql(this.sql.url, "SELECT pg_logical_emit_message(true, 'rig', '')");
    return standby;
  }

  /** Makes a standby the database of every node. */
  async promote(standby) {
    await sql(standby.url, 'SELECT pg_promote()');
    this.sql = standby;
    this.databaseUrl = Object.assign(new URL(this.databaseUrl), { port: standby.port }).href;
    for (const { sqlLink } of this.nodes) sqlLink.targetPort = standby.port;
  }

  async stop() {
    for (const node of this.nodes) await Promise.all([node.stop(), node.sqlLink.stop(), node.redisLink?.stop()]);
    await Promise.all([this.sql?.stop(), this.redis?.stop(), this.cluster?.stop()]);
  }
}
