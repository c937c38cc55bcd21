// Guests and moderation: signing in, a guest's reads, bans, and merges of short and long histories.
import assert from 'node:assert/strict';
import { timeRequests } from './load.js';
import { anyUser, operation, rank } from './operations.js';
import { figure } from './report.js';
import { applyAll, askAll, seedBoard, skewedScore } from './seed.js';

const BOARD = 'arcade';
const GUESTS = 1000;

const seedArcade = (stack) => seedBoard(stack, { id: BOARD, settings: { players: { operators: ['INCREMENT'], guests: true } } });

/** With the admin's token, which no limit by address holds back. */
async function signIn(stack) {
  await seedArcade(stack);
  const check = ({ secret }) => assert.ok(secret);
  return timeRequests(stack, [operation('mutation', 'signInGuest', { name: 'Guest <1..1000000>' }, 'secret', check)]);
}

async function readAsGuests(stack) {
  await seedArcade(stack);
  const guests = await askAll(stack, 'mutation', GUESTS, (n) => `signInGuest(name: "Guest ${n}") { secret }`);
  const read = [rank({ board: BOARD, userId: anyUser(stack.options.boardSize) })];
  const asAdmin = await timeRequests(stack, read);
  const result = await timeRequests(stack, read, { token: '<token>', lists: { token: guests.map(({ secret }) => secret) } });
  return { ...result, asAdmin, note: `${figure((100 * result.perSecond) / asAdmin.perSecond)}% of the rate with the admin key` };
}

/** Times `count` calls, one after another. */
async function timeEach(stack, count, field) {
  const began = performance.now();
  for (let n = 1; n <= count; n++) await stack.ask(`mutation { ${field(n)} }`);
  const milliseconds = (performance.now() - began) / count;
  return { perSecond: 1000 / milliseconds, note: `${figure(milliseconds)} ms each` };
}

async function ban(stack) {
  await seedArcade(stack);
  return timeEach(stack, 200, (n) => `banUser(id: "u${Math.ceil(n / 2)}", banned: ${n % 2 === 1}) { id }`);
}

/** Both users of each pair have so many writes, taken in turn, so that each that is merged is a late one. */
const merge = (operators, writes, pairs) => ({
  name: `guests-merge-${operators.join('-').toLowerCase()}-${writes}`,
  async measure(stack) {
    await seedArcade(stack);
    const run = crypto.randomUUID();
    const idOf = (n) => `${run}-${n % (2 * pairs)}`;
    const options = { user: { name: 'Merged' } };
    const anyOperator = () => operators[Math.floor(Math.random() * operators.length)];
    await applyAll(stack, 2 * pairs * writes, (n) => ({ board: BOARD, userId: idOf(n), operator: anyOperator(), value: skewedScore(), options }));
    return timeEach(stack, pairs, (n) => `mergeUsers(from: "${idOf(2 * n)}", into: "${idOf(2 * n + 1)}") { id }`);
  },
});

export const GUESTS_AND_MODERATION = [
  { name: 'guests-sign-in', measure: signIn },
  { name: 'guests-rank', measure: readAsGuests },
  { name: 'guests-ban', measure: ban },
  merge(['INCREMENT'], 10, 50),
  ...[['INCREMENT'], ['BEST'], ['SET'], ['INCREMENT', 'SET']].flatMap((operators) => [merge(operators, 1000, 3), merge(operators, 10_000, 1)]),
];
