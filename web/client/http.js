// GraphQL over HTTP.

/** An error of the API, or OFFLINE. */
export class RankwireError extends Error {
  name = 'RankwireError';

  /**
   * @param {string} code
   * @param {string} message
   * @param {number} [retryAfter] In seconds.
   */
  constructor(code, message, retryAfter) {
    super(message);
    this.code = code;
    this.retryAfter = retryAfter;
  }
}

/**
 * @typedef {{ message: string, extensions?: { code?: string, retryAfter?: number } }} ReplyError
 * @typedef {{ data?: any, errors?: ReplyError[] }} Reply
 * @typedef {object} PostOptions
 * @property {Record<string, string>} [headers]
 * @property {(text: string) => any} [parse]
 * @property {AbortSignal} [signal]
 */

/**
 * Posts one request, and returns the reply with whatever errors it has.
 * @param {URL} server The address that the server's routes are under.
 * @param {string} token Empty for none.
 * @param {object} request
 * @param {PostOptions} options
 * @returns {Promise<Reply>}
 */
export async function post(server, token, request, { headers: extra = {}, parse = JSON.parse, signal }) {
  if (/[^ -~]/.test(token)) throw new RankwireError('UNAUTHENTICATED', 'A token holds only ASCII characters.');
  const headers = new Headers({ 'content-type': 'application/json' });
  if (token) headers.set('authorization', `Bearer ${token}`);
  for (const [name, value] of Object.entries(extra)) headers.set(name, value);
  const body = JSON.stringify(request);
  try {
    const response = await fetch(new URL('graphql', server), { method: 'POST', headers, body, signal });
    const reply = parse(await response.text());
    if (reply.data || reply.errors.length) return reply;
  } catch {
    // A lost link and a proxy's error page mean the same.
  }
  throw new RankwireError('OFFLINE', 'The server cannot be reached. Check that it is running, and try again.');
}

/**
 * Returns a reply's data, or throws its first error.
 * @param {Reply} reply
 */
export function dataOf({ data, errors }) {
  if (!errors?.length) return data;
  const [{ message, extensions }] = errors;
  throw new RankwireError(extensions?.code ?? 'INTERNAL', message, extensions?.retryAfter);
}
