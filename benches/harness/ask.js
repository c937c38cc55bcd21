// GraphQL over HTTP, for set-up and for loads that are too irregular for the generator.
import { setTimeout as sleep } from 'node:timers/promises';

/** @typedef {{ address: string, token?: string, signal?: AbortSignal }} Caller one with no token is anonymous */

const BACK_OFF_MS = 100;

export const APPLY_SCORES = `mutation($changes: [ScoreChange!]!, $key: String) {
  applyScores(changes: $changes, idempotencyKey: $key) { changed } }`;

/**
 * Gives the HTTP response, unread.
 * @param {Caller} caller
 */
export function post({ address, token, signal }, query, variables) {
  return fetch(`http://${address}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ query, variables }),
    signal,
  });
}

/**
 * Gives the data of an operation, or throws its first error, with that error's `code`.
 * @param {Caller} caller
 */
export async function ask(caller, query, variables) {
  const { data, errors } = await (await post(caller, query, variables)).json();
  if (!errors) return data;
  const failure = new Error(`the server answered ${JSON.stringify(errors[0])}`);
  throw Object.assign(failure, { code: errors[0].extensions?.code });
}

/**
 * Asks again while the answer is UNAVAILABLE, as a client should, until the caller's signal ends it.
 * @param {Caller & { signal: AbortSignal }} caller
 */
export async function insist(caller, query, variables) {
  for (;;) {
    try {
      return await ask(caller, query, variables);
    } catch (error) {
      if (error.code !== 'UNAVAILABLE') throw error;
    }
    await sleep(BACK_OFF_MS);
  }
}

/**
 * Waits for work that the signal may cut short, and says whether it ran to its end.
 * @param {AbortSignal} signal
 * @param {Promise<unknown>} work
 */
export async function finishes(signal, work) {
  try {
    await work;
    return true;
  } catch (error) {
    if (signal.aborted && ['AbortError', 'TimeoutError'].includes(error.name)) return false;
    throw error;
  }
}
