// Random selections (aliases, repeats, fragments, directives, __typename) give the very bytes that
// graphql-js, the reference implementation, gives for the same data.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buildClientSchema, execute, getIntrospectionQuery, getNamedType, isObjectType, parse, validate } from 'graphql';
import { createBoard, post, serve, times } from './fixtures.js';
import { ROUNDS, Random, SEED } from './random.js';
import { RawSocket } from './raw-socket.js';

const server = await serve();
const region = (value) => [{ name: 'region', value }];
await createBoard(server, 'b', { segmentBy: ['region'], title: 'A "board"' }, { mia: 2.5, zoe: -1, 'a:b': 7 }, {
  mia: { name: '雪碧 🥤 "\\', metadata: { z: [1, null, '\n'], a: {} }, attributes: region('east') },
  zoe: { attributes: region('west') },
});
const schema = buildClientSchema(await server.query(getIntrospectionQuery()));

/** The arguments of each root field. */
const ROOTS = {
  top: '(board: "b", first: 2)',
  rank: '(board: "b", userId: "mia")',
  around: '(board: "b", userId: "zoe")',
  topSegments: '(board: "b", attribute: "region")',
  board: '(id: "b")',
  scoreEvents: '(board: "b")',
  user: '(id: "mia")',
};
const LIVE_ROOTS = ['top', 'rank', 'around', 'topSegments', 'board'];

/** A field of `type`, with `select(its type)` as its selection if it needs one. */
function field(type, name, directive, select) {
  const inner = name === '__typename' ? undefined : getNamedType(type.getFields()[name].type);
  const isRoot = type === schema.getQueryType();
  return `${name}${(isRoot && ROOTS[name]) || ''} ${directive} ${isObjectType(inner) ? `{ ${select(inner)} }` : ''}`;
}

/** Leaves out a field of its own type, under which a selection of everything would never end. */
function fieldNames(type) {
  if (type === schema.getQueryType()) return Object.keys(ROOTS);
  return Object.values(type.getFields()).filter((each) => getNamedType(each.type) !== type).map((each) => each.name);
}

const everything = (type) => fieldNames(type).map((name) => field(type, name, '', everything)).join(' ');
const rootValue = await server.query(`{ ${everything(schema.getQueryType())} }`);

/** A valid document, and its variables. A subscription has the one root field `liveRoot`. */
function randomDocument(random, liveRoot) {
  const fragments = [];
  const conditions = ['true', 'false', '$given', '$yes', '$no'];
  const directive = () => (random.oneIn(4) ? `@${random.pick(['skip', 'include'])}(if: ${random.pick(conditions)})` : '');
  const select = (type) => times(1 + random.below(3), () => selection(type)).join(' ');

  function selection(type) {
    if (random.oneIn(9)) return `... ${random.pick(['', `on ${type}`])} ${directive()} { ${select(type)} }`;
    if (random.oneIn(9)) {
      const body = select(type);
      fragments.push(`fragment F${fragments.length} on ${type} { ${body} }`);
      return `...F${fragments.length - 1} ${directive()}`.repeat(1 + random.below(2));
    }
    const name = random.pick([...fieldNames(type), '__typename']);
    return `${random.pick(['', '', `a${name}: `])}${field(type, name, directive(), select)}`;
  }

  const query = schema.getQueryType();
  const body = liveRoot ? field(query, liveRoot, '', select) : select(query);
  const declared = Object.entries({ $given: 'Boolean!', $yes: 'Boolean = true', $no: 'Boolean = false' })
    .filter(([name]) => `${body}${fragments}`.includes(name))
    .map((pair) => pair.join(': '));
  const head = `${liveRoot ? 'subscription' : 'query'}${declared.length > 0 ? `(${declared})` : ''}`;
  return { query: `${head} { ${body} } ${fragments.join(' ')}`, variables: { given: random.oneIn(2) } };
}

function reference({ query, variables }) {
  const document = parse(query);
  assert.deepEqual(validate(schema, document), []);
  return JSON.stringify(execute({ schema, document, rootValue, variableValues: variables }));
}

test(`queries agree with graphql-js (seed ${SEED})`, async () => {
  const random = new Random('queries');
  for (let round = 0; round < ROUNDS; round++) {
    const request = randomDocument(random);
    // The second run finds the document, and perhaps its result, in a cache.
    for (const given of [true, false]) {
      const variant = { ...request, variables: { given } };
      const reply = await (await post(server, variant)).text();
      // Compared as text, since parsing would hide a repeated key. JavaScript writes the float 100.0 as 100.
      assert.equal(reply.replaceAll(':100.0', ':100'), reference(variant), JSON.stringify(variant));
    }
  }
});

test(`live queries agree with graphql-js (seed ${SEED})`, async (t) => {
  const random = new Random('subscriptions');
  const socket = await RawSocket.connect(t, server);
  for (let round = 0; round < ROUNDS / 3; round++) {
    const request = randomDocument(random, random.pick(LIVE_ROOTS));
    socket.subscribe(`${round}`, request.query, request.variables);
    assert.equal(JSON.stringify((await socket.take()).payload), reference(request), JSON.stringify(request));
    socket.send({ id: `${round}`, type: 'complete' });
  }
});
