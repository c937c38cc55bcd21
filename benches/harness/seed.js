// Fills boards, through the API or by SQL. What a kept data directory already holds is not written again.
import { readFileSync } from 'node:fs';
import { APPLY_SCORES } from './ask.js';
import { say } from './report.js';

/** @typedef {import("./stack.js").Rankwire} Rankwire */

const BATCH = 1000;
const BATCHES_IN_FLIGHT = 3;
const FIELDS_A_REQUEST = 100;
const PERIOD_SECONDS = { HOUR: 3600, DAY: 86_400 };

/** As in the baseline: a few high scores, and a long tail with many ties. */
export const skewedScore = () => Math.round(1e6 * Math.random() ** 4);

/** The numbers from `first` to `last`. */
export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/**
 * Applies `change(1)` to `change(count)`.
 * @param {Rankwire} stack
 */
export async function applyAll(stack, count, change) {
  let next = 1;
  const sendBatches = async () => {
    while (next <= count) {
      const changes = range(next, Math.min(next + BATCH - 1, count)).map(change);
      next += BATCH;
      await stack.ask(APPLY_SCORES, { changes });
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

/**
 * Runs a script of this folder while the node is stopped, with `values` in the places of its `:names`.
 * @param {Rankwire} stack
 * @param {Record<string, string | number | boolean>} values
 */
async function seedBySql(stack, file, values) {
  const template = readFileSync(new URL(file, import.meta.url), 'utf8');
  const script = template.replace(/(?<!:):([a-z_]+)/g, (_, name) => String(values[name]));
  await stack.restart(async () => {
    await stack.sql(script);
    await stack.settle();
    await stack.redis.call('FLUSHALL');
  });
}

/** Puts the users u1…uN on the board `default`. */
export async function seedUsers(stack) {
  const { postgres, options } = stack;
  if (options.sqlSeed && postgres && (await stack.count('default')) === 0) {
    await seedBySql(stack, 'seed.sql', { size: options.size });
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

/**
 * Makes the boards `${prefix}1` to `${prefix}${boards}`, with the users `${prefix}-1` to `${prefix}-${users}` on
 * each. It writes straight into PostgreSQL, so none of their rankings is in Redis.
 * @param {Rankwire} stack
 * @param {object} plan
 * @param {string} plan.prefix
 * @param {number} [plan.boards]
 * @param {number} plan.users
 * @param {"HOUR" | "DAY"} [plan.every] the length of a period; omitted, the boards rank all time
 * @param {number} [plan.periods] how many ended periods each user has an entry in
 * @param {number} [plan.increments] how many make up an entry
 * @param {boolean} [plan.ledger] whether their events are written too
 */
export async function seedPast(stack, { prefix, boards = 1, users, every, periods = 1, increments = 1, ledger = false }) {
  const windows = every ? `[{ key: "period", every: ${every} }]` : '[{ key: "all" }]';
  const settings = `{ decimals: 0, visibility: PUBLIC, windows: ${windows} }`;
  await askAll(stack, 'mutation', boards, (n) => `createBoard(id: "${prefix}${n}", settings: ${settings}) { id }`);
  const values = { prefix, users, periods, increments, ledger, period_seconds: PERIOD_SECONDS[every] ?? 0 };
  await seedBySql(stack, 'seed-past.sql', values);
}
