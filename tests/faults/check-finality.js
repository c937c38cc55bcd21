// Judges the reads of ended seasons: each becomes final, and from then on every node shows the same ranking.
import { isDeepStrictEqual } from 'node:util';
import { firstFinalRead } from './season.js';

/**
 * @param {import('./periods.js').PeriodsHistory} periods
 * @param {import('./checker.js').Judge} judge
 */
export function checkFinality({ seasons }, { object, allowedLag }) {
  for (const season of seasons) {
    const first = firstFinalRead(season);
    if (!first) {
      object('neverFinal', `season ${season.number} was never read as final`, season.endAcknowledgedAt);
      continue;
    }
    for (const read of season.reads) {
      const { by, isFinal, ranking, startedAt, endedAt } = read;
      const lag = startedAt - first.endedAt;
      if (isFinal && !isDeepStrictEqual(ranking, first.ranking)) {
        object('finalChanged', `${by} showed season ${season.number} as ${JSON.stringify(ranking)}, not ${JSON.stringify(first.ranking)}`, endedAt);
      } else if (!isFinal && lag > allowedLag(read)) {
        object('finalChanged', `${by} showed season ${season.number} as not final ${Math.ceil(lag)} ms after ${first.by} had shown it final`, endedAt);
      }
    }
  }
}
