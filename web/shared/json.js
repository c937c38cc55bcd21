// JSON whose long numbers keep every digit. A double holds only 15 for certain.

/**
 * A number that a double would round. `JSON.stringify` writes it as it was read.
 * @typedef {{ rawJSON: string }} LongNumber
 * @typedef {number | LongNumber} ExactNumber
 */

const SAFE_DIGITS = 15;

/** @param {string} text */
export function parseJson(text) {
  /** @type {(key: string, value: unknown, context?: any) => unknown} */
  const keepDigits = (_, value, { source }) => {
    const isRounded = typeof value === 'number' && source.length > SAFE_DIGITS && String(value) !== source;
    return isRounded ? /** @type {any} */ (JSON).rawJSON(source) : value;
  };
  return JSON.parse(text, keepDigits);
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export function isJsonObject(value) {
  return value != null && Object.getPrototypeOf(value) === Object.prototype;
}

/**
 * @param {unknown} left
 * @param {unknown} right
 */
export function sameJson(left, right) {
  return JSON.stringify(left) === JSON.stringify(right);
}
