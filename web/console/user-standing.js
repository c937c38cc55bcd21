// How a user stands on one board: a tile for each window, and a chart. Both are drawn from one reading.
import { isRefusal } from '../client/socket.js';
import { fill, h, setText } from '../shared/dom.js';
import { sameJson } from '../shared/json.js';
import { live, request, USER_FIELDS } from './client.js';
import { afterPause } from './parts.js';
import { refresh } from './route.js';
import { scoreChart } from './score-chart.js';
import { describeTiebreaks, describeWindow, formatScore } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {import('./client.js').Segment} Segment
 * @typedef {import('./client.js').User} User
 */

const STANDING = `query ($board: ID, $id: ID!, $hasChart: Boolean!) {
  user(id: $id) { ${USER_FIELDS} }
  scoresOf(board: $board, userId: $id) { window exactScore tiebreaks }
  scoreEvents(board: $board, userId: $id, last: 500) @include(if: $hasChart) { nodes { at exactScore } }
}`;
const RANK = `subscription ($board: ID, $id: ID!, $scope: RankingScope) {
  rank(board: $board, userId: $id, scope: $scope) {
    rank topPercent exactScore segments { attribute value } user { ${USER_FIELDS} }
  }
}`;
const EVENTS = 'subscription ($board: ID, $id: ID) { scoreEvents(board: $board, userId: $id) { id } }';
/** No live query follows a hidden user's scores as periods end and increments fade. */
const HIDDEN_USER_POLL_MS = 10_000;
/** Each takes a live query, and a user can count in 64. */
const SEGMENTS_IN_TILE = 8;

/**
 * @param {Board} board
 * @param {User} user
 * @param {AbortSignal} signal
 */
export async function userStanding(board, user, signal) {
  const variables = { board: board.id, id: user.id };
  // An event's score is that of its stage, and a line through several stages would mean nothing.
  const hasChart = !board.stages;
  const chart = h('div');
  let readings = 0;

  async function read() {
    const reading = ++readings;
    const { user: present, scoresOf, scoreEvents } = await request(STANDING, { ...variables, hasChart });
    if (reading !== readings || signal.aborted) return;
    if (!sameJson(present, user)) return refresh();
    for (const tile of tiles) tile.showScore(scoresOf);
    if (!hasChart) return;
    const inFirstWindow = scoresOf.find((/** @type {any} */ own) => own.window === board.windows[0].key);
    fill(chart, scoreChart(board, scoreEvents.nodes, inFirstWindow?.exactScore));
  }
  // After a failure the tiles say that they are offline, and the next message starts another reading.
  const readSoon = afterPause(() => read().catch(() => {}), { isPostponed: false });

  const tiles = board.windows.map((window) =>
    standingTile(board, window, user, { signal, onChange: readSoon }),
  );
  live(signal, { query: EVENTS, variables, onData: readSoon, onFailure() {} });
  const poll = user.hidden ? setInterval(readSoon, HIDDEN_USER_POLL_MS) : undefined;
  signal.addEventListener('abort', () => clearInterval(poll));
  await read();
  return [h('div', { class: 'tiles' }, ...tiles.map((tile) => tile.element)), hasChart && chart];
}

/**
 * @typedef {{ signal: AbortSignal, onChange: () => void }} Watching `onChange` is for a new score or profile.
 *
 * @param {Board} board
 * @param {import('./client.js').BoardWindow} window
 * @param {User} user
 * @param {Watching} watching
 */
function standingTile(board, window, user, watching) {
  const score = h('strong', {}, '–');
  const tiebreaks = h('span');
  const inSegments = segmentRanks(board, user, window.key, watching);
  const overall = liveRank(board, user, { window: window.key }, { ...watching, onSegments: inSegments.show });
  const title = h('span', { class: 'muted' }, describeWindow(window));
  return {
    element: h('div', { class: 'tile' }, title, score, tiebreaks, overall, inSegments.element),
    /** @param {{ window: string, exactScore: string, tiebreaks: import('../shared/json.js').ExactNumber[] }[]} scores */
    showScore(scores) {
      const own = scores.find((each) => each.window === window.key);
      setText(score, own ? formatScore(board, own.exactScore) : '–');
      setText(tiebreaks, describeTiebreaks(board, own?.tiebreaks ?? []));
    },
  };
}

/**
 * The ranks in the segments that an entry counts in. Where points stay, the user may have left some of those.
 * @param {Board} board
 * @param {User} user
 * @param {string} window
 * @param {Watching} watching
 */
function segmentRanks(board, user, window, { signal, onChange }) {
  const element = h('div', { class: 'lines' });
  /** @type {Segment[]} */
  let shown = [];
  let lines = new AbortController();
  signal.addEventListener('abort', () => lines.abort());

  /** @param {Segment[]} segments */
  function show(segments) {
    if (sameJson(segments, shown)) return;
    shown = segments;
    lines.abort();
    lines = new AbortController();
    const ranks = segments
      .slice(0, SEGMENTS_IN_TILE)
      .map((segment) => liveRank(board, user, { window, segment }, { signal: lines.signal, onChange }));
    const others = segments.length - ranks.length;
    fill(element, ...ranks, others > 0 && h('span', { class: 'muted' }, `And in ${others} more`));
  }
  return { element, show };
}

/** @type {(board: Board, user: User) => string} */
function whyUnranked({ stages }, { hidden }) {
  if (hidden) return 'Hidden, so not ranked';
  return stages && stages.atLeast > 1 ? `Not ranked: needs ${stages.atLeast} stages` : 'Not ranked';
}

/**
 * @param {Board} board
 * @param {User} user
 * @param {{ window: string, segment?: Segment }} scope
 * @param {Watching & { onSegments?: (segments: Segment[]) => void }} watching
 */
function liveRank(board, user, scope, { signal, onChange, onSegments }) {
  const { segment } = scope;
  const line = h('span', { class: 'muted' });
  /** @type {object | undefined} */
  let seen;
  const describe = (/** @type {any} */ entry) => {
    if (!entry) return segment ? '' : whyUnranked(board, user);
    const percent = entry.topPercent.toLocaleString(undefined, { maximumSignificantDigits: 2 });
    const rank = `Rank ${entry.rank.toLocaleString()}`;
    if (!segment) return `${rank} · top ${percent}%`;
    const share = board.transfers === 'STAY' ? `, with ${formatScore(board, entry.exactScore)}` : '';
    return `${rank} in ${segment.value}${share}`;
  };
  live(signal, {
    query: RANK,
    variables: { board: board.id, id: user.id, scope },
    onData({ rank: entry }) {
      setText(line, describe(entry));
      onSegments?.(entry?.segments ?? []);
      // Others' writes move the rank all the time, and need no new reading.
      const own = { score: entry?.exactScore, user: entry?.user };
      if (!sameJson(own, seen)) onChange();
      seen = own;
    },
    onFailure(failure) {
      seen = undefined;
      setText(line, segment ? '' : isRefusal(failure) ? failure.message : 'Reconnecting…');
    },
  });
  return line;
}
