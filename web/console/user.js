// One user: who they are, and how they stand on one board.
import { h } from '../shared/dom.js';
import { followBoard, takesWrites } from './board-state.js';
import { findUser, loadBoard, request, session } from './client.js';
import { field, select } from './fields.js';
import { ledgerPanel } from './ledger.js';
import { avatarOf, button, pageHeader, row } from './parts.js';
import { go, link, remember } from './route.js';
import { scoreDialog } from './score-dialog.js';
import { listBoards } from './suggestions.js';
import { confirmErase, confirmRemoveScore, confirmRevokeTokens, toggleHidden } from './user-actions.js';
import { editUserDialog } from './user-form.js';
import { userStanding } from './user-standing.js';
import { userBadges } from './users.js';
import { boardName } from './words.js';

const BOARDS_SEARCHED = 50;

/** @type {import('./route.js').View} */
export async function userView({ id = '', board: boardId }, signal) {
  const [user, readable] = await Promise.all([findUser(id), listBoards()]);
  if (!user) throw new Error(`There is no user “${id}”. They may have been erased.`);
  const boards = readable.filter((board) => board.access.manageScores);
  const board = await loadBoard(boardId ?? (await lastActiveBoard(id, boards)));
  if (!signal.aborted) remember({ id, board: board.id });
  const [standing, ledger] = await Promise.all([userStanding(board, user, signal), ledgerPanel(board, id)]);
  followBoard(board, signal);

  const names = new Map([...boards, board].map((other) => [other.id, boardName(other)]));
  const boardChoice = select([...names], board.id);
  boardChoice.onchange = () => go('user', { id, board: boardChoice.value });
  const actions = h(
    'div',
    { class: 'row end' },
    h('a', { class: 'button', href: link('ranking', { board: board.id }) }, 'Open board'),
    takesWrites(board) && button('Remove from board…', () => confirmRemoveScore(user, board), 'danger'),
    takesWrites(board) && button('Adjust score', () => scoreDialog(board, user), 'primary'),
  );
  const toolbar = h('div', { class: 'toolbar' }, field('Board', boardChoice), actions);
  const onBoard = h('section', { class: 'panel stack' }, toolbar, ...standing);
  return { title: user.name, content: [userHeader(user), h('div', { class: 'stack' }, onBoard, ledger)] };
}

/** @param {import('./client.js').User} user */
function userHeader(user) {
  const moderation = [
    button('Edit', () => editUserDialog(user)),
    button(user.hidden ? 'Show' : 'Hide', () => toggleHidden(user)),
    session.administer && button('Revoke tokens…', () => confirmRevokeTokens(user)),
    button('Erase…', () => confirmErase(user), 'danger'),
  ];
  return pageHeader(
    h('span', { class: 'person' }, avatarOf(user), h('bdi', {}, user.name)),
    row(h('code', {}, user.id), ...userBadges(user)),
    ...(session.manageUsers ? moderation : []),
  );
}

/**
 * The board on which the user last scored, of the first few: the API has no list of a user's boards.
 * @param {string} id
 * @param {{ id: string }[]} boards
 */
async function lastActiveBoard(id, boards) {
  if (!boards.length) throw new Error('This token manages the scores of no board.');
  const ids = boards.slice(0, BOARDS_SEARCHED).map((board) => board.id);
  const declared = ids.map((_, n) => `$b${n}: ID`).join(' ');
  const fields = ids.map(
    (_, n) => `b${n}: scoreEvents(board: $b${n}, userId: $id, last: 1) { nodes { recordedAt } }`,
  );
  const variables = Object.fromEntries(ids.map((board, n) => [`b${n}`, board]));
  const data = await request(`query ($id: ID ${declared}) { ${fields.join(' ')} }`, { id, ...variables });
  const times = ids.map((_, n) => Date.parse(data[`b${n}`].nodes[0]?.recordedAt) || 0);
  return ids[times.indexOf(Math.max(...times))];
}
