// Writes one score, and shows what that will do while it is being typed.
import { ApiError } from '../shared/api.js';
import { h } from '../shared/dom.js';
import { sameJson } from '../shared/json.js';
import { loadBoard, newIdempotencyKey, request } from './client.js';
import { formDialog } from './dialog.js';
import { announceEdit, field, fieldGrid, scoreInput, select, timeInput } from './fields.js';
import { toast } from './parts.js';
import { currentRoute, refresh } from './route.js';
import { scorePreview } from './score-preview.js';
import { scorerFields } from './scorer-fields.js';
import { stageField } from './stage-field.js';
import {
  describeWindow,
  displayHints,
  formatScore,
  inStage,
  keepsBest,
  OPERATORS,
  takesIncrementsOnly,
} from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {object} Change A `ScoreChange` of the API.
 * @property {string} board
 * @property {string} userId
 * @property {string} operator
 * @property {string} value
 * @property {{ user?: object, tiebreaks?: string[], at: string?, stage?: string }} options
 */

const APPLY = `mutation ($change: ScoreChange!, $key: String) {
  applyScores(changes: [$change], idempotencyKey: $key) { exactScore changed user { name } }
}`;
const PERIOD = `query ($board: ID, $scope: RankingScope) {
  top(board: $board, scope: $scope, first: 1) { period { startsAt endsAt } }
}`;

/**
 * Starts out in the period, the stage and the segment that are on screen.
 * @param {Board} board
 * @param {import('./client.js').User} [user] Without one, the dialog asks who, and can create them.
 */
export async function scoreDialog(board, user) {
  const onScreen = currentRoute().params;
  const scorer = scorerFields(board, user, onScreen);
  const stage = stageField(board, { start: onScreen.stage, required: true });
  const operator = operatorChoice(board);
  const value = scoreInput(null, () => displayHints(board), { required: true });
  const tiebreaks = board.tiebreakers.map(() => scoreInput(null, () => ({})));
  const date = timeInput(await lastMinuteOfPastPeriod(board, onScreen));

  // An increment leaves the tiebreaks that it omits as they are. The other operations replace them all.
  const requireTiebreaks = () => {
    for (const { element } of tiebreaks) {
      element.required = operator.value !== 'INCREMENT';
      element.placeholder = element.required ? '' : 'Adds 0';
    }
  };
  operator.addEventListener('input', requireTiebreaks);
  requireTiebreaks();

  /** @returns {Promise<Change>} */
  const readChange = async () => {
    const { id, patch } = await scorer.read();
    const options = {
      user: patch,
      tiebreaks: tiebreaks.map(({ read }) => read() ?? '0'),
      at: date.read(),
      stage: stage?.read(),
    };
    return { board: board.id, userId: id, operator: operator.value, value: value.read() ?? '', options };
  };
  const addInstead = (/** @type {string} */ difference) => {
    operator.value = 'INCREMENT';
    value.write(difference);
    for (const tiebreak of tiebreaks) tiebreak.write(null);
    announceEdit(operator);
    value.element.focus();
  };

  const fields = h(
    'div',
    { class: 'stack' },
    scorer.element,
    fieldGrid(
      stage?.element,
      field('Value', value.element, valueHint(board)),
      field('Operation', operator),
      ...board.tiebreakers.map(({ name }, index) => field(name, tiebreaks[index].element)),
      field('Date', date.element, 'In your time zone. Empty means now.'),
    ),
  );
  const preview = scorePreview(board, { fields, readChange, describeUser: scorer.describe, addInstead });
  const title = user ? `Adjust the score of ${user.name}` : 'Add a score';
  formDialog({ title, submit: 'Save score', action: saver(board, readChange) }, fields, preview);
}

/** @param {Board} board */
function operatorChoice(board) {
  if (takesIncrementsOnly(board)) return select({ INCREMENT: OPERATORS.INCREMENT });
  return select(OPERATORS, keepsBest(board) ? 'BEST' : 'INCREMENT');
}

/** @param {Board} board */
function valueHint(board) {
  const { format } = displayHints(board);
  const example = { time: 83.456, 'time-ms': 83456 }[format ?? ''] ?? 1250;
  return `Such as ${formatScore(board, example)}.`;
}

/**
 * @param {Board} board
 * @param {import('./route.js').Params} onScreen
 * @returns {Promise<string?>} Null if the present is on screen.
 */
async function lastMinuteOfPastPeriod(board, { window, ago }) {
  if (!ago) return null;
  const { top } = await request(PERIOD, { board: board.id, scope: { window, periodsAgo: Number(ago) } });
  const { startsAt, endsAt } = top.period;
  const lastMinute = Date.parse(endsAt) - 60_000;
  // A season may be shorter than that.
  return lastMinute > Date.parse(startsAt) ? new Date(lastMinute).toISOString() : startsAt;
}

/**
 * Tiebreaks are sent by position, so under other tiebreakers they could land in the wrong columns.
 * @param {Board} board As it was when the dialog opened.
 */
async function checkTiebreakers(board) {
  const names = (/** @type {Board} */ { tiebreakers }) => tiebreakers.map(({ name }) => name);
  if (!board.tiebreakers.length || sameJson(names(board), names(await loadBoard(board.id)))) return;
  throw new Error('The board’s tiebreakers have changed since this opened. Cancel, and add the score again.');
}

/**
 * Its tries share an idempotency key, so that pressing Save again after a lost reply cannot count twice.
 * @param {Board} board
 * @param {() => Promise<Change>} readChange
 */
function saver(board, readChange) {
  let key = newIdempotencyKey();
  /** @param {unknown} error */
  const explainEditedRetry = (error) => {
    if (!(error instanceof ApiError && error.code === 'IDEMPOTENCY_CONFLICT')) throw error;
    key = newIdempotencyKey();
    throw new Error(
      'Your earlier try was saved after all, as you had typed it then. ' +
        'Press Save score to write this one too, or Cancel and void the other under Activity.',
    );
  };
  return async () => {
    await checkTiebreakers(board);
    const change = await readChange();
    const { applyScores } = await request(APPLY, { change, key }).catch(explainEditedRetry);
    const [{ user, changed, exactScore }] = applyScores;
    const where = board.windows.length > 1 ? ` (${describeWindow(board.windows[0]).toLowerCase()})` : '';
    const score = formatScore(board, exactScore) + inStage(change.options.stage);
    toast(`${user.name} ${changed ? 'now has' : 'still has'} ${score}${where}.`);
    if (['user', 'activity'].includes(currentRoute().page)) refresh();
  };
}
