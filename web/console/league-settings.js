// The section of a board's form that turns a league on, and has its tiers.
import { h } from '../shared/dom.js';
import { field, fieldGrid, input, listInput, suggest, typed } from './fields.js';
import { prizeSettings } from './prize-settings.js';
import { hasPeriods, LEAGUE_IS_PENDING } from './words.js';

const MOST_TIERS = 50;
const LARGEST_GROUP = 1000;
/** @type {import('./client.js').League} */
const USUAL_LEAGUE = {
  window: '',
  groupSize: 30,
  idleDrop: 0,
  isPending: false,
  tiers: [
    { name: 'Bronze', promote: 5, relegate: 0, groupSize: null, prizes: [] },
    { name: 'Silver', promote: 5, relegate: 5, groupSize: null, prizes: [] },
    { name: 'Gold', promote: 0, relegate: 5, groupSize: null, prizes: [] },
  ],
};

/**
 * @param {import('./client.js').Board} board
 * @param {() => import('./client.js').BoardWindow[]} readWindows Those that the form has now.
 * @returns {import('./board-form.js').Section}
 */
export function leagueSettings(board, readWindows) {
  const rules = board.league ?? USUAL_LEAGUE;
  const isOn = h('input', { type: 'checkbox', checked: !!board.league });
  const window = input(rules.window, { placeholder: 'The first with periods' });
  const groupSize = input(rules.groupSize, { type: 'number', min: 1, max: LARGEST_GROUP, required: true });
  const idleDrop = input(rules.idleDrop, { type: 'number', min: 0, max: 1000, required: true });
  const tiers = listInput({ noun: 'tier', most: MOST_TIERS, values: rules.tiers, canReorder: true, edit: editTier });
  const details = h(
    'div',
    { class: 'stack' },
    rules.isPending && h('p', { class: 'note' }, LEAGUE_IS_PENDING),
    fieldGrid(
      field('League window', window, 'The key of a window with periods.'),
      field('Group size', groupSize),
      field('Idle drop', idleDrop, 'Tiers lost for each period missed.'),
    ),
    h('small', { class: 'muted' }, 'Lowest tier first. Promote and Relegate count places in a full group.'),
    h('div', { class: 'tier-list' }, tiers.element),
  );
  const ending = h('p', { class: 'note' }, 'Once you save, the league ends with the present period.');
  const showDetails = () => {
    details.hidden = !isOn.checked;
    ending.hidden = isOn.checked || !board.league;
  };
  isOn.onchange = showDetails;
  showDetails();

  const keysWithPeriods = () => readWindows().flatMap((each) => (hasPeriods(each) ? each.key : []));
  window.onfocus = () => suggest(window, keysWithPeriods());
  const readRules = () => {
    const key = typed(window) || keysWithPeriods()[0];
    if (!key) throw new Error('A league needs a window with periods, such as a weekly one. Add one under Windows.');
    return { window: key, groupSize: groupSize.valueAsNumber, idleDrop: idleDrop.valueAsNumber, tiers: tiers.read() };
  };
  return {
    title: 'League',
    about:
      'Players compete in small groups of their tier, and move up or down when a period ends. On a board that has ' +
      'had writes, a change waits for the next period.',
    fields: [h('div', {}, h('label', { class: 'check alone' }, isOn, 'Put players in groups'), ending), details],
    read: () => ({ league: isOn.checked ? readRules() : null }),
  };
}

/** @param {import('./client.js').Tier} [tier] */
function editTier(tier) {
  const name = input(tier?.name, { required: true });
  const places = { type: 'number', min: 0, max: LARGEST_GROUP, required: true };
  const promote = input(tier?.promote ?? 0, places);
  const relegate = input(tier?.relegate ?? 0, places);
  const groupSize = input(tier?.groupSize, { type: 'number', min: 1, max: LARGEST_GROUP, placeholder: 'Default' });
  const prizes = prizeSettings(tier?.prizes ?? []);
  return {
    fields: [
      field('Tier', name),
      field('Promote', promote),
      field('Relegate', relegate),
      field('Own group size', groupSize),
      prizes.element,
    ],
    read: () => ({
      name: typed(name),
      promote: promote.valueAsNumber,
      relegate: relegate.valueAsNumber,
      groupSize: groupSize.valueAsNumber || null,
      prizes: prizes.read(),
    }),
  };
}
