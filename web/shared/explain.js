// The server's errors speak to a programmer. These say the same to someone who is looking at a form.

/** What the pages call the API's names. */
const NAMES = new Map([
  ['decimals or windows:', '“Decimals” or “Windows”:'],
  ['decimals:', '“Decimals”:'],
  ['order or tiebreakers:', '“Order” or “Tiebreaker”:'],
  ['tiebreakers:', '“Tiebreaker”:'],
  ['windows:', '“Windows”:'],
  ['timeZone', '“Time zone”'],
  ['transfers: STAY', '“Points stay where earned”'],
  ["A tiebreaker's initial", '“In earlier results”'],
  ['an `initial`: its value in those', 'a value under “In earlier results”'],
  ['Name it in dropWindows and give its successor', 'Remove that window, and add one with'],
  ['Name the window', 'Remove the window'],
  [' in dropWindows and give its successor', ', and add one with'],
  ["stages can't", "Stages can't"],
  ['stages.best', '“Best stages”'],
  ['stages.atLeast', '“Stages needed”'],
  ['stages.ids', '“Stage ids”'],
  ['a board with `players`', 'a board that players may write to'],
  ['options.stage', 'stage'],
  ['scope.stage', 'stage'],
  ['segmentBy', '“Segment by”'],
  ['keepEvents', '“Keep events for”'],
  ['keepPeriods', '“Past periods kept”'],
  ['finalAfter', '“Final after”'],
  ['history.keep', '“Snapshots kept”'],
  ['history.top', '“Places in each”'],
  ['upToRank', 'rank'],
  ['topPercent', 'percentage'],
  ['opensAt', '“Opens”'],
  ['closesAt', '“Closes”'],
  ['players.minValue', '“Least value”'],
  ['players.maxValue', '“Greatest value”'],
  ['players.writesPerMinute', '“Writes a minute”'],
  ['players.attempts', '“Attempts”'],
  ['maxEntries', '“Most entries”'],
  ['league: the', '“League window”: the'],
  ['league.window:', '“League window”:'],
  ['league.tiers', 'A league'],
  ['groupSize', 'group size'],
  ['expiresIn', '“Expires in”'],
  ['halfLife', 'half-life'],
  ['HIGHEST_FIRST', '“Highest first”'],
  ['options.at', 'The date'],
  ['userId', 'user id'],
  ['`boards`', 'boards'],
  ["without one of the token's segments in the scope", 'outside its own segments'],
]);

/** For these codes, only the server's first sentence is kept, which names the cause. */
const ADVICE = new Map([
  ['UNAUTHENTICATED', 'Sign in with the admin key, or with a token that is still valid.'],
  ['FORBIDDEN', 'Ask an admin for a token that may.'],
  ['ALREADY_EXISTS', 'Choose another id.'],
  ['NOT_FOUND', 'It may have been removed.'],
  ['BOARD_CLOSED', 'Only an admin can write to it now.'],
  ['PERIOD_FINAL', 'Final results never change, so date it in a period that is still open.'],
  ['BOARD_FULL', 'Remove a user from it, or raise “Most entries” in its settings.'],
  ['NO_ATTEMPTS_LEFT', 'Voiding one of their writes gives an attempt back.'],
  ['OUTCOME_UNKNOWN', 'Try again: it counts only once.'],
  ['CURSOR_EXPIRED', 'Reload the page.'],
]);

/** The server puts users' own text in double quotes, and that is never reworded. */
const QUOTED = /"(?:[^"\\]|\\.)*"/;
const TIMESTAMP = /\d{4}-\d\d-\d\dT[\d:.]+Z/;
/** A score, whose point another language would read as a thousands separator. */
const LEADING_DECIMAL = /^-?\d+\.\d+/;
const PATTERNS = [QUOTED, TIMESTAMP, LEADING_DECIMAL].map(({ source }) => source);
const REWORDED = new RegExp([...PATTERNS, ...NAMES.keys()].join('|'), 'g');
const SENTENCE = new RegExp(`(?:${QUOTED.source}|.)+?(?:\\.(?= |$)|$)`, 'gs');

/** @param {string} part */
function reword(part) {
  if (part.startsWith('"')) return part;
  if (TIMESTAMP.test(part)) return new Date(part).toLocaleString();
  return LEADING_DECIMAL.test(part) ? 'The value' : (NAMES.get(part) ?? part);
}

/** @param {string} sentence */
function speaksApi(sentence) {
  return sentence.split(QUOTED).some((words) => /`|[a-z][A-Z]/.test(words));
}

/** @param {{ code: string, message: string }} error */
export function explain({ code, message }) {
  const [cause = '', ...rest] = (message.match(SENTENCE) ?? []).map((each) => each.replace(REWORDED, reword));
  const advice = ADVICE.get(code);
  return advice ? `${cause} ${advice}` : cause + rest.filter((sentence) => !speaksApi(sentence)).join('');
}
