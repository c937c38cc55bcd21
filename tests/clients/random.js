// Seeded choices. RANKWIRE_TEST_SEED and RANKWIRE_TEST_ROUNDS make a run differ or last longer.
import { Random as Choices } from '../support/random.js';

export const SEED = process.env.RANKWIRE_TEST_SEED ?? '1';
export const ROUNDS = Number(process.env.RANKWIRE_TEST_ROUNDS ?? 300);

export class Random extends Choices {
  /** @param {string} name gives each test a sequence of its own */
  constructor(name) {
    super(`${SEED}/${name}`);
  }

  /** A whole number from 0 to `limit - 1`. */
  below(limit) {
    return this.between(0, limit - 1);
  }

  oneIn(odds) {
    return this.below(odds) === 0;
  }

  /** `text` with one to three cuts, repeats, or insertions from `pieces`. */
  damage(text, pieces) {
    for (let edits = 1 + this.below(3); edits > 0; edits--) {
      const from = this.below(text.length + 1);
      const to = from + this.below(12);
      const middle = this.pick(['', text.slice(from, to).repeat(2), this.pick(pieces), this.pick(pieces) + text.slice(from, to)]);
      text = text.slice(0, from) + middle + text.slice(to);
    }
    return text;
  }
}
