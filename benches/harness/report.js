// Markdown tables.

/** Progress goes to stderr, so that stdout is the report alone. */
export const say = (text) => console.error(text);

/** Three significant digits: the measurements hold no more. */
export function figure(value) {
  if (typeof value !== 'number') return value ?? '';
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

const line = (cells) => `| ${cells.join(' | ')} |`;

/**
 * Prints a table's head, and gives a function that prints a row.
 * @param {Record<string, string>} columns titles, by the field of a row that they show
 */
export function table(columns) {
  const titles = Object.values(columns);
  console.log(`\n${line(titles)}\n${line(titles.map(() => '---'))}`);
  return (row) => console.log(line(Object.keys(columns).map((field) => figure(row[field]))));
}

/** The columns for a result of `sendRequests`. */
export const LOAD_COLUMNS = {
  perSecond: 'Requests/s',
  p50: 'p50 ms',
  p99: 'p99 ms',
  serverCpu: 'Server µs',
  redisCpu: 'Redis µs',
  sqlCpu: 'SQL µs',
  loadBusy: 'Load core %',
};

/**
 * Prints the head of a table of figures beside their goals, and gives a function that prints a row.
 * @returns {(row: Finding) => void}
 */
export function goalTable() {
  const print = table({ what: 'Measure', value: 'Figure', goal: 'Goal', verdict: 'Met', note: 'Note' });
  return (row) => print({ ...row, verdict: verdict(row.met) });
}

/**
 * @typedef {object} Finding
 * @property {string} what
 * @property {number} [value]
 * @property {string} [goal]
 * @property {boolean} [met] omitted where the goal is no number
 * @property {string} [note]
 */

/** @param {boolean | undefined} met */
export function verdict(met) {
  if (met === undefined) return '';
  return met ? 'yes' : '**no**';
}

/** Stands for the row of a scenario that failed, so that it stops no other. */
export function failed(error) {
  process.exitCode = 1;
  return { note: `**failed**: ${error.message.replace(/\s+/g, ' ')}` };
}

/** The median of each field over several results. */
export function medians(results) {
  const median = (field) => {
    const values = results.map((result) => result[field]).sort((a, b) => a - b);
    return (values[Math.floor((values.length - 1) / 2)] + values[Math.floor(values.length / 2)]) / 2;
  };
  return Object.fromEntries(Object.keys(results[0]).map((field) => [field, median(field)]));
}
