// How many players each tier of a league has in the present period.
import { fill, h } from '../shared/dom.js';
import { sameJson } from '../shared/json.js';
import { isOutage, request } from './client.js';
import { messageOf, panel } from './parts.js';
import { counted, LEAGUE_IS_PENDING } from './words.js';

/** @typedef {{ name: string, players: number, groups: number }} TierCount */

const COUNTS = 'query ($board: ID) { tierCounts(board: $board) { name players groups } }';
/** The counts have no live query. */
const POLL_MS = 5000;

/**
 * @param {import('./client.js').Board} board
 * @param {AbortSignal} signal
 */
export function tierCounts(board, signal) {
  const tiles = h('div', { class: 'tiles tiers' });
  /** @type {TierCount[] | undefined} */
  let shown;

  async function read() {
    try {
      const { tierCounts: counts } = await request(COUNTS, { board: board.id });
      if (!sameJson(counts, shown)) fill(tiles, ...counts.map(tile));
      shown = counts;
    } catch (error) {
      // The ranking below already tells of an outage.
      if (shown && isOutage(error)) return;
      shown = undefined;
      fill(tiles, h('p', { class: 'muted whole-row' }, messageOf(error)));
    }
  }

  if (!signal.aborted) {
    const poll = setInterval(read, POLL_MS);
    signal.addEventListener('abort', () => clearInterval(poll));
    read();
  }
  const pending = board.league?.isPending && h('p', { class: 'note' }, LEAGUE_IS_PENDING);
  return panel('Players in each tier now', tiles, pending);
}

/** @param {TierCount} count */
function tile({ name, players, groups }) {
  return h(
    'div',
    { class: 'tile' },
    h('bdi', { class: 'breaks' }, name),
    h('strong', {}, players.toLocaleString()),
    h('span', { class: 'muted' }, groups ? `in ${counted(groups, 'group')}` : 'no groups yet'),
  );
}
