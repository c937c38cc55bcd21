// The section of a board's form that has its windows.
import { h } from '../shared/dom.js';
import { durationInput, field, fieldGrid, input, listInput, select, suggest, timeInput, typed } from './fields.js';
import { prizeSettings } from './prize-settings.js';
import { CALENDAR_UNITS, describeCountsFrom } from './words.js';

const WINDOW_KINDS = {
  '': 'All time',
  ...CALENDAR_UNITS,
  manual: 'Seasons',
  cron: 'Cron schedule',
  rolling: 'Rolling',
  halfLife: 'Trending',
};
const RHYTHMS = { '': 'None', request: 'On request', ...CALENDAR_UNITS, cron: 'Cron schedule' };
/** @type {import('./client.js').History} */
const USUAL_HISTORY = { every: null, cron: null, keep: 90, top: 10_000 };

/** @type {(board: import('./client.js').Board) => import('./board-form.js').Section} */
export function windowSettings(board) {
  const list = listInput({ noun: 'window', most: 8, values: board.windows, edit: editWindow });
  const timeZone = input(board.timeZone, { required: true });
  const zoneField = field('Time zone', timeZone, 'Where days, weeks and months begin.');
  suggest(timeZone, Intl.supportedValuesOf('timeZone'));
  return {
    title: 'Windows',
    about:
      'One write counts in all of them. The first is the one read by default. A final ranking never changes, ' +
      'and snapshots show how users have moved.',
    fields: [list.element, fieldGrid(zoneField)],
    read: () => ({ windows: list.read(), timeZone: typed(timeZone) }),
  };
}

/** @param {import('./client.js').BoardWindow} [window] */
function editWindow(window = { key: '' }) {
  const key = input(window.key, { required: true });
  const special = /** @type {const} */ (['manual', 'cron', 'rolling', 'halfLife']).find((name) => window[name]);
  const kind = select(WINDOW_KINDS, window.every ?? special);
  const length = periodLength(window);
  const cron = input(window.cron ?? '0 9 * * 1', { required: true });
  const rolling = durationInput(window.rolling ?? 'P7D', { required: true });
  const halfLife = durationInput(window.halfLife ?? 'P1D', { required: true });
  const keep = input(window.keepPeriods, { type: 'number', min: 0, max: 10_000, placeholder: 'All' });
  const finalAfter = durationInput(window.finalAfter, { placeholder: 'Never' });
  const history = historySettings(window.history);
  const prizes = prizeSettings(window.prizes ?? []);
  const isCalendar = () => kind.value in CALENDAR_UNITS;

  const extras = {
    cron: field('Schedule', cron),
    rolling: field('Length', rolling.element),
    halfLife: field('Half-life', halfLife.element),
  };
  const keepField = field('Past periods kept', keep);
  const finalHint = h('span');
  const finalField = field('Final after', finalAfter.element, finalHint);
  const showExtras = () => {
    for (const [name, extra] of Object.entries(extras)) extra.hidden = kind.value !== name;
    for (const each of length.fields) each.hidden = !isCalendar();
    keepField.hidden = !isCalendar() && !['cron', 'manual'].includes(kind.value);
    finalField.hidden = ['rolling', 'halfLife'].includes(kind.value);
    finalHint.textContent = kind.value ? 'From a period’s end. Past ones too.' : 'From when the board closes.';
  };
  kind.onchange = showExtras;
  showExtras();

  const read = () => ({
    key: typed(key),
    every: isCalendar() ? kind.value : null,
    ...(isCalendar() ? length.read() : { times: null, from: null }),
    cron: kind.value === 'cron' ? typed(cron) : null,
    manual: kind.value === 'manual',
    rolling: kind.value === 'rolling' ? rolling.read() : null,
    halfLife: kind.value === 'halfLife' ? halfLife.read() : null,
    keepPeriods: !keepField.hidden && keep.value ? keep.valueAsNumber : null,
    finalAfter: finalField.hidden ? null : finalAfter.read(),
    prizes: prizes.read(),
    history: history.read(),
  });
  return {
    fields: [
      field('Key', key),
      field('Kind', kind),
      ...length.fields,
      ...Object.values(extras),
      keepField,
      finalField,
      ...history.fields,
      prizes.element,
      window.countsFrom && h('p', { class: 'note' }, describeCountsFrom(window.countsFrom)),
    ],
    read,
  };
}

/**
 * For periods of several days, weeks or months.
 * @param {import('./client.js').BoardWindow} window
 */
function periodLength(window) {
  const times = input(window.times, { type: 'number', min: 1, max: 1000, placeholder: '1' });
  const from = timeInput(window.from ?? null);
  const requireFrom = () => void (from.element.required = times.valueAsNumber > 1);
  times.oninput = requireFrom;
  requireFrom();
  return {
    fields: [
      field('Units a period', times, 'Such as 2 for two weeks.'),
      field('Counted from', from.element, 'A period’s start, in your zone.'),
    ],
    read: () => ({ times: from.read() ? times.valueAsNumber || 1 : null, from: from.read() }),
  };
}

/** @param {import('./client.js').History?} [history] */
function historySettings(history) {
  const start = history ?? USUAL_HISTORY;
  const rhythm = select(RHYTHMS, history && (history.every ?? (history.cron ? 'cron' : 'request')));
  const cron = input(start.cron ?? '0 9 * * 1', { required: true });
  const keep = input(start.keep, { type: 'number', min: 1, max: 1000, required: true });
  const top = input(start.top, { type: 'number', min: 1, max: 1e6, required: true });
  const cronField = field('Snapshot schedule', cron);
  const sizeFields = [field('Snapshots kept', keep), field('Places in each', top)];
  const showDetails = () => {
    cronField.hidden = rhythm.value !== 'cron';
    for (const each of sizeFields) each.hidden = !rhythm.value;
  };
  rhythm.onchange = showDetails;
  showDetails();

  const readHistory = () => ({
    every: rhythm.value in CALENDAR_UNITS ? rhythm.value : null,
    cron: cronField.hidden ? null : typed(cron),
    keep: keep.valueAsNumber,
    top: top.valueAsNumber,
  });
  return {
    fields: [field('Snapshots', rhythm), cronField, ...sizeFields],
    read: () => (rhythm.value ? readHistory() : null),
  };
}
