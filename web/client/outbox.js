// Scores from their submission until their outcome is known.
import { RankwireError } from './http.js';
import { randomKey } from './store.js';

/**
 * @typedef {object} Score
 * @property {string} key Its idempotency key.
 * @property {string} owner The key of the only person whom it may be sent as.
 * @property {number} at Gives the order.
 * @property {{ board: string, operator: string, value: number | string, options: object }} change
 * @property {{ id: string | null, at: number }} [doubt] The first try that may have been counted.
 * @property {Outcome} [outcome] Kept for the tab that submitted it, which may not be the one that sent it.
 *
 * @typedef {{ at: number, result?: any, code?: string, message?: string }} Outcome
 */

export const DAY_MS = 86_400_000;

export class Outbox {
  /** @type {Map<string, { resolve: (result: any) => void, reject: (error: Error) => void }>} */
  #waiting = new Map();
  #store;

  /** @param {import('./store.js').Store} store */
  constructor(store) {
    this.#store = store;
    for (const score of store.all('score:')) {
      if (score.outcome?.at < Date.now() - DAY_MS) this.remove(score);
    }
  }

  /**
   * @param {string} [owner]
   * @returns {Score[]} Oldest first.
   */
  unsent(owner) {
    return this.#store
      .all('score:')
      .filter((score) => score.owner === owner && !score.outcome)
      .sort((left, right) => left.at - right.at);
  }

  /**
   * @param {string} owner
   * @param {Score['change']} change
   * @returns {Promise<import('./index.js').ScoreResult>}
   */
  add(owner, change) {
    const key = randomKey();
    // The clock may stand still or go back.
    const at = Math.max(Date.now(), ...this.#store.all('score:').map((score) => score.at + 1));
    this.#store.set(`score:${key}`, { key, owner, at, change });
    return new Promise((resolve, reject) => this.#waiting.set(key, { resolve, reject }));
  }

  /** @param {Score} score */
  isAwaited(score) {
    return this.#waiting.has(score.key);
  }

  /** Leaves the promises open, and the scores to the next client. */
  close() {
    this.#waiting.clear();
  }

  /** Settles the promises of the scores that any tab has finished with. */
  announce() {
    for (const [key, { resolve, reject }] of this.#waiting) {
      const score = this.#store.get(`score:${key}`);
      const outcome = score ? score.outcome : { code: 'OUTCOME_UNKNOWN', message: 'The score was erased.' };
      if (!outcome) continue;
      this.#waiting.delete(key);
      this.remove({ key });
      if (outcome.result) resolve(outcome.result);
      else reject(new RankwireError(outcome.code, outcome.message));
    }
  }

  /**
   * @param {Score} score
   * @param {Partial<Score>} changes
   */
  update(score, changes) {
    this.#store.update(`score:${score.key}`, changes);
  }

  /** @param {{ key: string }} score */
  remove(score) {
    this.#store.remove(`score:${score.key}`);
  }

  /** @param {string} owner */
  erase(owner) {
    for (const score of this.#store.all('score:')) if (score.owner === owner) this.remove(score);
  }
}
