// What a write will do in each window. The server works that out, by the rules that the write itself meets.
import { fill, h } from '../shared/dom.js';
import { request } from './client.js';
import { firstInvalid } from './fields.js';
import { afterPause, button, messageOf, table } from './parts.js';
import { subtract } from './score-text.js';
import {
  boardFormatter,
  decimalText,
  describePeriod,
  describeTiebreaks,
  describeWindow,
  formatScore,
  inStage,
  keepsBest,
  signed,
} from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {import('./score-dialog.js').Change} Change
 * @typedef {import('../shared/json.js').ExactNumber} ExactNumber
 * @typedef {object} WindowPreview
 * @property {string} window
 * @property {{ startsAt: string, endsAt: string }?} period
 * @property {ExactNumber?} previousScore
 * @property {ExactNumber} score
 * @property {boolean} superseded
 * @typedef {(difference: string) => void} AddInstead
 */

const PREVIEW = `query ($change: ScoreChange!) {
  previewScore(change: $change) { window period { startsAt endsAt } previousScore score superseded }
}`;

/**
 * @param {Board} board
 * @param {object} form
 * @param {HTMLElement} form.fields
 * @param {() => Promise<Change>} form.readChange
 * @param {() => string} form.describeUser
 * @param {AddInstead} form.addInstead
 */
export function scorePreview(board, { fields, readChange, describeUser, addInstead }) {
  const element = h('div', { class: 'stack outcome', role: 'status', 'aria-label': 'What will be written' });
  let edits = 0;

  async function describeOutcome() {
    const invalid = firstInvalid(fields);
    if (invalid?.control.validity.valueMissing) return [];
    if (invalid) throw new Error(invalid.message);
    const change = await readChange();
    const { previewScore } = await request(PREVIEW, { change });
    return [
      h('p', {}, summary(board, change, describeUser())),
      ...effects(board, change, previewScore, addInstead),
    ];
  }

  const show = afterPause(async () => {
    const shownEdits = edits;
    const content = await describeOutcome().catch((error) => [h('p', { class: 'note' }, messageOf(error))]);
    if (edits === shownEdits) fill(element, ...content).inert = false;
  });
  fields.addEventListener('input', () => {
    edits++;
    // What it says is out of date, so it fades and its buttons do nothing.
    element.inert = true;
    show();
  });
  return element;
}

/**
 * @param {Board} board
 * @param {Change} change
 * @param {string} user
 */
function summary(board, { operator, value, options }, user) {
  const tiebreaks = describeTiebreaks(board, options.tiebreaks ?? []);
  const amount = formatScore(board, value) + (tiebreaks && ` (${tiebreaks})`);
  const stage = inStage(options.stage);
  if (operator === 'INCREMENT') return `Adds ${amount} to the score of ${user}${stage}.`;
  if (operator === 'SET') return `Sets the score of ${user}${stage} to ${amount}.`;
  return `Gives ${user} ${amount}${stage} wherever that beats their best.`;
}

/**
 * @param {Board} board
 * @param {Change} change
 * @param {WindowPreview[]} previews
 * @param {AddInstead} addInstead
 */
function effects(board, change, previews, addInstead) {
  if (!previews.length) return [h('p', { class: 'note' }, 'That date is too old to count in any window.')];
  const before = previews.map(({ previousScore }) => decimalText(previousScore ?? 0));
  const format = boardFormatter(board, [...before, ...previews.map(({ score }) => score)]);
  // Where the windows differ, a new total is most likely meant for only one of them.
  const levelsWindows = change.operator === 'SET' && new Set(before).size > 1;
  // Added to another window's best, the difference would be a result that nobody had.
  const offersDifference = levelsWindows && !keepsBest(board);

  const grid = table('Effect on each window', [
    ['Window'],
    ['Before', 'number muted'],
    ['After', 'number strong'],
  ]);
  previews.forEach(({ window: key, period, previousScore, score, superseded }, index) => {
    const window = board.windows.find((each) => each.key === key);
    const dates = period && h('div', { class: 'muted detail' }, describePeriod(period, board.timeZone));
    const difference = subtract(change.value, before[index]);
    const correct = button(`${signed(board, difference)} instead`, () => addInstead(difference), 'small');
    const name = h('div', {}, window ? describeWindow(window) : key);
    const about = h(
      'div',
      {},
      name,
      dates,
      superseded && h('div', { class: 'note' }, 'A score with a later date stands.'),
      offersDifference && difference !== '0' && correct,
    );
    grid.body.append(grid.row([about, previousScore == null ? '–' : format(previousScore), format(score)]));
  });
  const remedy = offersDifference ? 'add its difference instead' : 'void the wrong event under Activity';
  const advice = `Set applies to every window. To put one right, ${remedy}.`;
  return [grid.element, levelsWindows && h('p', { class: 'note' }, advice)];
}
