// Creates a token, and shows its secret the one time that it can be shown.
import { fill, h } from '../shared/dom.js';
import { createToken, findBoard, findUser } from './client.js';
import { doubts } from './dialog.js';
import {
  commaList,
  durationInput,
  field,
  fieldGrid,
  input,
  listInput,
  select,
  suggest,
  typed,
} from './fields.js';
import { secretDialog } from './secret-dialog.js';
import { doubtAboutSegment, listBoards, suggestAttribute, suggestUsers } from './suggestions.js';
import { ROLES } from './words.js';

/** @typedef {import('./client.js').Board} Board */

export function newTokenDialog() {
  const grant = grantForm();
  secretDialog(
    {
      title: 'New token',
      submit: 'Create token',
      advice: 'Copy it now. It is not stored, so it cannot be shown again.',
      create: async () => createToken(await grant.read()),
    },
    ...grant.fields,
  );
}

/**
 * The API takes boards that have yet to be made, but in a form a name that is unknown is a slip.
 * @param {string[]} ids
 * @returns {Promise<Board[]>}
 */
async function existingBoards(ids) {
  const boards = await Promise.all(ids.map(findBoard));
  const missing = boards.indexOf(null);
  if (missing >= 0) throw new Error(`There is no board “${ids[missing]}”. Check its id, or create it first.`);
  return /** @type {Board[]} */ (boards);
}

/**
 * @param {import('./client.js').Segment[]} segments
 * @param {Board[]} boards
 */
function checkSegments(segments, boards) {
  const known = new Set(boards.flatMap((board) => board.segmentBy));
  const unknown = segments.find(({ attribute }) => !known.has(attribute));
  if (!unknown) return;
  if (!boards.length)
    throw new Error('A segment limit applies to the private boards listed. Name at least one.');
  const others = known.size ? ` They have: ${[...known].join(', ')}.` : '';
  throw new Error(`None of these boards is segmented by “${unknown.attribute}”.${others}`);
}

/**
 * Offers each board as the next one in the list.
 * @param {HTMLInputElement} control
 */
async function suggestBoardList(control) {
  const boards = await listBoards().catch(() => []);
  const offer = () => {
    const finished = control.value.replace(/[^, ][^,]*$/, '');
    suggest(control, new Map(boards.map(({ id, title }) => [finished + id, title ?? ''])));
  };
  control.addEventListener('input', offer);
  offer();
}

function grantForm() {
  const label = input();
  const role = select(Object.entries(ROLES).map(([key, { name }]) => [key, name]));
  const userId = input('', { required: true });
  const boardIds = input();
  const expiresIn = durationInput();
  const listedBoards = () => existingBoards(boardsField.hidden ? [] : commaList(boardIds.value));
  const segmentList = listInput({
    noun: 'segment limit',
    most: 16,
    values: [],
    edit() {
      const [attribute, value] = [input('', { required: true }), input('', { required: true })];
      suggestAttribute(attribute, value, listedBoards);
      return {
        fields: [field('Attribute', attribute), field('Value', value)],
        read: () => ({ attribute: typed(attribute), value: typed(value) }),
      };
    },
  });
  const raise = doubts();
  const about = h('span');
  const userField = field('User id', userId);
  const boardsField = field('Boards', boardIds, 'Ids, with commas between.');
  const adapt = () => {
    fill(about, ROLES[role.value].about);
    boardIds.placeholder = ROLES[role.value].reach;
    userField.hidden = role.value !== 'PLAYER';
    boardsField.hidden = role.value === 'ADMIN';
    segmentList.element.hidden = role.value === 'ADMIN' || role.value === 'WRITER';
  };
  role.onchange = adapt;
  adapt();
  suggestUsers(userId);
  suggestBoardList(boardIds);

  return {
    fields: [
      fieldGrid(field('Label', label, 'What it is for.'), field('Role', role, about)),
      userField,
      boardsField,
      field('Expires in', expiresIn.element, 'Left empty: a day for a player, never for the others.'),
      segmentList.element,
    ],
    async read() {
      const boards = await listedBoards();
      const segments = segmentList.element.hidden ? [] : segmentList.read();
      checkSegments(segments, boards);
      for (const segment of segments) raise(await doubtAboutSegment(boards, segment));
      if (!userField.hidden && !(await findUser(typed(userId))))
        raise(`There is no user “${typed(userId)}” yet.`);
      return {
        role: role.value,
        label: typed(label) || undefined,
        userId: userField.hidden ? undefined : typed(userId),
        boards: boards.length ? boards.map((board) => board.id) : undefined,
        segments: segments.length ? segments : undefined,
        expiresIn: expiresIn.read() ?? undefined,
      };
    },
  };
}
