// A board's settings as fields, one section to a function.
import { h } from '../shared/dom.js';
import { isJsonObject } from '../shared/json.js';
import {
  commaList,
  durationInput,
  field,
  fieldGrid,
  input,
  jsonInput,
  listInput,
  scoreInput,
  select,
  timeInput,
  typed,
} from './fields.js';
import { leagueSettings } from './league-settings.js';
import { row } from './parts.js';
import { stageSettings } from './stage-settings.js';
import { windowSettings } from './window-settings.js';
import { OPERATORS, ORDERS, TIES } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {import('../shared/dom.js').Child} Child
 * @typedef {{ title: string, about: string, fields: Child[], read: () => Record<string, any> }} Section
 * @typedef {Record<'format' | 'currency' | 'unit', HTMLInputElement | HTMLSelectElement>} HintFields
 */

const WRITES_PER_MINUTE = 60;
const TRANSFERS = { MOVE: 'Score moves with the user', STAY: 'Points stay where earned' };
const FORMATS = {
  '': 'Number',
  money: 'Money',
  time: 'Time, from seconds',
  'time-ms': 'Time, from milliseconds',
};

/**
 * @param {Board} board
 * @param {{ idField?: Child, inUse?: boolean }} [options]
 */
export function boardForm(board, { idField, inUse } = {}) {
  const look = display(board);
  const windows = windowSettings(board);
  const sections = [
    basics(board, idField),
    ranking(board, inUse),
    windows,
    stageSettings(board, inUse),
    leagueSettings(board, () => windows.read().windows),
    writing(board, look.hints),
    look,
  ];
  return {
    sections: sections.map(({ title, about, fields }) =>
      h(
        'section',
        { class: 'panel setting' },
        h('div', {}, h('h2', {}, title), h('p', { class: 'muted' }, about)),
        h('fieldset', { class: 'stack', 'aria-label': title }, ...fields),
      ),
    ),
    /** @returns {Record<string, any>} As `BoardSettings`, except that `players` is never null. */
    read: () => Object.assign({}, ...sections.map((section) => section.read())),
  };
}

/** @type {(board: Board, idField: Child) => Section} */
function basics(board, idField) {
  const title = input(board.title);
  const visibility = select(
    { PRIVATE: 'Private: needs a token', PUBLIC: 'Public: anyone reads' },
    board.visibility,
  );
  return {
    title: 'Basics',
    about: 'What it is called, and who can read it.',
    fields: [fieldGrid(idField, field('Title', title), field('Visibility', visibility))],
    read: () => ({ title: typed(title) || null, visibility: visibility.value }),
  };
}

/** @type {(board: Board, inUse?: boolean) => Section} */
function ranking(board, inUse) {
  const order = select(ORDERS, board.order);
  const ties = select(TIES, board.ties);
  const decimals = input(board.decimals, { type: 'number', min: 0, max: 9, required: true });
  const segmentBy = input(board.segmentBy.join(', '));
  const transfers = select(TRANSFERS, board.transfers);
  const tiebreakers = listInput({
    noun: 'tiebreaker',
    most: 4,
    values: board.tiebreakers,
    edit: (tiebreaker) => editTiebreaker(tiebreaker, board, inUse),
  });
  return {
    title: 'Ranking',
    about: 'Who comes first, and how equal scores are settled.',
    fields: [
      fieldGrid(field('Order', order), field('Ties', ties), field('Decimals', decimals)),
      field(
        'Segment by',
        segmentBy,
        'User attributes, with commas between. Each region or team gets a ranking and a total.',
      ),
      field('Transfers', transfers, 'What happens when a user changes segment.'),
      tiebreakers.element,
    ],
    read: () => ({
      order: order.value,
      ties: ties.value,
      decimals: decimals.valueAsNumber,
      segmentBy: commaList(segmentBy.value),
      transfers: transfers.value,
      tiebreakers: tiebreakers.read(),
    }),
  };
}

/**
 * @param {import('./client.js').Tiebreaker | undefined} tiebreaker
 * @param {Board} board
 * @param {boolean} [inUse]
 */
function editTiebreaker(tiebreaker, board, inUse) {
  const name = input(tiebreaker?.name, { required: true });
  const direction = select(ORDERS, tiebreaker?.order);
  const initial = scoreInput(null, () => ({}), { required: inUse });
  const initialField = field('In earlier results', initial.element);
  // The server knows a tiebreaker by its name, so one that is renamed is new.
  const showInitial = () => {
    initialField.hidden = !board.id || board.tiebreakers.some((own) => own.name === typed(name));
  };
  name.oninput = showInitial;
  showInitial();

  const read = () => ({
    name: typed(name),
    order: direction.value,
    initial: initialField.hidden ? undefined : (initial.read() ?? undefined),
  });
  return { fields: [field('Tiebreaker', name), field('Direction', direction), initialField], read };
}

/** @type {(board: Board, hints: HintFields) => Section} */
function writing(board, hints) {
  const [opensAt, closesAt] = [timeInput(board.opensAt), timeInput(board.closesAt)];
  const keepEvents = durationInput(board.keepEvents, { placeholder: 'For ever' });
  const maxEntries = input(board.maxEntries, { type: 'number', min: 1, max: 100_000, placeholder: 'No limit' });
  const operators = Object.keys(OPERATORS).map((value) =>
    h('input', { type: 'checkbox', value, checked: board.players?.operators.includes(value) }),
  );
  // The limits are typed in the format that the form has now.
  const chosen = () => ({
    format: hints.format.value,
    currency: hints.currency.value || undefined,
    unit: hints.unit.value,
  });
  const least = scoreInput(board.players?.minValue, chosen, { placeholder: 'No limit' });
  const most = scoreInput(board.players?.maxValue, chosen, { placeholder: 'No limit' });
  for (const hint of Object.values(hints)) {
    hint.addEventListener('input', () => [least, most].forEach(({ check }) => check()));
  }
  const rate = input(board.players?.writesPerMinute ?? WRITES_PER_MINUTE, {
    type: 'number',
    min: 1,
    max: 1e9,
  });
  const attempts = input(board.players?.attempts, { type: 'number', min: 1, max: 1e9, placeholder: 'No limit' });
  const limits = fieldGrid(
    field('Least value', least.element),
    field('Greatest value', most.element),
    field('Writes a minute', rate),
    field('Attempts', attempts, 'A player’s writes in a period of the first window.'),
  );
  const guests = h('input', { type: 'checkbox', checked: board.players?.guests });
  const guestsField = h('label', { class: 'check alone' }, guests, 'Admit guests: anyone can sign in and play');
  const allowed = () => operators.filter((box) => box.checked).map((box) => box.value);
  const showLimits = () => {
    limits.hidden = allowed().length === 0;
    guestsField.hidden = limits.hidden;
  };
  for (const box of operators) box.onchange = showLimits;
  showLimits();

  const players = () => ({
    operators: allowed(),
    minValue: limits.hidden ? null : least.read(),
    maxValue: limits.hidden ? null : most.read(),
    writesPerMinute: (!limits.hidden && rate.valueAsNumber) || WRITES_PER_MINUTE,
    attempts: (!limits.hidden && attempts.valueAsNumber) || null,
    guests: !limits.hidden && guests.checked,
  });
  return {
    title: 'Writing',
    about: 'When scores are accepted, and what players may do to their own. Times are in your zone.',
    fields: [
      fieldGrid(
        field('Opens', opensAt.element),
        field('Closes', closesAt.element),
        field('Keep events for', keepEvents.element),
        field('Most entries', maxEntries, 'Users in a period of the first window.'),
      ),
      row(
        h('strong', {}, 'Players may'),
        ...operators.map((box) => h('label', { class: 'check' }, box, OPERATORS[box.value])),
      ),
      limits,
      guestsField,
    ],
    read: () => ({
      opensAt: opensAt.read(),
      closesAt: closesAt.read(),
      keepEvents: keepEvents.read(),
      maxEntries: maxEntries.valueAsNumber || null,
      players: players(),
    }),
  };
}

/** @type {(board: Board) => Section & { hints: HintFields }} */
function display({ metadata }) {
  // The hints that have a field of their own are taken out of the JSON, and put back on reading.
  const hasHints = isJsonObject(metadata);
  const rest = hasHints ? { ...metadata } : {};
  const take = (/** @type {string} */ name, known = typeof rest[name] === 'string') => {
    const value = known ? rest[name] : '';
    if (known) delete rest[name];
    return value;
  };
  const hints = {
    format: select(FORMATS, take('format', Object.hasOwn(FORMATS, rest.format))),
    currency: input(take('currency'), { pattern: '[A-Za-z]{3}', title: 'Three letters, such as EUR' }),
    unit: input(take('unit')),
  };
  const other = jsonInput(hasHints ? (Object.keys(rest).length ? rest : null) : metadata);
  return {
    hints,
    title: 'Display',
    about: 'How widgets show its scores. Kept in the metadata, which everyone who reads the board can see.',
    fields: [
      fieldGrid(
        field('Format', hints.format),
        field('Currency', hints.currency, 'For money, such as EUR.'),
        field('Unit', hints.unit, 'After a number, such as pts.'),
      ),
      field('Other metadata', other.element, 'Any JSON.'),
    ],
    read() {
      const given = Object.entries(hints).flatMap(([name, { value }]) =>
        value.trim() ? [[name, value.trim()]] : [],
      );
      const json = other.read();
      if (!given.length) return { metadata: json };
      if (json != null && !isJsonObject(json))
        throw new Error('With a format or a unit, the other metadata must be a JSON object.');
      return { metadata: { ...json, ...Object.fromEntries(given) } };
    },
  };
}
