// The usual client libraries, set up as docs/clients.md shows.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { ApolloClient, ApolloLink, CombinedGraphQLErrors, HttpLink, InMemoryCache, gql } from '@apollo/client';
import { PersistedQueryLink } from '@apollo/client/link/persisted-queries';
import { GraphQLWsLink } from '@apollo/client/link/subscriptions';
import { relayStylePagination } from '@apollo/client/utilities';
import { Client as UrqlClient, fetchExchange, subscriptionExchange } from '@urql/core';
import { SubscriptionClient } from 'subscriptions-transport-ws';
import WebSocket from 'ws';
import { eventually } from '../support/process.js';
import { bearer, createBoard, serve, setScores, times } from './fixtures.js';

const server = await serve();
const TEN = Object.fromEntries(times(10, (n) => [`user${n + 1}`, 100 - n]));

function openSocket(t) {
  const socket = server.socket();
  t.after(() => socket.dispose());
  return socket;
}

function apollo(t, http = new HttpLink({ uri: server.graphqlUrl, headers: bearer(server.token) })) {
  const client = new ApolloClient({
    link: ApolloLink.split(({ operationType }) => operationType === 'subscription', new GraphQLWsLink(openSocket(t)), http),
    cache: new InMemoryCache({ typePolicies: { Query: { fields: { top: relayStylePagination(['board', 'scope']) } } } }),
  });
  t.after(() => client.stop());
  return client;
}

/** For each library: `run` resolves to data or rejects with an error's code; `listen` passes on each result's data. */
const LIBRARIES = {
  'graphql-ws'(t) {
    const socket = openSocket(t);
    return overSink((payload, sink) => socket.subscribe(payload, sink));
  },

  'subscriptions-transport-ws'(t) {
    const socket = new SubscriptionClient(server.socketUrl, { connectionParams: bearer(server.token) }, WebSocket);
    t.after(() => socket.close());
    return overSink((payload, sink) => socket.request(payload).subscribe(sink));
  },

  Apollo(t) {
    const client = apollo(t);
    return {
      async run(text, variables) {
        const document = gql(text);
        const reply = text.startsWith('mutation') ? client.mutate({ mutation: document, variables }) : client.query({ query: document, variables });
        return (await reply.catch((error) => Promise.reject(CombinedGraphQLErrors.is(error) ? error.errors[0].extensions : error))).data;
      },
      listen(text, variables, onData) {
        const subscription = client.subscribe({ query: gql(text), variables }).subscribe(({ data }) => onData(data));
        t.after(() => subscription.unsubscribe());
      },
    };
  },

  urql(t) {
    const socket = openSocket(t);
    const forwardSubscription = (request) => ({ subscribe: (sink) => ({ unsubscribe: socket.subscribe(request, sink) }) });
    const client = new UrqlClient({
      url: server.graphqlUrl,
      fetchOptions: { headers: bearer(server.token) },
      exchanges: [fetchExchange, subscriptionExchange({ forwardSubscription })],
    });
    return {
      async run(text, variables) {
        const { data, error } = await client[text.startsWith('mutation') ? 'mutation' : 'query'](text, variables);
        if (error) throw error.graphQLErrors[0]?.extensions ?? error;
        return data;
      },
      listen: (text, variables, onData) => t.after(client.subscription(text, variables).subscribe(({ data }) => onData(data)).unsubscribe),
    };
  },
};

function overSink(subscribe) {
  return {
    run: (query, variables) =>
      new Promise((resolve, reject) => {
        const fail = (errors) => reject([errors].flat()[0].extensions ?? errors);
        subscribe({ query, variables }, { next: ({ data, errors }) => (errors ? fail(errors) : resolve(data)), error: fail, complete() {} });
      }),
    listen: (query, variables, onData) => subscribe({ query, variables }, { next: ({ data }) => onData(data), error() {}, complete() {} }),
  };
}

for (const [name, connect] of Object.entries(LIBRARIES)) {
  test(`${name} reads, writes and watches a board`, async (t) => {
    const board = await createBoard(server, name, {}, { mia: 2, zoe: 1 });
    const client = connect(t);
    const top = '($board: ID) { top(board: $board) { edges { node { score user { id } } } } }';
    const ids = (data) => data.top.edges.map(({ node }) => node.user.id);
    const seen = [];

    assert.deepEqual(ids(await client.run(`query Top${top}`, { board })), ['mia', 'zoe']);
    client.listen(`subscription Top${top}`, { board }, (data) => seen.push(ids(data)));
    await eventually(() => seen.length === 1);
    const { incrementScore } = await client.run('mutation Add($board: ID) { incrementScore(board: $board, userId: "zoe", by: 1.5) { score } }', { board });

    assert.equal(incrementScore.score, 2.5);
    await eventually(() => assert.deepEqual(seen, [['mia', 'zoe'], ['zoe', 'mia']]));
  });

  test(`${name} sees the code of a failed field and of an invalid document`, async (t) => {
    const client = connect(t);

    await assert.rejects(client.run('mutation Add { incrementScore(userId: "nobody", by: 1) { score } }'), { code: 'NOT_FOUND' });
    await assert.rejects(client.run('query Wrong { nothing }'), { code: 'BAD_USER_INPUT' });
  });
}

const PAGE = gql`
  query Page($board: ID, $first: Int, $after: String, $last: Int, $before: String) {
    top(board: $board, first: $first, after: $after, last: $last, before: $before) {
      edges { cursor node { user { id } } }
      pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
    }
  }
`;

const DIRECTIONS = {
  forward: { size: { first: 3 }, more: 'hasNextPage', next: ({ endCursor }) => ({ after: endCursor }), newcomer: 1000 },
  backward: { size: { last: 3 }, more: 'hasPreviousPage', next: ({ startCursor }) => ({ before: startCursor }), newcomer: 0 },
};

for (const [direction, { size, more, next, newcomer }] of Object.entries(DIRECTIONS)) {
  test(`Apollo's relayStylePagination pages ${direction}, each row once, while a newcomer enters behind it`, async (t) => {
    const board = await createBoard(server, direction, {}, TEN);
    const client = apollo(t);
    const options = { query: PAGE, variables: { board, ...size } };
    await client.query(options);
    await setScores(server, board, { newcomer });
    const list = client.watchQuery(options);

    let pages = 1;
    for (; client.readQuery(options).top.pageInfo[more] && pages < 10; pages++) {
      await list.fetchMore({ variables: next(client.readQuery(options).top.pageInfo) });
    }

    assert.equal(pages, 4);
    assert.deepEqual(client.readQuery(options).top.edges.map(({ node }) => node.user.id), Object.keys(TEN));
  });
}

test("Apollo's persisted queries send a document once, then only its hash over GET", async (t) => {
  const requests = [];
  const spy = (url, options) => {
    requests.push(`${options.method} ${`${url}${options.body}`.includes('viewer') ? 'document' : 'hash'}`);
    return fetch(url, options);
  };
  const sha256 = (text) => createHash('sha256').update(text).digest('hex');
  const http = new HttpLink({ uri: server.graphqlUrl, fetch: spy });
  const client = apollo(t, new PersistedQueryLink({ sha256, useGETForHashedQueries: true }).concat(http));

  for (let run = 0; run < 2; run++) {
    const { data } = await client.query({ query: gql('query Me { viewer { role } }'), fetchPolicy: 'network-only' });
    assert.deepEqual(data, { viewer: null });
  }

  assert.deepEqual(requests, ['GET hash', 'POST document', 'GET hash']);
});
