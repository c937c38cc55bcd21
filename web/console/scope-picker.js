// Chooses one of the rankings that the token may read: a window, a stage, and everyone, a league group, one
// segment or all.
import { sameJson } from '../shared/json.js';
import { field, input, select, suggest, typed } from './fields.js';
import { afterPause } from './parts.js';
import { stageField } from './stage-field.js';
import { knownSegments, suggestUsers } from './suggestions.js';
import { describeWindow } from './words.js';

const LEAGUE_GROUP = 'group';

/**
 * @param {import('./client.js').Board} board
 * @param {object} options
 * @param {import('./route.js').Params} options.start As `read` gives it.
 * @param {() => void} options.onChange
 * @param {boolean} [options.guessesSegment] An empty field stands for the leading segment.
 */
export function scopePicker(board, { start, onChange, guessesSegment }) {
  const windows = select(
    board.windows.map((window) => [window.key, describeWindow(window)]),
    start.window,
  );
  const stage = stageField(board, { start: start.stage });
  const choices = groupChoices(board);
  const measure = start.by === 'average' ? 'average' : 'sum';
  const startSegments = start.totals ? `${measure}:${start.totals}` : `one:${start.attribute}`;
  const groups = select(choices, start.groupOf ? LEAGUE_GROUP : startSegments);
  const member = input(start.groupOf, { placeholder: 'A user id' });
  const memberField = board.league && field('Group of', member);
  const isGroup = () => groups.value === LEAGUE_GROUP;
  const showGroup = () => {
    if (!board.league || !memberField) return;
    memberField.hidden = !isGroup();
    // Only the league's window has groups.
    windows.disabled = isGroup();
    if (isGroup()) windows.value = board.league.window;
  };
  showGroup();
  if (memberField) suggestUsers(member, board);
  const value = input(start.value);
  const valueField = field('Segment', value);
  const chosen = (/** @type {string} */ kind) =>
    groups.value.startsWith(kind) ? groups.value.slice(kind.length) : undefined;
  /** @type {object | undefined} */
  let offeredFor;

  /**
   * Call it after each change, with the period that is on screen.
   * @param {number} [periodsAgo]
   */
  async function offerSegments(periodsAgo) {
    const attribute = chosen('one:');
    const scope = { window: windows.value, periodsAgo, stage: stage?.read() };
    const wanted = { attribute, scope };
    valueField.hidden = !attribute;
    if (sameJson(wanted, offeredFor)) return;
    offeredFor = wanted;
    if (!attribute) return;
    const values = await knownSegments(board, attribute, scope);
    if (offeredFor !== wanted) return;
    suggest(value, values);
    if (!guessesSegment || value.placeholder || !values.length) return;
    // As a placeholder it leaves the field empty, so that the browser still offers every segment.
    value.placeholder = values[0];
    if (!typed(value)) onChange();
  }

  windows.onchange = value.oninput = onChange;
  // The server loads each ranking that is read, so half-typed ids are not asked for.
  if (stage) stage.element.oninput = stage.isText ? afterPause(onChange) : onChange;
  member.addEventListener('input', afterPause(onChange));
  groups.onchange = () => {
    showGroup();
    value.value = value.placeholder = '';
    onChange();
  };

  return {
    fields: [
      field('Window', windows),
      stage?.element,
      choices.length > 1 && field('Rank', groups),
      valueField,
      memberField,
    ],
    offerSegments,
    /** An `attribute` without a `value`, or an empty `groupOf`, is a choice that has yet to be finished. */
    read() {
      const attribute = chosen('one:');
      const segment = (attribute && (typed(value) || value.placeholder)) || undefined;
      const averaged = chosen('average:');
      const totals = averaged ?? chosen('sum:');
      const by = averaged && 'average';
      const groupOf = isGroup() ? typed(member) : undefined;
      return { window: windows.value, stage: stage?.read(), attribute, value: segment, totals, by, groupOf };
    },
  };
}

/**
 * @param {import('./client.js').Board} board
 * @returns {[string, string][]}
 */
function groupChoices({ segmentBy, access, league }) {
  const granted = access.segments;
  const attributes = segmentBy.filter((name) => granted?.some(({ attribute }) => attribute === name) ?? true);
  /** @type {[string, string][]} */
  const choices = attributes.flatMap((name) => [
    [`one:${name}`, `One ${name}`],
    [`sum:${name}`, `Totals by ${name}`],
    [`average:${name}`, `Averages by ${name}`],
  ]);
  if (granted) return choices;
  if (league) choices.unshift([LEAGUE_GROUP, 'A league group']);
  return [['', 'Everyone'], ...choices];
}
