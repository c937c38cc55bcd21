// A user's tier in a board's league, the way to their group, and the dialog that sets their tier.
import { h } from '../shared/dom.js';
import { request } from './client.js';
import { formDialog } from './dialog.js';
import { field, select } from './fields.js';
import { button, emptyState, messageOf, panel, row, toast } from './parts.js';
import { link, refresh } from './route.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {import('./client.js').User} User
 * @typedef {{ tier: string, group: string?, previousTier: string? }} Standing
 */

const TITLE = 'League';
const STANDING = 'query ($board: ID, $id: ID!) { league(board: $board, userId: $id) { tier group previousTier } }';
const SET_TIER = `mutation ($board: ID, $id: ID!, $tier: String!) {
  setTier(board: $board, userId: $id, tier: $tier) { tier }
}`;

/**
 * Nothing, on a board without a league.
 * @param {Board} board
 * @param {User} user
 */
export async function userLeague(board, user) {
  if (!board.league) return undefined;
  try {
    /** @type {{ league: Standing }} */
    const { league: standing } = await request(STANDING, { board: board.id, id: user.id });
    const href = link('ranking', { board: board.id, groupOf: user.id });
    const actions = row(
      !!standing.group && h('a', { class: 'button', href }, 'Open group'),
      button('Set tier…', () => setTierDialog(board, user, standing)),
    );
    return panel(TITLE, h('div', { class: 'row spread' }, describeStanding(standing), actions));
  } catch (error) {
    return panel(TITLE, emptyState('It cannot be shown', messageOf(error)));
  }
}

/** @param {Standing} standing */
function describeStanding({ tier, group, previousTier }) {
  const present = group ? 'In a group this period.' : 'No group until their first score of the period.';
  const past = previousTier ? ` Last played in ${previousTier}.` : '';
  return h('div', { class: 'breaks' }, h('strong', {}, tier), h('div', { class: 'muted' }, present + past));
}

/** @type {(board: Board, user: User, standing: Standing) => void} */
function setTierDialog(board, { id, name }, standing) {
  const tiers = board.league?.tiers ?? [];
  const choice = select(
    tiers.map((tier) => [tier.name, tier.name]),
    standing.tier,
  );
  const action = async () => {
    await request(SET_TIER, { board: board.id, id, tier: choice.value });
    toast(`The next group of ${name} is in ${choice.value}.`);
    refresh();
  };
  const when = standing.group
    ? 'They stay in their group until the period ends. Then this applies, whatever their place has earned.'
    : 'It applies from their next group, whatever their last has earned.';
  formDialog({ title: `Set the tier of ${name}`, submit: 'Set tier', action }, field('Tier', choice, when));
}
