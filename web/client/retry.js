// What may be tried again, and when.
import { isRefusal, pause } from './socket.js';

const TRIES = 3;
const LONGEST_WAIT_MS = 5000;

/** @param {import('./http.js').RankwireError} error */
export function isTemporary(error) {
  return error.code === 'OUTCOME_UNKNOWN' || !isRefusal(error);
}

/**
 * Gets over a brief failure, for a call that is safe to repeat and that somebody is waiting for.
 * @template Result
 * @param {() => Promise<Result>} attempt
 */
export async function withRetries(attempt) {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (/** @type {any} */ error) {
      const wait = pause(failures, error.retryAfter);
      if (!isTemporary(error) || failures + 1 === TRIES || wait > LONGEST_WAIT_MS) throw error;
      await new Promise((wake) => setTimeout(wake, wait));
    }
  }
}
