// What admins and writers can do to the period on screen: end a season, make it final, take a snapshot.
import { h, setText } from '../shared/dom.js';
import { hasClosed } from './board-state.js';
import { newIdempotencyKey, request } from './client.js';
import { confirmDialog } from './dialog.js';
import { button, toast } from './parts.js';
import { describeDuration, describePeriod, describeTime, isAllTime, secondsOf } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {object} Shown
 * @property {import('./client.js').BoardWindow} window
 * @property {import('./client.js').Period?} period
 * @property {boolean} isPast
 * @property {boolean} isFinal
 */

const SEASON = `query ($board: ID, $window: String) {
  top(board: $board, scope: { window: $window }, first: 1) { period { startsAt } }
}`;
const END_SEASON = `mutation ($board: ID, $window: String, $key: String) {
  endPeriod(board: $board, window: $window, idempotencyKey: $key) { endsAt }
}`;
const FINALIZE = 'mutation ($board: ID, $scope: RankingScope) { finalize(board: $board, scope: $scope) }';
const SNAPSHOT = 'mutation ($board: ID, $window: String) { takeSnapshot(board: $board, window: $window) }';

/** @param {Board} board */
export function periodActions(board) {
  /** @type {Shown} */
  let shown;
  const outlook = h('span', { class: 'muted' });
  const snapshot = button('Take snapshot', () => takeSnapshot(board, shown), 'small');
  const end = button('End season…', () => confirmEndSeason(board, shown), 'small');
  const finalise = button('Make final…', () => confirmFinalise(board, shown), 'small');
  const buttons = h('div', { class: 'row end' }, snapshot, end, finalise);
  const element = h('div', { class: 'row', hidden: true }, outlook, buttons);

  /** @param {Shown} ranking */
  function show(ranking) {
    shown = ranking;
    const { window, period, isPast, isFinal } = ranking;
    const awaitsFinality = !isFinal && (isPast || (isAllTime(window) && hasClosed(board)));
    const { manageScores } = board.access;
    snapshot.hidden = !manageScores || !window.history || isPast || isFinal;
    end.hidden = !manageScores || !window.manual || isPast;
    finalise.hidden = !manageScores || !awaitsFinality;
    const endedAt = Date.parse(period?.endsAt ?? board.closesAt ?? '');
    const due = awaitsFinality && window.finalAfter && endedAt + 1000 * secondsOf(window.finalAfter);
    setText(outlook, due ? `Takes corrections until ${describeTime(due)}, and then becomes final.` : '');
    element.hidden = !due && snapshot.hidden && end.hidden && finalise.hidden;
  }
  return { element, show, hide: () => void (element.hidden = true) };
}

/** @type {(board: Board, shown: Shown) => Promise<void>} */
async function takeSnapshot(board, { window }) {
  await request(SNAPSHOT, { board: board.id, window: window.key });
  toast('Snapshot taken. Movement now counts from it.');
}

/** @type {(board: Board, shown: Shown) => void} */
function confirmEndSeason(board, { window, period }) {
  const variables = { board: board.id, window: window.key };
  const key = newIdempotencyKey();
  let fate = 'takes corrections until you make it final';
  if (window.finalAfter) fate = `becomes final after ${describeDuration(window.finalAfter)}`;
  if (board.league?.window === window.key && !board.league.isPending)
    fate = 'is final at once, and its players are promoted and relegated';
  confirmDialog({
    title: 'End this season?',
    submit: 'End season',
    consequence: `The next season of “${window.key}” starts now, with no scores. This one ${fate}.`,
    async action() {
      // A colleague may have ended it while the dialog was open, and the next was not agreed to.
      const { top } = await request(SEASON, variables);
      if (top.period?.startsAt !== period?.startsAt) return toast('That season has already ended.');
      await request(END_SEASON, { ...variables, key });
      toast('The season has ended. Its ranking is under Earlier.');
    },
  });
}

/** @type {(board: Board, shown: Shown) => void} */
function confirmFinalise(board, { window, period }) {
  // By an instant in it, since “one period ago” moves on when another period ends.
  const at = period ? new Date(Date.parse(period.endsAt) - 1).toISOString() : undefined;
  const dates = period ? `, ${describePeriod(period, board.timeZone)},` : '';
  confirmDialog({
    title: 'Make this ranking final?',
    submit: 'Make final',
    consequence:
      `The ranking of “${window.key}”${dates} never changes again, in any segment or stage. Writes dated in it ` +
      'are refused, its prizes can be claimed, and webhooks are told.',
    async action() {
      await request(FINALIZE, { board: board.id, scope: { window: window.key, at } });
      toast('The ranking is final.');
    },
  });
}
