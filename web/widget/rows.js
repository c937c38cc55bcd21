// Draws rows, and shows how they moved.
import { arrange } from '../shared/arrange.js';
import { drawAvatar } from '../shared/avatar.js';
import { assign, h, setText } from '../shared/dom.js';
import { numberFormat, prizeLabel, scoreFormatter, unitSuffix } from '../shared/format.js';

/** @typedef {import("./standings.js").Row} Row */

const ARROW_MS = 2500;
/** A name that is cut to less than this is too short to recognise. */
const LEAST_NAME_EM = 8;
const MEDALS = ['', ' gold', ' silver', ' bronze'];

/**
 * The name of a row's zone, as a word and as a part.
 * @param {Row} row
 */
export function zoneOf({ zone }) {
  return /** @type {"promotion" | "relegation" | undefined} */ (zone?.toLowerCase());
}

class RowView {
  rank = h('span');
  avatar = h('span', { part: 'avatar', 'aria-hidden': 'true' });
  name = h('bdi', { part: 'name' });
  detail = h('bdi', { part: 'detail' });
  prize = h('bdi', { part: 'prize' });
  movement = h('span', { part: 'movement', role: 'img' });
  zone = h('span', { part: 'zone' });
  move = h('span', { part: 'move', 'aria-hidden': 'true' });
  // The number keeps its own direction, or -14 would read 14- beside right-to-left text.
  number = h('bdi');
  unit = h('span');
  score = h('span', { part: 'score', role: 'cell', dir: 'auto' }, this.number, this.unit);
  element = h(
    'div',
    { role: 'row' },
    h('span', { class: 'place', role: 'cell' }, this.rank),
    h(
      'span',
      { class: 'who', role: 'rowheader' },
      this.avatar,
      h('span', { class: 'lines' }, this.name, this.prize),
      this.detail,
      this.movement,
      this.move,
      this.zone,
    ),
    this.score,
  );
  /** @type {Row | undefined} */
  row;
  #timer = 0;

  /** @param {"up" | "down"} direction */
  point(direction) {
    assign(this.move, { class: `${direction} shown` });
    assign(this.element, { 'data-move': direction });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      assign(this.move, { class: direction });
      assign(this.element, { 'data-move': null });
    }, ARROW_MS);
  }
}

export class RowList {
  element = h('div', { part: 'rows', role: 'rowgroup' });
  /** @type {Map<string, RowView>} */
  #views = new Map();

  constructor() {
    new ResizeObserver(() => requestAnimationFrame(() => this.#makeRoomForNames())).observe(this.element);
  }

  /**
   * @param {Row[]} rows
   * @param {import("./feed.js").Options} options
   * @param {import("./words.js").Say} say
   * @param {boolean} moved Whether these rows follow from the last ones, and are not another ranking.
   */
  draw(rows, options, say, moved) {
    const before = this.#views;
    const formatScore = scoreFormatter(
      { ...options, unit: undefined },
      rows.map((row) => row.score),
    );
    const counts = numberFormat(options.locale);

    this.#views = new Map();
    for (const [index, row] of rows.entries()) {
      const view = before.get(row.id) ?? new RowView();
      const highlighted = row.id === options.highlight;
      const lastRank = view.row?.rank ?? (row.pinned ? row.rank : Infinity);
      if (moved && lastRank !== row.rank) view.point(row.rank < lastRank ? 'up' : 'down');
      view.row = row;
      const zone = zoneOf(row);
      // The eye needs a zone's name once, above its first row. A screen reader hears it in each.
      const opensZone = zone && row.zone !== rows[index - 1]?.zone;
      assign(view.element, {
        part: `row${highlighted ? ' highlight' : ''}${row.pinned ? ' pinned' : ''}${zone ? ` ${zone}` : ''}`,
        class: row.gap && 'gap',
        'data-opens': opensZone,
        'aria-current': highlighted && 'true',
      });
      assign(view.rank, { part: `rank${MEDALS[row.rank] ?? ''}` });
      assign(view.avatar, { hidden: options.avatars === 'off' });
      assign(view.name, { title: row.name });
      setText(view.rank, counts.format(row.rank));
      setText(view.name, row.name);
      setText(view.detail, row.members ? say('members', { count: row.members }) : '');
      const prize = row.prize == null ? '' : prizeLabel(row.prize) || say('prize');
      setText(assign(view.prize, { title: prize }), prize);
      const { way, count = 0 } = row.movement ?? {};
      const movement = way ? say(way, { count }) : '';
      assign(view.movement, { class: way, title: movement, 'aria-label': movement });
      setText(view.movement, count ? counts.format(count) : movement);
      setText(assign(view.zone, { class: !opensZone && 'unseen' }), zone ? say(zone) : '');
      setText(view.number, formatScore(row.score));
      setText(view.unit, unitSuffix(options));
      drawAvatar(
        view.avatar,
        row.id,
        row.name,
        /^(off|initials)$/.test(options.avatars ?? '') ? '' : row.avatar,
      );
      this.#views.set(row.id, view);
    }
    this.element.style.setProperty('--digits', String(counts.format(rows.at(-1)?.rank ?? 1).length));
    const elements = [...this.#views.values()].map((view) => view.element);
    arrange(this.element, elements, moved);
    this.#makeRoomForNames();
  }

  /** Where names are cut too short, the avatars go; if that is not enough, scores move under the names. */
  #makeRoomForNames() {
    const em = parseFloat(getComputedStyle(this.element).fontSize);
    const isCutBelow = (/** @type {number} */ width) =>
      [...this.#views.values()].some(({ name }) => name.clientWidth < Math.min(name.scrollWidth, width));
    this.element.className = '';
    if (isCutBelow(LEAST_NAME_EM * em)) this.element.className = 'tight';
    if (isCutBelow((LEAST_NAME_EM * em) / 2)) this.element.className = 'tight stacked';
  }
}
