// The JavaScript of docs/clients.md, run as it is printed.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { output } from '../support/process.js';
import { ROOT } from '../support/server.js';
import { serve, setScores } from './fixtures.js';

const server = await serve();
await setScores(server, 'default', { mia: 7 });

const page = readFileSync(path.join(ROOT, 'docs/clients.md'), 'utf8').replaceAll('127.0.0.1:8000', new URL(server.url).host);
const snippets = Array.from(page.matchAll(/```js\n(.*?)```/gs), ([, code]) => code);
const [socket, apollo, persisted, urql] = snippets;

/** What the page leaves to its reader, or to the browser. */
const GIVEN = `
  import { createHash } from 'node:crypto';
  import { gql } from '@apollo/client';
  import WebSocket from 'ws';
  globalThis.WebSocket = WebSocket;
  const token = ${JSON.stringify(server.token)};
  const sha256 = (text) => createHash('sha256').update(text).digest('hex');
  const [query, subscription] = ['query', 'subscription'].map((kind) => gql(kind + ' { rank(userId: "mia") { score } }'));
  const show = ({ data }) => console.log('score', data.rank.score);
  const finish = (result) => (show(result), process.exit());
`;

async function printed(...parts) {
  const text = await output(process.execPath, ['--input-type=module'], { cwd: ROOT, input: [GIVEN, socket, ...parts].join('\n') });
  return text.split('\n');
}

const scoresShown = (lines) => lines.filter((line) => line === 'score 7').length;

test('the page has no snippet that is left untried', () => assert.equal(snippets.length, 4));

test('the graphql-ws and Apollo snippets read and subscribe', async () => {
  const lines = await printed(apollo, persisted, `
    show(await client.query({ query }));
    show(await new ApolloClient({ link: persisted, cache: new InMemoryCache() }).query({ query }));
    client.subscribe({ query: subscription }).subscribe(finish);
  `);

  assert.equal(scoresShown(lines), 3);
});

test('the urql snippet reads and subscribes', async () => {
  assert.equal(scoresShown(await printed(urql, 'show(await client.query(query)); client.subscription(subscription).subscribe(finish);')), 2);
});
