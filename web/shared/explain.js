// The server's errors speak to a programmer. These say the same to someone who is looking at a form.

/** What the pages call the API's names. */
const NAMES = new Map([
  ['settings from order to segmentBy', 'ranking and the windows'],
  ['segmentBy', '“Segment by”'],
  ['keepEvents', '“Keep events for”'],
  ['keepPeriods', '“Past periods kept”'],
  ['opensAt', '“Opens”'],
  ['closesAt', '“Closes”'],
  ['players.minValue', '“Least value”'],
  ['players.maxValue', '“Greatest value”'],
  ['players.writesPerMinute', '“Writes a minute”'],
  ['expiresIn', '“Expires in”'],
  ['halfLife', 'half-life'],
  ['HIGHEST_FIRST', '“Highest first”'],
  ['options.at', 'The date'],
  ['userId', 'user id'],
]);

/** For these codes, only the server's first sentence is kept, which names the cause. */
const ADVICE = new Map([
  ['UNAUTHENTICATED', 'Sign in with the admin key, or with a token that is still valid.'],
  ['FORBIDDEN', 'Ask an admin for a token that may.'],
  ['ALREADY_EXISTS', 'Choose another id.'],
  ['NOT_FOUND', 'Check the id, or whether someone has just removed it.'],
  ['BOARD_CLOSED', 'Only an admin can write to it now.'],
  ['OUTCOME_UNKNOWN', 'Try again: it counts only once.'],
  ['CURSOR_EXPIRED', 'Reload the page.'],
]);

/** The server puts users' own text in double quotes, and that is never reworded. */
const QUOTED = /"(?:[^"\\]|\\.)*"/;
const NAME_OR_QUOTED = new RegExp([QUOTED.source, ...NAMES.keys()].join('|'), 'g');
const SENTENCE = new RegExp(`(?:${QUOTED.source}|.)+?(?:\\.(?= |$)|$)`, 'gs');

/** @param {string} sentence */
function speaksApi(sentence) {
  return sentence.split(QUOTED).some((words) => /`|[a-z][A-Z]/.test(words));
}

/** @param {{ code: string, message: string }} error */
export function explain({ code, message }) {
  const reworded = message.replace(NAME_OR_QUOTED, (name) => NAMES.get(name) ?? name);
  const [cause = '', ...rest] = reworded.match(SENTENCE) ?? [];
  const advice = ADVICE.get(code);
  return advice ? `${cause} ${advice}` : cause + rest.filter((sentence) => !speaksApi(sentence)).join('');
}
