// Creating a board, changing it, and ending it.
import { h } from '../shared/dom.js';
import { sameJson } from '../shared/json.js';
import { boardForm } from './board-form.js';
import { loadBoard, request, session } from './client.js';
import { confirmDialog, form } from './dialog.js';
import { differences, reapply } from './edits.js';
import { field, input, typed } from './fields.js';
import { askBeforeAdmitting } from './guest-settings.js';
import { button, pageHeader, panel } from './parts.js';
import { go, link, refresh } from './route.js';
import { isInUse, saveSettings } from './save-settings.js';
import { boardName } from './words.js';

/** @typedef {import('./client.js').Board} Board */

/** @type {Board} */
const NEW_BOARD = {
  id: '',
  title: null,
  metadata: null,
  visibility: 'PRIVATE',
  order: 'HIGHEST_FIRST',
  ties: 'EARLIEST',
  decimals: 3,
  tiebreakers: [],
  windows: [{ key: 'all' }],
  timeZone: 'UTC',
  segmentBy: [],
  transfers: 'MOVE',
  stages: null,
  league: null,
  maxEntries: null,
  players: null,
  opensAt: null,
  closesAt: null,
  keepEvents: null,
  access: { manageScores: true },
};

const CREATE =
  'mutation ($id: ID!, $settings: BoardSettings) { createBoard(id: $id, settings: $settings) { id } }';

/**
 * The `BoardSettings` that turn one reading of the form into the other, and touch nothing else.
 * @param {Record<string, any>} before
 * @param {Record<string, any>} after
 */
function settingsBetween(before, after) {
  const settings = differences(before, after);
  if (settings.players) {
    settings.players = after.players.operators.length ? differences(before.players, after.players) : null;
  }
  return settings;
}

/** @type {typeof reapply} */
function reapplySettings(opened, edited, present) {
  const merged = { ...reapply(opened, edited, present) };
  // What one side has turned off can't be merged field by field.
  for (const name of ['stages', 'league']) {
    if (edited[name] && present[name]) continue;
    merged[name] = sameJson(opened[name], edited[name]) ? present[name] : edited[name];
  }
  return merged;
}

/** @type {import('./route.js').View} */
export async function newBoardView() {
  if (!session.administer) throw new Error('Only an admin can create a board.');
  const id = input('', { required: true });
  const settings = boardForm(NEW_BOARD, {
    idField: field('Id', id, 'Its name in the API. It cannot change.'),
  });
  const defaults = settings.read();
  const create = async () => {
    await request(CREATE, { id: typed(id), settings: settingsBetween(defaults, settings.read()) });
    go('ranking', { board: typed(id) });
  };
  const action = () => askBeforeAdmitting(defaults, settings.read(), create);
  const cancel = h('a', { class: 'button', href: link('boards') }, 'Cancel');
  return {
    title: 'New board',
    content: [
      pageHeader('New board', 'Only the id is required.'),
      form({ submit: 'Create board', action, cancel }, ...settings.sections),
    ],
  };
}

/** @type {import('./board.js').Tab} */
export async function settingsTab(board) {
  const settings = boardForm(board, { inUse: await isInUse(board) });
  const opened = settings.read();
  const save = async () => {
    const stored = await loadBoard(board.id);
    const present = boardForm(stored).read();
    const edited = reapplySettings(opened, settings.read(), present);
    await saveSettings(stored, present, settingsBetween(present, edited));
  };
  const action = () => askBeforeAdmitting(opened, settings.read(), save);
  return h(
    'div',
    { class: 'stack' },
    form({ submit: 'Save settings', action }, ...settings.sections),
    dangerZone(board),
  );
}

/** @param {Board} board */
function dangerZone(board) {
  const { id } = board;
  /** @type {(verb: string, consequence: string, mutation: string, after: () => void) => HTMLElement} */
  const item = (verb, consequence, mutation, after) => {
    const action = async () => {
      await request(`mutation ($id: ID!) { ${mutation} }`, { id });
      after();
    };
    const ask = () =>
      confirmDialog({
        title: `${verb} ${boardName(board)}?`,
        submit: `${verb} board`,
        consequence,
        id,
        action,
      });
    return h(
      'div',
      { class: 'row spread' },
      h('span', { class: 'muted' }, consequence),
      button(`${verb} board…`, ask, 'danger'),
    );
  };
  return panel(
    'Danger zone',
    item(
      'Clear',
      'Removes every score, event, final ranking and snapshot, and keeps the settings and webhooks.',
      'clearBoard(id: $id) { id }',
      refresh,
    ),
    id !== 'default' &&
      item('Delete', 'Removes the board with all its results and webhooks.', 'deleteBoard(id: $id)', () =>
        go('boards'),
      ),
  );
}
