import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Daemon, tempDir } from '../support/process.js';
import { BINARY } from '../support/server.js';
import { fails, file, manyRows, newBoard, relay, succeeds } from './support.js';

const ROWS = 2100;
const INCREMENT = ['--operator', 'increment'];
const ones = file(manyRows(ROWS));

async function assertAllHave(board, score) {
  assert.deepEqual(await board.scores(), Array.from({ length: ROWS }, (_, index) => `u${index}=${score}`));
}

/**
 * Stands in front of the server. `onBatch(number, forward, response)` answers each batch in its own way.
 */
function startRelay(t, onBatch) {
  let batches = 0;
  return relay(t, ({ query, variables }, forward, response) => {
    const isBatch = query.includes('applyScores') && variables.changes[0].options;
    return isBatch ? onBatch(++batches, forward, response) : forward();
  });
}

/** Starts an import and holds it at the worst moment: a batch is committed, and it does not know. */
async function importUntilInDoubt(t, board, args, batch = 2) {
  let reached;
  const inDoubt = new Promise((resolve) => (reached = resolve));
  const url = await startRelay(t, async (number, forward) => (number === batch ? reached(await forward()) : forward()));
  const flags = Object.entries({ ...board.settings, url, board: board.id }).map(([name, value]) => `--${name}=${value}`);
  const importer = new Daemon(BINARY, ['import', ...args, ...flags]);
  await Promise.race([inDoubt, importer.exited]);
  assert.ok(importer.running, importer.stderr);
  return importer;
}

async function killImport(t, board, ...args) {
  await (await importUntilInDoubt(t, board, args)).stop('SIGKILL');
}

test('a killed import continues, from a copy of the file too, and counts no row twice', async (t) => {
  const board = await newBoard();
  await killImport(t, board, ones, ...INCREMENT);
  const { stdout, stderr } = await succeeds(board.import(file(manyRows(ROWS)), ...INCREMENT));
  assert.match(stderr, /Continuing an unfinished import after 1,000 rows/);
  assert.match(stdout, /Imported 100 rows .* after 2,000 rows in an earlier run/);
  await assertAllHave(board, 1);
});

test('it continues on a machine that has no record of it', async (t) => {
  const board = await newBoard();
  await killImport(t, board, ones, ...INCREMENT);
  await succeeds(board.run(['import', ones, ...INCREMENT], { 'state-dir': tempDir() }));
  await assertAllHave(board, 1);
});

test('the same increments are refused aloud, and added with --again, which resumes too', async (t) => {
  const board = await newBoard();
  await succeeds(board.import(ones, ...INCREMENT));
  await fails(board.import(ones, ...INCREMENT), /already imported.*--again/);
  await assertAllHave(board, 1);

  await killImport(t, board, ones, ...INCREMENT, '--again');
  await succeeds(board.import(ones, ...INCREMENT, '--again'));
  await assertAllHave(board, 2);
});

test('setting the same scores again restores them', async () => {
  const board = await newBoard();
  const source = file(['user_id,score', 'a,5']);
  await succeeds(board.import(source));
  await board.apply([{ userId: 'a', value: 1 }]);
  await succeeds(board.import(source));
  assert.deepEqual(await board.scores(), ['a=5']);
});

test('after the board is cleared, an import starts from the first row', async (t) => {
  const board = await newBoard();
  await killImport(t, board, ones, ...INCREMENT);
  await board.clear();
  await succeeds(board.import(ones, ...INCREMENT));
  await assertAllHave(board, 1);
});

test('an import that is running, or was stopped, keeps other increments out', async (t) => {
  const board = await newBoard();
  const other = file(['user_id,score', 'u0,7']);
  const importer = await importUntilInDoubt(t, board, [ones, ...INCREMENT]);
  await fails(board.import(other, ...INCREMENT), /another import into this board is running/);

  assert.equal((await importer.stop('SIGINT')).code, 1);
  assert.match(importer.stderr, /Stopped after 1,000 rows of 2,100 rows/);
  await fails(board.import(other, ...INCREMENT), /do not start as its rows did.*--again/);
  await succeeds(board.import(other, ...INCREMENT, '--again'));
  assert.equal((await board.scores())[0], 'u0=8');
});

test('a row that only the server can refuse is named, and the mended file continues', async () => {
  const board = await newBoard({ decimals: 0 });
  const overflowing = manyRows(ROWS).with(1500, 'u0,9223372036854775807');
  await fails(board.import(file(overflowing), ...INCREMENT), /refused line 1501.*OUT_OF_RANGE/s, /Stopped after 1,000 rows/);
  await succeeds(board.import(ones, ...INCREMENT));
  await fails(board.import(ones, ...INCREMENT), /already imported/);
  await assertAllHave(board, 1);
});

test('increments that were first imported with --again are known too, also to --dry-run and elsewhere', async () => {
  const board = await newBoard();
  await succeeds(board.import(ones, ...INCREMENT, '--dry-run'));
  await succeeds(board.import(ones, ...INCREMENT, '--again'));
  await fails(board.import(ones, ...INCREMENT, '--dry-run'), /already imported/);
  await fails(board.run(['import', ones, ...INCREMENT], { 'state-dir': tempDir() }), /already imported/);
  await assertAllHave(board, 1);
});

test('a last batch that is in doubt counts once, whichever key it had', async (t) => {
  const board = await newBoard();
  for (const score of [1, 2]) {
    await (await importUntilInDoubt(t, board, [ones, ...INCREMENT, '--again'], 3)).stop('SIGKILL');
    await succeeds(board.import(ones, ...INCREMENT, '--again'));
    await assertAllHave(board, score);
  }
});

test('outages and lost replies are retried without counting twice', async (t) => {
  const board = await newBoard();
  const refusal = (code) => JSON.stringify({ errors: [{ message: 'Try again.', extensions: { code } }] });
  const url = await startRelay(t, async (number, forward, response) => {
    if (number === 1) return refusal('UNAVAILABLE');
    const answer = await forward();
    if (number === 2) return refusal('OUTCOME_UNKNOWN');
    if (number === 4) return void response.destroy();
    return answer;
  });
  const { stdout } = await succeeds(board.run(['import', ones, ...INCREMENT], { url }));
  assert.match(stdout, /Imported 2,100 rows into board "\w+"\.\n/);
  await assertAllHave(board, 1);
});
