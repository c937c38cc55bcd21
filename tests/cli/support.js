// A server for one test file, and boards to run the client commands on.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { after } from 'node:test';
import { tempDir } from '../support/process.js';
import { rankwire, startServer } from '../support/server.js';

export const server = await startServer();
after(() => server.stop());

const folder = tempDir('cli');
let made = 0;

/** Writes a new file, from text, bytes or a list of lines, and returns its path. */
export function file(content, extension = 'csv') {
  const name = path.join(folder, `${++made}.${extension}`);
  writeFileSync(name, Array.isArray(content) ? `${content.join('\n')}\n` : content);
  return name;
}

/** The lines of a CSV file in which each of `count` users has one row. */
export function manyRows(count, score = () => 1) {
  return ['user_id,score', ...Array.from({ length: count }, (_, index) => `u${index},${score(index)}`)];
}

/** Asserts that a command succeeded, and returns its result. */
export async function succeeds(command) {
  const result = await command;
  assert.equal(result.code, 0, result.stderr);
  return result;
}

/** Asserts that a command failed, and said each of these things. */
export async function fails(command, ...patterns) {
  const result = await command;
  assert.notEqual(result.code, 0, result.stdout);
  for (const pattern of patterns) assert.match(result.stderr, pattern);
  return result;
}

/** Stands in front of the server, and returns its own URL. `onRequest(request, forward, response)` gives each answer. */
export async function relay(t, onRequest) {
  const listener = http.createServer(async (incoming, response) => {
    const request = JSON.parse(await text(incoming));
    const forward = async () => JSON.stringify(await server.request(request.query, request.variables));
    const answer = await onRequest(request, forward, response);
    if (answer) response.end(answer);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  t.after(() => listener.close().closeAllConnections());
  return `http://127.0.0.1:${listener.address().port}`;
}

const TOP = `query($id: ID!, $after: String, $scope: RankingScope) {
  top(board: $id, scope: $scope, first: 1000, after: $after) {
    nodes { rank exactScore tiebreaks metadata user { id name metadata attributes { name value } } }
    pageInfo { hasNextPage endCursor }
  }
}`;

/** A new board, with the client commands aimed at it. */
export async function newBoard(boardSettings = {}, on = server) {
  const id = `board${++made}`;
  await on.query('mutation($id: ID!, $with: BoardSettings) { createBoard(id: $id, settings: $with) { id } }', {
    id,
    with: boardSettings,
  });
  const settings = { url: on.url, 'admin-key': on.adminKey, 'state-dir': path.join(folder, id) };
  const board = {
    id,
    settings,
    run: (args, more, options) => rankwire([...args, '--board', id], { ...settings, ...more }, options),
    import: (source, ...args) => board.run(['import', source, ...args]),
    export: async (...args) => (await succeeds(board.run(['export', ...args]))).stdout,
    clear: () => on.query('mutation($id: ID!) { clearBoard(id: $id) { id } }', { id }),
    update: (changed) =>
      on.query('mutation($id: ID!, $changed: BoardSettings!) { updateBoard(id: $id, settings: $changed) { id } }', { id, changed }),
    apply: (changes) =>
      on.query('mutation($changes: [ScoreChange!]!) { applyScores(changes: $changes) { changed } }', {
        changes: changes.map((change) => ({ board: id, ...change })),
      }),
    /** Every entry, best first, as the API gives it. */
    async entries(scope) {
      const entries = [];
      for (let page = { hasNextPage: true }; page.hasNextPage; ) {
        const { top } = await on.query(TOP, { id, scope, after: page.endCursor });
        entries.push(...top.nodes);
        page = top.pageInfo;
      }
      return entries;
    },
    /** The ranking as `id=score` words. */
    scores: async (scope) => (await board.entries(scope)).map(({ user, exactScore }) => `${user.id}=${exactScore}`),
    /** What the ledger holds, without ids and times of commit. */
    async ledger() {
      const query = `query($id: ID!) { scoreEvents(board: $id, first: 1000) {
        nodes { kind value at user { id name attributes { name value } } } } }`;
      return (await on.query(query, { id })).scoreEvents.nodes;
    },
  };
  return board;
}
