// Everything that a widget says, and how a page's own words replace it.
import { numberFormat, usableLocale } from '../shared/format.js';

const ENGLISH = {
  leaderboard: 'Leaderboard',
  stage: '{id}',
  tier: '{name}',
  window: '{key}',
  totals: 'By {attribute}',
  averages: 'Average by {attribute}',
  opensIn: 'Opens in {time}',
  timeLeft: '{time} left',
  ended: 'Ended',
  final: 'Final',
  until: 'Until {date}',
  up: 'up {count}',
  down: 'down {count}',
  new: 'new',
  prize: 'Prize',
  promotion: 'Promotion zone',
  relegation: 'Relegation zone',
  members: { one: '{count} member', other: '{count} members' },
  ranked: '{count} ranked',
  loading: 'Loading',
  live: 'Live',
  reconnecting: 'Reconnecting…',
  empty: 'No scores yet',
  waiting: 'Score to join a group',
  offline: 'Can’t reach the leaderboard',
  refused: 'This leaderboard isn’t available',
  needsToken: 'It needs a valid token.',
  forbidden: 'This token may not read it.',
  reason: '{message}',
  rank: 'Rank',
  name: 'Name',
  score: 'Score',
  announcement: '{name}: rank {rank}',
};

/**
 * @typedef {keyof typeof ENGLISH} Word
 * @typedef {(word: Word, values?: Record<string, string | number>) => string} Say
 */

/**
 * Makes the function that gives each word, with its `{placeholders}` filled in.
 * @param {import("./feed.js").Options} options
 * @returns {Say}
 */
export function wordsFor({ words, locale }) {
  const own = parseWords(words);
  const numbers = numberFormat(locale);
  const ownPlurals = new Intl.PluralRules(usableLocale(locale));
  const englishPlurals = new Intl.PluralRules('en');
  return (word, values = {}) => {
    const count = Number(values.count);
    const text = formOf(own?.[word], ownPlurals, count) ?? formOf(ENGLISH[word], englishPlurals, count) ?? '';
    return text.replace(/\{(\w+)\}/g, (placeholder, name) => {
      const value = Object.hasOwn(values, name) ? values[name] : placeholder;
      return typeof value === 'number' ? numbers.format(value) : value;
    });
  };
}

/** @param {string} [json] */
function parseWords(json) {
  try {
    return JSON.parse(json || '{}');
  } catch (error) {
    console.warn('rankwire-board: `words` must be JSON.', error);
  }
}

/**
 * @param {any} word Text, or texts by plural category. Anything else counts as missing.
 * @param {Intl.PluralRules} plurals
 * @param {number} count
 * @returns {string | undefined}
 */
function formOf(word, plurals, count) {
  return [word, word?.[plurals.select(count)], word?.other].find((form) => typeof form === 'string');
}
