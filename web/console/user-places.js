// A user's present place on every board, window and stage. Like the ledger, the list holds still.
import { h } from '../shared/dom.js';
import { request } from './client.js';
import { pagedList } from './paged-list.js';
import { emptyState, messageOf, row, table } from './parts.js';
import { link } from './route.js';
import { boardsWithEvents } from './user-boards.js';
import { boardName, counted, describeWindow, formatScore } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {import('./client.js').User} User
 * @typedef {object} Place
 * @property {string} board
 * @property {string} window
 * @property {string?} stage
 * @property {{ rank: number, exactScore: string, stageCount: number? }} entry
 */

const PLACES = `query ($id: ID!, $board: ID, $first: Int, $after: String) {
  placesOf(userId: $id, board: $board, first: $first, after: $after) {
    nodes { board window stage entry { rank exactScore stageCount } }
    pageInfo { hasNextPage endCursor }
  }
}`;

/**
 * @param {User} user
 * @param {Board[]} boards Those that the token may read.
 * @param {string} [onlyBoard]
 */
export async function userPlaces(user, boards, onlyBoard) {
  try {
    const list = user.hidden ? undefined : await placeList(user, boards, onlyBoard);
    return list ?? [await noPlaces(user, boards, onlyBoard)];
  } catch (error) {
    // The rest of the page needs no ranking, and stays of use.
    return [emptyState('The places cannot be shown', messageOf(error))];
  }
}

/** @type {(user: User, boards: Board[], onlyBoard?: string) => Promise<HTMLElement[] | undefined>} */
async function placeList(user, boards, onlyBoard) {
  const grid = table('Places', [['Board'], ['Ranking'], ['Rank', 'number'], ['Score', 'number strong']]);
  const more = await pagedList(grid.body, {
    name: 'places',
    pageSize: 10,
    async load(first, after) {
      const { placesOf } = await request(PLACES, { id: user.id, board: onlyBoard, first, after });
      const nodes = placesOf.nodes.map((/** @type {Place} */ place) => ({
        ...place,
        id: JSON.stringify([place.board, place.window, place.stage]),
      }));
      return { ...placesOf, nodes };
    },
    draw(/** @type {Place & { id: string }} */ place) {
      // A board may be newer than the list of boards, or beyond its end.
      const board = boards.find(({ id }) => id === place.board);
      return grid.row([
        board?.access.manageScores ? boardLink(user, board) : board ? boardName(board) : place.board,
        rankingLink(place, board),
        place.entry.rank.toLocaleString(),
        formatScore(board ?? { metadata: null }, place.entry.exactScore),
      ]);
    },
  });
  return grid.body.hasChildNodes() ? [grid.element, more] : undefined;
}

/** @type {(user: User, boards: Board[], onlyBoard?: string) => Promise<HTMLElement>} */
async function noPlaces(user, boards, onlyBoard) {
  const title = user.hidden ? 'Hidden, so in no ranking' : 'In no ranking at present';
  const managed = boards.filter(({ id, access }) => access.manageScores && id === (onlyBoard ?? id));
  const active = await boardsWithEvents(user.id, managed);
  if (!active.length) return emptyState(title, 'No events of theirs were found either.');
  return emptyState(title, 'They have events on:', row(...active.map((board) => boardLink(user, board))));
}

/** @type {(user: User, board: Board) => HTMLElement} */
function boardLink({ id }, board) {
  return h('a', { class: 'link', href: link('user', { id, board: board.id }) }, boardName(board));
}

/** @type {(place: Place, board?: Board) => HTMLElement} */
function rankingLink({ board: id, window: key, stage, entry }, board) {
  const window = board?.windows.find((each) => each.key === key);
  const overall = entry.stageCount && `Overall, ${counted(entry.stageCount, 'stage')}`;
  const words = [window ? describeWindow(window) : key, stage ?? overall].filter(Boolean).join(' · ');
  const href = link('ranking', { board: id, window: key, stage: stage ?? undefined });
  return h('a', { class: 'link', href }, words);
}
