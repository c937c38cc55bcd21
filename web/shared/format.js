/**
 * How scores read: a widget's attributes, over the hints in its board's metadata.
 * @typedef {object} Display
 * @property {string} [format] `number`, `money`, `time` (of seconds) or `time-ms`.
 * @property {string} [currency]
 * @property {string | number} [decimals]
 * @property {string} [unit]
 * @property {string} [locale]
 * @property {boolean} [exact] Money and milliseconds get more places than usual if a score needs them.
 */

/**
 * Makes a formatter for a column of scores, which all get the same number of places.
 * @param {Display} display
 * @param {string[]} scores Decimal text, which Intl formats without rounding it to a double.
 * @returns {(score: string) => string}
 */
export function scoreFormatter({ format, currency = 'USD', decimals, unit, locale, exact }, scores) {
  const chosen = /^\d$/.test(String(decimals)) ? Number(decimals) : undefined;
  const used = placesUsed(scores);
  if (format === 'time') return (score) => clock(Number(score), chosen ?? used, locale);
  const needed = exact ? used : 0;
  if (format === 'time-ms') return (score) => clock(Number(score) / 1000, chosen ?? 3 + needed, locale);

  /** @type {Intl.NumberFormatOptions | false} */
  const money = format === 'money' && /^[a-z]{3}$/i.test(currency) && { style: 'currency', currency };
  const usual = money ? numberFormat(locale, money).resolvedOptions().maximumFractionDigits : used;
  const numbers = numberFormat(locale, {
    ...money,
    ...places(chosen ?? Math.max(usual ?? 0, needed)),
    // A loss that rounds to zero gets no sign.
    signDisplay: 'negative',
  });
  const suffix = unitSuffix({ format, unit });
  return (score) => numbers.format(/** @type {`${number}`} */ (score)) + suffix;
}

/**
 * What follows the number in a score. A time has no unit.
 * @param {Display} display
 */
export function unitSuffix({ format, unit }) {
  const isTime = format === 'time' || format === 'time-ms';
  return typeof unit === 'string' && unit && !isTime ? ` ${unit}` : '';
}

/**
 * The most decimal places that any of these needs.
 * @param {string[]} scores
 */
export function placesUsed(scores) {
  return Math.max(0, ...scores.map((score) => /\.(\d*[1-9])/.exec(score)?.[1].length ?? 0));
}

/**
 * A mistyped locale reads as the reader's own, so that it never costs them the board.
 * @param {string} [locale]
 */
export function usableLocale(locale) {
  try {
    return Intl.getCanonicalLocales(locale)[0];
  } catch {
    return undefined;
  }
}

/**
 * @param {string} [locale]
 * @param {Intl.NumberFormatOptions} [options]
 */
export function numberFormat(locale, options) {
  return new Intl.NumberFormat(usableLocale(locale), options);
}

/** @param {number | undefined} count */
function places(count) {
  return { minimumFractionDigits: count, maximumFractionDigits: count };
}

/**
 * 83.5 is 1:23.5, and 3723 is 1:02:03.
 * @param {number} seconds
 * @param {number} decimals
 * @param {string} [locale]
 */
function clock(seconds, decimals, locale) {
  // Rounded first, or 59.96 would read 0:60.0.
  const total = Number(Math.abs(seconds).toFixed(decimals));
  const hours = Math.floor(total / 3600);
  const minutes = Math.floor(total / 60) % 60;
  const digits = (/** @type {number} */ least, fraction = 0) =>
    numberFormat(locale, { minimumIntegerDigits: least, useGrouping: false, ...places(fraction) });
  const sign = seconds < 0 && total > 0 ? '-' : '';
  const start = hours ? `${digits(1).format(hours)}:${digits(2).format(minutes)}` : digits(1).format(minutes);
  return `${sign}${start}:${digits(2, decimals).format(total % 60)}`;
}

/**
 * A length of time in its two largest units, such as `2d 4h`.
 * @param {number} milliseconds
 * @param {string} [locale]
 */
export function timeSpan(milliseconds, locale) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const parts = Object.entries({
    day: seconds / 86400,
    hour: (seconds / 3600) % 24,
    minute: (seconds / 60) % 60,
    second: seconds % 60,
  });
  const first = parts.findIndex(([unit, count]) => count >= 1 || unit === 'second');
  return parts
    .slice(first, first + 2)
    .map(([unit, count]) =>
      numberFormat(locale, { style: 'unit', unit, unitDisplay: 'narrow' }).format(Math.floor(count)),
    )
    .join(' ');
}

/**
 * A first season starts in 1900, and one that is open ends in 9999. Neither is a date to show or count down to.
 * @param {string} time A period's start or end.
 */
export function isUnbounded(time) {
  return /^(1900|9999)-/.test(time);
}

/**
 * Text or a number as it is, and an object by its `label` or `text`. Any other prize has no label.
 * @param {any} prize
 * @returns {string | undefined}
 */
export function prizeLabel(prize) {
  const labels = [prize, prize?.label, prize?.text];
  return labels.find((label) => ['string', 'number'].includes(typeof label))?.toString();
}

/**
 * Makes the function that says how a row has moved since the last snapshot, if it has.
 * @param {{ previousRank?: number | null }[]} rows All that are on show.
 * @param {number} [placesKept] How many places a snapshot holds. Below them, nobody is known to be new.
 * @returns {(row: { rank: number, previousRank?: number | null }) => Movement | undefined}
 * @typedef {{ way: 'up' | 'down' | 'new', count: number }} Movement
 */
export function movementAmong(rows, placesKept = 0) {
  // Before a period's first snapshot nobody has a previous rank, and that makes nobody new.
  const hasSnapshot = rows.some((row) => row.previousRank);
  return ({ rank, previousRank }) => {
    if (!previousRank) return hasSnapshot && rank <= placesKept ? { way: 'new', count: 0 } : undefined;
    const count = Math.abs(previousRank - rank);
    return count ? { way: rank < previousRank ? 'up' : 'down', count } : undefined;
  };
}
