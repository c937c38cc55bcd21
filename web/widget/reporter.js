// Tells the page how its widget is doing, and asks it for a token until one works.
import { pause } from '../client/socket.js';

/** @typedef {{ state: import("./card.js").State, code?: string, message?: string }} Detail */

export class Reporter {
  #widget;
  /** The state and the code that the page knows of. */
  #reported = '';
  /** How often the page has been asked for a token since one last worked. */
  #asked = 0;
  /** A time and not a pause, so that no move or change of state can put the next request off. */
  #nextAskAt = 0;
  #askTimer = 0;

  /** @param {HTMLElement} widget */
  constructor(widget) {
    this.#widget = widget;
  }

  /** @param {Detail} detail */
  report(detail) {
    const { state, code } = detail;
    if (state !== this.#widget.getAttribute('state')) this.#widget.setAttribute('state', state);
    if (state + code === this.#reported) return;
    this.#reported = state + code;
    clearTimeout(this.#askTimer);
    if (state === 'live' || state === 'empty') this.#asked = this.#nextAskAt = 0;
    if (code === 'UNAUTHENTICATED') this.#askWhenDue(detail);
    else this.#fire(detail);
  }

  /** Falls silent until the next report, which may have other listeners. */
  stop() {
    clearTimeout(this.#askTimer);
    this.#reported = '';
  }

  /**
   * Pages renew their token on this event, so it backs off, and repeats until one works.
   * @param {Detail} detail
   */
  #askWhenDue(detail) {
    const isDue = performance.now() >= this.#nextAskAt;
    if (isDue) this.#nextAskAt = performance.now() + pause(2 + this.#asked++);
    this.#askTimer = setTimeout(() => this.#askWhenDue(detail), this.#nextAskAt - performance.now());
    if (isDue) this.#fire(detail);
  }

  /** @param {Detail} detail */
  #fire(detail) {
    this.#widget.dispatchEvent(new CustomEvent('rankwire-state', { bubbles: true, detail }));
  }
}
