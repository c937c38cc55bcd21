// The record of one ended season, which the workload fills and the checker judges.

/**
 * A read is asked for in the shape of a webhook's message, so that the two can be compared.
 *
 * @typedef {object} Ranking
 * @property {{ startsAt: string, endsAt: string }} period
 * @property {number} entryCount
 * @property {{ rank: number, score: number, prize: object | null, user: { id: string } }[]} entries
 *
 * @typedef {object} Season
 * @property {number} number from 1
 * @property {Ranking['period']} period as `endPeriod` gave it
 * @property {number} endRequestedAt
 * @property {number} endAcknowledgedAt
 * @property {SeasonRead[]} reads in the order in which they ended
 * @property {import('./claimers.js').Claim[]} claims
 *
 * @typedef {{ by: string, isFinal: boolean, ranking: Ranking, startedAt: number, endedAt: number, settled?: boolean }} SeasonRead
 *   a settled one was made at the end of the run
 */

/**
 * All that is said of a season later has to agree with this read.
 * @param {Season} season
 */
export const firstFinalRead = (season) => season.reads.find(({ isFinal }) => isFinal);

/**
 * The ids of the users who have a prize. None until the season has been read as final.
 * @param {Season} season
 */
export function winnersOf(season) {
  const entries = firstFinalRead(season)?.ranking.entries ?? [];
  return entries.filter(({ prize }) => prize).map(({ user }) => user.id);
}
