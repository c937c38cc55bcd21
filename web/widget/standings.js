// The rows that a widget's live queries add up to.
import { movementAmong } from '../shared/format.js';
import { hidesZeros, neighbourCount, rowCount, windowOf } from './feed.js';

/**
 * @typedef {import("./feed.js").Options} Options
 * @typedef {object} Row
 * @property {string} id
 * @property {string} name
 * @property {number} rank
 * @property {string} score
 * @property {number[]} [tiebreaks]
 * @property {unknown} [avatar]
 * @property {number} [members]
 * @property {unknown} [prize]
 * @property {"PROMOTION" | "RELEGATION" | null} [zone]
 * @property {number | null} [previousRank]
 * @property {import("../shared/format.js").Movement} [movement] Since the last snapshot.
 * @property {boolean} [pinned] Shown below the top, for being near the highlighted user.
 * @property {boolean} [gap] Whether rows are left out above this one.
 * @typedef {object} Standings
 * @property {Row[]} rows
 * @property {number} count How many are ranked, shown or not.
 * @property {import("./feed.js").Period | null} period
 * @property {boolean} isFinal
 * @property {string | null} [tier] Only of a league group. Null until the user has one.
 * @property {boolean} outOfStep Whether rows were dropped because one result is older than another.
 */

/**
 * Each query is answered at its own pace, so two results may be from before and after a write. Where they
 * disagree, the one that is higher on the board has the last word.
 * @param {import("./feed.js").Results} results
 * @param {Options} options
 * @returns {Standings | undefined} Nothing until the results that it needs have come.
 */
export function standingsOf({ board, top, negative, around }, options) {
  const awaitsNegative = hidesZeros(options) && !options.totals && !negative;
  // Rows wait for the board's display hints, or they would show in one format and then another.
  if (board === undefined || !top || awaitsNegative) return undefined;

  const isWanted = (/** @type {Row} */ row) => !hidesZeros(options) || Number(row.score) !== 0;
  const [upper, lower] = negative && board?.order === 'LOWEST_FIRST' ? [negative, top] : [top, negative];
  const rows = rowsIn(upper).filter(isWanted).slice(0, rowCount(options));
  let outOfStep = false;

  const isShown = (/** @type {Row} */ row) => rows.some(({ id }) => id === row.id);
  /** @param {Row[]} candidates */
  function append(candidates) {
    const last = rows.at(-1);
    for (const row of candidates.filter((row) => isWanted(row) && !isShown(row))) {
      if (!last || canFollow(row, last, board, options)) rows.push(row);
      else outOfStep = true;
    }
  }

  append(rowsIn(lower).slice(0, rowCount(options) - rows.length));
  const near = rowsIn(around);
  const place = near.findIndex((row) => row.id === options.highlight);
  const leaders = rows.length;
  if (leaders === rowCount(options) && place >= 0 && isWanted(near[place]) && !isShown(near[place])) {
    append(near.filter((_, index) => Math.abs(index - place) <= neighbourCount(options)));
    for (const row of rows.slice(leaders)) {
      const above = near[near.indexOf(row) - 1];
      row.pinned = true;
      row.gap = above && !isShown(above);
    }
  }

  const movementOf = movementAmong(rows, windowOf(board, options)?.history?.top);
  for (const row of rows) row.movement = movementOf(row);

  const zeros = rowsIn(top).filter((row) => !isWanted(row)).length;
  const count = top.totalCount - zeros + (negative?.totalCount ?? 0);
  return { rows, count, period: top.period, isFinal: top.isFinal, tier: top.tier, outOfStep };
}

/**
 * @param {import("./feed.js").Page} [page] Of entries, or of segments.
 * @returns {Row[]}
 */
function rowsIn(page) {
  return (page?.nodes ?? []).map(({ exactScore, user, value, memberCount, ...place }) => {
    const who = user
      ? { id: user.id, name: user.name, avatar: user.metadata?.avatar }
      : { id: value, name: value };
    return { ...who, ...place, score: exactScore, members: memberCount };
  });
}

/**
 * Whether one ranking could hold both rows, in this order.
 * @param {Row} row
 * @param {Row} above
 * @param {import("./feed.js").Board | null | undefined} board
 * @param {Options} options
 */
function canFollow(row, above, board, options) {
  if (row.rank !== above.rank || board?.ties === 'EARLIEST') return row.rank > above.rank;
  // Equal scores that fade differ if they were read at different moments.
  if (windowOf(board, options)?.halfLife) return true;
  return row.score === above.score && String(row.tiebreaks) === String(above.tiebreaks);
}
