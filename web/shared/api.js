// The client's HTTP, as the console and GraphiQL use it: with every digit of a number, and errors in a page's words.
import { dataOf, post } from '../client/http.js';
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
 * Returns the whole reply, with whatever errors it has.
 * @param {string} token Empty for none.
 * @param {object} request
 * @param {Record<string, string>} [headers]
 */
export function postExactly(token, request, headers) {
  return post(SERVER, token, request, { headers, parse: parseJson });
}

/**
 * Returns an operation's data, or throws its first error, in words for a page.
 * @param {string} token
 * @param {string} query
 * @param {Record<string, unknown>} [variables]
 */
export async function execute(token, query, variables) {
  try {
    return dataOf(await postExactly(token, { query, variables }));
  } catch (/** @type {any} */ error) {
    throw new ApiError(error.code, explain(error), error.message);
  }
}
