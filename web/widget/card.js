// Everything in a widget around its rows: heading, time left, notices and footer.
import { assign, fill, h, setText } from '../shared/dom.js';
import { isUnbounded, timeSpan } from '../shared/format.js';
import { rowCount, segmentOf } from './feed.js';
import { periodDates } from './period.js';
import { RowList, zoneOf } from './rows.js';
import { wordsFor } from './words.js';

/**
 * @typedef {"loading" | "live" | "empty" | "waiting" | "offline" | "refused"} State
 * @typedef {import("./feed.js").Options} Options
 * @typedef {import("./words.js").Word} Word
 * @typedef {object} View What there is to show.
 * @property {State} state
 * @property {import("./feed.js").Board | null} [board]
 * @property {import("./standings.js").Standings} [standings]
 * @property {import("./feed.js").Failure} [refusal]
 * @property {boolean} moved Whether the rows follow from the last ones, and are not another ranking.
 */

const ANNOUNCE_EVERY_MS = 10_000;
/** @type {Word[]} */
const COLUMNS = ['rank', 'name', 'score'];
/** @type {Partial<Record<State, Word>>} */
const STATUS = { loading: 'loading', live: 'live', empty: 'live', waiting: 'live', offline: 'reconnecting' };

/**
 * The server's words for these speak of HTTP headers, which a page's author never sees.
 * @type {Record<string, Word>}
 */
const REASONS = { UNAUTHENTICATED: 'needsToken', FORBIDDEN: 'forbidden' };

export class Card {
  #title = h('div', { part: 'heading', id: 'heading', dir: 'auto' });
  #scope = h('div', { part: 'scope', dir: 'auto' });
  #countdown = h('bdi', { part: 'countdown', role: 'timer' });
  #header = h(
    'div',
    { part: 'header' },
    h('div', { class: 'titles' }, this.#title, this.#scope),
    this.#countdown,
  );
  #rows = new RowList();
  #columns = COLUMNS.map(() => h('span', { role: 'columnheader' }));
  #table = h(
    'div',
    { role: 'table', 'aria-labelledby': 'heading' },
    h('div', { role: 'row', class: 'unseen' }, ...this.#columns),
    this.#rows.element,
  );
  #notice = h('div', { part: 'notice', role: 'status' });
  #count = h('bdi', { part: 'count' });
  #status = h('bdi', { part: 'status', role: 'status' });
  #announcement = h('div', { class: 'unseen', 'aria-live': 'polite' });
  element = h(
    'div',
    { part: 'card' },
    this.#header,
    this.#table,
    this.#notice,
    h('div', { part: 'footer' }, this.#count, h('span', { class: 'spacer' }), this.#status),
    this.#announcement,
  );
  /** @type {View} */
  #view = { state: 'loading', moved: false };
  /** @type {Options} */
  #options = {};
  #say = wordsFor({});
  #noticeShown = '';
  #announcedAt = 0;
  #announceTimer = 0;

  /**
   * @param {View} view
   * @param {Options} attributes
   */
  draw(view, attributes) {
    const { state, board, standings, moved } = view;
    const { format, currency, decimals, unit } = board?.metadata ?? {};
    /** @type {Options} */
    const options = { format, currency, decimals, unit, ...attributes };
    if (options.words !== this.#options.words || options.locale !== this.#options.locale)
      this.#say = wordsFor(options);
    this.#view = view;
    this.#options = options;
    const say = this.#say;
    const rows = standings?.rows ?? [];

    assign(this.element, { 'data-state': state, 'data-final': standings?.isFinal });
    assign(this.#table, { hidden: !rows.length });
    COLUMNS.forEach((word, index) => setText(this.#columns[index], say(word)));
    setText(this.#count, standings?.count ? say('ranked', { count: standings.count }) : '');
    const status = standings?.isFinal && state !== 'offline' ? 'final' : STATUS[state];
    setText(this.#status, status ? say(status) : '');
    this.#drawHeader();
    this.#drawNotice();
    this.#rows.draw(rows, options, say, moved);
    this.#announce(rows.find((row) => row.id === options.highlight));
  }

  /** Draws the time until the board opens, or until its period ends or it closes. */
  tick() {
    const { board, standings } = this.#view;
    const until = (/** @type {string | null | undefined} */ time) =>
      time && !isUnbounded(time) ? Date.parse(time) - Date.now() : Infinity;
    const opens = until(board?.opensAt);
    const left = Math.min(until(standings?.period?.endsAt), until(board?.closesAt));
    const { locale } = this.#options;
    let text = '';
    if (standings?.isFinal) text = this.#say('final');
    else if (opens > 0 && opens < Infinity) text = this.#say('opensIn', { time: timeSpan(opens, locale) });
    else if (left <= 0) text = this.#say('ended');
    else if (left < Infinity) text = this.#say('timeLeft', { time: timeSpan(left, locale) });
    setText(this.#countdown, text);
  }

  #drawHeader() {
    const { board, standings } = this.#view;
    const options = this.#options;
    const title =
      options.heading ||
      board?.title ||
      (options.board !== 'default' && options.board) ||
      this.#say('leaderboard');
    const pastPeriod = Number(options['periods-ago']) > 0 && standings?.period;
    const scope = [
      standings?.tier && this.#say('tier', { name: standings.tier }),
      options.stage && this.#say('stage', { id: options.stage }),
      options.window && this.#say('window', { key: options.window }),
      pastPeriod && periodDates(pastPeriod, board, options, this.#say),
      options.totals
        ? this.#say(options.by === 'average' ? 'averages' : 'totals', { attribute: options.totals })
        : segmentOf(options)?.value,
    ];
    assign(this.#header, { hidden: options.heading === '' });
    assign(this.#title, { title });
    setText(this.#title, title);
    setText(this.#scope, scope.filter(Boolean).join(' · '));
    this.tick();
  }

  #drawNotice() {
    const { state, standings, refusal } = this.#view;
    const hasNotice = state !== 'loading' && state !== 'live' && !standings?.rows.length;
    const headline = hasNotice ? this.#say(state) : '';
    const reason = refusal ? this.#say(REASONS[refusal.code] ?? 'reason', { message: refusal.message }) : '';
    const shown = [state, hasNotice, headline, reason].join();
    if (this.#noticeShown === shown) return;
    this.#noticeShown = shown;
    if (state === 'loading') {
      // Blank rows hold the widget's height, so that the page does not jump when the real ones come.
      const length = Math.min(rowCount(this.#options), 25);
      fill(this.#notice, ...Array.from({ length }, () => h('div', { class: 'blank' })));
    } else {
      const lines = [h('b', { dir: 'auto' }, headline), reason && h('bdi', {}, reason)];
      fill(this.#notice, hasNotice && h('slot', { name: state }, ...lines));
    }
  }

  /**
   * A screen reader hears only of the highlighted user, and not often: a busy board would drown the page.
   * @param {import("./standings.js").Row} [row]
   */
  #announce(row) {
    const zone = row && zoneOf(row);
    let text = row ? this.#say('announcement', { name: row.name, rank: row.rank }) : '';
    if (zone) text += `, ${this.#say(zone)}`;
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
