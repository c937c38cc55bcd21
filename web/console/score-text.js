// Reads a score that is typed as the console shows it: in the reader's language, as money, or as a time.
// Scores stay decimal text throughout, since a double would keep only 15 digits.

/** @typedef {{ format?: string, currency?: string, unit?: string }} Hints From a board's metadata. */

const LOCAL_DIGITS = [...(9876543210).toLocaleString(undefined, { useGrouping: false })].reverse();
const CLOCK = /^([+-]?)(?:(\d+):(?=[0-5]\d:))?(?:(\d+):(?=[0-5]\d(?!\d)))?(\d+)(?:[.,٫](\d+))?$/;
const MOST_PLACES = 9;

/**
 * Throws an error that shows how to write one.
 * @param {string} typed
 * @param {Hints} hints
 * @returns {string} Such as `-1500.25`.
 */
export function readScore(typed, hints) {
  const text = plainText(typed);
  return isTime(hints) ? readTime(text, hints.format === 'time-ms') : readNumber(text, hints);
}

/** @param {Hints} hints */
export function isTime({ format }) {
  return format === 'time' || format === 'time-ms';
}

/**
 * With ASCII digits, spaces and signs, and without the marks that set the direction of text.
 * @param {string} text
 */
function plainText(text) {
  const characters = [...text.normalize('NFKC').replace(/\p{Cf}/gu, '')];
  const digit = (/** @type {string} */ each) =>
    LOCAL_DIGITS.includes(each) ? LOCAL_DIGITS.indexOf(each) : each;
  return characters.map(digit).join('').replace('−', '-').replaceAll('’', "'").trim();
}

/**
 * @param {string} sign
 * @param {string | bigint} whole
 * @param {string} fraction
 */
function decimal(sign, whole, fraction) {
  const digits = fraction.replace(/0+$/, '');
  return `${sign === '-' ? '-' : ''}${BigInt(whole)}${digits && `.${digits}`}`;
}

/**
 * @param {string} text
 * @param {boolean} inMilliseconds
 */
function readTime(text, inMilliseconds) {
  const [, sign, hours = '0', minutes = '0', seconds, fraction = ''] = CLOCK.exec(text) ?? [];
  if (!seconds) throw new Error(`Write a time such as 1:${(23.456).toLocaleString()}.`);
  const whole = BigInt(hours) * 3600n + BigInt(minutes) * 60n + BigInt(seconds);
  // Digits alone are in the board's own unit.
  if (!inMilliseconds || /^[+-]?\d+$/.test(text)) return decimal(sign, whole, fraction);
  return decimal(sign, whole + fraction.padEnd(3, '0').slice(0, 3), fraction.slice(3));
}

/**
 * @param {string} text
 * @param {Hints} hints
 */
function readNumber(text, { format, currency = 'USD', unit }) {
  // In some languages money has other separators than plain numbers.
  const isMoney = format === 'money' && /^[a-z]{3}$/i.test(currency);
  const style = new Intl.NumberFormat(undefined, {
    ...(isMoney && { style: 'currency', currency }),
    minimumFractionDigits: 2,
  });
  const parts = new Map(style.formatToParts(1234567.5).map(({ type, value }) => [type, plainText(value)]));
  let bare = text;
  for (const word of [isMoney && currency.toUpperCase(), parts.get('currency'), unit]) {
    if (word && typeof word === 'string') bare = bare.replace(word, '').trim();
  }

  // Separators must stand where thousands do. Otherwise `12,50` in English would be read as 1250.
  const separator = `[ ${parts.get('group') ?? ''}]`;
  const grouped = `[1-9]\\d{0,2}(?:${separator}\\d{2,3})*${separator}\\d{3}`;
  const number = new RegExp(`^([+-]?) *(${grouped}|\\d*)(?:[${parts.get('decimal')}](\\d+))?$`);
  const [, sign, whole = '', fraction = ''] = number.exec(bare) ?? [];
  if (!whole && !fraction) throw new Error(`Write a number such as ${style.format(12345.6)}.`);
  return decimal(sign, whole.replace(/\D/g, ''), fraction);
}

/**
 * @param {string} left
 * @param {string} right
 */
export function subtract(left, right) {
  const [minuend, subtrahend] = [left, right].map((score) => {
    const [whole, fraction = ''] = score.split('.');
    return BigInt(whole + fraction.padEnd(MOST_PLACES, '0'));
  });
  const [, sign, units] = /(-?)(\d+)/.exec(String(minuend - subtrahend)) ?? [];
  const digits = units.padStart(MOST_PLACES + 1, '0');
  return decimal(sign, digits.slice(0, -MOST_PLACES), digits.slice(-MOST_PLACES));
}
