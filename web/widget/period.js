// The dates of a period, no more exact than its length calls for.
import { usableLocale } from '../shared/format.js';

/** @type {Record<string, Intl.DateTimeFormatOptions>} */
const DATE_STYLES = {
  YEAR: { year: 'numeric' },
  QUARTER: { year: 'numeric', month: 'short' },
  MONTH: { year: 'numeric', month: 'long' },
  WEEK: { dateStyle: 'medium' },
  DAY: { dateStyle: 'medium' },
};

/**
 * Whole days are those of the board's calendar. Hours and cron rounds read by the reader's clock.
 * @param {import("./feed.js").Period} period
 * @param {string | null} [every] The window's calendar unit.
 * @param {string} [timeZone] The board's.
 * @param {string} [locale]
 */
export function periodDates({ startsAt, endsAt }, every, timeZone, locale) {
  /** @type {(style: Intl.DateTimeFormatOptions, end: number) => string} */
  const rangeTo = (style, end) =>
    new Intl.DateTimeFormat(usableLocale(locale), style).formatRange(Date.parse(startsAt), end);
  const dateStyle = DATE_STYLES[every ?? ''];
  try {
    // `endsAt` is the first instant of the next period.
    if (dateStyle) return rangeTo({ ...dateStyle, timeZone }, Date.parse(endsAt) - 1);
  } catch {
    // The zone is newer than the browser, but the times are right in any zone.
  }
  return rangeTo({ dateStyle: 'medium', timeStyle: 'short' }, Date.parse(endsAt));
}
