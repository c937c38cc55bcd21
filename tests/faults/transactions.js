// Follows a node's SQL transactions from the bytes that it sends, so that a fault can strike at an exact moment.

/** On PostgreSQL most writes are one statement, with no BEGIN or COMMIT, whose bound value starts like this. */
const WRITE = '{"boards":[';
const LANDMARKS = /BEGIN|COMMIT(?!TED)|ROLLBACK(?! TO)|\{"boards":\[/g;

/**
 * @typedef {object} Sent
 * @property {string} text
 * @property {boolean} commits it holds a COMMIT, or a write that commits by itself
 * @property {boolean} inTransaction its connection is between BEGIN and COMMIT afterwards
 * @property {{ cut: () => void }} link its connection
 */

export class Transactions {
  #open = new WeakSet();
  /** @type {((sent: Sent) => void) | undefined} */
  #listener;

  /** @param {Pick<import('../support/proxy.js').TcpProxy, 'onSent'>} proxy before any connection has been made */
  constructor(proxy) {
    proxy.onSent = (chunk, link) => this.#follow(chunk.toString('latin1'), link);
  }

  /**
   * Calls `act` as soon as the node has sent something that passes `test`, before the reply can reach it.
   * @param {(sent: Sent) => boolean} test
   * @param {(link: Sent['link']) => unknown} act
   */
  when(test, act) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`the node never sent ${test}`)), 30_000);
      this.#listener = (sent) => {
        if (!test(sent)) return;
        this.#listener = undefined;
        clearTimeout(timer);
        resolve(act(sent.link));
      };
    });
  }

  /** @param {(link: Sent['link']) => unknown} act */
  whenCommitting(act) {
    return this.when(({ commits }) => commits, act);
  }

  #follow(text, link) {
    let commits = false;
    for (const [landmark] of text.matchAll(LANDMARKS)) {
      if (landmark === 'BEGIN') this.#open.add(link);
      else if (landmark !== WRITE) this.#open.delete(link);
      commits ||= landmark !== 'ROLLBACK' && !this.#open.has(link);
    }
    this.#listener?.({ text, commits, inTransaction: this.#open.has(link), link });
  }
}
