// Ends seasons, writes into them until they are final and beyond, and then tries to change them.
import { FINAL_AFTER_MS, SEASONAL } from './boards.js';
import { firstFinalRead } from './season.js';

const END = `mutation($key: String) { result: endPeriod(board: "${SEASONAL.id}", idempotencyKey: $key) { startsAt endsAt } }`;
const INCREMENT = `mutation($userId: ID!, $value: Score!, $options: WriteOptions, $key: String) {
  result: incrementScore(board: "${SEASONAL.id}", userId: $userId, by: $value, options: $options, idempotencyKey: $key) { eventId } }`;

const SEASON_MS = 1500;
const INCREMENT_EVERY_MS = 150;
const CORRECT_EVERY_MS = 700;
/** For this long before and after a season is due to be final, late writes come without a pause. */
const RUSH_MS = 80;

/**
 * @typedef {object} Increment
 * @property {string} tag its key, and its event's metadata
 * @property {string} userId
 * @property {number} value above 0
 * @property {string} [at] its date, in a season that had ended
 * @property {number} startedAt
 * @property {string[]} failures the outcome of each attempt before the last
 * @property {'acknowledged' | 'refused'} [outcome]
 * @property {number} answeredAt Infinity if it never was
 */

/** Scores in one season only. Hiding or removing anyone else would change seasons that are not yet final. */
const guestOf = ({ number }) => `guest-${number}`;

export class SeasonWriters {
  /** @type {Map<import('./season.js').Season, string>} the event of the last late write that each season took */
  #lateEvents = new Map();

  /**
   * @param {import('./writers.js').Writers} writers
   * @param {import('./checker.js').History} history
   */
  constructor(writers, history) {
    Object.assign(this, { writers, history: history.periods });
  }

  start() {
    this.writers.repeat('ends of seasons', () => this.endSeason(), SEASON_MS);
    this.writers.repeat('undated increments', (random) => this.#increment(random, random.pick(SEASONAL.users)), INCREMENT_EVERY_MS);
    this.writers.repeat('late increments', (random) => this.#incrementLate(random), INCREMENT_EVERY_MS);
    this.writers.repeat('last-moment increments', (random) => this.#isRush() && this.#incrementLate(random));
    this.writers.repeat('corrections', (random) => this.#correct(random), CORRECT_EVERY_MS);
  }

  async endSeason() {
    const { seasons } = this.history;
    const number = seasons.length + 1;
    const endRequestedAt = performance.now();
    const period = await this.writers.persist([END, { key: `season-${number}` }], [], { timeout: 1000 });
    if (period) seasons.push({ number, period, endRequestedAt, endAcknowledgedAt: performance.now(), reads: [], claims: [] });
  }

  #isRush() {
    const season = this.history.seasons.at(-1);
    return season && Math.abs(season.endAcknowledgedAt + FINAL_AFTER_MS - performance.now()) < RUSH_MS;
  }

  /** Writes to the first or the last microsecond of the season that has just ended. */
  async #incrementLate(random) {
    const season = this.history.seasons.at(-1);
    if (!season) return;
    const { startsAt, endsAt } = season.period;
    const at = random.pick([startsAt, Temporal.Instant.from(endsAt).subtract({ microseconds: 1 }).toString()]);
    const userId = random.pick([guestOf(season), random.pick(SEASONAL.users)]);
    const eventId = await this.#increment(random, userId, at);
    if (eventId) this.#lateEvents.set(season, eventId);
  }

  /** Returns the id of its event, if it was acknowledged. */
  async #increment(random, userId, at) {
    const { increments } = this.history;
    const tag = `seasonal-${increments.length}`;
    // Large values, so that a write too many is unlikely to make up for one too few.
    const value = random.between(1, 1000);
    /** @type {Increment} */
    const increment = { tag, userId, value, at, startedAt: performance.now(), failures: [], answeredAt: Infinity };
    increments.push(increment);

    const user = SEASONAL.users.includes(userId) ? undefined : { name: userId };
    const variables = { userId, value, key: tag, options: { at, user, metadata: { tag } } };
    const answer = await this.writers.decide([INCREMENT, variables], { refusal: at && 'PERIOD_FINAL', failures: increment.failures });
    if (!answer) return undefined;
    increment.outcome = answer.refused ? 'refused' : 'acknowledged';
    increment.answeredAt = answer.endedAt;
    return answer.result?.eventId;
  }

  /** Undoes part of a season that is known to be final, so that no expected result depends on when this commits. */
  async #correct(random) {
    const season = this.history.seasons.findLast(firstFinalRead);
    if (!season) return;
    const guest = guestOf(season);
    const fields = [];
    if (this.#lateEvents.has(season)) fields.push(`voidScoreEvents(board: "${SEASONAL.id}", ids: ["${this.#lateEvents.get(season)}"]) { id }`);
    if (firstFinalRead(season).ranking.entries.some(({ user }) => user.id === guest)) {
      fields.push(`hideUser(id: "${guest}") { id }`, `removeScore(board: "${SEASONAL.id}", userId: "${guest}")`);
    }
    const untried = fields.filter((field) => !this.history.corrections.includes(field));
    if (untried.length === 0) return;
    const field = random.pick(untried);
    this.history.corrections.push(field);
    await this.writers.persist([`mutation { result: ${field} }`]);
  }
}
