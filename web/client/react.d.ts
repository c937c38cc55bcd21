import type { Player, Ranking, RankingOptions, Rankwire } from './index.js';

/** A live ranking, for as long as the component is mounted. The options are compared by value. */
export function useRanking(client: Rankwire, options: RankingOptions): Ranking;

/** Who is signed in. Null while rendering on a server. */
export function usePlayer(client: Rankwire): Player | null;
