// Builds a board's embed code, beside a preview that runs on exactly that code's options and token.
import { assign, fill, h, setText } from '../shared/dom.js';
import { readDraft, saveDraft } from '../shared/session.js';
import { embedCode } from './embed-code.js';
import { embedToken } from './embed-token.js';
import { field, fieldGrid, firstInvalid, input, select, typed } from './fields.js';
import { copyBox, emptyState, panel } from './parts.js';
import { scopePicker } from './scope-picker.js';
import { suggestUsers } from './suggestions.js';

const TOKEN_PLACEHOLDER = 'READER_TOKEN';
const USUAL_ROWS = '10';

/**
 * A group is embedded whole, or its relegation zone would be out of sight.
 * @param {import('./client.js').League} league
 */
function largestGroup({ groupSize, tiers }) {
  return Math.max(...tiers.map((tier) => tier.groupSize ?? groupSize));
}

/** @type {import('./board.js').Tab} */
export function embedTab(board, _, signal) {
  const draftName = `embed:${board.id}`;
  const draft = readDraft(draftName) ?? {};
  const picker = scopePicker(board, { start: draft, onChange: update });
  const rows = input(draft.rows ?? USUAL_ROWS, { type: 'number', min: 1, max: 1000, required: true });
  const rowsField = field('Rows', rows);
  const theme = select({ '': 'The reader’s', light: 'Light', dark: 'Dark' }, draft.theme);
  const zeros = select({ '': 'Show', hide: 'Leave out' }, draft.zeros);
  const movement = select({ '': 'Show', hide: 'Leave out' }, draft.movement);
  const prizes = select({ '': 'Leave out', show: 'Show' }, draft.prizes);
  const [movementField, prizesField] = [field('Movement', movement), field('Prizes', prizes)];
  const highlight = input(draft.highlight, { placeholder: 'A user id' });
  const isPrivate = board.visibility !== 'PUBLIC';
  const token = isPrivate
    ? embedToken(board, { readScope: picker.read, onChange: update, signal })
    : undefined;
  const fields = fieldGrid(
    ...picker.fields,
    rowsField,
    field('Theme', theme),
    field('Scores of 0', zeros),
    field('Highlight', highlight),
    movementField,
    prizesField,
  );

  const widget = document.createElement('rankwire-board');
  const preview = h('section', { class: 'preview', 'aria-label': 'Preview' });
  const boxes = {
    widget: copyBox('On your page'),
    frame: copyBox('In an iframe'),
    screen: copyBox('On a big screen'),
    overlay: copyBox('Over a stream'),
  };
  const code = panel('Code', ...Object.values(boxes).map((box) => box.element));
  const problem = h('p', { class: 'problem', role: 'alert' });

  function update() {
    if (signal.aborted) return;
    picker.offerSegments();
    const scope = picker.read();
    const secret = token?.secretForCode();
    saveDraft(draftName, {
      ...scope,
      rows: rows.value,
      theme: theme.value,
      zeros: zeros.value,
      movement: movement.value,
      prizes: prizes.value,
      highlight: typed(highlight),
    });

    const window = board.windows.find(({ key }) => key === scope.window);
    const isWhole = !scope.stage && !scope.attribute && !scope.totals;
    const isGroup = scope.groupOf !== undefined;
    const onOffer = isGroup ? board.league?.tiers.flatMap((tier) => tier.prizes) : window?.prizes;
    rowsField.hidden = isGroup;
    movementField.hidden = !isWhole || isGroup || !window?.history;
    prizesField.hidden = !isWhole || !onOffer?.length;

    let unfinished = firstInvalid(fields)?.message;
    if (scope.attribute && !scope.value) unfinished = `Choose a ${scope.attribute}.`;
    if (scope.groupOf === '') unfinished = 'Choose a user.';
    setText(problem, unfinished ?? '');
    code.hidden = !!unfinished;
    const ownRows = rows.value === USUAL_ROWS ? undefined : String(rows.valueAsNumber);
    const options = {
      rows: isGroup && board.league ? String(largestGroup(board.league)) : ownRows,
      window: board.windows.length > 1 && !isGroup ? scope.window : undefined,
      stage: scope.stage,
      'group-of': scope.groupOf,
      segment: scope.value && `${scope.attribute}:${scope.value}`,
      totals: scope.totals,
      by: scope.by,
      highlight: typed(highlight) || undefined,
      theme: theme.value || undefined,
      zeros: zeros.value || undefined,
      movement: (!movementField.hidden && movement.value) || undefined,
      prizes: (!prizesField.hidden && prizes.value) || undefined,
    };
    const texts = embedCode(board.id, options, isPrivate ? (secret ?? TOKEN_PLACEHOLDER) : undefined);
    for (const [name, box] of Object.entries(boxes)) setText(box.code, unfinished ? '' : texts[name]);

    if (unfinished) return fill(preview, emptyState('No preview yet', 'Finish the options first.'));
    if (isPrivate && !secret)
      return fill(preview, emptyState('No preview yet', 'The code needs a reader’s token.'));
    assign(widget, { board: board.id, ...options, token: secret });
    if (widget.parentNode !== preview) fill(preview, widget);
  }

  for (const control of [rows, theme, zeros, movement, prizes, highlight]) control.oninput = update;
  suggestUsers(highlight, board);
  update();
  const options = panel('Options', fields, problem, token?.element);
  return h('div', { class: 'columns' }, h('div', { class: 'stack' }, options, code), preview);
}
