// Settings and times, as a person would say them.
import { isUnbounded, placesUsed, prizeLabel, scoreFormatter } from '../shared/format.js';
import { isTime } from './score-text.js';

/** @typedef {import('./client.js').Score | string} Score Text is a plain decimal. */

export const DURATION_UNITS = [
  { name: 'day', seconds: 86_400, pattern: 'P#D' },
  { name: 'hour', seconds: 3600, pattern: 'PT#H' },
  { name: 'minute', seconds: 60, pattern: 'PT#M' },
  { name: 'second', seconds: 1, pattern: 'PT#S' },
];

/** @type {Record<string, string>} */
export const CALENDAR_UNITS = {
  HOUR: 'Hourly',
  DAY: 'Daily',
  WEEK: 'Weekly',
  MONTH: 'Monthly',
  QUARTER: 'Quarterly',
  YEAR: 'Yearly',
};

/** @type {Record<string, string>} */
export const ORDERS = { HIGHEST_FIRST: 'Highest first', LOWEST_FIRST: 'Lowest first' };

/** @type {Record<string, string>} */
export const TIES = {
  EARLIEST: 'Earliest leads: 1, 2, 3, 4',
  SHARED: 'Shared: 1, 2, 2, 4',
  DENSE: 'Dense: 1, 2, 2, 3',
};

/** @type {Record<string, string>} */
export const OPERATORS = { INCREMENT: 'Add', SET: 'Set', BEST: 'Keep best' };

export const LEAGUE_IS_PENDING = 'The league’s latest settings are pending. They apply from the next period.';

/** @type {Record<string, { name: string, about: string, reach: string }>} `reach` is with no list of boards. */
export const ROLES = {
  READER: { name: 'Reader', about: 'Reads rankings. Safe to put in a page.', reach: 'Public boards only' },
  PLAYER: {
    name: 'Player',
    about: 'Reads, and writes one user’s score as boards allow.',
    reach: 'Public boards only',
  },
  WRITER: { name: 'Writer', about: 'For a backend: writes and voids anyone’s scores.', reach: 'Every board' },
  ADMIN: { name: 'Admin', about: 'Everything, including boards and tokens.', reach: 'Every board' },
};

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** @param {string} duration ISO 8601. */
export function secondsOf(duration) {
  /** @type {Record<string, number>} */
  const lengths = { W: 604_800, D: 86_400, H: 3600, M: 60, S: 1 };
  const parts = [...duration.matchAll(/([\d.]+)([WDHMS])/g)];
  return Math.ceil(parts.reduce((sum, [, count, letter]) => sum + Number(count) * lengths[letter], 0));
}

/**
 * An ISO 8601 duration, in the largest unit that measures it whole.
 * @param {string} duration
 */
export function splitDuration(duration) {
  const seconds = secondsOf(duration);
  const [unit] = DURATION_UNITS.filter((candidate) => seconds % candidate.seconds === 0);
  return { count: seconds / unit.seconds, unit };
}

/** @param {string} duration */
export function describeDuration(duration) {
  const { count, unit } = splitDuration(duration);
  return counted(count, unit.name);
}

/** @param {import('./client.js').BoardWindow} window */
export function describeWindow({ every, times, cron, manual, rolling, halfLife }) {
  if (every) return times && times > 1 ? `Every ${counted(times, every.toLowerCase())}` : CALENDAR_UNITS[every];
  if (manual) return 'Seasons';
  if (cron === '* * * * *') return 'Every minute';
  if (cron) return `Resets at ${cron}`;
  if (rolling) return `Last ${describeDuration(rolling)}`;
  return halfLife ? `Half-life of ${describeDuration(halfLife)}` : 'All time';
}

/** @param {import('./client.js').BoardWindow} window */
export function hasPeriods({ every, cron, manual }) {
  return !!(every || cron || manual);
}

/** @param {import('./client.js').BoardWindow} window */
export function isAllTime(window) {
  return !hasPeriods(window) && !window.rolling && !window.halfLife;
}

/**
 * As a widget shows it, or else as JSON.
 * @param {unknown} prize
 */
export function describePrize(prize) {
  return prizeLabel(prize) || JSON.stringify(prize);
}

/** @param {import('./client.js').StageRules} rules */
export function describeOverall({ combine, best }) {
  if (best === 1) return 'The overall score is that of a user’s best stage.';
  const measure = combine === 'AVERAGE' ? 'average' : 'sum';
  return `The overall score is the ${measure} of a user’s ${best ? `best ${best} ` : ''}stages.`;
}

/** @param {import('./client.js').StageRules} rules */
export function describeStagesNeeded({ atLeast }) {
  return `An overall rank takes ${counted(atLeast, 'stage')}.`;
}

/**
 * To follow a score. Empty without a stage.
 * @param {string?} [stage]
 */
export function inStage(stage) {
  return stage ? ` in the stage “${stage}”` : '';
}

/** @param {string} countsFrom */
export function describeCountsFrom(countsFrom) {
  return `Counts writes from ${describeTime(countsFrom)}. Older events had been erased when it was added.`;
}

/** @param {import('./client.js').Board} board */
export function boardName({ title, id }) {
  return title || id;
}

/**
 * Laps and strokes are results to beat. Points and sales add up.
 * @param {import('./client.js').Board} board
 */
export function keepsBest(board) {
  return board.order === 'LOWEST_FIRST' || isTime(displayHints(board));
}

/** @param {Pick<import('./client.js').Board, 'windows' | 'transfers'>} rules */
export function takesIncrementsOnly({ windows, transfers }) {
  return transfers === 'STAY' || windows.some((window) => window.rolling || window.halfLife);
}

/** @param {import('./client.js').Segment[]} segments */
export function describeSegments(segments) {
  return segments.map(({ attribute, value }) => `${attribute}: ${value}`).join(', ');
}

/** @param {Score} score */
export function decimalText(score) {
  if (typeof score === 'string') return score;
  if (typeof score === 'object') return score.rawJSON;
  // String() would write a small number as 1e-7.
  return score.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 9 });
}

/**
 * @param {{ metadata: any }} board
 * @returns {import('./score-text.js').Hints}
 */
export function displayHints({ metadata }) {
  const { format, currency, unit } = metadata ?? {};
  return { format, currency, unit };
}

/**
 * Formats a column of scores as the board's widgets do, but never rounds a fraction away.
 * @param {{ metadata: any }} board
 * @param {Score[]} scores
 * @param {boolean} [terse] No places that the scores do not need, even for money.
 */
export function boardFormatter(board, scores, terse) {
  const { format, currency } = displayHints(board);
  const texts = scores.map(decimalText);
  const decimals = format === 'money' && terse ? placesUsed(texts) : undefined;
  const formatText = scoreFormatter({ format, currency, decimals, exact: true }, texts);
  return (/** @type {Score} */ score) => formatText(decimalText(score));
}

/**
 * @param {{ metadata: any }} board
 * @param {Score} score
 */
export function formatScore(board, score) {
  return boardFormatter(board, [score])(score);
}

/**
 * An increment, with its plus or minus.
 * @param {{ metadata: any }} board
 * @param {Score} amount
 */
export function signed(board, amount) {
  return (decimalText(amount).startsWith('-') ? '' : '+') + formatScore(board, amount);
}

/** @param {Score} number A tiebreak or a count, which a board's format does not apply to. */
export function formatNumber(number) {
  return formatScore({ metadata: null }, number);
}

/**
 * @param {import('./client.js').Board} board
 * @param {Score[]} tiebreaks
 */
export function describeTiebreaks({ tiebreakers }, tiebreaks) {
  return tiebreaks.map((value, index) => `${tiebreakers[index]?.name}: ${formatNumber(value)}`).join(', ');
}

const TIMES = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** @param {string | number} time */
export function describeTime(time) {
  return TIMES.format(new Date(time));
}

/**
 * @param {import('./client.js').Period} period
 * @param {string} timeZone The board's, in which its periods start on the hour or the day.
 */
export function describePeriod({ startsAt, endsAt }, timeZone) {
  if (isUnbounded(startsAt) && isUnbounded(endsAt)) return 'First season';
  const [start, end] = [Date.parse(startsAt), Date.parse(endsAt)];
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'short' });
  const isMidnight = (/** @type {string} */ time) => !isUnbounded(time) && clock.format(new Date(time)) === '00:00';
  const wholeDays = isMidnight(startsAt) && isMidnight(endsAt);
  const format = new Intl.DateTimeFormat(undefined, {
    timeZone,
    dateStyle: 'medium',
    timeStyle: wholeDays ? undefined : 'short',
  });
  if (isUnbounded(startsAt)) return `Until ${format.format(end)} (${timeZone})`;
  if (isUnbounded(endsAt)) return `Since ${format.format(start)} (${timeZone})`;
  return `${format.formatRange(start, wholeDays ? end - 1 : end)} (${timeZone})`;
}
