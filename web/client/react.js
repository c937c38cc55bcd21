// React hooks. react.d.ts describes them.
import { useCallback, useEffect, useState, useSyncExternalStore } from 'react';
import { NO_RANKING } from './ranking.js';

/** @type {typeof import('./react.js').useRanking} */
export const useRanking = (client, options) => {
  // Options are compared by value, so that a literal in a component does not subscribe on each render.
  const wanted = JSON.stringify(options);
  const [latest, setLatest] = useState({ client, wanted, ranking: NO_RANKING });
  useEffect(
    () => client.watch(JSON.parse(wanted), (ranking) => setLatest({ client, wanted, ranking })),
    [client, wanted],
  );
  return latest.client === client && latest.wanted === wanted ? latest.ranking : NO_RANKING;
};

/** @type {typeof import('./react.js').usePlayer} */
export const usePlayer = (client) => {
  const subscribe = useCallback((/** @type {() => void} */ listener) => client.onChange(listener), [client]);
  return useSyncExternalStore(subscribe, () => client.player, () => null);
};
