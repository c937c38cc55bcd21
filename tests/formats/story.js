// What a release is made to store, and what it is asked afterwards.
const DECEMBER = '2025-12-10T12:00:00Z';
const JANUARY = '2026-01-10T12:00:00Z';
const FOR_YEARS = 'expiresIn: "P3650D"';

const BOARDS = {
  sales: `title: "Sales", metadata: { currency: "EUR" }, decimals: 2, ties: SHARED, timeZone: "Europe/Berlin", segmentBy: ["region", "team"],
    windows: [{ key: "all" }, { key: "month", every: MONTH, keepPeriods: 1000 }, { key: "shift", cron: "0 9 * * MON" }], keepEvents: "P3650D"`,
  laps: `order: LOWEST_FIRST, ties: DENSE, visibility: PUBLIC, tiebreakers: [{ name: "faults", order: LOWEST_FIRST }],
    players: { operators: [BEST], minValue: 10, maxValue: 100 }, opensAt: "${DECEMBER}"`,
  hot: 'decimals: 0, segmentBy: ["region"], windows: [{ key: "recent", rolling: "P30D" }, { key: "trend", halfLife: "P365D" }]',
  cleared: '',
  deleted: '',
};

const USERS = {
  maria: ['María García', 'east'],
  雪碧: ['雪碧 😀', 'east'],
  zoe: ['Zoë', 'west'],
  // Later releases refuse this name.
  odd: ['Odd \u202Eeman', 'west'],
  hidden: ['Hidden Hand', 'east'],
  erased: ['Erased Person', 'west'],
};

const KEYED_WRITE = 'incrementScore(userId: "zoe", by: 7, idempotencyKey: "once") { score previousScore replayed }';

/** Returns the tokens and ids that the questions need. */
export async function store(server) {
  const mutate = async (field) => Object.values(await server.query(`mutation { ${field} }`))[0];
  const write = (board, userId, operator, value, options = '') =>
    mutate(`applyScores(changes: [{ board: "${board}", userId: "${userId}", operator: ${operator}, value: "${value}", options: { ${options} } }]) { score }`);
  const eventIds = async (board) => (await server.query(`{ scoreEvents(board: "${board}", first: 100) { nodes { id } } }`)).scoreEvents.nodes.map(({ id }) => id);
  const token = (grant) => mutate(`createToken(grant: { ${grant} }) { secret token { id } }`);

  for (const [id, settings] of Object.entries(BOARDS)) await mutate(`createBoard(id: "${id}", settings: { ${settings} }) { id }`);
  for (const [id, [name, region]] of Object.entries(USERS)) {
    const attributes = `[{ name: "region", value: "${region}" }, { name: "team", value: "red" }]`;
    await mutate(`saveUser(id: "${id}", user: { name: ${JSON.stringify(name)}, metadata: { level: 3 }, attributes: ${attributes} }) { id }`);
    await write('default', id, 'SET', 5);
    await write('sales', id, 'INCREMENT', 100.25, `at: "${DECEMBER}", metadata: { deal: "D1" }`);
    await write('sales', id, 'INCREMENT', name.length, `at: "${JANUARY}"`);
    await write('laps', id, 'BEST', 61.5, `tiebreaks: [${name.length % 2}]`);
    await write('hot', id, 'INCREMENT', name.length);
    for (const board of ['cleared', 'deleted']) await write(board, id, 'INCREMENT', 1);
  }
  await write('default', 'maria', 'SET', '9223372036854775.807');
  await mutate(KEYED_WRITE);
  await mutate('saveUser(id: "maria", user: { attributes: [{ name: "region", value: "west" }] }) { id }');
  await mutate('hideUser(id: "hidden") { id }');
  await mutate('removeUser(id: "erased")');
  await mutate('saveUser(id: "erased", user: { name: "Another Person" }) { id }');
  await mutate(`voidScoreEvents(board: "sales", ids: ["${(await eventIds('sales'))[3]}"]) { id }`);
  await mutate('removeScore(board: "sales", userId: "zoe")');
  const clearedEvent = (await eventIds('cleared'))[0];
  await mutate('clearBoard(id: "cleared") { id }');
  await write('cleared', 'zoe', 'INCREMENT', 2);
  await mutate('deleteBoard(id: "deleted")');

  const tokens = {
    writer: await token('role: WRITER, label: "Backend", boards: ["sales"]'),
    reader: await token('role: READER, boards: ["sales"], segments: [{ attribute: "region", value: "east" }]'),
    player: await token(`role: PLAYER, userId: "zoe", ${FOR_YEARS}`),
    revoked: await token('role: ADMIN'),
    cutOff: await token(`role: PLAYER, userId: "odd", ${FOR_YEARS}`),
  };
  await mutate(`revokeToken(id: "${tokens.revoked.token.id}")`);
  await mutate('revokePlayerTokens(userId: "odd")');
  return { tokens, clearedEvent, salesEvents: await eventIds('sales'), hotEvents: await eventIds('hot') };
}

function rankings(entry) {
  const east = 'segment: { attribute: "region", value: "east" }';
  const scopes = [
    ...['default', 'laps', 'cleared'].map((board) => [board, '']),
    ...['', east, `window: "month", at: "${DECEMBER}"`, `window: "month", at: "${DECEMBER}", ${east}`, `window: "shift", at: "${JANUARY}"`].map((scope) => ['sales', scope]),
    ...['', east, 'window: "trend"'].map((scope) => ['hot', scope]),
  ];
  const totals = [['sales', 'region', ''], ['sales', 'team', ''], ['sales', 'region', `window: "month", at: "${DECEMBER}"`], ['hot', 'region', '']];
  return [
    ...scopes.map(([board, scope]) => `{ top(board: "${board}", scope: { ${scope} }) { totalCount nodes { rank exactScore tiebreaks ${entry} } } }`),
    ...totals.map(([board, attribute, scope]) => `{ topSegments(board: "${board}", attribute: "${attribute}", scope: { ${scope} }) { nodes { rank value exactScore } } }`),
  ];
}

/** Pairs of a token and a document. The later ones write, with answers that hold no new id or time. */
export function questions({ tokens, clearedEvent, salesEvents, hotEvents }) {
  const user = 'id name metadata hidden attributes { name value }';
  const event = 'id kind user { id } value tiebreaks exactScore metadata at recordedAt tokenId voided voids';
  const reads = [
    `{ boards { nodes { id generation order ties decimals timeZone segmentBy title metadata visibility opensAt closesAt keepEvents
      tiebreakers { name order } windows { key every cron rolling halfLife keepPeriods } players { operators minValue maxValue writesPerMinute } } } }`,
    ...Object.keys(USERS).map((id) => `{ user(id: "${id}") { ${user} } }`),
    ...rankings(`achievedAt metadata user { ${user} }`),
    ...['default', 'sales', 'laps', 'hot', 'cleared'].map((board) => `{ scoreEvents(board: "${board}", first: 100) { nodes { ${event} } } }`),
    `{ scoreEvents(board: "sales", after: "${salesEvents[4]}") { nodes { id } } }`,
    '{ scoreEvents(board: "sales", userId: "maria") { nodes { id } } }',
    `{ scoreEvents(board: "cleared", after: "${clearedEvent}") { nodes { id } } }`,
    '{ tokens { nodes { id role label boards segments { attribute value } expiresAt } } }',
  ];
  const writes = [
    KEYED_WRITE,
    'incrementScore(userId: "zoe", by: 8, idempotencyKey: "once") { score }',
    `incrementScore(userId: "odd", by: 7, options: { user: { name: ${JSON.stringify(USERS.odd[0])} } }) { score rank }`,
    `voidScoreEvents(board: "sales", ids: ["${salesEvents[0]}", "${salesEvents.at(-1)}"]) { id voided }`,
    `voidScoreEvents(board: "hot", ids: ["${hotEvents[0]}"]) { id voided }`,
    'hideUser(id: "hidden", hidden: false) { hidden }',
    'saveUser(id: "odd", user: { name: "Even", attributes: [{ name: "region", value: "east" }] }) { name }',
    'removeUser(id: "雪碧")',
  ];
  const asAdmin = (document) => ['admin', document];
  return [
    ...reads.map(asAdmin),
    ...Object.values(tokens).map(({ secret }) => [secret, '{ viewer { id role userId boards } }']),
    [tokens.reader.secret, '{ top(board: "sales") { totalCount } }'],
    [tokens.player.secret, 'mutation { submitBestScore(board: "laps", userId: "zoe", score: 60, options: { tiebreaks: [0] }) { score rank } }'],
    ...writes.map((field) => asAdmin(`mutation { ${field} }`)),
    ...rankings('user { id name }').map(asAdmin),
  ];
}
