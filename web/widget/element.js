// <rankwire-board>. The server joins this module and those that it imports into /widget.js, so their
// top-level names must differ and each import must fit one line.
import { isRefusal, pause } from '../shared/socket.js';
import { Card } from './card.js';
import { openFeed } from './feed.js';
import { STYLES } from './styles.js';

/** These choose the ranking: when one changes, the rows on show are wrong. */
const RANKING_ATTRIBUTES = ['server', 'board', 'window', 'periods-ago', 'segment', 'totals'];
const FEED_ATTRIBUTES = [...RANKING_ATTRIBUTES, 'token', 'rows', 'highlight', 'neighbours'];
const DISPLAY_ATTRIBUTES = ['heading', 'avatars', 'format', 'currency', 'decimals', 'unit', 'locale'];
/** Long enough for the results of one write to be drawn together. */
const GATHER_MS = 30;

const scriptUrl = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src || location.origin;
// Unlike a style element, a constructed sheet needs no exception in the page's content security policy.
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLES);

class RankwireBoard extends HTMLElement {
  static observedAttributes = [...FEED_ATTRIBUTES, ...DISPLAY_ATTRIBUTES];

  #card = new Card();
  /** @type {import("./feed.js").Options} */
  #options = {};
  /** @type {import("./feed.js").Results} */
  #results = {};
  /** @type {Map<string, import("../shared/socket.js").Failure>} */
  #failures = new Map();
  /** @type {(() => void) | undefined} */
  #closeFeed;
  /** The feed and period of the rows on show. Only within one are changes of place moves. */
  #drawn = '';
  #feeds = 0;
  #topFeed = 0;
  #drawTimer = 0;
  #clock = 0;
  /** How often the page has been asked for a token since one last worked. */
  #asked = 0;
  #askTimer = 0;

  constructor() {
    super();
    const root = this.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#card.element);
  }

  connectedCallback() {
    this.#clock = setInterval(() => this.#card.tick(this.#results, this.#options.locale), 1000);
    this.attributeChangedCallback();
  }

  disconnectedCallback() {
    clearInterval(this.#clock);
    clearTimeout(this.#askTimer);
    this.#closeFeed?.();
    this.#closeFeed = undefined;
  }

  attributeChangedCallback() {
    // Frameworks set attributes one at a time; the halfway states are not worth a request.
    queueMicrotask(() => this.isConnected && this.#configure());
  }

  #configure() {
    const old = this.#options;
    const options = (this.#options = Object.fromEntries(
      [...this.attributes].map(({ name, value }) => [name, value]),
    ));
    const changed = (/** @type {string[]} */ names) => names.some((name) => old[name] !== options[name]);
    if (changed(RANKING_ATTRIBUTES))
      this.#results = changed(['server', 'board']) ? {} : { board: this.#results.board };
    if (changed(FEED_ATTRIBUTES) || !this.#closeFeed) this.#openFeed();
    this.#draw();
  }

  #openFeed() {
    const { server } = this.#options;
    this.#closeFeed?.();
    this.#failures.clear();
    this.#feeds++;
    try {
      const base = new URL(server ? server.replace(/\/?$/, '/') : scriptUrl, location.href);
      this.#closeFeed = openFeed(base, this.#options, (name, result, failure) => {
        if (failure) this.#failures.set(name, failure);
        else this.#failures.delete(name);
        if (!failure || isRefusal(failure)) this.#results[name] = result;
        if (name === 'top') this.#topFeed = this.#feeds;
        this.#drawTimer ||= setTimeout(() => this.#draw(), GATHER_MS);
      });
    } catch (error) {
      // A bad attribute, or a URL that the browser forbids, such as plain HTTP from a secure page.
      this.#failures.set('top', { code: 'BAD_USER_INPUT', message: /** @type {Error} */ (error).message });
    }
  }

  #draw() {
    clearTimeout(this.#drawTimer);
    this.#drawTimer = 0;
    const failures = [this.#failures.get('top') ?? [], ...this.#failures.values()].flat();
    const refusal = failures.find(isRefusal);
    const failure = refusal ?? failures[0];
    // Rows wait for the board's display hints, or they would show in one format and then another.
    const results = refusal || this.#results.board === undefined ? {} : this.#results;
    /** @type {import("./card.js").State} */
    let state = results.top?.nodes.length ? 'live' : 'empty';
    if (failure) state = refusal ? 'refused' : 'offline';
    else if (!results.top) state = 'loading';

    const drawn = results.top ? `${this.#topFeed} ${results.top.period?.startsAt}` : '';
    this.#card.draw(state, results, this.#options, {
      moved: !!drawn && drawn === this.#drawn,
      refusal,
    });
    this.#drawn = drawn;
    if (state === this.getAttribute('state')) return;
    this.setAttribute('state', state);
    clearTimeout(this.#askTimer);
    if (results.top) this.#asked = 0;
    const detail = { state, ...failure };
    if (detail.code === 'UNAUTHENTICATED' && this.#asked) this.#askLater(detail);
    else this.#tell(detail);
  }

  /** @param {{ state: string, code?: string }} detail */
  #tell(detail) {
    if (detail.code === 'UNAUTHENTICATED') this.#askLater(detail);
    this.dispatchEvent(new CustomEvent('rankwire-state', { bubbles: true, detail }));
  }

  /**
   * Pages renew their token on this event, so it backs off, and repeats until one works.
   * @param {{ state: string, code?: string }} detail
   */
  #askLater(detail) {
    this.#askTimer = setTimeout(() => this.#tell(detail), pause(2 + this.#asked++));
  }
}

if (!customElements.get('rankwire-board')) customElements.define('rankwire-board', RankwireBoard);
