// Runs errands until none is left, and waits between the tries of one that fails.
import { isTemporary } from './retry.js';
import { pause } from './socket.js';

/** @typedef {import('./http.js').RankwireError} RankwireError */

export class Courier {
  /** @type {Promise<RankwireError | undefined> | undefined} */
  #round;
  #hasWork = false;
  #isHurried = false;
  #isAwaited = false;
  #isStopped = false;
  #failures = 0;
  #timer = 0;
  #step;
  #report;

  /**
   * @param {() => Promise<boolean>} step Does one errand. False if there was none.
   * @param {(error: RankwireError) => void} report
   */
  constructor(step, report) {
    this.#step = step;
    this.#report = report;
  }

  /** Looks for work, unless it is waiting to try again. */
  wake() {
    if (!this.#timer) this.#start();
  }

  /** Cuts a wait short. */
  hurry() {
    this.#isHurried = true;
    return this.#start();
  }

  /** Does all that can be done now. Throws if a sign-in is refused. */
  async finish() {
    this.#isAwaited = true;
    const refusal = await this.hurry();
    if (refusal) throw refusal;
  }

  stop() {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  #start() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#hasWork = true;
    return (this.#round ??= this.#work());
  }

  async #work() {
    let refusal;
    // Lets the caller finish first, so that `#round` is set before it is cleared.
    await undefined;
    while (this.#hasWork && !this.#isStopped) {
      this.#hasWork = false;
      this.#isHurried = false;
      try {
        if (await this.#step()) this.#hasWork = true;
        else this.#failures = 0;
      } catch (/** @type {any} */ error) {
        if (!isTemporary(error)) refusal = error;
        if (this.#isHurried || this.#isStopped) continue;
        this.#timer = setTimeout(() => this.#start(), pause(this.#failures++, error.retryAfter));
        break;
      }
    }
    if (refusal && !this.#isAwaited) this.#report(refusal);
    this.#isAwaited = false;
    this.#round = undefined;
    return refusal;
  }
}
