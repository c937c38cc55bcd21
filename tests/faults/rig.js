// The processes of a fault run: a database, Redis, and nodes that reach them through proxies.
import { TcpProxy } from '../support/proxy.js';
import { startRedis, startRedisCluster } from '../support/redis.js';
import { startServer } from '../support/server.js';
import { createDatabase, startMariadb, startPostgres } from '../support/sql.js';

const NODES = 3;

/** A replica takes over about two seconds after its primary falls silent, however far behind it is. */
const QUICK_FAILOVER = ['--cluster-node-timeout', '2000', '--cluster-replica-validity-factor', '0', '--repl-ping-replica-period', '1'];

export class Rig {
  /** @type {(import('../support/server.js').Server & { sqlLink: TcpProxy, redisLink?: TcpProxy })[]} */
  nodes = [];

  /** @param {{ mariadb?: boolean, cluster?: boolean }} stores */
  async start({ mariadb, cluster }) {
    this.sql = await (mariadb ? startMariadb() : startPostgres());
    this.databaseUrl = (await createDatabase(this.sql.url)).url;
    if (cluster) this.cluster = await startRedisCluster({ replicas: 1, args: QUICK_FAILOVER });
    else this.redis = await startRedis({ args: ['--repl-diskless-sync-delay', '0'] });

    for (let n = 0; n < NODES; n++) {
      const sqlLink = await TcpProxy.start(this.databaseUrl);
      // A cluster tells its clients its own addresses, so no proxy can stand between them.
      const redisLink = cluster ? undefined : await TcpProxy.start(this.redis.url);
      const node = await startServer({ 'database-url': sqlLink.url, 'redis-url': (redisLink ?? this.cluster).url });
      this.nodes.push(Object.assign(node, { sqlLink, redisLink }));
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

  async stop() {
    for (const node of this.nodes) await Promise.all([node.stop(), node.sqlLink.stop(), node.redisLink?.stop()]);
    await Promise.all([this.sql?.stop(), this.redis?.stop(), this.cluster?.stop()]);
  }
}
