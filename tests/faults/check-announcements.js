// Judges the webhook's messages: each final season is announced at least once, under one id and with its result.
import { isDeepStrictEqual } from 'node:util';
import { SEASONAL } from './boards.js';
import { firstFinalRead } from './season.js';

/**
 * @param {import('./periods.js').PeriodsHistory} periods
 * @param {import('./checker.js').Judge['object']} object
 */
export function checkAnnouncements({ seasons, announcements }, object) {
  const byStart = Map.groupBy(announcements, ({ body }) => body.data.period?.startsAt);
  for (const season of seasons) {
    const own = byStart.get(season.period.startsAt) ?? [];
    byStart.delete(season.period.startsAt);
    const final = firstFinalRead(season);
    if (!final) continue;
    if (own.length === 0) object('unannounced', `season ${season.number} was not announced`, final.endedAt);
    const expected = { board: SEASONAL.id, window: SEASONAL.settings.windows[0].key, ...final.ranking };
    for (const { id, body, receivedAt } of own) {
      if (id !== own[0].id) object('misannounced', `season ${season.number} was announced as ${own[0].id} and as ${id}`, receivedAt);
      if (body.type !== 'period.final' || !isDeepStrictEqual(body.data, expected)) {
        object('misannounced', `season ${season.number} was announced as ${JSON.stringify(body)}`, receivedAt);
      }
    }
  }
  for (const [startsAt, [{ receivedAt }]] of byStart) {
    object('misannounced', `a season from ${startsAt} was announced, which nobody had ended`, receivedAt);
  }
  // A receiver drops a message whose id it knows.
  for (const [id, messages] of Map.groupBy(announcements, ({ id }) => id)) {
    const other = messages.find(({ body }) => !isDeepStrictEqual(body, messages[0].body));
    if (other) object('misannounced', `${id} is the id of two different messages`, other.receivedAt);
  }
}
