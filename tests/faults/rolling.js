// Increments on a rolling window that is short enough for them to leave it during the run.
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/process.js';
import { BRIEF, BRIEF_WINDOW_MS } from './boards.js';

const INCREMENT = `mutation($userId: ID!, $value: Score!, $key: String) {
  result: incrementScore(board: "${BRIEF.id}", userId: $userId, by: $value, idempotencyKey: $key) { score } }`;
const SCORES = `{ result: top(board: "${BRIEF.id}", first: ${BRIEF.users.length}) { nodes { score user { id } } } }`;

/**
 * @typedef {object} RollingHistory
 * @property {{ userId: string, value: number, startedAt: number, acknowledgedAt: number }[]} increments all above 0
 * @property {{ scores: Record<string, number>, startedAt: number, endedAt: number, settled?: boolean }[]} reads
 *   a settled one was made at the end of the run, when every increment should have left
 */

export class Rolling {
  /**
   * @param {import('./writers.js').Writers} writers
   * @param {import('./checker.js').History} history
   */
  constructor(writers, history) {
    Object.assign(this, { writers, history: history.rolling });
  }

  start() {
    this.writers.repeat('rolling increments', (random) => this.#increment(random));
    this.writers.repeat('rolling reads', () => this.#read().then(() => sleep(20)));
  }

  /** Gives the window time to empty, and marks the last read. No write may be under way. */
  async drain() {
    const isEmpty = async () => Object.keys((await this.#read()).scores).length === 0;
    // The checker objects if it never does.
    await eventually(isEmpty, { timeout: BRIEF_WINDOW_MS + 15_000 }).catch(() => {});
    this.history.reads.at(-1).settled = true;
  }

  async #increment(random) {
    const { increments } = this.history;
    const variables = { userId: random.pick(BRIEF.users), value: random.between(1, 5) };
    const increment = { ...variables, startedAt: performance.now(), acknowledgedAt: Infinity };
    const key = `rolling-${increments.push(increment)}`;
    if (await this.writers.persist([INCREMENT, { ...variables, key }])) increment.acknowledgedAt = performance.now();
  }

  async #read() {
    const answer = await this.writers.read([SCORES]);
    if (!answer) return undefined;
    const { result, startedAt, endedAt } = answer;
    const read = { scores: Object.fromEntries(result.nodes.map(({ user, score }) => [user.id, score])), startedAt, endedAt };
    this.history.reads.push(read);
    return read;
  }
}
