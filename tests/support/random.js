import { createHash } from 'node:crypto';

/** A repeatable stream of choices. Each actor has its own, so that timing does not change what it picks. */
export class Random {
  #drawn = 0;

  /** @param {string | number} seed */
  constructor(seed) {
    this.seed = seed;
  }

  /** @param {string} name */
  fork(name) {
    return new Random(`${this.seed}/${name}`);
  }

  /** A whole number from `min` to `max`, both included. */
  between(min, max) {
    const digest = createHash('sha256').update(`${this.seed}#${this.#drawn++}`).digest();
    return min + (digest.readUInt32BE() % (max - min + 1));
  }

  /** @template T @param {T[]} items */
  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  /** @template T @param {T[]} items */
  shuffle(items) {
    const left = [...items];
    return items.map(() => left.splice(this.between(0, left.length - 1), 1)[0]);
  }
}
