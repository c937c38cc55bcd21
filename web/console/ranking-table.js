// The rows of a live ranking. Each keeps its element, so a click or the focus survives an update.
import { arrange } from '../shared/arrange.js';
import { assign, h, setText } from '../shared/dom.js';
import { movementAmong } from '../shared/format.js';
import { avatarOf, table } from './parts.js';
import { link } from './route.js';
import { boardFormatter, describePrize, describeTime, formatNumber } from './words.js';
import { drawZone } from './zone.js';

/**
 * @param {import('./client.js').Board} board
 * @param {{ window: string, periodsAgo: number, stage?: string, totals?: string, by?: string, groupOf?: string }} choice
 *   `totals` is the attribute whose segments are ranked. Without it, users are.
 * @param {string[]} tiebreakers Their names. A final ranking keeps its own, whatever the board has now.
 */
export function rankingTable(board, { window, periodsAgo, stage, totals, by, groupOf }, tiebreakers) {
  const history = board.windows.find(({ key }) => key === window)?.history;
  /** @type {[string, string][]} */
  const details = totals ? [['Members', 'number']] : tiebreakers.map((name) => [name, 'number']);
  const countsStages = !!board.stages && !stage && !totals;
  if (countsStages) details.push(['Stages', 'number']);
  if (!totals) details.push(['Reached', 'number wide muted']);
  const linksToGroups = board.league?.window === window && !totals && !groupOf && !board.access.segments;
  const grid = table('Ranking', [
    ['Rank', 'fit'],
    [totals ? 'Segment' : 'User'],
    [by ? 'Average' : 'Score', 'number strong'],
    ...details,
  ]);
  /** @type {Map<string, ReturnType<typeof newRow>>} */
  let rows = new Map();

  /** @param {import('./client.js').User} user */
  function newRow(user) {
    const [rank, avatar, name] = [h('span', { class: 'rank' }), avatarOf(user), h('bdi')];
    const href = !totals && board.access.manageScores && link('user', { id: user.id, board: board.id });
    const [movement, prize] = [h('span', { role: 'img' }), h('span', { class: 'badge accent prize' })];
    const zone = h('span');
    const person = h('a', { class: 'person', href }, avatar, name);
    const element = grid.row([
      rank,
      h('div', { class: 'row standing' }, person, movement, zone, prize, linksToGroups && groupLink(user)),
      '',
      ...details.map(() => ''),
    ]);
    assign(element, { 'aria-current': user.id === groupOf && 'true' });
    return { element, rank, avatar, name, movement, zone, prize };
  }

  /** @param {import('./client.js').User} user */
  function groupLink({ id, name }) {
    const href = link('ranking', { board: board.id, groupOf: id, ago: String(periodsAgo || '') });
    return h('a', { class: 'link detail group-link', href, 'aria-label': `Open group of ${name}` }, 'Open group');
  }

  /** @param {any[]} nodes Entries or segment entries. */
  function draw(nodes) {
    const before = rows;
    const format = boardFormatter(
      board,
      nodes.map((node) => node.exactScore),
    );
    const movementOf = movementAmong(nodes, history?.top);
    rows = new Map();
    for (const node of nodes) {
      const user = node.user ?? { id: node.value, name: node.value };
      const row = before.get(user.id) ?? newRow(user);
      const numbers = (node.tiebreaks ?? [node.memberCount]).map(formatNumber);
      if (countsStages) numbers.push(formatNumber(node.stageCount));
      const texts = [format(node.exactScore), ...numbers, node.achievedAt && describeTime(node.achievedAt)];
      [...row.element.cells].slice(2).forEach((cell, index) => setText(cell, texts[index]));
      setText(assign(row.rank, { 'data-rank': node.rank }), node.rank.toLocaleString());
      setText(row.name, user.name);
      drawMovement(row.movement, movementOf(node));
      drawZone(node.zone, row.zone);
      const prize = node.prize == null ? '' : describePrize(node.prize);
      setText(assign(row.prize, { title: `Prize: ${prize}`, hidden: !prize }), prize);
      avatarOf(user, row.avatar);
      rows.set(user.id, row);
    }
    arrange(
      grid.body,
      [...rows.values()].map((row) => row.element),
      before.size > 0,
    );
  }

  return { element: grid.element, tiebreakers, draw };
}

/**
 * @param {HTMLElement} element
 * @param {import('../shared/format.js').Movement} [movement]
 */
function drawMovement(element, movement) {
  element.hidden = !movement;
  if (!movement) return;
  const { way, count } = movement;
  const label = `${count ? `${way} ${count.toLocaleString()}` : way} since the last snapshot`;
  assign(element, { class: `movement ${way}`, title: label, 'aria-label': label });
  setText(element, count ? count.toLocaleString() : way);
}
