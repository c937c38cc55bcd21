// A call of each root field, on a board that has shared ranks, seasons, prizes, history, segments and a league.
import { randomInt, randomUUID } from 'node:crypto';
import { range, seedBoard } from './seed.js';

export const BOARD = 'everything';
const ON = `board: "${BOARD}"`;
const TEAMS = 100;
const SETTINGS = {
  ties: 'SHARED',
  windows: [
    { key: 'season', manual: true, prizes: [{ topPercent: 100, value: 1 }], history: {} },
    { key: 'league', manual: true },
  ],
  league: { window: 'league', tiers: [{ name: 'Bronze', promote: 7 }, { name: 'Silver', relegate: 5 }] },
  segmentBy: ['team'],
  players: { operators: ['INCREMENT'], guests: true },
};
const ROW = '{ rank score user { id name } }';
const PAGE = `{ nodes ${ROW} }`;
const UPDATE = '{ rank score }';

const fill = (stack) =>
  seedBoard(stack, {
    id: BOARD,
    settings: SETTINGS,
    change: (n) => ({ options: { user: { attributes: [{ name: 'team', value: `t${n % TEAMS}` }] } } }),
  });

/** Fills a season, makes it final and fills the next. Gives what the cases are handed. */
export async function seedFields(stack, receiverUrl) {
  const mutate = async (field) => Object.values(await stack.ask(`mutation { ${field} }`))[0];
  await fill(stack);
  await mutate(`takeSnapshot(${ON}) endPeriod(${ON}) { endsAt } finalize(${ON}, scope: { periodsAgo: 1 })`);
  await fill(stack);

  const webhookInput = `{ board: "default", url: "${receiverUrl}", events: [PERIOD_FINAL] }`;
  const newWebhook = async () => (await mutate(`createWebhook(webhook: ${webhookInput}) { webhook { id } }`)).webhook.id;
  const webhook = await newWebhook();
  const { id: delivery } = await mutate(`testWebhook(id: "${webhook}") { id }`);
  const anyId = () => `"u${randomInt(stack.options.boardSize) + 1}"`;
  return { stack, mutate, webhookInput, newWebhook, webhook, delivery, anyId, user: () => `userId: ${anyId()}, ${ON}` };
}

const unique = () => `"${randomUUID()}"`;
const anyScore = () => randomInt(1e6);

/** A new user with a score, and its event. */
async function spareUser({ mutate }) {
  const id = unique();
  const { eventId } = await mutate(`incrementScore(userId: ${id}, ${ON}, by: 1, options: { user: { name: "Spare" } }) { eventId }`);
  return { id, eventId };
}

async function spareBoard({ mutate }) {
  const id = unique();
  await mutate(`createBoard(id: ${id}) { id }`);
  return id;
}

async function unclaimedPrize({ stack, user }) {
  const { finalResults } = await stack.ask(`{ finalResults(${user()}, unclaimed: true) { nodes { id } } }`);
  return finalResults.nodes[0]?.id ?? unclaimedPrize({ stack, user });
}

/** Ends a season that has the entries of the whole board. */
async function endedSeason({ stack, mutate }) {
  await fill(stack);
  await mutate(`endPeriod(${ON}) { endsAt }`);
}

/** A board takes only so many. */
async function withoutSpareWebhooks({ stack, mutate, webhook }) {
  const { webhooks } = await stack.ask('{ webhooks { nodes { id } } }');
  for (const { id } of webhooks.nodes.filter(({ id }) => id !== webhook)) await mutate(`deleteWebhook(id: "${id}")`);
}

const LIVE = {
  rank: ({ user }) => `(${user()}) ${ROW}`,
  top: ({ stack }) => `(${ON}, offset: ${randomInt(stack.options.boardSize - 10)}) ${PAGE}`,
  scoreRange: () => `(${ON}, max: ${anyScore()}) ${PAGE}`,
  around: ({ user }) => `(${user()}) ${PAGE}`,
  among: ({ anyId }) => `(${ON}, userIds: [${range(1, 50).map(anyId)}]) ${PAGE}`,
  rankOfScore: () => `(${ON}, score: ${anyScore()})`,
  topSegments: () => `(${ON}, attribute: "team") { nodes { rank value score } }`,
  board: () => `(id: "${BOARD}") { id }`,
};

/** By the kind of operation and the field: a function that gives the field's arguments and selection. */
export const CASES = {
  query: {
    ...LIVE,
    entriesByUser: () => `(${ON}) ${PAGE}`,
    placesOf: ({ anyId }) => `(userId: ${anyId()}) { nodes { entry { rank } } }`,
    scoresOf: ({ user }) => `(${user()}) { window score }`,
    previewScore: ({ user }) => `(change: { ${user()}, value: 1 }) { score }`,
    scoreEvents: ({ user }) => `(${user()}) { nodes { id kind value at } }`,
    boards: () => ' { nodes { id } }',
    user: ({ anyId }) => `(id: ${anyId()}) { id name }`,
    users: () => `(search: "player ${randomInt(100)}") { nodes { id name } }`,
    tokens: () => ' { nodes { id } }',
    viewer: () => ' { id }',
    access: () => ' { __typename }',
    finalResults: ({ user }) => `(${user()}) { nodes { rank score prize } }`,
    rankHistory: ({ user }) => `(${user()}) { at rank }`,
    league: ({ user }) => `(${user()}) { tier }`,
    tierCounts: () => `(${ON}) { name players }`,
    attemptsLeft: ({ user }) => `(${user()})`,
    webhooks: () => ' { nodes { id } }',
    webhookDeliveries: ({ webhook }) => `(webhookId: "${webhook}") { nodes { id } }`,
  },
  subscription: {
    ...LIVE,
    async scoreEvents({ stack }) {
      const { scoreEvents } = await stack.ask(`{ scoreEvents(${ON}, last: 2) { pageInfo { startCursor } } }`);
      return `(${ON}, after: "${scoreEvents.pageInfo.startCursor}") { id kind value }`;
    },
  },
  mutation: {
    incrementScore: ({ user }) => `(${user()}, by: 1) ${UPDATE}`,
    setScore: ({ user }) => `(${user()}, score: ${anyScore()}) ${UPDATE}`,
    submitBestScore: ({ user }) => `(${user()}, score: ${anyScore()}) ${UPDATE}`,
    applyScores: ({ user }) => `(changes: [${range(1, 50).map(() => `{ ${user()}, value: 1 }`)}]) { score }`,
    removeScore: async (scene) => `(userId: ${(await spareUser(scene)).id}, ${ON})`,
    voidScoreEvents: async (scene) => `(ids: ["${(await spareUser(scene)).eventId}"], ${ON}) { id }`,
    addUser: () => `(name: ${unique()}, ${ON}) { id }`,
    saveUser: ({ anyId }) => `(id: ${anyId()}, user: { name: ${unique()} }) { id }`,
    hideUser: async (scene) => `(id: ${(await spareUser(scene)).id}) { id }`,
    banUser: async (scene) => `(id: ${(await spareUser(scene)).id}) { id }`,
    removeUser: async (scene) => `(id: ${(await spareUser(scene)).id})`,
    mergeUsers: async (scene) => `(from: ${(await spareUser(scene)).id}, into: ${scene.anyId()}) { id }`,
    signInGuest: () => '(name: "Guest") { secret }',
    createBoard: () => `(id: ${unique()}) { id }`,
    updateBoard: () => `(id: "${BOARD}", settings: { title: ${unique()} }) { id }`,
    clearBoard: async (scene) => `(id: ${await spareBoard(scene)}) { id }`,
    deleteBoard: async (scene) => `(id: ${await spareBoard(scene)})`,
    createToken: () => '(grant: { role: WRITER }) { secret }',
    revokeToken: async ({ mutate }) => `(id: "${(await mutate('createToken(grant: { role: WRITER }) { token { id } }')).token.id}")`,
    revokePlayerTokens: ({ anyId }) => `(userId: ${anyId()})`,
    setTier: ({ user }) => `(${user()}, tier: "Silver") { tier }`,
    claimPrize: async (scene) => `(resultId: "${await unclaimedPrize(scene)}", ${ON}) { prize }`,
    createWebhook: (scene) => withoutSpareWebhooks(scene).then(() => `(webhook: ${scene.webhookInput}) { secret }`),
    deleteWebhook: async ({ newWebhook }) => `(id: "${await newWebhook()}")`,
    enableWebhook: ({ webhook }) => `(id: "${webhook}") { id }`,
    replaceWebhookSecret: ({ webhook }) => `(id: "${webhook}") { secret }`,
    testWebhook: ({ webhook }) => `(id: "${webhook}") { id }`,
    resendDelivery: ({ delivery }) => `(id: "${delivery}") { id }`,
    checkIndex: () => `(${ON}) { faults }`,
    takeSnapshot: () => `(${ON})`,
    finalize: (scene) => endedSeason(scene).then(() => `(${ON}, scope: { periodsAgo: 1 })`),
    endPeriod: () => `(${ON}) { endsAt }`,
  },
};
