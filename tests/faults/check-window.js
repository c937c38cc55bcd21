// Judges the reads of a short rolling window. An increment's time lies between its start and its acknowledgement,
// which bounds each score from both sides: one that leaves twice breaks the lower bound, and one that stays, the upper.
import { BRIEF, BRIEF_WINDOW_MS } from './boards.js';

/** The server's clock follows the database's, which it hears of a round trip late. */
export const CLOCK_SLACK_MS = 50;

const sum = (increments) => increments.reduce((total, { value }) => total + value, 0);

/**
 * @param {import('./checker.js').History} history
 * @param {import('./checker.js').Limits} limits
 * @param {import('./checker.js').Judge} judge
 */
export function checkWindow({ rolling, faults }, limits, { object, allowedLag }) {
  for (const userId of BRIEF.users) {
    const increments = rolling.increments.filter((increment) => increment.userId === userId);
    for (const read of rolling.reads) {
      const { scores, startedAt, endedAt, settled } = read;
      const score = scores[userId] ?? 0;
      if (settled && userId in scores) object('overstayed', `${userId} still had ${score} in the end`);

      const seenBy = startedAt - allowedLag(read);
      const surelyInside = (each) => each.acknowledgedAt < seenBy && each.startedAt + BRIEF_WINDOW_MS > endedAt + CLOCK_SLACK_MS;
      const least = sum(increments.filter(surelyInside));
      if (score < least) object('leftEarly', `${userId} had ${score}, with ${least} still inside`, endedAt);

      // A fault may hold expiry up, so the time that it is allowed counts from the recovery.
      const dueBy = startedAt - limits.expiry;
      const disturbed = faults.some((fault) => fault.startedAt <= endedAt && fault.recoveredAt >= dueBy);
      const maybeInside = (each) => each.startedAt <= endedAt && (disturbed || each.acknowledgedAt + BRIEF_WINDOW_MS >= dueBy);
      const most = sum(increments.filter(maybeInside));
      if (score > most) object('overstayed', `${userId} had ${score}, with at most ${most} inside`, endedAt);
    }
  }
}
