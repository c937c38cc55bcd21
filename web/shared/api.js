import { explain } from './explain.js';
import { parseJson } from './json.js';

/** The address that the server's routes are under, which a proxy may have given a prefix. */
export const SERVER = new URL('../../', import.meta.url);

/** An error of the API, or OFFLINE. */
export class ApiError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {string} [original] The server's own words, before they were put into a page's.
   */
  constructor(code, message, original = message) {
    super(message);
    this.code = code;
    this.original = original;
  }
}

/**
 * Posts one GraphQL request, and returns the reply with whatever errors it has.
 * @param {string} token Empty for none.
 * @param {object} body
 * @param {Record<string, string>} [extraHeaders]
 * @returns {Promise<{ data?: any, errors?: { message: string, extensions?: { code?: string } }[] }>}
 */
export async function post(token, body, extraHeaders = {}) {
  if (/[^ -~]/.test(token)) throw new ApiError('UNAUTHENTICATED', 'A token holds only ASCII characters.');
  const headers = new Headers({ 'content-type': 'application/json' });
  if (token) headers.set('authorization', `Bearer ${token}`);
  for (const [name, value] of Object.entries(extraHeaders)) headers.set(name, value);
  try {
    const reply = await fetch(new URL('graphql', SERVER), {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    });
    return parseJson(await reply.text());
  } catch {
    throw new ApiError('OFFLINE', 'The server cannot be reached. Check that it is running, and try again.');
  }
}

/**
 * Returns an operation's data, or throws its first error, in words for a page.
 * @param {string} token
 * @param {string} query
 * @param {Record<string, unknown>} [variables]
 */
export async function execute(token, query, variables) {
  const { data, errors } = await post(token, { query, variables });
  if (!errors?.length) return data;
  const code = errors[0].extensions?.code ?? 'INTERNAL';
  const { message } = errors[0];
  throw new ApiError(code, explain({ code, message }), message);
}
