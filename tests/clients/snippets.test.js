// The JavaScript of docs/clients.md, run as it is printed.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { output } from '../support/process.js';
import { ROOT } from '../support/server.js';
import { createBoard, serve, setScores, times } from './fixtures.js';

const server = await serve();
await setScores(server, 'default', { mia: 7 });

const page = readFileSync(path.join(ROOT, 'docs/clients.md'), 'utf8').replaceAll('127.0.0.1:8000', new URL(server.url).host);
const snippets = Array.from(page.matchAll(/```js\n(.*?)```/gs), ([, code]) => code);
const [socket, apollo, apolloPage, persisted, urql, codegen] = snippets;

/** What the page leaves to its reader, or to the browser. */
const GIVEN = `
  import assert from 'node:assert/strict';
  import { createHash } from 'node:crypto';
  import { parse } from 'graphql';
  import WebSocket from 'ws';
  globalThis.WebSocket = WebSocket;
  const token = ${JSON.stringify(server.token)};
  const sha256 = (text) => createHash('sha256').update(text).digest('hex');
  const [query, subscription] = ['query', 'subscription'].map((kind) => parse(kind + ' { rank(userId: "mia") { score } }'));
  const show = ({ data }) => console.log('score', data.rank.score);
  const finish = (result) => (show(result), process.exit());
`;

async function printed(...parts) {
  const text = await output(process.execPath, ['--input-type=module'], { cwd: ROOT, input: [GIVEN, socket, ...parts].join('\n') });
  return text.split('\n');
}

const scoresShown = (lines) => lines.filter((line) => line === 'score 7').length;

test('the page has no snippet that is left untried', () => assert.equal(snippets.length, 6));

test('the graphql-ws and Apollo snippets read and subscribe', async () => {
  const lines = await printed(apollo, persisted, `
    show(await client.query({ query }));
    show(await new ApolloClient({ link: persisted, cache: new InMemoryCache() }).query({ query }));
    client.subscribe({ query: subscription }).subscribe(finish);
  `);

  assert.equal(scoresShown(lines), 3);
});

test('with Apollo, a live podium, a paged table and other queries on one page each show their own, current rows', async () => {
  await createBoard(server, 'league', {}, Object.fromEntries(times(35, (n) => [`p${n + 1}`, 100 - n])));
  const drawing = `
    import { eventually } from './tests/support/process.js';
    const drawn = {};
    const rowsOf = (top) => top.nodes.map(({ rank, user }) => rank + ' ' + user.name);
    const drawPodium = (top) => (drawn.podium = rowsOf(top));
    const drawTable = (top) => (drawn.table = rowsOf(top));
    const rows = (from, count, overtaken = 0) => Array.from({ length: count }, (_, n) => (from + n) + ' p' + (from + n - overtaken));
    const shows = (podium, table) => eventually(() => assert.deepEqual(drawn, { podium, table }));
  `;

  const lines = await printed(drawing, apollo, apolloPage, `
    console.warn = (...words) => assert.fail(words.join(' '));
    const ask = async (text) => (await client.query({ query: gql(text) })).data;
    const leaders = async () => rowsOf((await ask('{ top(board: "league", first: 3) { nodes { rank user { id name } } } }')).top);
    const rankOfLast = async () => (await ask('{ rank(board: "league", userId: "p35") { rank } }')).rank.rank;
    await shows(rows(1, 3), rows(1, 10));
    assert.deepEqual([await leaders(), await rankOfLast()], [rows(1, 3), 35]);

    await turnTo(2);
    await shows(rows(1, 3), rows(21, 10));
    await ask('{ top(board: "league", first: 3) { totalCount } rank(board: "league", userId: "p35") { score } }');

    await client.mutate({ mutation: gql('mutation { setScore(board: "league", userId: "p35", score: 500) { rank } }') });
    const podium = ['1 p35', ...rows(2, 2, 1)];
    assert.deepEqual([await leaders(), await rankOfLast()], [podium, 1]);
    await turnTo(0);
    await shows(podium, ['1 p35', ...rows(2, 9, 1)]);
    await turnTo(2);
    await shows(podium, rows(21, 10, 1));
    console.log('all shown');
    process.exit();
  `);

  assert.ok(lines.includes('all shown'));
});

test('the map for code generators has every scalar of the schema', async () => {
  const { default: config } = await import(`data:text/javascript,${encodeURIComponent(codegen)}`);
  const schema = readFileSync(path.join(ROOT, 'schema.graphql'), 'utf8');

  const [{ config: { scalars } }] = Object.values(config.generates);

  assert.deepEqual(Object.keys(scalars).sort(), Array.from(schema.matchAll(/^scalar (\w+)/gm), ([, name]) => name).sort());
});

test('the urql snippet reads and subscribes', async () => {
  assert.equal(scoresShown(await printed(urql, 'show(await client.query(query)); client.subscription(subscription).subscribe(finish);')), 2);
});
