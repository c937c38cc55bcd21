// Large replies share a memory budget until their bytes are written, and small ones never wait for it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';
import { aliases, bearer, codeOf, createBoard, expectCode, serve, times, watch } from './fixtures.js';
import { RawSocket, messageCode } from './raw-socket.js';

const WAITING_REPLIES = 64;

const server = await serve();
const anyone = server.as();
await createBoard(server, 'heavy', { visibility: 'PUBLIC' }, { mia: 1 }, { mia: { metadata: 'x'.repeat(4094) } });

/** A field whose reply has about this many MiB. Each has its own alias, so that no two share an execution. */
let fields = 0;
const field = (mib) => `top${fields++}: top(board: "heavy") { nodes { user { ${aliases(mib * 250, 'metadata')} } } }`;

/** Asks for a reply of 30 MiB, and reads only its headers. */
async function stall(t) {
  const headers = { 'content-type': 'application/json', ...bearer(anyone.token) };
  const request = http.request(anyone.graphqlUrl, { method: 'POST', headers, agent: false });
  request.end(JSON.stringify({ query: `{ ${field(30)} }` }));
  const [response] = await once(request, 'response');
  t.after(() => request.destroy());
  return response;
}

test('more large replies than fit at once all arrive, over HTTP and on one socket', async (t) => {
  const socket = await RawSocket.connect(t, anyone);
  times(5, (id) => socket.subscribe(`${id}`, `{ ${field(16)} }`));

  await Promise.all(times(5, () => expectCode('OK', anyone, `{ ${field(16)} }`)));

  for (let message = 0; message < 10; message++) assert.equal(messageCode(await socket.take()), 'OK');
});

test("a live query's result leaves the budget once it is sent", async (t) => {
  for (let count = 0; count < 4; count++) {
    const live = await watch(t, anyone, `subscription { ${field(24)} }`);
    assert.equal(live.error, undefined);
  }

  await expectCode('OK', anyone, `{ ${field(2)} }`);
});

test("unread replies hold up only the public's large ones, which wait or are refused", async (t) => {
  const unread = await Promise.all(times(3, () => stall(t)));
  const query = `query($n: Int) { ${field(2)} top(board: "heavy", offset: $n) { totalCount } }`;
  const waiting = times(WAITING_REPLIES + 1, (n) => anyone.request(query, { n }));

  assert.equal(codeOf(await Promise.race(waiting)), 'UNAVAILABLE');
  await expectCode('OK', anyone, '{ top(board: "heavy") { nodes { user { metadata } } } }');
  await expectCode('OK', server, `{ ${field(2)} }`);
  const socket = await RawSocket.connect(t, anyone);
  socket.subscribe('1', '{ top(board: "heavy") { totalCount } }');
  assert.equal(messageCode(await socket.take()), 'OK');

  unread.forEach((response) => response.resume());
  const codes = (await Promise.all(waiting)).map(codeOf);
  assert.equal(codes.filter((code) => code === 'OK').length, WAITING_REPLIES);
});
