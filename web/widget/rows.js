// Draws rows, and shows how they moved.
import { arrange } from '../shared/arrange.js';
import { drawAvatar } from '../shared/avatar.js';
import { assign, h, setText } from '../shared/dom.js';
import { numberFormat, scoreFormatter } from '../shared/format.js';

/** @typedef {import("./feed.js").Row} Row */

const ARROW_MS = 2500;
const MEDALS = ['', ' gold', ' silver', ' bronze'];

class RowView {
  rank = h('span');
  avatar = h('span', { part: 'avatar', 'aria-hidden': 'true' });
  name = h('bdi', { part: 'name' });
  detail = h('span', { part: 'detail' });
  move = h('span', { part: 'move', 'aria-hidden': 'true' });
  score = h('span', { part: 'score', role: 'cell' });
  element = h(
    'div',
    { role: 'row' },
    h('span', { class: 'place', role: 'cell' }, this.rank),
    h('span', { class: 'who', role: 'rowheader' }, this.avatar, this.name, this.detail, this.move),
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

  /**
   * @param {Row[]} rows
   * @param {import("./feed.js").Options} options
   * @param {boolean} moved Whether these rows follow from the last ones, and are not another ranking.
   */
  draw(rows, options, moved) {
    const before = this.#views;
    const formatScore = scoreFormatter(
      options,
      rows.map((row) => row.score),
    );
    const counts = numberFormat(options.locale);

    this.#views = new Map();
    for (const row of rows) {
      const view = before.get(row.id) ?? new RowView();
      const highlighted = row.id === options.highlight;
      const lastRank = view.row?.rank ?? (row.pinned ? row.rank : Infinity);
      if (moved && lastRank !== row.rank) view.point(row.rank < lastRank ? 'up' : 'down');
      view.row = row;
      assign(view.element, {
        part: `row${highlighted ? ' highlight' : ''}${row.pinned ? ' pinned' : ''}`,
        class: row.gap && 'gap',
        'aria-current': highlighted && 'true',
      });
      assign(view.rank, { part: `rank${MEDALS[row.rank] ?? ''}` });
      assign(view.avatar, { hidden: options.avatars === 'off' });
      setText(view.rank, counts.format(row.rank));
      setText(view.name, row.name);
      setText(
        view.detail,
        row.members ? `${counts.format(row.members)} member${row.members > 1 ? 's' : ''}` : '',
      );
      setText(view.score, formatScore(row.score));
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
  }
}
