// Everything in a widget around its rows: heading, time left, notices and footer.
import { assign, fill, h, setText } from '../shared/dom.js';
import { numberFormat, timeSpan } from '../shared/format.js';
import { rowCount, rowsOf, segmentOf } from './feed.js';
import { RowList } from './rows.js';

/**
 * @typedef {"loading" | "live" | "empty" | "offline" | "refused"} State
 * @typedef {import("./feed.js").Options} Options
 * @typedef {import("./feed.js").Results} Results
 */

const STATUS = { loading: 'Loading', live: 'Live', empty: 'Live', offline: 'Reconnecting…', refused: '' };
const ANNOUNCE_EVERY_MS = 10_000;

/** @type {Record<string, string>} */
const NOTICES = {
  empty: 'No scores yet',
  offline: 'Can’t reach the leaderboard',
  refused: 'This leaderboard isn’t available',
};

/**
 * The server's words for these speak of HTTP headers, which a page's author never sees.
 * @type {Record<string, string>}
 */
const REASONS = { UNAUTHENTICATED: 'It needs a valid token.', FORBIDDEN: 'This token may not read it.' };

export class Card {
  #title = h('div', { part: 'heading', id: 'heading', dir: 'auto' });
  #scope = h('div', { part: 'scope' });
  #countdown = h('span', { part: 'countdown', role: 'timer' });
  #header = h(
    'div',
    { part: 'header' },
    h('div', { class: 'titles' }, this.#title, this.#scope),
    this.#countdown,
  );
  #rows = new RowList();
  #table = h(
    'div',
    { role: 'table', 'aria-labelledby': 'heading' },
    h(
      'div',
      { role: 'row', class: 'unseen' },
      ...['Rank', 'Name', 'Score'].map((name) => h('span', { role: 'columnheader' }, name)),
    ),
    this.#rows.element,
  );
  #notice = h('div', { part: 'notice', role: 'status' });
  #count = h('span', { part: 'count' });
  #status = h('span', { part: 'status', role: 'status' });
  #announcement = h('div', { class: 'unseen', 'aria-live': 'polite' });
  element = h(
    'div',
    { part: 'card' },
    this.#header,
    this.#table,
    this.#notice,
    h('div', { part: 'footer' }, this.#count, this.#status),
    this.#announcement,
  );
  #noticeShown = '';
  #announcedAt = 0;
  #announceTimer = 0;

  /**
   * @param {State} state
   * @param {Results} results
   * @param {Options} attributes
   * @param {{ moved: boolean, refusal?: import('./feed.js').Failure }} change
   */
  draw(state, results, attributes, { moved, refusal }) {
    const { format, currency, decimals, unit } = results.board?.metadata ?? {};
    /** @type {Options} */
    const options = { format, currency, decimals, unit, ...attributes };
    const rows = rowsOf(results, options);
    const total = results.top?.totalCount;

    assign(this.element, { 'data-state': state });
    assign(this.#header, { hidden: options.heading === '' });
    assign(this.#table, { hidden: !rows.length });
    setText(
      this.#title,
      options.heading ||
        results.board?.title ||
        (options.board !== 'default' && options.board) ||
        'Leaderboard',
    );
    const scope = [options.window, options.totals ? `By ${options.totals}` : segmentOf(options)?.value];
    setText(this.#scope, scope.filter(Boolean).join(' · '));
    setText(this.#count, total ? `${numberFormat(options.locale).format(total)} ranked` : '');
    setText(this.#status, STATUS[state]);
    const reason = refusal ? (REASONS[refusal.code] ?? refusal.message) : '';
    this.#drawNotice(rows.length ? '' : state, reason, rowCount(options));
    this.#rows.draw(rows, options, moved);
    this.#announce(rows.find((row) => row.id === options.highlight));
    this.tick(results, options.locale);
  }

  /**
   * Draws the time until the board opens, or until its period ends or it closes.
   * @param {Results} results
   * @param {string} [locale]
   */
  tick({ board, top }, locale) {
    const until = (/** @type {string | null | undefined} */ time) =>
      time ? Date.parse(time) - Date.now() : Infinity;
    const opens = until(board?.opensAt);
    const left = Math.min(until(top?.period?.endsAt), until(board?.closesAt));
    let text = '';
    if (opens > 0 && opens < Infinity) text = `Opens in ${timeSpan(opens, locale)}`;
    else if (left < Infinity) text = left > 0 ? `${timeSpan(left, locale)} left` : 'Ended';
    setText(this.#countdown, text);
  }

  /**
   * @param {State | ""} state
   * @param {string} reason
   * @param {number} count
   */
  #drawNotice(state, reason, count) {
    if (this.#noticeShown === state + reason) return;
    this.#noticeShown = state + reason;
    // Blank rows hold the widget's height, so that the page does not jump when the real ones come.
    if (state === 'loading')
      fill(this.#notice, ...Array.from({ length: Math.min(count, 25) }, () => h('div', { class: 'blank' })));
    else fill(this.#notice, !!state && h('slot', { name: state }, h('b', {}, NOTICES[state]), reason));
  }

  /**
   * A screen reader hears only of the highlighted user, and not often: a busy board would drown the page.
   * @param {import("./feed.js").Row} [row]
   */
  #announce(row) {
    const text = row ? `${row.name}: rank ${row.rank}` : '';
    clearTimeout(this.#announceTimer);
    if (text === this.#announcement.textContent) return;
    this.#announceTimer = setTimeout(
      () => {
        this.#announcedAt = Date.now();
        setText(this.#announcement, text);
      },
      Math.max(0, this.#announcedAt + ANNOUNCE_EVERY_MS - Date.now()),
    );
  }
}
