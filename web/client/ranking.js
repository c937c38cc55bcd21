// A live ranking, as one player sees it.
import { isRefusal, watch } from './socket.js';

/** @typedef {import('./index.js').Ranking} Ranking */

const PAGE = `{totalCount isFinal tier period{startsAt endsAt}
  entries:nodes{rank score exactScore tiebreaks metadata zone user{id name metadata}}}`;
const RANKING_VARIABLES = '$board:ID,$scope:RankingScope,$count:Int';
const TOP = `subscription(${RANKING_VARIABLES}){page:top(board:$board,scope:$scope,first:$count)${PAGE}}`;
const AROUND = `subscription(${RANKING_VARIABLES},$id:ID!){
  page:around(board:$board,scope:$scope,radius:$count,userId:$id)${PAGE}}`;

/** @type {Ranking} */
export const NO_RANKING = {
  status: 'loading',
  error: null,
  entries: [],
  totalCount: 0,
  isFinal: false,
  tier: null,
  period: null,
};

/**
 * Returns a function that stops it.
 * @param {URL} server
 * @param {{ token: string, id: string | null }} viewer
 * @param {import('./index.js').RankingOptions} options
 * @param {(changes: Partial<Ranking>) => void} update
 */
export function watchRanking(server, { token, id }, { board, scope, top, aroundMe }, update) {
  const isTop = aroundMe === undefined;
  if (!isTop && !id) {
    update({ ...NO_RANKING, status: 'waiting' });
    return () => {};
  }
  return watch(server, token, {
    query: isTop ? TOP : AROUND,
    variables: isTop ? { board, scope, count: top } : { board, scope, count: aroundMe, id },
    onData({ page }) {
      const entries = page.entries.map((/** @type {any} */ entry) => ({ ...entry, isMe: entry.user.id === id }));
      update({ ...page, entries, status: 'live', error: null });
    },
    onFailure(/** @type {any} */ error) {
      if (!isRefusal(error)) update({ status: 'offline', error });
      else update({ ...NO_RANKING, status: error.code === 'UNAUTHENTICATED' ? 'waiting' : 'refused', error });
    },
  });
}
