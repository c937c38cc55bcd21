import { parseArgs } from 'node:util';

const USAGE = `Usage: benches/run [headline | breadth | fields | bulk | recovery | soak | isolation | scaling] [options]

  --only A,B          scenarios to run; a name that ends in * is a prefix
  --list              print the names of the mode's scenarios
  --size N            users on the main board, such as 1k, 1M or 10M (1M; fields and scaling 100k; bulk and isolation 1k)
  --board-size N      entries on each further board of breadth and fields (the size, at most 100k)
  --seconds N         length of a turn (headline 4, breadth 2, fields 0.2, soak 600, scaling 3);
                      isolation: the longest that a disturbance is watched (15)
  --scale F           bulk and isolation: the share of the full size, such as 0.05 (1)
  --hold N            scaling: seconds for which the snapshot is held before the turn (180)
  --no-relay          scaling: reach the stores directly
  --rounds N          headline and scaling: turns for each side (3)
  --connections N     HTTP connections (128)
  --sockets N         websockets (5000; 10000 where each watches its own user; soak 1000)
  --no-baseline       headline: Rankwire alone
  --embedded          Rankwire on SQLite and its in-process index
  --mariadb           Rankwire on MariaDB in place of PostgreSQL
  --cluster           Rankwire on a Redis Cluster of three shards
  --sql-seed          write the main board straight into PostgreSQL, which is quicker than the API
  --data DIR          keep the loaded data here, and use it again (default: load anew, then delete)
  --out FILE          write the results as JSON, and beside it the headline's chart
  --server-cpus LIST  cores of the server, Redis and PostgreSQL (0)
  --load-cpus LIST    cores of the load (1)

RANKWIRE_BIN and LOAD_BIN name a built server and load generator; unless both are set, cargo builds them.`;

const DEFAULT_SECONDS = { headline: 4, breadth: 2, fields: 0.2, bulk: 0, recovery: 0, soak: 600, isolation: 15, scaling: 3 };
const DEFAULT_SIZES = { fields: 1e5, bulk: 1e3, isolation: 1e3, scaling: 1e5 };
const TEXT_OPTIONS = 'only size board-size scale hold seconds rounds connections sockets data out server-cpus load-cpus';
const FLAGS = 'list no-baseline no-relay embedded mariadb cluster sql-seed help';

/** @param {string | undefined} text such as `2.5`, `10k` or `1M` */
function number(text) {
  if (text === undefined) return undefined;
  const value = Number(text.replace(/k$/i, 'e3').replace(/m$/i, 'e6'));
  if (!(value > 0)) throw new Error(`${text} is not a positive number`);
  return value;
}

/** @typedef {ReturnType<typeof readOptions>} Options */

/** Reads the command line. */
export function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: Object.fromEntries([
      ...TEXT_OPTIONS.split(' ').map((name) => [name, { type: 'string' }]),
      ...FLAGS.split(' ').map((name) => [name, { type: 'boolean' }]),
    ]),
  });
  const [mode = 'headline'] = positionals;
  if (values.help || !(mode in DEFAULT_SECONDS)) {
    console.log(USAGE);
    process.exit(values.help ? 0 : 2);
  }
  const size = number(values.size) ?? DEFAULT_SIZES[mode] ?? 1e6;
  const hasOtherStores = values.embedded || values.mariadb || values.cluster;
  if (hasOtherStores && ['bulk', 'isolation', 'scaling'].includes(mode)) throw new Error(`${mode} needs PostgreSQL and Redis`);
  if (size < 1000) throw new Error('the size must be at least 1k');
  return {
    mode,
    only: values.only?.split(','),
    list: Boolean(values.list),
    size,
    boardSize: Math.min(size, number(values['board-size']) ?? 1e5),
    scale: number(values.scale) ?? 1,
    hold: number(values.hold) ?? 180,
    relay: mode === 'scaling' && !values['no-relay'],
    seconds: number(values.seconds) ?? DEFAULT_SECONDS[mode],
    rounds: number(values.rounds) ?? 3,
    connections: number(values.connections) ?? 128,
    sockets: number(values.sockets),
    baseline: mode === 'headline' && !values['no-baseline'],
    embedded: Boolean(values.embedded),
    mariadb: Boolean(values.mariadb),
    cluster: Boolean(values.cluster),
    sqlSeed: Boolean(values['sql-seed']),
    data: values.data,
    out: values.out,
    serverCpus: values['server-cpus'] ?? '0',
    loadCpus: values['load-cpus'] ?? '1',
  };
}

/**
 * The scenarios that `--only` picks, in their own order.
 * @template {{name: string, needsStores?: boolean}} Scenario
 * @param {Scenario[]} scenarios
 * @param {Options} options
 */
export function pick(scenarios, { only = ['*'], embedded }) {
  const matches = (pattern, name) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern);
  const unknown = only.find((pattern) => !scenarios.some(({ name }) => matches(pattern, name)));
  if (unknown) throw new Error(`no scenario is called ${unknown}; see --list`);
  return scenarios.filter(
    ({ name, needsStores }) => !(embedded && needsStores) && only.some((pattern) => matches(pattern, name)),
  );
}
