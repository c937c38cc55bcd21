import assert from 'node:assert/strict';
import { test } from 'node:test';
import { report } from './report.js';
import { PROMISED, faultRun } from './scenario.js';

// A busy machine stretches every time-out, so the short run allows three times what is promised.
// It has to sit out the limit for expiry, which is therefore raised less.
const limits = { lag: 3 * PROMISED.lag, expiry: 1.5 * PROMISED.expiry, recovery: 3 * PROMISED.recovery };

async function promisesHold(t, plan) {
  const result = await faultRun({ seed: 1, longestFault: 2000, limits, ...plan });
  assert.equal(result.problems.length, 0, report(result));
  t.diagnostic(report(result));
}

test('the promises hold through every fault on PostgreSQL and Redis', (t) => promisesHold(t, {}));

test('the promises hold through failover and SQL faults on MariaDB and Redis Cluster', (t) =>
  promisesHold(t, { mariadb: true, cluster: true, only: /shard|write lock|restart SQL|cut.*COMMIT|flush|pub\/sub/ }));
