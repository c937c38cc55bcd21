import { postExactly, SERVER } from '../shared/api.js';

/**
 * GraphiQL's transport: HTTP, and a websocket for each subscription. An Authorization header typed
 * into GraphiQL replaces the token on both, which is how to try out a player's rights.
 * @param {string} token
 * @param {typeof import("graphql-ws").createClient} createClient
 */
export function createFetcher(token, createClient) {
  /**
   * @param {{ query: string, operationName?: string }} request
   * @param {{ headers?: Record<string, string>, documentAST?: { definitions: any[] } }} [context]
   */
  return (request, { headers = {}, documentAST } = {}) => {
    const operation = documentAST?.definitions.find(
      ({ operation, name }) => operation && (!request.operationName || name?.value === request.operationName),
    );
    if (operation?.operation !== 'subscription') return postExactly(token, request, headers);

    const authorization = new Headers(headers).get('authorization') ?? (token && `Bearer ${token}`);
    const client = createClient({
      url: new URL('graphql', SERVER).href.replace(/^http/, 'ws'),
      connectionParams: authorization ? { authorization } : {},
    });
    return {
      /** @param {import("graphql-ws").Sink} sink */
      subscribe: (sink) => ({
        unsubscribe: client.subscribe(request, { ...sink, error: (error) => sink.error(explain(error)) }),
      }),
    };
  };
}

/**
 * GraphiQL would print a socket's event as `{"isTrusted": true}`.
 * @param {unknown} error
 */
function explain(error) {
  if (error instanceof CloseEvent)
    return [{ message: `The socket closed with ${error.code}. ${error.reason}` }];
  return error instanceof Event ? [{ message: 'The socket could not connect.' }] : error;
}
