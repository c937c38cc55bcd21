// Two shapes of load from Node: a steady trickle, and a flood of batches.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { APPLY_SCORES, ask, finishes, insist } from './ask.js';

export const BATCH = 1000;
/** The users of a trickle's boards are u1 to this. */
export const TRICKLE_USERS = 100;
const PATIENCE_MS = 15_000;

const READ = 'query($board: ID, $userId: ID!) { entry: rank(board: $board, userId: $userId) { rank score } }';
const WRITE = `mutation($board: ID, $userId: ID!) {
  entry: incrementScore(board: $board, userId: $userId, by: 1) { rank score } }`;

/** @typedef {{ count: number, errors: number, firstError?: string, p50: number, p99: number, max: number }} Tally in ms */

const below = (count) => Math.floor(Math.random() * count);

/** An answer without a rank is an error too: the write did not reach the index. */
async function timeOne(caller, query, boards) {
  const variables = { board: boards[below(boards.length)], userId: `u${1 + below(TRICKLE_USERS)}` };
  const started = performance.now();
  try {
    const { entry } = await ask({ signal: AbortSignal.timeout(PATIENCE_MS), ...caller }, query, variables);
    assert.ok(entry?.rank >= 1, 'the answer has no rank');
    return { ms: performance.now() - started };
  } catch (error) {
    return { ms: performance.now() - started, error: error.message };
  }
}

/** @returns {Tally} */
function tally(outcomes) {
  const times = outcomes.map(({ ms }) => ms).sort((a, b) => a - b);
  const errors = outcomes.flatMap(({ error }) => error ?? []);
  const at = (share) => times[Math.ceil(share * times.length) - 1];
  return { count: times.length, errors: errors.length, firstError: errors[0], p50: at(0.5), p99: at(0.99), max: at(1) };
}

/**
 * Sends `rate` reads and `rate` writes a second until the signal `until`. None waits for an earlier one's reply,
 * so a stall shows in every request that meets it.
 * @param {import('./ask.js').Caller} caller
 * @param {{ boards: string[], rate: number, until: AbortSignal }} plan
 */
export async function trickle(caller, { boards, rate, until }) {
  const reads = [];
  const writes = [];
  const gap = 1000 / rate / 2;
  for (let due = performance.now(); !until.aborted; due += 2 * gap) {
    await sleep(Math.max(0, due - performance.now()));
    reads.push(timeOne(caller, READ, boards));
    await sleep(Math.max(0, due + gap - performance.now()));
    writes.push(timeOne(caller, WRITE, boards));
  }
  return { reads: tally(await Promise.all(reads)), writes: tally(await Promise.all(writes)) };
}

/**
 * Has each writer send one batch after another until the caller's signal, and gives the changes accepted a second.
 * @param {import('./ask.js').Caller & { signal: AbortSignal }} caller
 * @param {number} writers
 * @param {(writer: number, batch: number) => { changes: object[], key?: string }} batchOf both count from 1
 */
export async function flood(caller, writers, batchOf) {
  const started = performance.now();
  let accepted = 0;
  const write = async (writer) => {
    for (let batch = 1; !caller.signal.aborted; batch++) {
      const { applyScores } = await insist(caller, APPLY_SCORES, batchOf(writer, batch));
      accepted += applyScores.length;
    }
  };
  await Promise.all(Array.from({ length: writers }, (_, index) => finishes(caller.signal, write(index + 1))));
  assert.ok(accepted > 0, 'no batch was accepted');
  return (1000 * accepted) / (performance.now() - started);
}
