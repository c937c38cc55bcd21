// Readers on every node, who read ended seasons again and again and record what they see.
import { setTimeout as sleep } from 'node:timers/promises';
import { SEASONAL } from './boards.js';
import { firstFinalRead } from './season.js';
import { outcomeOf } from './watchers.js';

const RANKING = `query($at: DateTime) { result: top(board: "${SEASONAL.id}", scope: { at: $at }, first: 100) {
  isFinal period { startsAt endsAt } entryCount: totalCount entries: nodes { rank user { id name } score exactScore prize } } }`;
const PAUSE_MS = 80;

export class SeasonReaders {
  #stopped = false;

  /**
   * @param {import('../support/server.js').Server[]} nodes
   * @param {import('./checker.js').History} history
   * @param {import('../support/random.js').Random} random
   */
  constructor(nodes, history, random) {
    Object.assign(this, { nodes, history, random, seasons: history.periods.seasons });
  }

  start() {
    for (const [n, node] of this.nodes.entries()) this.#readOn(node, this.random.fork(`reader ${n}`));
  }

  stop() {
    this.#stopped = true;
  }

  /** Reads the seasons that nobody has seen as final. */
  async areAllFinal() {
    for (const season of this.seasons) if (!firstFinalRead(season)) await this.#read(this.nodes[0], season);
    return this.seasons.every(firstFinalRead);
  }

  /** Reads every season on every node, at the end of the run. */
  async readAll() {
    for (const season of this.seasons) {
      const reads = await Promise.all(this.nodes.map((node) => this.#read(node, season, { settled: true })));
      if (!reads.every(Boolean)) this.history.surprises.push(`a node did not serve season ${season.number} in the end`);
    }
  }

  async #readOn(node, random) {
    while (!this.#stopped) {
      // Mostly the newest, which are turning final or being corrected.
      const candidates = random.pick([this.seasons.slice(-1), this.seasons.slice(-3), this.seasons]);
      if (candidates.length > 0) await this.#read(node, random.pick(candidates));
      await sleep(PAUSE_MS);
    }
  }

  /** Returns whether the node answered. */
  async #read(node, season, details) {
    const by = `node ${this.nodes.indexOf(node) + 1}`;
    const startedAt = performance.now();
    try {
      const { isFinal, ...ranking } = (await node.query(RANKING, { at: season.period.startsAt })).result;
      season.reads.push({ by, isFinal, ranking, startedAt, endedAt: performance.now(), ...details });
      return true;
    } catch (error) {
      outcomeOf(error, this.history);
      return false;
    }
  }
}
