// The checker must object to each kind of broken promise, or a clean fault run would prove nothing.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fingerprint } from './boards.js';
import { check } from './checker.js';
import { PROMISED } from './scenario.js';

const [ANN, BOB] = ['player-0', 'player-1'];

function page(...rows) {
  const nodes = rows.map(([id, score], n) => ({ rank: n + 1, score, user: { id, name: id } }));
  return fingerprint({ totalCount: 5000 + rows.length, nodes });
}

function write(startedAt, ...increments) {
  return {
    changes: increments.map(([tag, userId, value]) => ({ board: 'points', kind: 'INCREMENT', tag, userId, value })),
    updates: increments.map(([, , , score]) => ({ score, replayed: false })),
    failures: [],
    startedAt,
    acknowledgedAt: startedAt + 10,
  };
}

function read(startedAt, seen, details) {
  return { view: 'top of points', by: 'a reader', page: seen, startedAt, endedAt: startedAt + 5, ...details };
}

/** A batch over two boards that was sent once, and whose changes `stored` are in the ledgers. */
function unanswered(history, stored, details) {
  const changes = ['points', 'laps'].map((board) => ({ board, kind: 'INCREMENT', tag: board, userId: ANN, value: 1 }));
  history.writes.push({ changes, failures: ['no answer'], startedAt: 500, acknowledgedAt: Infinity, ...details });
  history.feeds = [];
  for (const board of stored) history.ledgers[board].push({ id: '5', tag: board });
}

function nameRead(history, startedAt, name, details) {
  history.races[0].reads.push({ board: 'chess', name, startedAt, endedAt: startedAt + 5, ...details });
}

function windowRead(history, startedAt, score, details) {
  history.rolling.reads.push({ scores: { 'sprinter-0': score }, startedAt, endedAt: startedAt + 5, ...details });
}

/** A user who is renamed from Old to New at 300, during their first write. */
function race() {
  const names = [
    { name: 'Old', startedAt: 100, acknowledgedAt: 110 },
    { name: 'New', startedAt: 300, acknowledgedAt: 310 },
  ];
  return { userId: 'racer-0', names, enteredAt: { chess: 305 }, reads: [{ board: 'chess', name: 'New', startedAt: 320, endedAt: 325 }] };
}

/** 3 is in the window from 100 to 1100, and 4 from 900 to 1900. */
function rollingHistory() {
  const increment = (startedAt, value) => ({ userId: 'sprinter-0', value, startedAt, acknowledgedAt: startedAt + 10 });
  return { increments: [increment(100, 3), increment(900, 4)], reads: [{ scores: {}, startedAt: 9000, endedAt: 9005, settled: true }] };
}

function job() {
  const outcome = { events: 0, totals: [{ score: 7, memberCount: 1 }] };
  return { name: 'an erasure', expected: outcome, found: structuredClone(outcome) };
}

const FIRST_SEASON = { startsAt: '1900-01-01T00:00:00Z', endsAt: '2027-01-01T00:00:01.000002Z' };
const SECOND_SEASON = { startsAt: FIRST_SEASON.endsAt, endsAt: '2027-01-01T00:00:03Z' };
const LAST_MOMENT = '2027-01-01T00:00:01.000001Z';

function finalRanking() {
  const entry = (rank, id, score, medal) => ({ rank, user: { id }, score, prize: { medal } });
  return { period: FIRST_SEASON, entryCount: 2, entries: [entry(1, 'rival-0', 8, 'gold'), entry(2, 'rival-1', 5, 'silver')] };
}

function seasonRead(startedAt, details) {
  return { by: 'node 1', isFinal: true, ranking: finalRanking(), startedAt, endedAt: startedAt + 5, ...details };
}

function seasonalIncrement(tag, userId, value, startedAt, details) {
  return { tag, userId, value, startedAt, answeredAt: startedAt + 10, failures: [], outcome: 'acknowledged', ...details };
}

const seasonalEvent = (tag) => ({ id: tag, tag, kind: 'INCREMENT', at: LAST_MOMENT });
const claim = (userId, key, claimedAt) => ({ userId, key, claimedAt, failures: [], answeredAt: 2200 });

function announcement(id, ranking = finalRanking()) {
  return { id, body: { type: 'period.final', data: { board: 'seasons', window: 'season', ...ranking } }, receivedAt: 2150 };
}

/** A season ends at 1000 and is final at 2100. It has an undated write and a late one, and refuses a third. An empty one follows. */
function periodsHistory() {
  const claims = [claim('rival-0', 'a', 'noon'), claim('rival-0', 'b'), claim('rival-0', 'a', 'noon'), claim('rival-1', 'c', 'noon')];
  const empty = { period: SECOND_SEASON, entryCount: 0, entries: [] };
  return {
    seasons: [
      { number: 1, period: FIRST_SEASON, endRequestedAt: 1000, endAcknowledgedAt: 1010, reads: [seasonRead(2100)], claims },
      { number: 2, period: { ...SECOND_SEASON }, endRequestedAt: 3000, endAcknowledgedAt: 3010, reads: [seasonRead(4100, { ranking: empty })], claims: [] },
    ],
    increments: [
      seasonalIncrement('undated', 'rival-0', 8, 500),
      seasonalIncrement('late', 'rival-1', 5, 1500, { at: LAST_MOMENT }),
      seasonalIncrement('too-late', 'rival-1', 2, 2000, { at: LAST_MOMENT, outcome: 'refused' }),
    ],
    corrections: [],
    announcements: [announcement('first'), announcement('second', empty)],
  };
}

const firstSeason = (history) => history.periods.seasons[0];
const finalEntries = (history) => firstSeason(history).reads[0].ranking.entries;

function acknowledgedInSeason(history, details) {
  history.periods.increments.push(seasonalIncrement('further', 'rival-1', 1, 900, details));
  history.ledgers.seasons.push(seasonalEvent('further'));
}

/** Ann gets 5, Bob ties with her, then one batch gives Bob 1 and Ann 2. */
function soundHistory() {
  return {
    writes: [write(100, ['a', ANN, 5, 5]), write(200, ['b', BOB, 5, 5]), write(300, ['c', BOB, 1, 6], ['d', ANN, 2, 7])],
    sightings: [read(250, page([ANN, 5], [BOB, 5])), read(400, page([ANN, 7], [BOB, 6]), { settled: true })],
    ledgers: {
      points: ['a', 'b', 'c', 'd'].map((tag, n) => ({ id: `${n + 1}`, tag })),
      laps: [],
      recent: [],
      seasons: ['undated', 'late'].map(seasonalEvent),
    },
    feeds: [{ board: 'points', ids: ['1', '2', '3', '4'] }],
    faults: [],
    lanes: { points: 1, laps: 2, recent: 3 },
    races: [race()],
    rolling: rollingHistory(),
    periods: periodsHistory(),
    jobs: [job()],
    surprises: [],
  };
}

function objections(doctor) {
  const history = soundHistory();
  doctor(history);
  return [...new Set(check(history, PROMISED).problems.map(({ kind }) => kind))];
}

const outage = { name: 'flush Redis', mayLag: true, startedAt: 290, endedAt: 295, recoveredAt: 5000 };
const tied = page([ANN, 5], [BOB, 5]);
const withoutWinner = { ...finalRanking(), entries: finalRanking().entries.slice(1) };

const ACCEPTED = {
  'a sound history': () => {},
  'a read that overlaps a write and misses it': (h) => h.sightings.push(read(305, tied)),
  'a short lag while Redis is out': (h) => h.faults.push(outage) && h.sightings.push(read(2000, tied)),
  'a replay after an unknown outcome': (h) => Object.assign(h.writes[0], { failures: ['OUTCOME_UNKNOWN'], updates: [{ score: 5, replayed: true }] }),
  'an unanswered batch that is stored whole': (h) => unanswered(h, ['points', 'laps']),
  'an unanswered batch that is not stored': (h) => unanswered(h, []),
  'an old name during the rename': (h) => nameRead(h, 306, 'Old'),
  'an old name for a moment while Redis is out': (h) => h.faults.push(outage) && nameRead(h, 2000, 'Old'),
  'an increment that leaves on time': (h) => windowRead(h, 1200, 4),
  'an increment that leaves a little late': (h) => windowRead(h, 3000, 7),
  'an increment that a fault holds up': (h) => h.faults.push(outage) && windowRead(h, 6000, 7),
  'a read that overlaps finality and misses it': (h) => firstSeason(h).reads.push(seasonRead(2102, { isFinal: false })),
  'a season that is not final for a moment while Redis is out': (h) => h.faults.push(outage) && firstSeason(h).reads.push(seasonRead(3000, { isFinal: false })),
  'an announcement that comes twice under one id': (h) => h.periods.announcements.push(announcement('first')),
  'a void of a write in a final season': (h) => h.ledgers.seasons.push({ ...seasonalEvent('late'), kind: 'VOID' }),
};

const REFUSED = {
  'a lost write': ['lost', (h) => h.writes.push(write(500, ['e', ANN, 1, 8]))],
  'a write counted twice': ['doubled', (h) => h.ledgers.points.push({ id: '5', tag: 'a' })],
  'an event that nobody sent': ['invented', (h) => h.ledgers.points.push({ id: '5', tag: 'z' })],
  'a write stored despite UNAVAILABLE': ['invented', (h) => Object.assign(h.writes[0], { failures: ['UNAVAILABLE'], updates: [{ score: 5, replayed: true }] })],
  'a wrong score in an acknowledgement': ['wrongScore', (h) => (h.writes[1].updates[0].score = 10)],
  'a tie in the wrong order': ['phantom', (h) => h.sightings.push(read(250, page([BOB, 5], [ANN, 5])))],
  'half of a batch': ['phantom', (h) => h.sightings.push(read(305, page([BOB, 6], [ANN, 5])))],
  'a half-loaded ranking': ['phantom', (h) => h.sightings.push(read(400, page([ANN, 7])))],
  'a ranking from the future': ['phantom', (h) => h.sightings.push(read(150, tied))],
  'a read that misses an acknowledged write': ['stale', (h) => h.sightings.push(read(311, tied))],
  'a long lag while Redis is out': ['stale', (h) => h.faults.push(outage) && h.sightings.push(read(2400, tied))],
  'a live query that stays behind': ['diverged', (h) => h.faults.push(outage) && h.sightings.push(read(400, tied, { settled: true }))],
  'a gap in a feed': ['feed', (h) => h.feeds[0].ids.splice(1, 1)],
  'a repeat in a feed': ['feed', (h) => h.feeds[0].ids.push('4')],
  'a feed out of order': ['feed', (h) => h.feeds[0].ids.reverse()],
  'a batch that is stored on one of its boards': ['torn', (h) => unanswered(h, ['laps'])],
  'an invalid batch that is stored': ['invented', (h) => unanswered(h, ['points', 'laps'], { doomed: true })],
  'a batch that is stored despite UNAVAILABLE': ['invented', (h) => unanswered(h, ['points', 'laps'], { failures: ['UNAVAILABLE'] })],
  'boards that all share a lane': ['untested', (h) => (h.lanes = { points: 1, laps: 1, recent: 1 })],
  'an old name after the rename': ['name', (h) => nameRead(h, 311, 'Old')],
  'an old name in the end': ['name', (h) => h.faults.push(outage) && nameRead(h, 400, 'Old', { settled: true })],
  'a name from the future': ['name', (h) => nameRead(h, 200, 'New')],
  'a first write that the rename lost': ['name', (h) => nameRead(h, 400, undefined)],
  'an increment that leaves early': ['leftEarly', (h) => windowRead(h, 1000, 4)],
  'an increment that leaves twice': ['leftEarly', (h) => windowRead(h, 1200, 1)],
  'an increment that leaves too late': ['overstayed', (h) => windowRead(h, 3200, 7)],
  'an increment that enters twice during a fault': ['overstayed', (h) => h.faults.push(outage) && windowRead(h, 1000, 11)],
  'an entry that never leaves the window': ['overstayed', (h) => windowRead(h, 9000, 0, { settled: true })],
  'a season that never becomes final': ['neverFinal', (h) => (firstSeason(h).reads[0].isFinal = false)],
  'a final ranking that loses an entry': ['finalChanged', (h) => firstSeason(h).reads.push(seasonRead(3000, { ranking: withoutWinner }))],
  'a final ranking that differs while Redis is out': ['finalChanged', (h) => h.faults.push(outage) && firstSeason(h).reads.push(seasonRead(2102, { ranking: withoutWinner }))],
  'a ranking that is no longer final': ['finalChanged', (h) => firstSeason(h).reads.push(seasonRead(2110, { isFinal: false }))],
  'a ranking that is not final in the end': ['finalChanged', (h) => h.faults.push(outage) && firstSeason(h).reads.push(seasonRead(3000, { isFinal: false, settled: true }))],
  'a result without an undated write': ['missing', (h) => acknowledgedInSeason(h)],
  'a result without a late write': ['missing', (h) => acknowledgedInSeason(h, { at: FIRST_SEASON.startsAt })],
  'a result without one of its users': ['missing', (h) => acknowledgedInSeason(h, { userId: 'rival-2' })],
  'an undated write in a season that had ended': ['missing', (h) => (h.periods.increments[0].startedAt = 1020)],
  'an undated write in a season that had not begun': ['missing', (h) => finalEntries(h).shift() && (h.ledgers.seasons[0].at = SECOND_SEASON.startsAt)],
  'a write that is in no season': ['missing', (h) => acknowledgedInSeason(h, { at: SECOND_SEASON.endsAt })],
  'a result with a refused write': ['excess', (h) => (finalEntries(h)[1].score += 2)],
  "a result with the next season's write": ['excess', (h) => (h.periods.increments[1].at = SECOND_SEASON.startsAt)],
  'a write stored despite PERIOD_FINAL': ['invented', (h) => h.ledgers.seasons.push(seasonalEvent('too-late'))],
  "a season's write that is not in the ledger": ['lost', (h) => h.ledgers.seasons.shift()],
  "a season's write that is in the ledger twice": ['doubled', (h) => h.ledgers.seasons.push(seasonalEvent('late'))],
  'a retry that ends a second season': ['doubled', (h) => (h.periods.seasons[1].period.startsAt = '2027-01-01T00:00:02Z')],
  'PERIOD_FINAL before the season is due': ['surprise', (h) => (h.periods.increments[2].answeredAt = 1900)],
  'a wrong final rank': ['misranked', (h) => (finalEntries(h)[1].rank = 1)],
  'a wrong prize': ['misranked', (h) => (finalEntries(h)[1].prize = null)],
  'a season that is not announced': ['unannounced', (h) => h.periods.announcements.shift()],
  'an empty season that is not announced': ['unannounced', (h) => h.periods.announcements.pop()],
  'a season announced under two ids': ['misannounced', (h) => h.periods.announcements.push(announcement('third'))],
  'two seasons announced under one id': ['misannounced', (h) => (h.periods.announcements[1].id = 'first')],
  'an announcement of another result': ['misannounced', (h) => (h.periods.announcements[0] = announcement('first', withoutWinner))],
  'an announcement of a season that nobody ended': ['misannounced', (h) => h.periods.seasons.pop()],
  'a prize granted to two keys': ['claimedTwice', (h) => firstSeason(h).claims.push(claim('rival-1', 'd', 'noon'))],
  'a prize granted anew to the same key': ['claimedTwice', (h) => firstSeason(h).claims.push(claim('rival-1', 'c', 'dusk'))],
  'a prize refused to every claimer': ['unclaimed', (h) => (firstSeason(h).claims[3].claimedAt = undefined)],
  "a prize refused to its winner's retry": ['unclaimed', (h) => firstSeason(h).claims.push(claim('rival-1', 'c'))],
  'rows that a killed job left behind': ['unfinished', (h) => (h.jobs[0].found.events = 500)],
  'a total that a killed job left wrong': ['unfinished', (h) => (h.jobs[0].found.totals[0].memberCount = 2)],
  'a slow recovery': ['slow', (h) => h.faults.push({ ...outage, recoveredAt: 5400 })],
};

for (const [name, doctor] of Object.entries(ACCEPTED)) {
  test(`the checker accepts ${name}`, () => assert.deepEqual(objections(doctor), []));
}

for (const [name, [kind, doctor]] of Object.entries(REFUSED)) {
  test(`the checker objects to ${name}`, () => {
    const kinds = objections(doctor);
    assert.ok(kinds.includes(kind), `it found: ${kinds}`);
  });
}
