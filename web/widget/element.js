// <rankwire-board>. The server joins this module and those that it imports into /widget.js, so their
// top-level names must differ and each import must fit one line.
import { isRefusal } from '../client/socket.js';
import { Card } from './card.js';
import { openFeed } from './feed.js';
import { Reporter } from './reporter.js';
import { standingsOf } from './standings.js';
import { STYLES } from './styles.js';

/** These choose the ranking: when one changes, the rows on show are wrong. */
const RANKING_ATTRIBUTES = [
  'server',
  'board',
  'window',
  'periods-ago',
  'stage',
  'group-of',
  'segment',
  'totals',
  'by',
  'zeros',
];
const FEED_ATTRIBUTES = [...RANKING_ATTRIBUTES, 'token', 'rows', 'highlight', 'neighbours', 'movement', 'prizes'];
const DISPLAY_ATTRIBUTES = [
  'heading',
  'avatars',
  'format',
  'currency',
  'decimals',
  'unit',
  'locale',
  'words',
];
/** Long enough for the results of one write to be drawn together. */
const GATHER_MS = 30;
/** How long the last rows stay while one result waits for another to catch up. */
const CATCH_UP_MS = 500;

/** A module has no `currentScript`, and a classic script may not mention `import.meta`: both have a stack. */
function findScriptUrl() {
  const script = /** @type {HTMLScriptElement | null} */ (document.currentScript);
  const url = script ? script.src : /(https?:\/\/\S+):\d+:\d+/.exec(new Error().stack ?? '')?.[1];
  return url || location.origin;
}

const scriptUrl = findScriptUrl();
// Unlike a style element, a constructed sheet needs no exception in the page's content security policy.
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLES);

class RankwireBoard extends HTMLElement {
  static observedAttributes = [...FEED_ATTRIBUTES, ...DISPLAY_ATTRIBUTES];

  #card = new Card();
  #reporter = new Reporter(this);
  /** @type {import("./feed.js").Options} */
  #options = {};
  /** @type {import("./feed.js").Results} */
  #results = {};
  /** @type {Map<string, import("../client/socket.js").Failure>} */
  #failures = new Map();
  /** @type {(() => void) | undefined} */
  #closeFeed;
  /** The feed and period of the rows on show. Only within one are changes of place moves. */
  #drawn = '';
  #feeds = 0;
  #topFeed = 0;
  #drawTimer = 0;
  /** When the oldest result that is yet to be drawn came. */
  #undrawnSince = 0;
  #clock = 0;

  constructor() {
    super();
    const root = this.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#card.element);
  }

  connectedCallback() {
    this.#clock = setInterval(() => this.#card.tick(), 1000);
    this.attributeChangedCallback();
  }

  disconnectedCallback() {
    clearInterval(this.#clock);
    clearTimeout(this.#drawTimer);
    this.#reporter.stop();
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
    options.highlight ??= options['group-of'];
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
        this.#drawSoon();
      });
    } catch (error) {
      // A bad attribute, or a URL that the browser forbids, such as plain HTTP from a secure page.
      this.#failures.set('top', { code: 'BAD_USER_INPUT', message: /** @type {Error} */ (error).message });
    }
  }

  #drawSoon() {
    this.#undrawnSince ||= performance.now();
    const patience = standingsOf(this.#results, this.#options)?.outOfStep ? CATCH_UP_MS : GATHER_MS;
    clearTimeout(this.#drawTimer);
    this.#drawTimer = setTimeout(() => this.#draw(), this.#undrawnSince + patience - performance.now());
  }

  #draw() {
    clearTimeout(this.#drawTimer);
    this.#undrawnSince = 0;
    const failures = [this.#failures.get('top') ?? [], ...this.#failures.values()].flat();
    const refusal = failures.find(isRefusal);
    const failure = refusal ?? failures[0];
    const results = refusal ? {} : this.#results;
    const standings = standingsOf(results, this.#options);
    /** @type {import("./card.js").State} */
    let state = standings?.rows.length ? 'live' : 'empty';
    if (failure) state = refusal ? 'refused' : 'offline';
    else if (!standings) state = 'loading';
    else if (standings.tier === null && !standings.isFinal) state = 'waiting';

    const drawn = standings ? `${this.#topFeed} ${standings.period?.startsAt}` : '';
    const moved = !!drawn && drawn === this.#drawn;
    this.#drawn = drawn;
    this.#card.draw({ state, board: results.board, standings, refusal, moved }, this.#options);
    this.#reporter.report({ state, ...failure });
  }
}

if (!customElements.get('rankwire-board')) customElements.define('rankwire-board', RankwireBoard);
