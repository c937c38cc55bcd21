// The dates of a period, no more exact than its length calls for.
import { isUnbounded, usableLocale } from '../shared/format.js';
import { windowOf } from './feed.js';

/** @type {Record<string, Intl.DateTimeFormatOptions>} */
const DATE_STYLES = {
  YEAR: { year: 'numeric' },
  QUARTER: { year: 'numeric', month: 'short' },
  MONTH: { year: 'numeric', month: 'long' },
  WEEK: { dateStyle: 'medium' },
  DAY: { dateStyle: 'medium' },
};

/**
 * Whole days are those of the board's calendar. Other periods read by the reader's clock.
 * @param {import("./feed.js").Period} period
 * @param {import("./feed.js").Board | null | undefined} board
 * @param {import("./feed.js").Options} options
 * @param {import("./words.js").Say} say
 */
export function periodDates({ startsAt, endsAt }, board, options, say) {
  /** @type {(style: Intl.DateTimeFormatOptions, end: number) => string} */
  const rangeTo = (style, end) => {
    const dates = new Intl.DateTimeFormat(usableLocale(options.locale), style);
    if (isUnbounded(startsAt)) return say('until', { date: dates.format(end) });
    return dates.formatRange(Date.parse(startsAt), end);
  };
  const { every, from } = windowOf(board, options) ?? {};
  // Periods that are counted from an instant need not be whole days or months.
  const dateStyle = every && !from && DATE_STYLES[every];
  try {
    // `endsAt` is the first instant of the next period.
    if (dateStyle) return rangeTo({ ...dateStyle, timeZone: board?.timeZone }, Date.parse(endsAt) - 1);
  } catch {
    // The zone is newer than the browser, but the times are right in any zone.
  }
  return rangeTo({ dateStyle: 'medium', timeStyle: 'short' }, Date.parse(endsAt));
}
