// What a change of settings will do to a board that has results, in words for whoever is about to save it.
import { sameJson } from '../shared/json.js';
import { effect, loss, refusal } from './consequence.js';
import { followsCalendar, ofWindows, periodsKept } from './window-consequences.js';
import {
  counted,
  describeDuration,
  describeOverall,
  describeStagesNeeded,
  formatNumber,
  ORDERS,
  secondsOf,
  takesIncrementsOnly,
  TIES,
} from './words.js';

/**
 * @typedef {import('./client.js').StageRules} StageRules
 * @typedef {import('./consequence.js').Settings} Settings
 * @typedef {import('./consequence.js').Change} Change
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

/**
 * @param {Change} change
 * @returns {import('./consequence.js').Consequence[]}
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
  if (!after.windows.some(followsCalendar)) rest.timeZone = before.timeZone;
  rest.windows = after.windows.map((window, index) => {
    const old = before.windows[index];
    if (!old) return window;
    const keepPeriods = periodsKept(window) <= periodsKept(old) ? old.keepPeriods : window.keepPeriods;
    return { ...window, keepPeriods, finalAfter: old.finalAfter, prizes: old.prizes, history: old.history };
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
