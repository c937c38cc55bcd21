// Boards with stages: a write beside a plain one, a user with very many stages, and a board with very many.
import assert from 'node:assert/strict';
import { timeRequests } from './load.js';
import { anyUser, increment, operation } from './operations.js';
import { figure } from './report.js';
import { applyAll, seedBoard, skewedScore } from './seed.js';

const LEVELS = 40;
const VETERANS_STAGES = 10_000;

const percent = (rate, of) => `${figure((100 * rate) / of)}%`;
const inStage = (number) => ({ options: { stage: `level-${number}` } });

/** In the first turn on stages, each write is to an entry that exists, as each plain one is. */
async function besidePlain(stack) {
  const userId = anyUser(stack.options.boardSize);
  await seedBoard(stack, { id: 'unstaged' });
  await seedBoard(stack, { id: 'staged', settings: { stages: {} }, change: () => inStage(1) });
  const plain = await timeRequests(stack, [increment({ board: 'unstaged', userId })]);
  const staged = await timeRequests(stack, [increment({ board: 'staged', userId, ...inStage(1) })]);
  const spread = await timeRequests(stack, [increment({ board: 'staged', userId, ...inStage(`<1..${LEVELS}>`) })]);
  const [inOne, inMany] = [staged, spread].map(({ perSecond }) => percent(perSecond, plain.perSecond));
  return { ...staged, plain, spread, note: `${inOne} of a plain board's rate; ${inMany} with first results in ${LEVELS} stages` };
}

/** One client alone sets scores at random, so that some fall and some rise. It asks for no rank, which would load each stage. */
const veteran = (name, stages) => ({
  name,
  async measure(stack) {
    await seedBoard(stack, { id: name, size: 0, settings: { stages } });
    await applyAll(stack, VETERANS_STAGES, (n) => ({ board: name, userId: 'u1', operator: 'SET', value: skewedScore(), ...inStage(n) }));
    const time = (userId, count) => {
      const variables = { board: name, userId, score: '<1..1000000>', ...inStage(`<1..${count}>`) };
      const setScore = operation('mutation', 'setScore', variables, 'score', ({ score }, sent) => assert.equal(score, sent.score));
      return timeRequests(stack, [setScore], { connections: 1 });
    };
    const newcomer = await time('u2', 3);
    const result = await time('u1', VETERANS_STAGES);
    return { ...result, newcomer, note: `${figure(newcomer.perSecond / result.perSecond)} times as long as a newcomer's write` };
  },
});

/** As many stages as users, with one result each. Then a thousand of them are read. */
async function manyStages(stack) {
  const { size } = stack.options;
  const board = 'user-made';
  const footprint = async () => ({ keys: Number(await stack.redis.call('DBSIZE')), bytes: stack.node.daemon.memoryBytes('VmRSS') });
  await seedBoard(stack, { id: board, size: 0, settings: { stages: {} } });
  const before = await footprint();
  await applyAll(stack, size, (n) => ({ board, userId: `u${1 + (n % 1000)}`, value: 1, ...inStage(n) }));
  const after = await footprint();

  const variables = { board, scope: { stage: 'level-<1..1000>' } };
  const top = operation('query', 'top', variables, 'totalCount nodes { rank score }', ({ totalCount }) => assert.equal(totalCount, 1));
  const growth = `${after.keys - before.keys} keys in Redis and ${figure((after.bytes - before.bytes) / 1e6)} MB in the node`;
  return { ...(await timeRequests(stack, [top])), before, after, note: `writing ${figure(size)} stages added ${growth}` };
}

async function places(stack) {
  const board = 'profiled';
  await seedBoard(stack, { id: board, size: 0, settings: { stages: {} } });
  await applyAll(stack, 1000 * LEVELS, (n) => ({ board, userId: `u${1 + (n % 1000)}`, value: skewedScore(), ...inStage(Math.ceil(n / 1000)) }));
  const selection = 'nodes { stage entry { rank score } }';
  const check = ({ nodes }) => assert.equal(nodes.length, LEVELS + 1);
  const placesOf = operation('query', 'placesOf', { board, userId: anyUser(1000), first: 100 }, selection, check);
  return { ...(await timeRequests(stack, [placesOf])), note: `${LEVELS + 1} places each` };
}

export const STAGES = [
  { name: 'stages-write', measure: besidePlain },
  veteran('stages-veteran', {}),
  veteran('stages-veteran-best', { best: 11 }),
  { name: 'stages-places', measure: places },
  { name: 'stages-many', measure: manyStages, needsStores: true },
];
