// Renames that race a new user's first writes on other boards, where a ranking could keep the old name.
import { setTimeout as sleep } from 'node:timers/promises';
import { RACED } from './boards.js';

const RENAME = 'mutation($id: ID!, $name: String) { result: saveUser(id: $id, user: { name: $name }) { id } }';
const SCORE = `mutation($board: ID, $id: ID!, $key: String) {
  result: incrementScore(board: $board, userId: $id, by: 1, idempotencyKey: $key) { score } }`;
const NAMES = 'query($board: ID, $ids: [ID!]!) { result: among(board: $board, userIds: $ids) { nodes { user { id name } } } }';

/**
 * @typedef {object} Race
 * @property {string} userId
 * @property {{ name: string, startedAt: number, acknowledgedAt: number }[]} names given one after another
 * @property {Record<string, number>} enteredAt when the first write on each board was acknowledged
 * @property {{ board: string, name?: string, startedAt: number, endedAt: number, settled?: boolean }[]} reads
 *   one that found no entry has no name; a settled one was made at the end of the run
 */

export class Renames {
  /**
   * @param {import('./writers.js').Writers} writers
   * @param {import('./checker.js').History} history
   */
  constructor(writers, history) {
    Object.assign(this, { writers, history });
  }

  start() {
    this.writers.repeat('renames', (random) => this.#race(random));
  }

  /** Reads every racer's name on every board. No write may be under way. */
  async readAll() {
    const { races } = this.history;
    for (let from = 0; from < races.length; from += 1000) {
      for (const { id } of RACED) await this.#read(id, races.slice(from, from + 1000), { settled: true });
    }
  }

  async #race(random) {
    /** @type {Race} */
    const race = { userId: `racer-${this.history.races.length}`, names: [], enteredAt: {}, reads: [] };
    this.history.races.push(race);
    await this.#rename(race);
    // One rename only: a second would put right what the first had missed.
    const steps = [() => this.#rename(race), ...RACED.map((board) => () => this.#enter(race, board.id))];
    await Promise.all(steps.map((step) => sleep(random.between(0, 8)).then(step)));
    await Promise.all(RACED.map(({ id }) => this.#read(id, [race])));
  }

  async #rename({ userId, names }) {
    const given = { name: `Name ${names.length}`, startedAt: performance.now(), acknowledgedAt: Infinity };
    names.push(given);
    if (await this.writers.persist([RENAME, { id: userId, name: given.name }])) given.acknowledgedAt = performance.now();
  }

  async #enter({ userId, enteredAt }, board) {
    if (await this.writers.persist([SCORE, { board, id: userId, key: `${userId}-${board}` }])) enteredAt[board] = performance.now();
  }

  async #read(board, races, details) {
    const answer = await this.writers.read([NAMES, { board, ids: races.map(({ userId }) => userId) }]);
    if (!answer) return;
    const { result, startedAt, endedAt } = answer;
    const names = new Map(result.nodes.map(({ user }) => [user.id, user.name]));
    for (const { userId, reads } of races) reads.push({ board, name: names.get(userId), startedAt, endedAt, ...details });
  }
}
