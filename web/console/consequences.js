// What a change of settings will do to a board that has results, in words for whoever is about to save it.
import { sameJson } from '../shared/json.js';
import {
  counted,
  describeDuration,
  describeOverall,
  describeStagesNeeded,
  describeWindow,
  formatNumber,
  ORDERS,
  secondsOf,
  takesIncrementsOnly,
  TIES,
} from './words.js';

/**
 * @typedef {import('./client.js').BoardWindow} BoardWindow
 * @typedef {import('./client.js').StageRules} StageRules
 * @typedef {import('./client.js').Tiebreaker & { initial?: string }} Tiebreaker
 * @typedef {Omit<import('./client.js').Board, 'tiebreakers'> & { tiebreakers: Tiebreaker[] }} Settings
 * @typedef {object} Change
 * @property {Settings} before
 * @property {Settings} after
 * @property {boolean} lacksEvents Whether the ledger may have lost events to `keepEvents`.
 * @typedef {{ kind: 'effect' | 'refusal' | 'loss', text: string, dropsWindow?: string }} Consequence
 */

/** The settings that give results their meaning. Sending any of them replaces a rebuild that is under way. */
export const RULES = /** @type {const} */ ([
  'order',
  'ties',
  'decimals',
  'tiebreakers',
  'windows',
  'timeZone',
  'segmentBy',
  'transfers',
  'stages',
]);
const MOST_STAGES_NAMED = 5;

/** @type {(text: string) => Consequence} */
const effect = (text) => ({ kind: 'effect', text });
/** @type {(text: string) => Consequence} */
const refusal = (text) => ({ kind: 'refusal', text });
/** @type {(text: string, dropsWindow?: string) => Consequence} */
const loss = (text, dropsWindow) => ({ kind: 'loss', text, dropsWindow });

const resets = (/** @type {BoardWindow} */ { every, cron }) => !!(every || cron);
const periodsKept = (/** @type {BoardWindow} */ { keepPeriods }) => keepPeriods ?? Infinity;
const nameOf = (/** @type {BoardWindow} */ window) => `“${window.key}” (${describeWindow(window)})`;

/**
 * @param {Change} change
 * @returns {Consequence[]}
 */
export function consequencesOf(change) {
  const topics = [ofRanking, ofTiebreakers, ofWindows, ofSegments, ofStages, ofWrites, ofLedger];
  return topics.flatMap((topic) => [...topic(change)]);
}

/**
 * Whether the results have to be worked out again. The server's `Structure::can_become` decides the same.
 * @param {Change} change
 */
export function needsRebuild({ before, after }) {
  const rest = { ...after };
  if (after.ties !== 'DENSE') rest.ties = before.ties;
  if (!after.windows.some(resets)) rest.timeZone = before.timeZone;
  rest.windows = after.windows.map((window, index) => {
    const old = before.windows[index];
    const keepsNoMore = old && periodsKept(window) <= periodsKept(old);
    return keepsNoMore ? { ...window, keepPeriods: old.keepPeriods } : window;
  });
  if (before.stages && after.stages && isWithin(before.stages, after.stages)) {
    rest.stages = { ...after.stages, ids: before.stages.ids };
  }
  return RULES.some((rule) => !sameJson(rest[rule], before[rule]));
}

/**
 * Whether every stage of these rules exists under the others too.
 * @param {StageRules} rules
 * @param {StageRules} others
 */
function isWithin({ ids }, { ids: otherIds }) {
  return !otherIds || !!ids?.every((id) => otherIds.includes(id));
}

/** @param {Change} change */
function* ofRanking({ before, after }) {
  if (after.order !== before.order) {
    const leader = after.order === 'LOWEST_FIRST' ? 'lowest' : 'highest';
    yield effect(`The ${leader} score leads. Where a user’s best result is kept, it is chosen again.`);
  }
  if (after.ties !== before.ties) yield effect(`Ties become “${TIES[after.ties]}”.`);
  const places = counted(after.decimals, 'decimal place');
  if (after.decimals > before.decimals) yield effect(`Scores may have ${places}.`);
  if (after.decimals < before.decimals) {
    const values = after.decimals ? `Values with more than ${places}` : 'Fractions';
    yield refusal(`${values}. Nothing is rounded: if the board has one, the change fails.`);
  }
}

/** @param {Change} change */
function* ofTiebreakers({ before, after, lacksEvents }) {
  if (sameJson(before.tiebreakers, after.tiebreakers)) return;
  const [old, names] = [before, after].map(({ tiebreakers }) => tiebreakers.map(({ name }) => name));
  const columns = after.tiebreakers.map(({ name, order }) => `“${name}” (${ORDERS[order].toLowerCase()})`);
  if (columns.length) yield effect(`Equal scores are settled by ${columns.join(', then ')}.`);
  for (const { name, initial } of after.tiebreakers) {
    if (initial) yield effect(`Earlier results get ${formatNumber(initial)} for “${name}”.`);
  }
  for (const name of old.filter((each) => !names.includes(each))) {
    yield lacksEvents
      ? loss(`The tiebreaker “${name}” goes, and with it the values whose events have been erased.`)
      : effect(`The tiebreaker “${name}” goes.`);
  }
  if (old.length !== names.length) {
    const given = old.length ? counted(old.length, 'tiebreak') : 'no tiebreaks';
    const needed = names.length ? ` Each needs ${names.length}, except an increment.` : '';
    yield refusal(`Writes with ${given}.${needed}`);
  }
  if (names.some((name, index) => index < old.length && name !== old[index])) {
    yield effect('Writes give tiebreaks by position, so your backend must send them in the new order.');
  }
}

/** @param {Change} change */
function* ofWindows(change) {
  const { before, after, lacksEvents } = change;
  if (after.timeZone !== before.timeZone) yield effect(`The time zone becomes ${after.timeZone}.`);
  for (const old of before.windows) {
    const window = after.windows.find(({ key }) => key === old.key);
    if (window) yield* ofKeptWindow(old, window, change);
    else yield ofRemovedWindow(old, lacksEvents);
  }
  for (const window of after.windows.filter(({ key }) => !before.windows.some((old) => old.key === key))) {
    const source = lacksEvents ? 'the events that are still kept' : 'every write so far';
    yield effect(`The window ${nameOf(window)} is added, and counts ${source}.`);
  }
  if (after.windows[0] && after.windows[0].key !== before.windows[0].key) {
    yield effect(`Reads and widgets that name no window get “${after.windows[0].key}”.`);
  }
}

/**
 * @param {BoardWindow} old
 * @param {boolean} lacksEvents
 */
function ofRemovedWindow(old, lacksEvents) {
  const removal = `The window ${nameOf(old)} goes with its rankings, and widgets that show it stop.`;
  return lacksEvents
    ? loss(`${removal} Results whose events have been erased are lost for good.`, old.key)
    : loss(`${removal} Adding it again would bring them back from the ledger.`);
}

/**
 * @param {BoardWindow} old
 * @param {BoardWindow} window The one that has its key afterwards.
 * @param {Change} change
 */
function* ofKeptWindow(old, window, { before, after, lacksEvents }) {
  const isOtherKind = !sameJson({ ...old, keepPeriods: null }, { ...window, keepPeriods: null });
  if (isOtherKind || (resets(window) && after.timeZone !== before.timeZone)) {
    const fate = isOtherKind ? `becomes “${describeWindow(window)}”` : 'gets new boundaries';
    const recount = `The window ${nameOf(old)} ${fate}, and is counted again`;
    yield lacksEvents
      ? loss(`${recount}. Results whose events have been erased are lost for good.`, old.key)
      : effect(`${recount}${resets(window) ? ', past periods too' : ''}.`);
  }
  if (!resets(old) || !resets(window) || periodsKept(window) === periodsKept(old)) return;
  const kept = window.keepPeriods == null ? 'all past periods' : counted(window.keepPeriods, 'past period');
  const keeps = `The window ${nameOf(window)} keeps ${kept}.`;
  yield periodsKept(window) < periodsKept(old)
    ? loss(`${keeps} Older ones are deleted, and can come back only while the ledger has their events.`)
    : effect(`${keeps} Those that were deleted come back, if the ledger has their events.`);
}

/** @param {Change} change */
function* ofSegments({ before, after, lacksEvents }) {
  for (const name of after.segmentBy.filter((each) => !before.segmentBy.includes(each))) {
    yield effect(`Each “${name}” gets a ranking and a total.`);
  }
  for (const name of before.segmentBy.filter((each) => !after.segmentBy.includes(each))) {
    yield loss(`The rankings by “${name}” go, and widgets that show one stop. Users keep the attribute.`);
  }
  if (after.transfers === before.transfers) return;
  if (after.transfers === 'STAY') {
    yield effect('Points count in the segment where they were earned, earlier ones too.');
    return;
  }
  yield effect('A user’s whole score counts in their present segment. Ended periods keep their segments.');
  if (lacksEvents) yield loss('Where points were earned is forgotten, if their events have been erased.');
}

/** @param {Change} change */
function* ofStages({ before: { stages: old }, after: { stages } }) {
  if (!old || !stages) return;
  if (stages.combine !== old.combine || stages.best !== old.best) yield effect(describeOverall(stages));
  if (stages.atLeast !== old.atLeast) {
    const others = stages.atLeast > old.atLeast ? ' Users with fewer keep their ranks in the stages.' : '';
    yield effect(describeStagesNeeded(stages) + others);
  }
  if (!sameJson(stages.ids, old.ids)) yield* ofStageIds(old.ids, stages.ids);
}

/**
 * @param {string[]?} old
 * @param {string[]?} ids Not the same as `old`.
 */
function* ofStageIds(old, ids) {
  const proviso = 'If the board has one that is not voided, the change fails.';
  if (!ids) yield effect('A write may name any stage.');
  else if (!old) yield refusal(`Writes to any stage but ${nameStages(ids)}. ${proviso}`);
  else {
    const [added, removed] = [ids.filter((id) => !old.includes(id)), old.filter((id) => !ids.includes(id))];
    if (added.length) yield effect(`Writes may also name ${nameStages(added)}.`);
    if (removed.length) yield refusal(`Writes to ${nameStages(removed)}. ${proviso}`);
    if (!added.length && !removed.length) yield effect('The stages are listed in the new order.');
  }
}

/** @param {string[]} ids */
function nameStages(ids) {
  const names = ids.slice(0, MOST_STAGES_NAMED).map((id) => `“${id}”`);
  if (ids.length > names.length) names.push(`${ids.length - names.length} more`);
  return new Intl.ListFormat('en-GB').format(names);
}

/** @param {Change} change */
function* ofWrites({ before, after }) {
  const trends = (/** @type {Settings} */ { windows }) => windows.some((window) => window.halfLife);
  const proviso = 'If the ledger has one that is not voided, the change fails.';
  if (takesIncrementsOnly(after) && !takesIncrementsOnly(before)) {
    yield refusal(`Writes that set a score or keep the best. ${proviso}`);
  }
  if (trends(after) && !trends(before)) yield refusal(`Negative increments. ${proviso}`);
}

/** @param {Change} change */
function* ofLedger({ before, after }) {
  if (!after.keepEvents) return;
  if (before.keepEvents && secondsOf(before.keepEvents) <= secondsOf(after.keepEvents)) return;
  yield loss(
    `Every event older than ${describeDuration(after.keepEvents)} is erased for good, now and from now on. ` +
      'The scores stay, but those writes can no longer be listed, voided or counted in a new window.',
  );
}
