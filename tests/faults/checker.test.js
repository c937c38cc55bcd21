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

/** Ann gets 5, Bob ties with her, then one batch gives Bob 1 and Ann 2. */
function soundHistory() {
  return {
    writes: [write(100, ['a', ANN, 5, 5]), write(200, ['b', BOB, 5, 5]), write(300, ['c', BOB, 1, 6], ['d', ANN, 2, 7])],
    sightings: [read(250, page([ANN, 5], [BOB, 5])), read(400, page([ANN, 7], [BOB, 6]), { settled: true })],
    ledgers: { points: ['a', 'b', 'c', 'd'].map((tag, n) => ({ id: `${n + 1}`, tag })), laps: [], recent: [] },
    feeds: [{ board: 'points', ids: ['1', '2', '3', '4'] }],
    faults: [],
    lanes: { points: 1, laps: 2, recent: 3 },
    races: [race()],
    rolling: rollingHistory(),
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
