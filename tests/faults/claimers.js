// Claimers who race for each prize of a final season, each with a key of their own and starting on another node.
import { eventually } from '../support/process.js';
import { SEASONAL } from './boards.js';
import { firstFinalRead, winnersOf } from './season.js';

const UNCLAIMED = `query($userId: ID!) {
  result: finalResults(board: "${SEASONAL.id}", userId: $userId, unclaimed: true, first: 100) { nodes { id period { startsAt } } } }`;
const CLAIM = `mutation($resultId: ID!, $key: String) {
  result: claimPrize(board: "${SEASONAL.id}", resultId: $resultId, idempotencyKey: $key) { claimedAt } }`;
const PAUSE_MS = 100;
/** Longer than a read may lag. */
const LISTED_WITHIN_MS = 10_000;

/**
 * @typedef {object} Claim one that was answered
 * @property {string} userId whose prize
 * @property {string} key
 * @property {string} [claimedAt] none if the answer was ALREADY_EXISTS
 * @property {string[]} failures the outcome of each attempt before the last
 * @property {number} answeredAt
 *
 * @typedef {{ season: import('./season.js').Season, userId: string, resultId: string }} Prize
 */

export class Claimers {
  #raced = new Set();
  /** @type {Prize[]} */
  #prizes = [];

  /**
   * @param {import('./writers.js').Writers} writers
   * @param {import('./checker.js').History} history
   */
  constructor(writers, history) {
    Object.assign(this, { writers, seasons: history.periods.seasons });
  }

  start() {
    this.writers.repeat('claims', () => this.#raceForNewPrizes(), PAUSE_MS);
  }

  /** Claims what is left. A latecomer then tries every prize, and would get one whose claim a fault had lost. */
  async finish() {
    await this.#raceForNewPrizes();
    for (const prize of this.#prizes) await this.#claim(prize, 'latecomer');
  }

  async #raceForNewPrizes() {
    const seasons = this.seasons.filter((season) => !this.#raced.has(season) && firstFinalRead(season));
    for (const season of seasons) this.#raced.add(season);
    await Promise.all(seasons.flatMap((season) => winnersOf(season).map((userId) => this.#race(season, userId))));
  }

  async #race(season, userId) {
    // The checker objects to a prize that is never listed, since nobody claims it.
    const resultId = await eventually(() => this.#findResult(season, userId), { timeout: LISTED_WITHIN_MS }).catch(() => null);
    if (!resultId) return;
    const prize = { season, userId, resultId };
    this.#prizes.push(prize);
    await Promise.all(
      this.writers.nodes.map(async (node, n) => {
        // The winner asks again, as if the answer had been lost.
        if (await this.#claim(prize, `claimer-${n}`, node)) await this.#claim(prize, `claimer-${n}`);
      }),
    );
  }

  async #findResult({ period }, userId) {
    const answer = await this.writers.read([UNCLAIMED, { userId }]);
    return answer?.result.nodes.find((result) => result.period.startsAt === period.startsAt)?.id ?? null;
  }

  /**
   * Returns whether it was granted.
   * @param {Prize} prize
   */
  async #claim({ season, userId, resultId }, claimer, firstNode) {
    const key = `${claimer}-for-${userId}-in-${season.number}`;
    const failures = [];
    const answer = await this.writers.decide([CLAIM, { resultId, key }], { refusal: 'ALREADY_EXISTS', failures, firstNode });
    if (answer) season.claims.push({ userId, key, claimedAt: answer.result?.claimedAt, failures, answeredAt: answer.endedAt });
    return Boolean(answer?.result);
  }
}
