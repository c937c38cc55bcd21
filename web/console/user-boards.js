// Finds the boards that a user is on, of those whose scores the token manages.
import { request } from './client.js';

/** @typedef {import('./client.js').Board} Board */

const PLACES = `query ($id: ID!) {
  placesOf(userId: $id, first: 20) { nodes { board entry { achievedAt } } }
}`;
const LEDGERS_SEARCHED = 50;

/**
 * The board that a user's page opens on: where the latest of their first few places was reached.
 * @param {string} id
 * @param {Board[]} boards
 */
export async function likeliestBoard(id, boards) {
  if (!boards.length) throw new Error('This token manages the scores of no board.');
  // The ledgers can still be read while the rankings are away.
  const reply = await request(PLACES, { id }).catch(() => undefined);
  /** @type {{ board: string, entry: { achievedAt: string } }[]} */
  const places = reply?.placesOf.nodes ?? [];
  const [latest] = places
    .filter((place) => boards.some((board) => board.id === place.board))
    .sort((one, other) => Date.parse(other.entry.achievedAt) - Date.parse(one.entry.achievedAt));
  return latest?.board ?? ((await boardsWithEvents(id, boards))[0] ?? boards[0]).id;
}

/**
 * For a user who has no places, such as a hidden one: each of the first few ledgers is asked.
 * @param {string} id
 * @param {Board[]} boards
 * @returns {Promise<Board[]>} The one with the latest event first.
 */
export async function boardsWithEvents(id, boards) {
  const searched = boards.slice(0, LEDGERS_SEARCHED);
  if (!searched.length) return [];
  const declared = searched.map((_, n) => `$b${n}: ID`).join(' ');
  const fields = searched.map(
    (_, n) => `b${n}: scoreEvents(board: $b${n}, userId: $id, last: 1) { nodes { recordedAt } }`,
  );
  const variables = Object.fromEntries(searched.map((board, n) => [`b${n}`, board.id]));
  const data = await request(`query ($id: ID ${declared}) { ${fields.join(' ')} }`, { id, ...variables });
  return searched
    .map((board, n) => ({ board, time: Date.parse(data[`b${n}`].nodes[0]?.recordedAt) }))
    .filter(({ time }) => time)
    .sort((one, other) => other.time - one.time)
    .map(({ board }) => board);
}
