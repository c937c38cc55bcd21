// Every root field, called by one client over HTTP and over a websocket. A field without a case fails the run.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { Client } from '../../tests/support/graphql.js';
import { BOARD, CASES, seedFields } from './field-cases.js';
import { failed, medians, table } from './report.js';

const MOST_CALLS = 200;

export const scenarios = Object.entries(CASES).flatMap(([kind, fields]) =>
  Object.entries(fields).map(([field, call]) => ({ name: `${kind}-${field}`, kind, field, call })),
);

async function assertEveryFieldHasACase(client) {
  for (const [kind, cases] of Object.entries(CASES)) {
    const { __schema } = await client.query(`{ __schema { root: ${kind}Type { fields { name } } } }`);
    assert.deepEqual(Object.keys(cases).sort(), __schema.root.fields.map(({ name }) => name).sort());
  }
}

/** Gives the data of an operation's first result. */
async function overSocket(socket, query) {
  for await (const { data, errors } of socket.iterate({ query })) {
    if (errors) throw new Error(JSON.stringify(errors[0]));
    return data;
  }
}

/** The median time in ms of as many calls as fit in a turn, and at least one. What a case prepares is not timed. */
async function timeCalls({ kind, field, call }, scene, send) {
  const end = performance.now() + 1000 * scene.stack.options.seconds;
  const times = [];
  do {
    const query = `${kind} { ${field}${await call(scene)} }`;
    const began = performance.now();
    const data = await send(query);
    times.push({ ms: performance.now() - began });
    assert.ok(field in data);
  } while (times.length < MOST_CALLS && performance.now() < end);
  return medians(times).ms;
}

/** Runs the scenarios, prints a row for each and gives their figures. One that fails stops no other. */
export async function run(picked, stack) {
  const client = new Client(`http://${stack.node.address}`, stack.token);
  await assertEveryFieldHasACase(client);
  const receiver = http.createServer((request, response) => response.end()).listen(0, '127.0.0.1');
  await once(receiver, 'listening');
  const scene = await seedFields(stack, `http://127.0.0.1:${receiver.address().port}/`);
  const socket = client.socket({ lazy: false });

  const print = table({ name: 'Field', http: 'HTTP, median ms', socket: 'Websocket, median ms', note: 'Note' });
  const results = [];
  for (const scenario of picked) {
    await stack.count(BOARD);
    // A ranking enters the index when it is first read, which is not what is timed.
    if (scenario.kind === 'query') await client.request(`{ ${scenario.field}${await scenario.call(scene)} }`);
    const measure = async () => ({
      http: scenario.kind === 'subscription' ? '' : await timeCalls(scenario, scene, (query) => client.query(query)),
      socket: await timeCalls(scenario, scene, (query) => overSocket(socket, query)),
    });
    results.push({ name: scenario.name, ...(await measure().catch(failed)) });
    print(results.at(-1));
  }
  await socket.dispose();
  receiver.close().closeAllConnections();
  return results;
}
