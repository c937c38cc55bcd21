// Judges each final ranking against the writes: it holds those that were acknowledged for its season, and no other.
import { isDeepStrictEqual } from 'node:util';
import { FINAL_AFTER_MS, PRIZES, SEASONAL } from './boards.js';
import { CLOCK_SLACK_MS } from './check-window.js';
import { firstFinalRead } from './season.js';

/** @typedef {import('./season-writers.js').Increment} Increment */

const microseconds = (time) => Number(Temporal.Instant.from(time).epochNanoseconds / 1000n);

/**
 * @param {import('./checker.js').History} history
 * @param {import('./checker.js').Judge['object']} object
 */
export function checkResults({ periods: { seasons, increments }, ledgers }, object) {
  const events = Map.groupBy(ledgers[SEASONAL.id].filter(({ kind }) => kind === 'INCREMENT'), ({ tag }) => tag);
  for (const increment of increments) checkStored(increment, events.get(increment.tag)?.length ?? 0, object);

  const ends = seasons.map(({ period }) => microseconds(period.endsAt));
  const bySeason = Map.groupBy(increments, ({ at, tag }) => {
    // Of an undated write, only the ledger knows the time.
    const time = at ?? events.get(tag)?.[0].at;
    const instant = time ? microseconds(time) : Infinity;
    return ends.findIndex((end) => instant < end);
  });
  // The run ends a season after its last write.
  for (const { tag, outcome, startedAt } of bySeason.get(-1) ?? []) {
    if (outcome === 'acknowledged') object('missing', `${tag} is in no season that has ended`, startedAt);
  }

  for (const [place, season] of seasons.entries()) {
    const previous = seasons[place - 1];
    if (previous && previous.period.endsAt !== season.period.startsAt) {
      object('doubled', `season ${season.number} does not start where the one before it ended`, season.endRequestedAt);
    }
    const own = bySeason.get(place) ?? [];
    for (const increment of own) checkTiming(increment, season, previous, object);
    if (!firstFinalRead(season)) continue;
    checkScores(season, own, object);
    checkPlaces(season, object);
  }
}

/** @param {Increment} increment */
function checkStored({ tag, outcome, failures, startedAt }, times, object) {
  if (times > 1) object('doubled', `${tag} is in the ledger of ${SEASONAL.id} ${times} times`, startedAt);
  if (times === 0 && outcome === 'acknowledged') object('lost', `${tag} is not in the ledger of ${SEASONAL.id}`, startedAt);
  if (times > 0 && outcome === 'refused') object('invented', `${tag} was stored, though answered: ${[...failures, 'PERIOD_FINAL'].join(', ')}`, startedAt);
}

/**
 * The season of an undated write was under way while it was, and no write is refused before its season is due.
 * @param {Increment} increment
 */
function checkTiming({ tag, at, outcome, startedAt, answeredAt }, season, previous, object) {
  if (!at && (startedAt > season.endAcknowledgedAt || answeredAt < previous?.endRequestedAt)) {
    object('missing', `${tag} went to season ${season.number}, which was not under way`, startedAt);
  }
  if (outcome === 'refused' && answeredAt < season.endRequestedAt + FINAL_AFTER_MS - CLOCK_SLACK_MS) {
    object('surprise', `${tag} was PERIOD_FINAL before season ${season.number} was due`, startedAt);
  }
}

/** @param {Increment[]} increments those of the season */
function checkScores(season, increments, object) {
  const { ranking, endedAt } = firstFinalRead(season);
  const scores = new Map(ranking.entries.map(({ user, score }) => [user.id, score]));
  for (const userId of new Set([...scores.keys(), ...increments.map((each) => each.userId)])) {
    const sumOf = (outcome) => increments.filter((each) => each.userId === userId && each.outcome === outcome).reduce((sum, { value }) => sum + value, 0);
    const score = scores.get(userId) ?? 0;
    const acknowledged = sumOf('acknowledged');
    const unanswered = sumOf(undefined);
    const detail = `${userId} has ${score} in season ${season.number}, with ${acknowledged} acknowledged and ${sumOf('refused')} refused`;
    if (score < acknowledged) object('missing', detail, endedAt);
    if (score > acknowledged + unanswered) object('excess', detail, endedAt);
  }
}

/** The order, ranks and prizes follow from the scores. */
function checkPlaces(season, object) {
  const { ranking, endedAt } = firstFinalRead(season);
  const entries = ranking.entries
    .toSorted((a, b) => b.score - a.score)
    .map((entry) => {
      const rank = 1 + ranking.entries.filter(({ score }) => score > entry.score).length;
      return { ...entry, rank, prize: PRIZES.find(({ upToRank }) => rank <= upToRank)?.value ?? null };
    });
  const entryCount = new Set(entries.map(({ user }) => user.id)).size;
  if (!isDeepStrictEqual(ranking, { period: season.period, entryCount, entries })) {
    object('misranked', `season ${season.number} ended as ${JSON.stringify(ranking)}`, endedAt);
  }
}
