// The live queries behind one widget.
import { watch } from '../client/socket.js';

/**
 * @typedef {Record<string, string | undefined>} Options A widget's attributes.
 * @typedef {{ startsAt: string, endsAt: string }} Period
 * @typedef {{ nodes: any[], totalCount: number, period: Period | null, isFinal: boolean, tier?: string | null }} Page
 * @typedef {object} BoardWindow
 * @property {string} key
 * @property {string | null} every
 * @property {string | null} from
 * @property {string | null} halfLife
 * @property {{ top: number } | null} history
 * @typedef {object} Board
 * @property {string | null} title
 * @property {any} metadata
 * @property {string | null} opensAt
 * @property {string | null} closesAt
 * @property {string} order
 * @property {string} ties
 * @property {number} decimals
 * @property {string} timeZone
 * @property {BoardWindow[]} windows
 * @property {{ window: string } | null} league
 * @typedef {object} Results
 * @property {Board | null} [board]
 * @property {Page} [top] The leaders; when users' zeros are left out, those above zero.
 * @property {Page} [negative] When users' zeros are left out, the leaders below zero.
 * @property {Page} [around]
 * @typedef {import("../client/socket.js").Failure} Failure
 */

const MOST_ROWS = 1000;
/** A group is shown whole, up to this size, or its relegation zone would be out of sight. */
const GROUP_ROWS = 100;
const SUMMARY = 'totalCount isFinal period{startsAt endsAt}';
const SCOPE = '$board:ID,$scope:RankingScope';
const BOARD_QUERY = `subscription($board:ID){board(id:$board){
  title metadata opensAt closesAt order ties decimals timeZone league{window} windows{key every from halfLife history{top}}}}`;
const TOTALS_QUERY = `subscription(${SCOPE},$first:Int,$attribute:String!,$by:Measure!){
  topSegments(board:$board,scope:$scope,first:$first,attribute:$attribute,by:$by){
    nodes{rank exactScore value memberCount} ${SUMMARY}}}`;

/**
 * @param {string} extras The fields of an entry that only some widgets need.
 * @param {boolean} isGroup
 */
function entryQueries(extras, isGroup) {
  const entries = `nodes{rank exactScore tiebreaks ${extras} ${isGroup ? 'zone' : ''} user{id name metadata}}`;
  const page = `${entries} ${SUMMARY} ${isGroup ? 'tier' : ''}`;
  return {
    top: `subscription(${SCOPE},$first:Int){top(board:$board,scope:$scope,first:$first){${page}}}`,
    range: `subscription(${SCOPE},$first:Int,$min:Score,$max:Score){
      scoreRange(board:$board,scope:$scope,first:$first,min:$min,max:$max){${page}}}`,
    around: `subscription(${SCOPE},$userId:ID!,$radius:Int){
      around(board:$board,scope:$scope,userId:$userId,radius:$radius){${entries}}}`,
  };
}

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
  return wholeNumber(options.rows, options['group-of'] ? GROUP_ROWS : 10, 1, MOST_ROWS);
}

/** @param {Options} options */
export function neighbourCount(options) {
  return wholeNumber(options.neighbours, 1, 0, 10);
}

/** @param {Options} options */
export function hidesZeros(options) {
  return options.zeros === 'hide';
}

/**
 * @param {Board | null | undefined} board
 * @param {Options} options
 */
export function windowOf(board, options) {
  const wanted = options['group-of'] ? board?.league?.window : options.window;
  return board?.windows.find(({ key }) => !wanted || key === wanted);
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
    stage: options.stage || undefined,
    groupOf: options['group-of'] || undefined,
    segment: totals ? undefined : segmentOf(options),
  };
  const first = rowCount(options);
  /** @type {Map<keyof Results, () => void>} */
  const stops = new Map();
  /** What each was last started with. */
  const started = new Map();

  /**
   * Leaves a query alone that is already running.
   * @param {keyof Results} name
   * @param {string} query
   * @param {object} variables
   * @param {(result: any) => void} [onResult]
   */
  function start(name, query, variables, onResult) {
    const request = query + JSON.stringify(variables);
    if (started.get(name) === request) return;
    started.set(name, request);
    stops.get(name)?.();
    const stop = watch(server, options.token ?? '', {
      query,
      variables: { board, ...variables },
      onData: (data) => {
        const [result] = Object.values(data);
        onResult?.(result);
        report(name, result);
      },
      onFailure: (failure) => report(name, undefined, failure),
    });
    stops.set(name, stop);
  }

  /**
   * Called again with each version of the board, which decides what is worth asking for.
   * @param {Board | null} [found] Undefined until it has come.
   */
  function startEntries(found) {
    const isWhole = !scope.stage && !scope.segment;
    const hasMovement = isWhole && !scope.groupOf && options.movement !== 'hide' && windowOf(found, options)?.history;
    const hasPrizes = isWhole && options.prizes === 'show';
    const queries = entryQueries(`${hasMovement ? 'previousRank' : ''} ${hasPrizes ? 'prize' : ''}`, !!scope.groupOf);
    if (!hidesZeros(options)) start('top', queries.top, { scope, first });
    else if (found !== undefined) {
      // Zeros can lead, or stand between gains and losses, so each side of them is asked for. The bounds are
      // the smallest scores that the board can hold.
      const decimals = found?.decimals ?? 0;
      const least = (10 ** -decimals).toFixed(decimals);
      start('top', queries.range, { scope, first, min: least });
      start('negative', queries.range, { scope, first, max: `-${least}` });
    }
    if (highlight) {
      // One more than is shown, to tell whether the pinned rows join the top: shared ranks cannot.
      start('around', queries.around, { scope, userId: highlight, radius: neighbourCount(options) + 1 });
    }
  }

  start('board', BOARD_QUERY, {}, totals ? undefined : startEntries);
  if (totals) {
    start('top', TOTALS_QUERY, {
      scope,
      // Totals have no query by range, so their zeros are left out after they arrive.
      first: hidesZeros(options) ? MOST_ROWS : first,
      attribute: totals,
      by: options.by === 'average' ? 'AVERAGE' : 'SUM',
    });
  } else startEntries();
  return () => stops.forEach((stop) => stop());
}
