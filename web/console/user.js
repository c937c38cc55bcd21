// One user: who they are, how they stand on one board, and their places on all.
import { assign, h } from '../shared/dom.js';
import { followBoard, takesWrites } from './board-state.js';
import { findUser, loadBoard, session } from './client.js';
import { field, select } from './fields.js';
import { ledgerPanel } from './ledger.js';
import { avatarOf, button, pageHeader, row } from './parts.js';
import { rankCharts } from './rank-chart.js';
import { go, link, refresh, remember } from './route.js';
import { scoreDialog } from './score-dialog.js';
import { listBoards } from './suggestions.js';
import {
  confirmErase,
  confirmRemoveScore,
  confirmRevokeTokens,
  toggleHidden,
  toggleNameLock,
} from './user-actions.js';
import { confirmBan, leftoverBanNotice, liftBan } from './user-ban.js';
import { likeliestBoard } from './user-boards.js';
import { editUserDialog } from './user-form.js';
import { userLeague } from './user-league.js';
import { mergeDialog } from './user-merge.js';
import { userPlaces } from './user-places.js';
import { finalResultsPanel } from './user-results.js';
import { userStanding } from './user-standing.js';
import { attributeBadges, statusBadges } from './users.js';
import { boardName } from './words.js';

/** @type {import('./route.js').View} */
export async function userView({ id = '', board: boardId, places: reach }, signal) {
  const [user, readable] = await Promise.all([findUser(id), listBoards()]);
  if (!user && session.manageUsers) return { title: 'No such user', content: [leftoverBanNotice(id)] };
  if (!user) throw new Error(`There is no user “${id}”. They may have been erased.`);
  const boards = readable.filter((board) => board.access.manageScores);
  const board = await loadBoard(boardId ?? (await likeliestBoard(id, boards)));
  if (!signal.aborted) remember({ id, board: board.id, places: reach });
  const [standing, ranks, league, results, places, ledger] = await Promise.all([
    userStanding(board, user, signal),
    rankCharts(board, user),
    userLeague(board, user),
    finalResultsPanel(board, user),
    userPlaces(user, readable, reach === 'board' ? board.id : undefined),
    ledgerPanel(board, id),
  ]);
  followBoard(board, signal);

  const names = new Map([...boards, board].map((other) => [other.id, boardName(other)]));
  const boardChoice = select([...names], board.id);
  boardChoice.onchange = () => go('user', { id, board: boardChoice.value, places: reach });
  const actions = h(
    'div',
    { class: 'row end' },
    h('a', { class: 'button', href: link('ranking', { board: board.id }) }, 'Open board'),
    takesWrites(board) && button('Remove from board…', () => confirmRemoveScore(user, board), 'danger'),
    takesWrites(board) && !user.banned && button('Adjust score', () => scoreDialog(board, user), 'primary'),
  );
  const toolbar = h('div', { class: 'toolbar' }, field('Board', boardChoice), actions);
  const onBoard = h('section', { class: 'panel stack' }, toolbar, ...standing, ...ranks);
  const placesPanel = h('section', { class: 'panel stack' }, placesHeader(id, board.id, reach), ...places);
  const panels = h('div', { class: 'stack' }, onBoard, league, results, placesPanel, ledger);
  return { title: user.name, content: [userHeader(user), panels] };
}

/**
 * One board's stages can fill many pages, so the list can be narrowed to the board on screen.
 * @param {string} id
 * @param {string} board
 * @param {string} [reach]
 */
function placesHeader(id, board, reach) {
  const choice = select({ '': 'On all boards', board: 'On this board' }, reach);
  assign(choice, { 'aria-label': 'Which places', 'data-place': 'Which places' });
  choice.onchange = () => {
    remember({ id, board, places: choice.value });
    refresh();
  };
  return h('div', { class: 'row spread' }, h('h2', {}, 'Places'), h('div', {}, choice));
}

/** @param {import('./client.js').User} user */
function userHeader(user) {
  const moderation = [
    button('Edit', () => editUserDialog(user)),
    button(user.nameLocked ? 'Unlock name' : 'Lock name', () => toggleNameLock(user)),
    !user.banned && button(user.hidden ? 'Show' : 'Hide', () => toggleHidden(user)),
    user.banned ? button('Lift ban', () => liftBan(user)) : button('Ban…', () => confirmBan(user)),
    session.administer && button('Revoke tokens…', () => confirmRevokeTokens(user)),
    button('Merge…', () => mergeDialog(user)),
    button('Erase…', () => confirmErase(user), 'danger'),
  ];
  return pageHeader(
    h('span', { class: 'person' }, avatarOf(user), h('bdi', {}, user.name)),
    row(h('code', {}, user.id), ...statusBadges(user), ...attributeBadges(user)),
    ...(session.manageUsers ? moderation : []),
  );
}
