// Fills boards through the API. What a kept data directory already holds is not written again.
import { readFileSync } from 'node:fs';
import { say } from './report.js';

/** @typedef {import("./stack.js").Rankwire} Rankwire */

const BATCH = 1000;
const BATCHES_IN_FLIGHT = 3;
const FIELDS_A_REQUEST = 100;

/** As in the baseline: a few high scores, and a long tail with many ties. */
export const skewedScore = () => Math.round(1e6 * Math.random() ** 4);

/** The numbers from `first` to `last`. */
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/**
 * Applies `change(1)` to `change(count)`.
 * @param {Rankwire} stack
 */
async function applyAll(stack, count, change) {
  const mutation = 'mutation($changes: [ScoreChange!]!) { applyScores(changes: $changes) { changed } }';
  let next = 1;
  const sendBatches = async () => {
    while (next <= count) {
      const changes = range(next, Math.min(next + BATCH - 1, count)).map(change);
      next += BATCH;
      await stack.ask(mutation, { changes });
    }
  };
  await Promise.all(range(1, BATCHES_IN_FLIGHT).map(sendBatches));
}

/**
 * Runs the root fields `field(1)` to `field(count)`, many to a request, and gives their results.
 * @param {Rankwire} stack
 * @param {"query" | "mutation"} kind
 */
export async function askAll(stack, kind, count, field) {
  const results = [];
  for (let first = 1; first <= count; first += FIELDS_A_REQUEST) {
    const fields = range(first, Math.min(first + FIELDS_A_REQUEST - 1, count)).map((n) => `f${n}: ${field(n)}`);
    results.push(...Object.values(await stack.ask(`${kind} { ${fields.join(' ')} }`)));
  }
  return results;
}

async function fill(stack, board, size, change) {
  if ((await stack.count(board)) >= size) return;
  const started = performance.now();
  await applyAll(stack, size, (n) => ({ board, userId: `u${n}`, value: skewedScore(), ...change(n, stack.options) }));
  say(`Wrote ${size} entries to ${board} in ${((performance.now() - started) / 1000).toFixed(1)} s`);
  await stack.settle();
}

/** Puts the users u1…uN on the board `default`. */
export async function seedUsers(stack) {
  const { postgres, redis, options } = stack;
  if (options.sqlSeed && postgres && (await stack.count('default')) === 0) {
    const script = readFileSync(new URL('seed.sql', import.meta.url), 'utf8').replaceAll(':size', options.size);
    await stack.restart(async () => {
      await postgres.sql(stack.database, script);
      await stack.settle();
      await redis.call('FLUSHALL');
    });
  }
  await fill(stack, 'default', options.size, (n) => ({ options: { user: { name: `Player ${n}` } } }));
}

const exists = async (stack, id) => (await stack.ask('query($id: ID) { board(id: $id) { id } }', { id })).board;

/**
 * Makes a board with the first `size` users on it; `change(n, options)` overrides parts of a user's write.
 * @param {Rankwire} stack
 */
export async function seedBoard(stack, { id, settings = {}, size = stack.options.boardSize, change = () => ({}) }) {
  const create = 'mutation($id: ID!, $settings: BoardSettings) { createBoard(id: $id, settings: $settings) { id } }';
  if (!(await exists(stack, id))) await stack.ask(create, { id, settings });
  await fill(stack, id, size, change);
  // Waits for the ranking's load, which on a large board outlasts a read's patience.
  await stack.count(id);
}

/**
 * Makes the boards `${prefix}1` to `${prefix}${boards}`, each with the first `size` users.
 * @param {Rankwire} stack
 */
export async function seedBoards(stack, { prefix, boards, size, settings = '{}' }) {
  if (await exists(stack, prefix + boards)) return;
  await askAll(stack, 'mutation', boards, (n) => `createBoard(id: "${prefix}${n}", settings: ${settings}) { id }`);
  const change = (index) => ({ board: prefix + Math.ceil(index / size), userId: `u${1 + (index % size)}` });
  await applyAll(stack, boards * size, (index) => ({ ...change(index), value: skewedScore() }));
  await stack.settle();
}
