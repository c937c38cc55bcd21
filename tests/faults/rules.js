// Rebuilds the boards again and again during a fault run. The rules differ in nothing that the checks can see, so
// every read, live query and feed has to go on as if nothing had happened.
import { setTimeout as sleep } from 'node:timers/promises';
import { BOARDS, BRIEF, SEASONAL } from './boards.js';

const UPDATE = 'mutation($id: ID!, $settings: BoardSettings!) { result: updateBoard(id: $id, settings: $settings) { id } }';
const STATE = 'query($id: ID) { result: board(id: $id) { decimals rebuild { error } } }';
const PAUSE_MS = 700;

export class Rules {
  #stopped = false;
  #loops = [];

  /**
   * @param {import('./writers.js').Writers} writers
   * @param {import('./checker.js').History} history
   */
  constructor(writers, history) {
    Object.assign(this, { writers, history });
  }

  start() {
    const [large, ...small] = [...BOARDS, SEASONAL, BRIEF];
    this.#loops = [[large], small].map((boards) => this.#changeInTurn(boards));
  }

  /** Returns once the rebuilds under way have ended. */
  async stop() {
    this.#stopped = true;
    await Promise.all(this.#loops);
  }

  /** @param {import('./boards.js').Board[]} boards */
  async #changeInTurn(boards) {
    for (let round = 0; !this.#stopped; round++) {
      const { id, settings } = boards[round % boards.length];
      const decimals = Math.floor(round / boards.length) % 2;
      const added = decimals === 0 ? [{ key: 'year', every: 'YEAR' }] : [];
      const windows = [...(settings.windows ?? [{ key: 'all' }]), ...added];
      await this.writers.persist([UPDATE, { id, settings: { decimals, windows } }]);
      await this.#awaitEnd(id, decimals);
      await sleep(PAUSE_MS);
    }
  }

  async #awaitEnd(id, decimals) {
    for (;;) {
      const board = await this.writers.persist([STATE, { id }]);
      if (!board) return;
      if (board.rebuild?.error) return void this.history.surprises.push(`a rebuild of ${id} failed: ${board.rebuild.error}`);
      if (!board.rebuild && board.decimals !== decimals) return void this.history.surprises.push(`new rules of ${id} were lost`);
      if (!board.rebuild) return void this.history.rebuilds.push(id);
      await sleep(100);
    }
  }
}
