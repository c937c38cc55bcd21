// Faults that kill the nodes in the middle of a background job, and what must hold once another has finished it.
import { isDeepStrictEqual } from 'node:util';
import { eventually } from '../support/process.js';
import { sql } from '../support/sql.js';
import { outcomeOf } from './watchers.js';

const HOURS = 1000;
/** Thousands of events to delete. A job that ends before the kill is given more. */
const SIZES = [3, 8, 20, 50];
const WITNESS_SCORE = 7;
const SETTINGS = '{ segmentBy: ["region"], windows: [{ key: "all" }, { key: "hour", every: HOUR }] }';
const IN_THE_EAST = { name: 'Someone', attributes: [{ name: 'region', value: 'east' }] };

/**
 * @typedef {object} Job one that was killed midway
 * @property {string} name
 * @property {string} board
 * @property {Record<string, unknown>} expected
 * @property {() => Promise<Record<string, unknown>>} inspect
 * @property {Record<string, unknown>} [found] at the end of the run
 *
 * @typedef {object} Subject a board with a user who has many entries and events, and a witness who has one score
 * @property {string} board
 * @property {string} incarnation
 * @property {string} userId
 */

const count = async (rig, rows) => Number(await sql(rig.databaseUrl, `SELECT count(*) FROM ${rows}`));

/** A keyed increment, for `Writers.persist`. */
function scoring(board, userId, value, key, times = [undefined]) {
  const changes = times.map((at) => ({ board, userId, value, options: { at, user: IN_THE_EAST } }));
  const query = 'mutation($changes: [ScoreChange!]!, $key: String) { result: applyScores(changes: $changes, idempotencyKey: $key) { changed } }';
  return [query, { changes, key: `${board}-${key}` }];
}

let subjects = 0;

/** @returns {Promise<Subject>} */
async function seed({ rig, node, writers }, size) {
  const board = `job-${subjects++}`;
  const userId = `veteran-of-${board}`;
  await node.query(`mutation { createBoard(id: "${board}", settings: ${SETTINGS}) { id } }`);
  const hours = Array.from({ length: HOURS }, (_, n) => new Date(Date.now() - n * 3_600_000).toISOString());
  for (let n = 0; n < size; n++) await writers.persist(scoring(board, userId, 1, n, hours));
  await writers.persist(scoring(board, `witness-of-${board}`, WITNESS_SCORE, 'witness'));
  // Puts the totals in the index, where they have to be corrected too.
  await totalsOf(writers, board);
  const incarnation = await sql(rig.databaseUrl, `SELECT incarnation FROM rankwire_boards WHERE id = '${board}'`);
  return { board, incarnation, userId };
}

async function totalsOf(writers, board, scope = '{}') {
  const query = `{ result: topSegments(board: "${board}", attribute: "region", scope: ${scope}) { nodes { score memberCount } } }`;
  return (await writers.read([query]))?.result.nodes;
}

/**
 * @param {string} name
 * @param {object} job
 * @param {(subject: Subject) => string} job.mutation starts it
 * @param {(scene: import('./faults.js').Scene, subject: Subject) => Pick<Job, 'expected' | 'inspect'>} job.afterwards
 * @returns {import('./faults.js').Fault}
 */
function jobFault(name, { mutation, afterwards }) {
  return {
    name,
    async strike(scene) {
      const { rig, node, history } = scene;
      for (const size of SIZES) {
        const subject = await seed(scene, size);
        const eventsLeft = () => count(rig, `rankwire_events WHERE board = ${subject.incarnation} AND user_id = '${subject.userId}'`);
        // The answer may wait for the job's end, and is then lost with the node.
        node.query(`mutation { ${mutation(subject)} }`).catch((error) => outcomeOf(error, history));
        await eventually(async () => (await eventsLeft()) < size * HOURS, { interval: 0 });
        // Any node may have taken the job, so all of them die.
        await Promise.all(rig.nodes.map((each) => each.kill()));
        const midway = (await eventsLeft()) > 0;
        await Promise.all(rig.nodes.map((each) => each.start()));
        if (!midway) continue;
        history.jobs.push({ name, board: subject.board, ...afterwards(scene, subject) });
        return;
      }
      throw new Error(`the job always ended before the kill: ${name}`);
    },
  };
}

export const JOB_FAULTS = [
  jobFault('kill the nodes during an erasure', {
    mutation: ({ userId }) => `removeUser(id: "${userId}")`,
    afterwards({ rig, writers }, { board, incarnation, userId }) {
      // The id is taken again as soon as the server allows. The rest of the erasure must spare the newcomer.
      writers.underWay(() => writers.persist(scoring('default', userId, 1, `return-of-${userId}`)));
      const theirs = `board = ${incarnation} AND user_id = '${userId}'`;
      return {
        expected: { entries: 0, events: 0, totals: [{ score: WITNESS_SCORE, memberCount: 1 }], pastTotals: [], segments: 2, newcomer: [1, 1] },
        inspect: async () => ({
          entries: await count(rig, `rankwire_entries WHERE ${theirs}`),
          events: await count(rig, `rankwire_events WHERE ${theirs}`),
          totals: await totalsOf(writers, board),
          pastTotals: await totalsOf(writers, board, `{ window: "hour", periodsAgo: ${HOURS / 2} }`),
          // The witness counts in all time, and in one hour.
          segments: await count(rig, `rankwire_totals WHERE board = ${incarnation} AND (members <> 0 OR total <> '0')`),
          newcomer: [
            await count(rig, `rankwire_entries WHERE board <> ${incarnation} AND user_id = '${userId}'`),
            await count(rig, `rankwire_events WHERE board <> ${incarnation} AND user_id = '${userId}'`),
          ],
        }),
      };
    },
  }),
  jobFault('kill the nodes during the purge of a cleared board', {
    mutation: ({ board }) => `clearBoard(id: "${board}") { id }`,
    afterwards({ rig, writers }, { board, incarnation, userId }) {
      // The rest of the purge must spare what is written after the clearing.
      writers.persist(scoring(board, userId, 1, 'after-the-clearing'));
      return {
        expected: { entries: 0, events: 0, segments: 0, totals: [{ score: 1, memberCount: 1 }] },
        inspect: async () => ({
          entries: await count(rig, `rankwire_entries WHERE board = ${incarnation}`),
          events: await count(rig, `rankwire_events WHERE board = ${incarnation}`),
          segments: await count(rig, `rankwire_totals WHERE board = ${incarnation}`),
          totals: await totalsOf(writers, board),
        }),
      };
    },
  }),
];

/**
 * Gives each job time to be taken over and finished, and records what it left for the checker.
 * @param {Job[]} jobs
 */
export async function inspectJobs(jobs) {
  for (const job of jobs) {
    const isDone = async () => isDeepStrictEqual((job.found = await job.inspect()), job.expected);
    await eventually(isDone, { interval: 250 }).catch((error) => (job.found ??= { error: error.message }));
  }
}
