// The checker must object to each kind of broken promise, or a clean fault run would prove nothing.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fingerprint } from './boards.js';
import { check } from './checker.js';
import { PROMISED } from './scenario.js';

const [ANN, BOB] = ['player-0', 'player-1'];

function page(...rows) {
  const nodes = rows.map(([id, score], n) => ({ rank: n + 1, score, user: { id, name: id } }));
  return fingerprint({ totalCount: 3000 + rows.length, nodes });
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

/** Ann gets 5, Bob ties with her, then one batch gives Bob 1 and Ann 2. */
function soundHistory() {
  return {
    writes: [write(100, ['a', ANN, 5, 5]), write(200, ['b', BOB, 5, 5]), write(300, ['c', BOB, 1, 6], ['d', ANN, 2, 7])],
    sightings: [read(250, page([ANN, 5], [BOB, 5])), read(400, page([ANN, 7], [BOB, 6]), { settled: true })],
    ledgers: { points: ['a', 'b', 'c', 'd'].map((tag, n) => ({ id: `${n + 1}`, tag })), laps: [], recent: [] },
    feeds: [{ board: 'points', ids: ['1', '2', '3', '4'] }],
    faults: [],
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
