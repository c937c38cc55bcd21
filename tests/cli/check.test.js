import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startRedis } from '../support/redis.js';
import { rankwire, startServer } from '../support/server.js';
import { fails, file, newBoard, succeeds } from './support.js';

test('check finds an entry that was changed in Redis, and --repair mends it', async (t) => {
  const redis = await startRedis();
  const server = await startServer({ 'redis-url': redis.url });
  t.after(() => server.stop().finally(() => redis.stop()));
  const board = await newBoard({}, server);
  await succeeds(board.import(file(['user_id,score', 'a,3', 'b,2', 'c,1'])));
  assert.deepEqual(await board.scores(), ['a=3', 'b=2', 'c=1']);
  const checkAll = () => rankwire(['check'], board.settings);
  const { stdout } = await succeeds(checkAll());
  assert.match(stdout, new RegExp(`^${board.id}: ok \\(rankings: 1, entries: 3\\)$`, 'm'));
  assert.match(stdout, /^default: ok/m);

  // The sizes stay the same, so the server does not notice by itself.
  const rows = await redis.command('KEYS', `*{${board.id}}*:rows:*`);
  await redis.command('EVAL', "redis.call('HSET', KEYS[1], 'a', redis.call('HGET', KEYS[1], 'c'))", 1, rows);
  assert.match((await fails(checkAll(), /differs from SQL on 1 board.*--repair/)).stdout, /: FAULTY .*\n {2}\S/);

  assert.match((await succeeds(board.run(['check', '--repair']))).stdout, /: repaired/);
  assert.match((await succeeds(board.run(['check']))).stdout, /: ok/);
  await fails(rankwire(['check', '--board', 'nope'], board.settings), /cannot check board "nope".*NOT_FOUND/);
});
