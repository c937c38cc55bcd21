// Settings and times, as a person would say them.
import { placesUsed, scoreFormatter } from '../shared/format.js';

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
export const OPERATORS = { INCREMENT: 'Add', SET: 'Set', BEST: 'Keep best' };

/**
 * An ISO 8601 duration, in the largest unit that measures it whole.
 * @param {string} duration
 */
export function splitDuration(duration) {
  /** @type {Record<string, number>} */
  const lengths = { W: 604_800, D: 86_400, H: 3600, M: 60, S: 1 };
  const parts = [...duration.matchAll(/([\d.]+)([WDHMS])/g)];
  const seconds = Math.ceil(
    parts.reduce((sum, [, count, letter]) => sum + Number(count) * lengths[letter], 0),
  );
  const [unit] = DURATION_UNITS.filter((candidate) => seconds % candidate.seconds === 0);
  return { count: seconds / unit.seconds, unit };
}

/** @param {string} duration */
function describeDuration(duration) {
  const { count, unit } = splitDuration(duration);
  return `${count} ${unit.name}${count === 1 ? '' : 's'}`;
}

/** @param {import('./client.js').BoardWindow} window */
export function describeWindow({ every, cron, rolling, halfLife }) {
  if (every) return CALENDAR_UNITS[every];
  if (cron) return `Resets at ${cron}`;
  if (rolling) return `Last ${describeDuration(rolling)}`;
  return halfLife ? `Half-life of ${describeDuration(halfLife)}` : 'All time';
}

/** @param {import('./client.js').Board} board */
export function boardName({ title, id }) {
  return title || id;
}

/**
 * String() would write a small number as 1e-7.
 * @param {string | number} score
 */
function decimalText(score) {
  return typeof score === 'string'
    ? score
    : score.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 9 });
}

/**
 * Formats scores as the board's widgets do, but never rounds a fraction away.
 * @param {import('./client.js').Board} board
 * @param {(string | number)[]} scores
 * @param {boolean} [terse] No places that the scores do not need, even for money.
 */
export function boardFormatter({ metadata }, scores, terse) {
  const { format, currency } = metadata ?? {};
  const texts = scores.map(decimalText);
  const decimals = format === 'money' && terse ? placesUsed(texts) : undefined;
  const formatText = scoreFormatter({ format, currency, decimals, exact: true }, texts);
  return (/** @type {string | number} */ score) => formatText(decimalText(score));
}

const TIMES = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** @param {string | number} time */
export function describeTime(time) {
  return TIMES.format(new Date(time));
}

/**
 * @param {{ startsAt: string, endsAt: string }} period
 * @param {string} timeZone The board's, in which its periods start on the hour or the day.
 */
export function describePeriod({ startsAt, endsAt }, timeZone) {
  const [start, end] = [Date.parse(startsAt), Date.parse(endsAt)];
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'short' });
  const wholeDays = [start, end].every((time) => clock.format(time) === '00:00');
  const format = new Intl.DateTimeFormat(undefined, {
    timeZone,
    dateStyle: 'medium',
    timeStyle: wholeDays ? undefined : 'short',
  });
  return `${format.formatRange(start, wholeDays ? end - 1 : end)} (${timeZone})`;
}
