// Judges the claims: each prize is granted to one key, which gets the same answer whenever it asks.
import { winnersOf } from './season.js';

/**
 * @param {import('./periods.js').PeriodsHistory} periods
 * @param {import('./checker.js').Judge['object']} object
 */
export function checkClaims({ seasons }, object) {
  for (const season of seasons) {
    for (const userId of winnersOf(season)) {
      const prize = `the prize of ${userId} in season ${season.number}`;
      const claims = season.claims.filter((claim) => claim.userId === userId);
      const granted = claims.find(({ claimedAt }) => claimedAt);
      if (!granted) {
        object('unclaimed', `none of ${claims.length} claims got ${prize}`, claims[0]?.answeredAt);
        continue;
      }
      for (const { key, claimedAt, answeredAt } of claims) {
        if (claimedAt && (key !== granted.key || claimedAt !== granted.claimedAt)) {
          object('claimedTwice', `${prize} went to ${granted.key} at ${granted.claimedAt}, and to ${key} at ${claimedAt}`, answeredAt);
        }
        if (!claimedAt && key === granted.key) object('unclaimed', `${prize} was refused to ${key}, which had won it`, answeredAt);
      }
    }
  }
}
