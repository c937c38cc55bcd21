// Judges the history of a fault run. It does no I/O, so that its own tests can hand it a doctored one.
import { isDeepStrictEqual } from 'node:util';
import { BOARDS, CONTENDED, VIEWS, fingerprint } from './boards.js';
import { checkAnnouncements } from './check-announcements.js';
import { checkClaims } from './check-claims.js';
import { checkFinality } from './check-finality.js';
import { checkNames } from './check-names.js';
import { checkResults } from './check-results.js';
import { checkWindow } from './check-window.js';
import { Model } from './model.js';

/**
 * Times are milliseconds on the clock of the process that made the run.
 *
 * @typedef {object} Write
 * @property {import('./model.js').Change[]} changes
 * @property {number} startedAt
 * @property {number} acknowledgedAt Infinity if it never was
 * @property {string[]} failures the outcome of each attempt before the last
 * @property {{ score: number, replayed: boolean }[]} [updates] the acknowledgement of a score write
 * @property {boolean} [doomed] one of its changes is invalid, so none may be stored
 *
 * @typedef {object} Sighting a page that a reader or a subscriber got
 * @property {string} view
 * @property {string} by
 * @property {string} page its fingerprint
 * @property {number} [startedAt] it must show what was acknowledged before this; a live message has none
 * @property {number} endedAt
 * @property {boolean} [settled] a live query's last message, once the writers had stopped
 *
 * @typedef {object} History
 * @property {Write[]} writes in the order in which they started
 * @property {Sighting[]} sightings
 * @property {Record<string, { id: string, tag: string, kind: string, at: string }[]>} ledgers
 *   of the contended boards and the seasonal one, read at the end
 * @property {{ board: string, ids: string[] }[]} feeds
 * @property {{ name: string, mayLag: boolean, startedAt: number, endedAt: number, recoveredAt: number }[]} faults
 * @property {Record<string, number>} lanes of the boards, by id
 * @property {import('./renames.js').Race[]} races
 * @property {import('./rolling.js').RollingHistory} rolling
 * @property {import('./periods.js').PeriodsHistory} periods
 * @property {import('./jobs.js').Job[]} jobs
 * @property {string[]} rebuilds the board of each that ran to its end
 * @property {string[]} surprises errors that the API does not allow for, and the like
 *
 * @typedef {{ lag: number, expiry: number, recovery: number }} Limits
 *
 * @typedef {object} Judge
 * @property {(kind: keyof KINDS, detail: string, time?: number) => void} object records a problem
 * @property {(read: { startedAt?: number, endedAt: number, settled?: boolean }) => number} allowedLag
 */

export const KINDS = {
  lost: 'acknowledged writes lost',
  doubled: 'writes counted twice',
  invented: 'writes that were refused or never made, yet stored',
  torn: 'batches stored in part',
  wrongScore: 'acknowledgements with a wrong score',
  phantom: 'rankings that never existed',
  stale: 'reads older than the promise allows',
  diverged: 'live queries that ended off the truth',
  feed: 'event feeds with a gap, a repeat or a swap',
  name: 'rankings with an outdated name',
  leftEarly: 'rolling scores that were too low',
  overstayed: 'rolling scores that were too high',
  neverFinal: 'ended seasons that never became final',
  finalChanged: 'final rankings that changed',
  missing: 'final scores that lack an acknowledged write',
  excess: 'final scores with a refused or repeated write',
  misranked: 'final rankings with a wrong rank, prize or period',
  unannounced: 'final seasons that were not announced',
  misannounced: 'announcements with a second id or another result',
  claimedTwice: 'prizes claimed twice',
  unclaimed: 'prizes that their claimers did not get',
  unfinished: 'killed jobs that left something wrong',
  untested: 'cases that the run failed to set up',
  slow: 'recoveries over the limit',
  surprise: 'unexpected errors',
};

/**
 * @param {History} history
 * @param {Limits} limits
 * @returns {{ problems: { kind: keyof KINDS, detail: string }[], longestLag: number }}
 */
export function check(history, limits) {
  const problems = history.surprises.map((detail) => ({ kind: 'surprise', detail }));
  const faultAt = (time) => history.faults.findLast(({ startedAt }) => startedAt <= time);
  const object = (kind, detail, time) => {
    const fault = faultAt(time);
    problems.push({ kind, detail: fault ? `${detail} (${Math.round(time - fault.startedAt)} ms into: ${fault.name})` : detail });
  };
  const allowedLag = ({ startedAt, endedAt, settled }) => {
    const fault = faultAt(endedAt);
    return !settled && fault?.mayLag && startedAt <= fault.recoveredAt ? limits.lag : 0;
  };
  let longestLag = 0;

  for (const board of BOARDS) {
    const commits = CONTENDED.includes(board) ? commitsInLedger(board, history, object) : commitsInTurn(board, history);
    const timeline = new Timeline(board, commits, object);
    for (const sighting of history.sightings.filter(({ view }) => timeline.covers(view))) {
      const { view, by, page, endedAt, settled } = sighting;
      const lag = timeline.lagOf(sighting);
      if (lag === undefined) {
        object('phantom', `${by} saw a ${view} that never existed: ${page}`, endedAt);
      } else if (lag > 0) {
        if (lag > allowedLag(sighting)) object(settled ? 'diverged' : 'stale', `${by} saw the ${view} ${Math.ceil(lag)} ms late`, endedAt);
        longestLag = Math.max(longestLag, lag);
      }
    }
  }

  for (const { changes, failures, updates, startedAt } of history.writes) {
    if (updates?.[0].replayed && failures.every((code) => code === 'UNAVAILABLE')) {
      object('invented', `${changes[0].tag} was stored by an attempt that answered UNAVAILABLE`, startedAt);
    }
  }
  checkBatches(history, object);
  checkNames(history.races, { object, allowedLag });
  checkWindow(history, limits, { object, allowedLag });
  checkFinality(history.periods, { object, allowedLag });
  checkResults(history, object);
  checkAnnouncements(history.periods, object);
  checkClaims(history.periods, object);
  for (const { name, expected, found } of history.jobs) {
    if (!isDeepStrictEqual(found, expected)) object('unfinished', `${JSON.stringify(found)}, not ${JSON.stringify(expected)}, after: ${name}`);
  }
  for (const { board, ids } of history.feeds) {
    const ledger = history.ledgers[board];
    const wrong = ledger.findIndex(({ id }, n) => id !== ids[n]);
    if (wrong >= 0) object('feed', `a feed of ${board} had ${ids[wrong] ?? 'nothing'} in the place of ${ledger[wrong].id}`);
    else if (ids.length > ledger.length) object('feed', `a feed of ${board} went on past the ledger`);
  }
  for (const { name, endedAt, recoveredAt } of history.faults) {
    if (recoveredAt - endedAt > limits.recovery) object('slow', `${Math.round(recoveredAt - endedAt)} ms after: ${name}`);
  }
  return { problems, longestLag };
}

/** A batch is in the ledgers of all its boards or of none, though each of them has a lock of its own. */
function checkBatches({ writes, ledgers, lanes }, object) {
  if (new Set(CONTENDED.map(({ id }) => lanes[id])).size < 2) object('untested', 'no batch crossed lanes: the boards share one');
  const tags = new Set(Object.values(ledgers).flatMap((ledger) => ledger.map(({ tag }) => tag)));
  for (const { changes, doomed, failures, acknowledgedAt, startedAt } of writes) {
    const stored = changes.filter(({ tag }) => tag && tags.has(tag)).length;
    if (stored === 0) continue;
    if (stored < changes.length) object('torn', `${stored} of ${changes.length} changes were stored with ${changes[0].tag}`, startedAt);
    const refused = acknowledgedAt === Infinity && failures.every((code) => code === 'UNAVAILABLE');
    if (doomed || refused) object('invented', `${changes[0].tag} was refused, yet stored`, startedAt);
  }
}

/** @typedef {{ write: Write, changes: import('./model.js').Change[] }} Commit one write's part on one board */

/** @returns {Commit[]} */
function commitsInTurn(board, { writes }) {
  return writes.filter(({ changes }) => changes[0].board === board.id).map((write) => ({ write, changes: write.changes }));
}

/**
 * Takes only the order from the ledger: the values are those that the writers sent.
 * @returns {Commit[]}
 */
function commitsInLedger(board, { writes, ledgers }, object) {
  const sent = new Map();
  for (const write of writes) {
    for (const change of write.changes) if (change.board === board.id) sent.set(change.tag, { write, change, stored: 0 });
  }
  const commits = [];
  for (const { id, tag } of ledgers[board.id]) {
    const found = sent.get(tag);
    if (!found) {
      object('invented', `nobody sent event ${id} of ${board.id}`);
      continue;
    }
    found.stored += 1;
    // The model has no such user. `checkBatches` objects.
    if (found.write.doomed) continue;
    if (commits.at(-1)?.write !== found.write) commits.push({ write: found.write, changes: [] });
    commits.at(-1).changes.push(found.change);
  }
  for (const [tag, { write, stored }] of sent) {
    if (stored > 1) object('doubled', `${tag} is in the ledger of ${board.id} ${stored} times`, write.startedAt);
    if (stored === 0 && write.acknowledgedAt < Infinity) object('lost', `${tag} is not in the ledger of ${board.id}`, write.startedAt);
  }
  return commits;
}

/** Every page that a board's views have truly shown, and after which commits. */
class Timeline {
  /** @type {Map<string, Map<string, number[]>>} view, then fingerprint, then places in `commits` */
  #pages = new Map();

  /** @param {Commit[]} commits */
  constructor(board, commits, object) {
    const views = VIEWS.filter((view) => view.board === board);
    for (const { name } of views) this.#pages.set(name, new Map());
    const model = new Model(board);
    commits.forEach(({ write, changes }, place) => {
      for (const change of changes) {
        const score = model.apply(change);
        const update = write.updates?.[write.changes.indexOf(change)];
        if (update && update.score !== score) object('wrongScore', `${change.tag} gave ${update.score}, not ${score}`, write.startedAt);
      }
      for (const { name, expected } of views) {
        const pages = this.#pages.get(name);
        const page = fingerprint(expected(model));
        if (!pages.has(page)) pages.set(page, []);
        pages.get(page).push(place);
      }
    });

    this.commits = commits;
    /** For each place, when the first of the commits from there on was acknowledged. */
    this.firstAcknowledged = Array(commits.length + 1).fill(Infinity);
    for (let place = commits.length - 1; place >= 0; place--) {
      this.firstAcknowledged[place] = Math.min(commits[place].write.acknowledgedAt, this.firstAcknowledged[place + 1]);
    }
  }

  covers(view) {
    return this.#pages.has(view);
  }

  /**
   * For how long the page had been out of date when its read started; undefined if it never existed.
   * @param {Sighting} sighting
   */
  lagOf({ view, page, startedAt = 0, endedAt }) {
    const place = this.#pages.get(view).get(page)?.findLast((n) => this.commits[n].write.startedAt <= endedAt);
    return place === undefined ? undefined : Math.max(0, startedAt - this.firstAcknowledged[place + 1]);
  }
}
