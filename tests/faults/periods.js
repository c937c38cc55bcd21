// The part of a fault run in which periods end: it starts the actors on the seasonal board, and winds them up.
import { isDeepStrictEqual } from 'node:util';
import { eventually } from '../support/process.js';
import { SEASONAL } from './boards.js';
import { Claimers } from './claimers.js';
import { Receiver } from './receiver.js';
import { SeasonReaders } from './season-readers.js';
import { SeasonWriters } from './season-writers.js';
import { firstFinalRead } from './season.js';

const CREATE_WEBHOOK = `mutation($url: String!) {
  createWebhook(webhook: { board: "${SEASONAL.id}", url: $url, events: [PERIOD_FINAL] }) { webhook { id } } }`;

/** A delivery whose node died in mid-attempt is tried again after 25 seconds. */
const ANNOUNCED_WITHIN_MS = 40_000;

/**
 * @typedef {object} PeriodsHistory
 * @property {import('./season.js').Season[]} seasons those that have ended, in order
 * @property {import('./season-writers.js').Increment[]} increments
 * @property {string[]} corrections the mutations that a final season had to withstand
 * @property {import('./receiver.js').Announcement[]} announcements
 */

export class Periods {
  /**
   * @param {import('./writers.js').Writers} writers
   * @param {import('./checker.js').History} history
   * @param {import('../support/random.js').Random} random
   */
  constructor(writers, history, random) {
    this.nodes = writers.nodes;
    this.history = history.periods;
    this.receiver = new Receiver(history.periods.announcements);
    this.writers = new SeasonWriters(writers, history);
    this.readers = new SeasonReaders(writers.nodes, history, random);
    this.claimers = new Claimers(writers, history);
  }

  async start() {
    await this.nodes[0].query(CREATE_WEBHOOK, { url: await this.receiver.start() });
    this.writers.start();
    this.readers.start();
    this.claimers.start();
  }

  /** Ends the last season, so that every write has a result, and waits for what is still due. No write may be under way. */
  async finish() {
    const { seasons, announcements } = this.history;
    const isAnnounced = ({ period }) => announcements.some(({ body }) => isDeepStrictEqual(body.data.period, period));
    await this.writers.endSeason();
    // The checker objects to whatever these two wait for in vain.
    await eventually(() => this.readers.areAllFinal()).catch(() => {});
    await this.claimers.finish();
    await eventually(() => seasons.filter(firstFinalRead).every(isAnnounced), { timeout: ANNOUNCED_WITHIN_MS }).catch(() => {});
    this.readers.stop();
    await this.readers.readAll();
  }

  async stop() {
    this.readers.stop();
    await this.receiver.stop();
  }
}
