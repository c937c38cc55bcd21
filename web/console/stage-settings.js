// The section of a board's form that turns stages on, and says how they make the overall score.
import { h } from '../shared/dom.js';
import { field, fieldGrid, input, linesInput, select } from './fields.js';

const MEASURES = { SUM: 'Sum', AVERAGE: 'Average' };
const MOST_BEST = 1000;
/** @type {import('./client.js').StageRules} */
const USUAL_RULES = { combine: 'SUM', best: null, atLeast: 1, ids: null };

/** @type {(board: import('./client.js').Board, inUse?: boolean) => import('./board-form.js').Section} */
export function stageSettings(board, inUse) {
  const rules = board.stages ?? USUAL_RULES;
  const isOn = h('input', { type: 'checkbox', checked: !!board.stages });
  const combine = select(MEASURES, rules.combine);
  const best = input(rules.best, { type: 'number', min: 1, max: MOST_BEST, placeholder: 'All' });
  const atLeast = input(rules.atLeast, { type: 'number', min: 1, max: 1e9, required: true });
  const ids = linesInput(rules.ids ?? [], { placeholder: 'Any' });
  const details = h(
    'div',
    { class: 'stack', hidden: !isOn.checked },
    fieldGrid(
      field('Overall score', combine, 'Of the stages that count.'),
      field('Best stages', best, 'How many count for each user.'),
      field('Stages needed', atLeast, 'For an overall rank.'),
    ),
    field('Stage ids', ids.element, 'The only stages that exist, one a line. Required if players may write.'),
  );
  isOn.onchange = () => (details.hidden = !isOn.checked);

  const readRules = () => ({
    combine: combine.value,
    best: best.value ? best.valueAsNumber : null,
    atLeast: atLeast.valueAsNumber,
    ids: ids.read(),
  });
  return {
    title: 'Stages',
    about: 'Levels, races or rounds. Each has its own ranking, and together they make the overall one.',
    fields: [
      h(
        'div',
        {},
        h('label', { class: 'check alone' }, isOn, 'Every write names a stage'),
        inUse && h('small', { class: 'muted' }, 'This can be turned on or off only on a board without results.'),
      ),
      details,
    ],
    read: () => ({ stages: isOn.checked ? readRules() : null }),
  };
}
