// One user: who they are, and how they stand on one board.
import { ApiError } from '../shared/api.js';
import { h, setText } from '../shared/dom.js';
import { scoreChart } from './chart.js';
import { live, loadBoard, request, session, USER_FIELDS } from './client.js';
import { field, select } from './fields.js';
import { ledgerPanel } from './ledger.js';
import { avatarOf, button, pageHeader, row } from './parts.js';
import { go, link } from './route.js';
import { scoreDialog } from './score-dialog.js';
import {
  confirmErase,
  confirmRemoveScore,
  confirmRevokeTokens,
  editUserDialog,
  toggleHidden,
} from './user-actions.js';
import { userBadges } from './users.js';
import { boardFormatter, boardName, describeWindow } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {import('./client.js').User} User
 */

const BOARDS_SEARCHED = 50;
const USER = `query ($id: ID!) { user(id: $id) { ${USER_FIELDS} } boards(first: 1000) { nodes { id title } } }`;
const HISTORY = `query ($board: ID, $id: ID) {
  scoreEvents(board: $board, userId: $id, last: 500) { nodes { at score } }
}`;
const STANDING = `subscription ($board: ID, $id: ID!, $scope: RankingScope) {
  rank(board: $board, userId: $id, scope: $scope) { rank exactScore topPercent }
}`;

/** @type {import('./route.js').View} */
export async function userView({ id = '', board: boardId }, signal) {
  const { user, boards } = await request(USER, { id });
  if (!user) throw new ApiError('NOT_FOUND', `There is no user “${id}”.`);
  const board = await loadBoard(boardId ?? (await lastActiveBoard(id, boards.nodes)));
  const [history, ledger] = await Promise.all([
    request(HISTORY, { board: board.id, id }),
    ledgerPanel(board, id),
  ]);

  /** @type {Map<string, string>} */
  const names = new Map([...boards.nodes, board].map((other) => [other.id, boardName(other)]));
  const boardChoice = select([...names], board.id);
  boardChoice.onchange = () => go('user', { id, board: boardChoice.value });
  const actions = h(
    'div',
    { class: 'row end' },
    h('a', { class: 'button', href: link('ranking', { board: board.id }) }, 'Open board'),
    button('Remove from board…', () => confirmRemoveScore(user, board), 'danger'),
    button('Adjust score', () => scoreDialog(board, user), 'primary'),
  );
  const standing = h(
    'section',
    { class: 'panel stack' },
    h('div', { class: 'toolbar' }, field('Board', boardChoice), actions),
    h('div', { class: 'tiles' }, ...board.windows.map((window) => standingTile(board, window, user, signal))),
    scoreChart(board, history.scoreEvents.nodes),
  );
  return { title: user.name, content: [userHeader(user), h('div', { class: 'stack' }, standing, ledger)] };
}

/** @param {User} user */
function userHeader(user) {
  const moderation = [
    button('Edit', () => editUserDialog(user)),
    button(user.hidden ? 'Show' : 'Hide', () => toggleHidden(user)),
    session.isAdmin && button('Revoke tokens…', () => confirmRevokeTokens(user)),
    button('Erase…', () => confirmErase(user), 'danger'),
  ];
  return pageHeader(
    h('span', { class: 'person' }, avatarOf(user), h('bdi', {}, user.name)),
    row(h('code', {}, user.id), ...userBadges(user)),
    ...(session.managesUsers ? moderation : []),
  );
}

/**
 * The board on which the user last scored, of the first few: the API has no list of a user's boards.
 * @param {string} id
 * @param {{ id: string }[]} boards
 */
async function lastActiveBoard(id, boards) {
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

/**
 * The user's live score and rank in one window.
 * @param {Board} board
 * @param {import('./client.js').BoardWindow} window
 * @param {User} user
 * @param {AbortSignal} signal
 */
function standingTile(board, window, user, signal) {
  const score = h('strong', {}, '–');
  const place = h('span', { class: 'muted' }, 'Loading');
  live(signal, {
    query: STANDING,
    variables: { board: board.id, id: user.id, scope: { window: window.key } },
    onData({ rank: entry }) {
      setText(score, entry ? boardFormatter(board, [entry.exactScore])(entry.exactScore) : '–');
      const percent = entry?.topPercent.toLocaleString(undefined, { maximumSignificantDigits: 2 });
      setText(place, entry ? `Rank ${entry.rank.toLocaleString()} · top ${percent}%` : 'Not ranked');
    },
    onFailure: ({ message }) => setText(place, message),
  });
  return h('div', { class: 'tile' }, h('span', { class: 'muted' }, describeWindow(window)), score, place);
}
