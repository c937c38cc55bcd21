// The live queries behind one widget, and the rows that they add up to.
import { watch } from '../shared/socket.js';

/**
 * @typedef {Record<string, string | undefined>} Options A widget's attributes.
 * @typedef {object} Row
 * @property {string} id
 * @property {string} name
 * @property {number} rank
 * @property {string} score
 * @property {unknown} [avatar]
 * @property {number} [members]
 * @property {boolean} [pinned] Shown below the top, for being near the highlighted user.
 * @property {boolean} [gap] Whether rows are left out above this one.
 * @typedef {{ startsAt: string, endsAt: string }} Period
 * @typedef {{ nodes: any[], totalCount: number, period: Period | null }} Page
 * @typedef {object} Board
 * @property {string | null} title
 * @property {any} metadata
 * @property {string | null} opensAt
 * @property {string | null} closesAt
 * @typedef {{ board?: Board | null, top?: Page, around?: Page }} Results
 * @typedef {import("../shared/socket.js").Failure} Failure
 */

const ENTRIES = 'nodes{rank exactScore user{id name metadata}}';
const SUMMARY = 'totalCount period{startsAt endsAt}';
const SCOPE = '$board:ID,$scope:RankingScope';
const BOARD_QUERY = 'subscription($board:ID){board(id:$board){title metadata opensAt closesAt}}';
const TOP_QUERY = `subscription(${SCOPE},$first:Int){top(board:$board,scope:$scope,first:$first){${ENTRIES} ${SUMMARY}}}`;
const TOTALS_QUERY = `subscription(${SCOPE},$first:Int,$attribute:String!){
  top:topSegments(board:$board,scope:$scope,first:$first,attribute:$attribute){
    nodes{rank exactScore value memberCount} ${SUMMARY}}}`;
const AROUND_QUERY = `subscription(${SCOPE},$userId:ID!,$radius:Int){
  around(board:$board,scope:$scope,userId:$userId,radius:$radius){${ENTRIES}}}`;

/**
 * @param {string | undefined} text
 * @param {number} fallback
 * @param {number} least
 * @param {number} most
 */
function wholeNumber(text, fallback, least, most) {
  return /^\d+$/.test(text ?? '') ? Math.min(Math.max(Number(text), least), most) : fallback;
}

/** @param {Options} options */
export function rowCount(options) {
  return wholeNumber(options.rows, 10, 1, 1000);
}

/** @param {Options} options */
function neighbourCount(options) {
  return wholeNumber(options.neighbours, 1, 0, 10);
}

/**
 * `region:east`. The value may hold colons of its own.
 * @param {Options} options
 */
export function segmentOf({ segment }) {
  if (!segment) return undefined;
  const [attribute, ...value] = segment.split(':');
  return { attribute, value: value.join(':') };
}

/**
 * Starts the live queries that the options call for, and returns a function that stops them.
 * @param {URL} server
 * @param {Options} options
 * @param {(name: keyof Results, result: any, failure?: Failure) => void} report
 */
export function openFeed(server, options, report) {
  const { highlight, totals } = options;
  if (!totals && segmentOf(options)?.value === '') throw new Error('Write the segment as attribute:value.');
  const board = options.board || 'default';
  const scope = {
    window: options.window || undefined,
    periodsAgo: wholeNumber(options['periods-ago'], 0, 0, 1e6) || undefined,
    segment: totals ? undefined : segmentOf(options),
  };
  /** @type {(name: keyof Results, query: string, variables: object) => () => void} */
  const start = (name, query, variables) =>
    watch(server, options.token ?? '', {
      query,
      variables: { board, ...variables },
      onData: (data) => report(name, data[name]),
      onFailure: (failure) => report(name, undefined, failure),
    });

  const stops = [
    start('board', BOARD_QUERY, {}),
    start('top', totals ? TOTALS_QUERY : TOP_QUERY, {
      scope,
      first: rowCount(options),
      attribute: totals || undefined,
    }),
  ];
  if (highlight && !totals) {
    // One more than is shown, to tell whether the pinned rows join the top: shared ranks cannot.
    stops.push(
      start('around', AROUND_QUERY, { scope, userId: highlight, radius: neighbourCount(options) + 1 }),
    );
  }
  return () => stops.forEach((stop) => stop());
}

/**
 * @param {any} node An Entry or a SegmentEntry.
 * @returns {Row}
 */
function toRow({ rank, exactScore, user, value, memberCount }) {
  const who = user
    ? { id: user.id, name: user.name, avatar: user.metadata?.avatar }
    : { id: value, name: value };
  return { ...who, rank, score: exactScore, members: memberCount };
}

/**
 * The top, then the highlighted user with their neighbours. The two results arrive separately and may
 * overlap, so the top has the last word on anyone who is in both.
 * @param {Results} results
 * @param {Options} options
 */
export function rowsOf({ top, around }, options) {
  const leaders = top?.nodes.map(toRow) ?? [];
  const near = around?.nodes.map(toRow) ?? [];
  const shown = new Set(leaders.map((row) => row.id));
  const place = near.findIndex((row) => row.id === options.highlight);
  if (place < 0 || shown.has(near[place].id) || leaders.length < rowCount(options)) return leaders;

  const pinned = near.filter(
    (row, index) => Math.abs(index - place) <= neighbourCount(options) && !shown.has(row.id),
  );
  const above = near[near.indexOf(pinned[0]) - 1];
  const gap = above && !shown.has(above.id);
  return [...leaders, ...pinned.map((row, index) => ({ ...row, pinned: true, gap: gap && index === 0 }))];
}
