// The webhook receiver of a fault run. It takes every message, and records it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/**
 * @typedef {object} Announcement
 * @property {string} id its `webhook-id`
 * @property {{ type: string, data: import('./season.js').Ranking & { board: string, window: string } }} body
 * @property {number} receivedAt
 */

export class Receiver {
  #server = createServer((request, response) => this.#receive(request, response));

  /** @param {Announcement[]} announcements */
  constructor(announcements) {
    this.announcements = announcements;
  }

  /** Returns its URL. */
  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${this.#server.address().port}/`;
  }

  async stop() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  async #receive(request, response) {
    try {
      const body = await json(request);
      this.announcements.push({ id: request.headers['webhook-id'], body, receivedAt: performance.now() });
    } catch {
      // Its node was killed midway, so the message has to come again.
      response.statusCode = 400;
    }
    response.end();
  }
}
