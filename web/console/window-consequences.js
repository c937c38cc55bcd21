// What a change of settings will do to a board's windows: their periods, final rankings, prizes and snapshots.
import { sameJson } from '../shared/json.js';
import { effect, finality, loss } from './consequence.js';
import {
  CALENDAR_UNITS,
  counted,
  describeDuration,
  describeTime,
  describeWindow,
  hasPeriods,
  isAllTime,
  secondsOf,
} from './words.js';

/**
 * @typedef {import('./client.js').BoardWindow} BoardWindow
 * @typedef {import('./consequence.js').Change} Change
 */

const BOUNDARIES = /** @type {const} */ (['every', 'times', 'from', 'cron', 'manual', 'rolling', 'halfLife']);

/** Whether the time zone decides where its periods begin. */
export const followsCalendar = (/** @type {BoardWindow} */ { every, cron }) => !!(every || cron);
export const periodsKept = (/** @type {BoardWindow} */ { keepPeriods }) => keepPeriods ?? Infinity;
const nameOf = (/** @type {BoardWindow} */ window) => `“${window.key}” (${describeWindow(window)})`;

/** @param {Change} change */
export function* ofWindows(change) {
  const { before, after, lacksEvents } = change;
  if (after.timeZone !== before.timeZone) yield effect(`The time zone becomes ${after.timeZone}.`);
  for (const old of before.windows) {
    if (!after.windows.some(({ key }) => key === old.key)) yield* ofRemovedWindow(old, change);
  }
  for (const window of after.windows) {
    const old = before.windows.find(({ key }) => key === window.key);
    const isMoved = !!old && hasOtherBoundaries(old, window, change);
    if (!old) {
      const source = lacksEvents ? 'the events that are still kept' : 'every write so far';
      yield effect(`The window ${nameOf(window)} is added, and counts ${source}.`);
    } else {
      yield* isMoved ? ofMovedWindow(old, window, change) : ofHistory(old, window);
      yield* ofPeriodsKept(old, window);
      yield* ofPrizes(old, window);
    }
    yield* ofFinality(isMoved ? undefined : old, window, change);
  }
  if (after.windows[0] && after.windows[0].key !== before.windows[0].key) {
    yield effect(`Reads and widgets that name no window get “${after.windows[0].key}”.`);
  }
}

/** @type {(old: BoardWindow, window: BoardWindow, change: Change) => boolean} */
function hasOtherBoundaries(old, window, { before, after }) {
  if (followsCalendar(window) && after.timeZone !== before.timeZone) return true;
  return BOUNDARIES.some((name) => old[name] !== window[name]);
}

/**
 * What the ledger could not build again, if the window has to be named in `dropWindows`. Naming it gives up
 * both kinds of result, whichever was the reason.
 * @param {BoardWindow} old
 * @param {Change} change
 */
function lostForGood({ key }, { lacksEvents, finalWindows }) {
  if (finalWindows.includes(key)) {
    return (
      'It has final periods. Their rankings and prizes, claimed or not, are lost for good, and so are any ' +
      'results whose events have been erased.'
    );
  }
  if (!lacksEvents) return undefined;
  return 'Results whose events have been erased are lost for good, and so are any final rankings and prizes.';
}

/**
 * @param {BoardWindow} old
 * @param {Change} change
 */
function* ofRemovedWindow(old, change) {
  const removal = `The window ${nameOf(old)} goes with its rankings, and widgets that show it stop.`;
  const lost = lostForGood(old, change);
  if (lost) yield loss(`${removal} ${lost}`, old.key);
  else yield loss(old.manual ? removal : `${removal} Adding it again would bring them back from the ledger.`);
  yield* ofRecords(old);
}

/**
 * @param {BoardWindow} old
 * @param {BoardWindow} window The one that has its key afterwards.
 * @param {Change} change
 */
function* ofMovedWindow(old, window, change) {
  const kind = describeWindow(window);
  const fate = kind === describeWindow(old) ? 'gets new boundaries' : `becomes “${kind}”`;
  const recount = `The window ${nameOf(old)} ${fate}, and is counted again`;
  const lost = lostForGood(old, change);
  if (lost) yield loss(`${recount}. ${lost}`, old.key);
  else if (window.manual) yield effect(`${recount}, as one season.`);
  else yield effect(`${recount}${hasPeriods(window) ? ', past periods too' : ''}.`);
  yield* ofRecords(old);
}

/**
 * What a window that goes or moves has beside its results, and the ledger does not.
 * @param {BoardWindow} old
 */
function* ofRecords(old) {
  if (old.manual) yield loss(`When the seasons of “${old.key}” began and ended is forgotten.`);
  if (old.history) yield lossOfSnapshots(old);
}

/** @param {BoardWindow} old */
function lossOfSnapshots({ key }) {
  return loss(`The snapshots of “${key}” are deleted for good, and with them its movement and charts of rank.`);
}

/**
 * @param {BoardWindow} old
 * @param {BoardWindow} window
 */
function* ofPeriodsKept(old, window) {
  if (!hasPeriods(old) || !hasPeriods(window) || periodsKept(window) === periodsKept(old)) return;
  const kept = window.keepPeriods == null ? 'all past periods' : counted(window.keepPeriods, 'past period');
  const keeps = `The window ${nameOf(window)} keeps ${kept}.`;
  yield periodsKept(window) < periodsKept(old)
    ? loss(`${keeps} Older ones are deleted. Only those that are not final can come back, from the ledger.`)
    : effect(`${keeps} Those that were deleted come back, if they were not final and the ledger has their events.`);
}

/**
 * @param {BoardWindow} old
 * @param {BoardWindow} window
 */
function* ofPrizes(old, window) {
  if (sameJson(old.prizes, window.prizes)) return;
  const prizes = window.prizes?.length ? 'gets new prizes' : 'has no more prizes';
  yield effect(`The window ${nameOf(window)} ${prizes}. Rankings that are final keep those that they had.`);
}

/**
 * @param {BoardWindow} old
 * @param {BoardWindow} window
 */
function* ofHistory(old, window) {
  const { history } = window;
  if (sameJson(old.history, history)) return;
  if (!history) {
    yield lossOfSnapshots(old);
    return;
  }
  const schedule = history.cron ? `at ${history.cron}` : 'on request';
  const when = history.every ? CALENDAR_UNITS[history.every].toLowerCase() : schedule;
  yield effect(
    `Snapshots of the first ${counted(history.top, 'place')} in ${nameOf(window)} are taken ${when}, and the ` +
      `last ${history.keep} kept.`,
  );
  if (old.history && history.keep < old.history.keep) {
    yield loss(`Snapshots of “${window.key}” before the last ${history.keep} are deleted for good.`);
  }
}

/**
 * @param {BoardWindow | undefined} old Undefined if the window's periods are new.
 * @param {BoardWindow} window
 * @param {Change} change
 */
function* ofFinality(old, window, { before, after }) {
  const name = nameOf(window);
  if (!window.finalAfter) {
    if (old?.finalAfter) yield effect(`${name} no longer becomes final by itself. What is final stays so.`);
    return;
  }
  const wait = secondsOf(window.finalAfter);
  const oldWait = old?.finalAfter ? secondsOf(old.finalAfter) : Infinity;
  const delay = `${describeDuration(window.finalAfter)} after`;
  const noChange = 'A final ranking takes no more writes, and this cannot be undone.';
  if (!isAllTime(window)) {
    const rule = `Each period of ${name} becomes final ${delay} it ends.`;
    if (wait > oldWait) yield effect(`${rule} What is final stays so.`);
    if (wait < oldWait) yield finality(`${rule} Past periods that ended that long ago become final at once. ${noChange}`);
  } else if (wait !== oldWait || after.closesAt !== before.closesAt) {
    const rule = `The ranking of ${name} becomes final ${delay} the board closes`;
    if (!after.closesAt) yield effect(`${rule}. It has no closing time.`);
    else yield finality(`${rule} on ${describeTime(after.closesAt)}, or at once if that has passed. ${noChange}`);
  }
}
