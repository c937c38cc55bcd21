// Saves a board's settings. If that touches its results, it first says how, and asks.
import { ApiError } from '../shared/api.js';
import { h } from '../shared/dom.js';
import { sameJson } from '../shared/json.js';
import { loadBoard, request } from './client.js';
import { consequencesOf, needsRebuild, RULES } from './consequences.js';
import { formDialog } from './dialog.js';
import { toast } from './parts.js';
import { describeFailure, isUnderWay, readRebuild } from './rebuild-status.js';
import { refresh } from './route.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {import('./consequence.js').Change} Change
 * @typedef {import('./consequence.js').Consequence} Consequence
 * @typedef {Record<string, any>} Settings
 */

const UPDATE = `mutation ($id: ID!, $settings: BoardSettings!, $dropWindows: [String!]) {
  updateBoard(id: $id, settings: $settings, dropWindows: $dropWindows) { rebuild { progress error } }
}`;
const USAGE =
  'query ($id: ID) { top(board: $id, first: 1) { totalCount } scoreEvents(board: $id, last: 1) { nodes { id } } }';
const HEADINGS = {
  effect: 'What changes',
  refusal: 'What the board will no longer take',
  final: 'What becomes final',
  loss: 'What is given up',
};
/** The server's refusal to move a window that has final periods. It quotes the key as Rust does. */
const HAS_FINAL_PERIODS = /the window "(.*)" [a-z ]+, and it has final periods\./s;
/** @type {Record<string, string>} */
const ESCAPES = { 0: '\0', n: '\n', r: '\r', t: '\t' };

/**
 * Whether the board may have results. With `keepEvents`, they can lie in ended periods alone.
 * @param {Board} board
 */
export async function isInUse({ id, keepEvents }) {
  const { top, scoreEvents } = await request(USAGE, { id });
  return !!keepEvents || top.totalCount + scoreEvents.nodes.length > 0;
}

/** @param {Settings} settings */
function namesRules(settings) {
  return RULES.some((rule) => rule in settings);
}

/**
 * @param {Board} board As the server has it now.
 * @param {Settings} present The same, as the form reads it.
 * @param {Settings} settings Only those that are to change.
 */
export async function saveSettings(board, present, settings) {
  const [before, after] = /** @type {Board[]} */ ([present, { ...present, ...settings }]);
  const lacksEvents = !!(before.keepEvents || after.keepEvents) || board.windows.some((own) => own.countsFrom);
  const change = { before, after, lacksEvents, finalWindows: [] };
  // Only a board without results can turn stages on or off, so there is nothing to agree to.
  if (!before.stages !== !after.stages) return send(board, settings, []);
  const consequences = consequencesOf(change);
  const needsReview = namesRules(settings) ? await isInUse(board) : consequences.length > 0;
  // Even on an empty board, final periods would refuse an import of its history.
  if (needsReview || consequences.some(({ kind }) => kind === 'final')) return review(board, settings, change);
  await send(board, settings, []).catch((error) => reviewLoss(error, board, settings, change));
}

/**
 * @param {Board} board
 * @param {Settings} settings
 * @param {Change} change
 */
async function review(board, settings, change) {
  const consequences = consequencesOf(change);
  const [erases, finalises] = ['loss', 'final'].map((wanted) => consequences.some(({ kind }) => kind === wanted));
  const changesRules = namesRules(settings);
  const replacesRebuild = changesRules && isUnderWay((await readRebuild(board.id)).rebuild);
  const action = async () => {
    if (changesRules) await checkRulesAreStill(board);
    const dropWindows = consequences.flatMap(({ dropsWindow }) => dropsWindow ?? []);
    await send(board, settings, dropWindows).catch((error) => reviewLoss(error, board, settings, change));
  };
  const otherTitle = erases ? 'Erase older events?' : 'Make the ranking final?';
  const otherSubmit = finalises ? 'Save and make final' : 'Change rules';
  formDialog(
    {
      title: changesRules ? 'Change the rules?' : otherTitle,
      submit: erases ? 'Save and erase' : otherSubmit,
      danger: erases || finalises,
      action,
    },
    changesRules && h('p', {}, describeMethod(change)),
    replacesRebuild && h('p', { class: 'note' }, 'This cancels the change of rules that is under way.'),
    ...Object.keys(HEADINGS).map((kind) => listOf(consequences.filter((each) => each.kind === kind))),
  );
}

/**
 * Only the server knows which windows have final periods, and that a board which now keeps every event once did
 * not. It refuses to lose a window's results unasked, and then the admin is asked again.
 * @param {unknown} error
 * @param {Board} board
 * @param {Settings} settings
 * @param {Change} change
 */
function reviewLoss(error, board, settings, change) {
  const wantsConsent = error instanceof ApiError && error.original.endsWith('name it in dropWindows.');
  if (!wantsConsent) throw error;
  const key = keyOfFinalWindow(error.original);
  if (key === undefined ? change.lacksEvents : change.finalWindows.includes(key)) throw error;
  const learnt = key === undefined ? { lacksEvents: true } : { finalWindows: [...change.finalWindows, key] };
  return review(board, settings, { ...change, ...learnt });
}

/** @param {string} refusal */
function keyOfFinalWindow(refusal) {
  return HAS_FINAL_PERIODS.exec(refusal)?.[1].replace(/\\(?:u\{(\w+)\}|(.))/g, (_, hex, letter) =>
    hex ? String.fromCodePoint(parseInt(hex, 16)) : (ESCAPES[letter] ?? letter),
  );
}

/** @param {Change} change */
function describeMethod(change) {
  if (!needsRebuild(change)) return 'This applies at once.';
  return (
    'The board is rebuilt from its ledger, as if it had always had the new rules. A large one takes some ' +
    'minutes, and works by the old rules until then. If the rebuild fails, the old rules stay.'
  );
}

/** @param {Consequence[]} consequences Of one kind. */
function listOf(consequences) {
  if (!consequences.length) return undefined;
  const [{ kind }] = consequences;
  return h(
    'section',
    { class: `consequences${kind === 'loss' || kind === 'final' ? ' problem' : ''}`, 'aria-label': HEADINGS[kind] },
    h('h3', {}, HEADINGS[kind]),
    h('ul', {}, ...consequences.map(({ text }) => h('li', {}, text))),
  );
}

/**
 * What the admin agreed to holds only for the rules that it was worked out from.
 * @param {Board} board
 */
async function checkRulesAreStill(board) {
  const now = await loadBoard(board.id);
  if (RULES.every((rule) => sameJson(now[rule], board[rule]))) return;
  throw new Error('The board’s rules have changed since this opened. Cancel, and save again.');
}

/**
 * @param {Board} board
 * @param {Settings} settings
 * @param {string[]} dropWindows
 */
async function send({ id }, settings, dropWindows) {
  const variables = { id, settings, dropWindows: dropWindows.length ? dropWindows : undefined };
  const { updateBoard } = await request(UPDATE, variables);
  // Without new rules, a rebuild is someone else's, or an earlier one.
  const rebuild = namesRules(settings) ? updateBoard.rebuild : null;
  if (rebuild?.error) throw new Error(describeFailure(rebuild.error));
  toast(rebuild ? 'Saved. The new rules apply once the board is rebuilt.' : 'Settings saved.');
  refresh();
  // The rebuild's progress is at the top of the page, and the form's button at the bottom.
  if (rebuild) scrollTo(0, 0);
}
