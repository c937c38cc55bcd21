import { BOARDS, SEASONAL } from './boards.js';
import { KINDS } from './checker.js';
import { winnersOf } from './season.js';

/**
 * The counts of a fault run, and its first problems of each kind.
 * @param {Awaited<ReturnType<import('./scenario.js').faultRun>>} result
 */
export function report({ history, refusedReads, problems, longestLag }) {
  const { faults, writes, sightings, feeds, lanes, races, rolling, periods, jobs, rebuilds } = history;
  const { seasons, increments, corrections, announcements } = periods;
  const claims = seasons.flatMap((season) => season.claims);
  const recoveries = faults.map(({ endedAt, recoveredAt }) => recoveredAt - endedAt).sort((a, b) => a - b);
  const count = (items, test) => items.filter(test).length;
  const ofKind = (wanted) => problems.filter(({ kind }) => kind === wanted);
  const rows = [
    ['faults', faults.length],
    ['acknowledged writes', count(writes, ({ acknowledgedAt }) => acknowledgedAt < Infinity)],
    ['  sent more than once', count(writes, ({ failures }) => failures.length > 0)],
    ['  answered OUTCOME_UNKNOWN', count(writes, ({ failures }) => failures.includes('OUTCOME_UNKNOWN'))],
    ['  answered as a replay', count(writes, ({ updates }) => updates?.[0].replayed)],
    ['  with a ref', count(writes, ({ changes }) => changes[0].ref)],
    ['lanes in use', new Set(Object.values(lanes)).size],
    ['batches across lanes', count(writes, ({ changes }) => new Set(changes.map(({ board }) => lanes[board])).size > 1)],
    ['renames that raced first writes', races.length],
    ['increments on the short rolling window', rolling.increments.length],
    ['reads of it checked', rolling.reads.length],
    ['seasons ended', seasons.length],
    ['increments on them', increments.length],
    ['  dated into an ended season, and acknowledged', count(increments, ({ at, outcome }) => at && outcome === 'acknowledged')],
    ['  answered PERIOD_FINAL', count(increments, ({ outcome }) => outcome === 'refused')],
    ['voids, removals and hidings in final seasons', corrections.length],
    ['reads of final rankings checked', count(seasons.flatMap(({ reads }) => reads), ({ isFinal }) => isFinal)],
    ['announcements received', announcements.length],
    ['  repeats', announcements.length - new Set(announcements.map(({ id }) => id)).size],
    ['prizes', seasons.reduce((sum, season) => sum + winnersOf(season).length, 0)],
    ['claims of them', claims.length],
    ['  sent more than once', count(claims, ({ failures }) => failures.length > 0)],
    ['jobs killed midway', jobs.length],
    ['changes of rules', rebuilds.length],
    ['  on the board that is rebuilt in the background', count(rebuilds, (id) => id === BOARDS[0].id)],
    ['  on the board with seasons', count(rebuilds, (id) => id === SEASONAL.id)],
    ['reads checked', count(sightings, ({ startedAt, settled }) => startedAt && !settled)],
    ['reads answered UNAVAILABLE', refusedReads],
    ['live messages checked', count(sightings, ({ startedAt }) => !startedAt)],
    ['feed events checked', feeds.reduce((sum, { ids }) => sum + ids.length, 0)],
    ['longest lag of a read, ms', longestLag],
    ['median recovery, ms', recoveries[recoveries.length >> 1]],
    ['longest recovery, ms', recoveries.at(-1)],
    ...Object.entries(KINDS).map(([kind, label]) => [label, ofKind(kind).length]),
  ];
  const table = rows.map(([label, value]) => `${label.padEnd(52)}${Math.round(value).toLocaleString('en').padStart(10)}`);
  const examples = Object.keys(KINDS).flatMap((kind) => [...new Set(ofKind(kind).map(({ detail }) => `${kind}: ${detail}`))].slice(0, 5));
  return [...table, ...examples].join('\n');
}
