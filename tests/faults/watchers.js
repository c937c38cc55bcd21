// The readers, live queries and event feeds of a fault run, which record what they see.
import { setTimeout as sleep } from 'node:timers/promises';
import { GraphQLFailure } from '../support/graphql.js';
import { CONTENDED, SEASONAL, VIEWS, fingerprint } from './boards.js';

/**
 * Names a failed attempt, and notes it if no outage can explain it.
 * @param {Error} error
 * @param {import('./checker.js').History} history
 */
export function outcomeOf(error, history) {
  if (!(error instanceof GraphQLFailure)) return 'no answer';
  if (!['UNAVAILABLE', 'OUTCOME_UNKNOWN'].includes(error.code)) history.surprises.push(error.message);
  return error.code;
}

async function lastEventId(node, board) {
  const { scoreEvents } = await node.query(`{ scoreEvents(board: "${board}", last: 1) { nodes { id } } }`);
  return scoreEvents.nodes[0]?.id;
}

export class Watchers {
  #stopped = false;
  #sockets = new Map();
  /** @type {{ node: object, view: import('./boards.js').View, page?: string }[]} */
  #live = [];
  /** For each contended board, the last event from before the history. */
  #origins = new Map();
  refusedReads = 0;

  /**
   * @param {import('../support/server.js').Server[]} nodes
   * @param {import('./checker.js').History} history
   * @param {import('../support/random.js').Random} random
   */
  constructor(nodes, history, random) {
    Object.assign(this, { nodes, history, random });
  }

  /** Notes where each ledger ends before the first write of the history. */
  async markLedgers() {
    for (const { id } of CONTENDED) this.#origins.set(id, await lastEventId(this.nodes[0], id));
  }

  async start() {
    for (const node of this.nodes) {
      this.#sockets.set(node, node.socket());
      for (const name of ['first', 'second']) {
        const random = this.random.fork(`${name} reader ${this.nodes.indexOf(node)}`);
        this.#repeat(10, () => this.#read(node, random.pick(VIEWS)));
      }
      for (const view of VIEWS) this.#watch(node, view);
      for (const { id } of CONTENDED) await this.#follow(node, id);
    }
  }

  async stop() {
    this.#stopped = true;
    await Promise.allSettled([...this.#sockets.values()].map((socket) => socket.dispose()));
  }

  /** Throws unless every node reads every view, and every live query and feed has caught up with that. */
  async requireCaughtUp() {
    await Promise.all(
      this.#live.map(async (live) => {
        const page = await this.#read(live.node, live.view);
        if (!page) throw new Error(`${this.#nameOf(live.node)} does not serve the ${live.view.name}`);
        if (page !== live.page) throw new Error(`the live ${live.view.name} on ${this.#nameOf(live.node)} is behind`);
      }),
    );
    for (const { id } of CONTENDED) {
      const last = await lastEventId(this.nodes[0], id);
      if (this.history.feeds.some(({ board, ids }) => board === id && ids.at(-1) !== last)) throw new Error(`a feed of ${id} is behind`);
    }
  }

  /** Hands the checker each live query's last message. No write may be under way. */
  recordSettled() {
    const now = performance.now();
    for (const { node, view, page } of this.#live) {
      if (page) this.#saw(`a subscriber on ${this.#nameOf(node)}`, view, page, { startedAt: now, settled: true });
    }
  }

  async readLedgers() {
    for (const { id: board } of [...CONTENDED, SEASONAL]) {
      const ledger = (this.history.ledgers[board] = []);
      const query = 'query($board: ID, $after: String) { page: scoreEvents(board: $board, after: $after, first: 1000) { nodes { id kind at metadata } } }';
      for (;;) {
        const { page } = await this.nodes[0].query(query, { board, after: ledger.at(-1)?.id ?? this.#origins.get(board) });
        if (page.nodes.length === 0) break;
        ledger.push(...page.nodes.map(({ metadata, ...event }) => ({ ...event, tag: metadata?.tag })));
      }
    }
  }

  #nameOf(node) {
    return `node ${this.nodes.indexOf(node) + 1}`;
  }

  #saw(by, view, page, details) {
    this.history.sightings.push({ by, view: view.name, page, endedAt: performance.now(), ...details });
  }

  #repeat(pause, step) {
    const loop = async () => {
      while (!this.#stopped) {
        await step();
        await sleep(pause);
      }
    };
    loop();
  }

  async #read(node, view) {
    const startedAt = performance.now();
    try {
      const page = fingerprint((await node.query(view.selection)).page);
      this.#saw(`a reader on ${this.#nameOf(node)}`, view, page, { startedAt });
      return page;
    } catch (error) {
      if (outcomeOf(error, this.history) === 'UNAVAILABLE') this.refusedReads += 1;
    }
  }

  /** Passes on a subscription's messages until it ends. Once it has sent one, only the end of its socket may end it. */
  async #subscribe(node, query, variables, onData) {
    let established = false;
    try {
      for await (const { data, errors } of this.#sockets.get(node).iterate({ query, variables })) {
        if (errors) throw errors;
        established = true;
        onData(data);
      }
      if (!this.#stopped) this.history.surprises.push(`a subscription on ${this.#nameOf(node)} completed: ${query}`);
    } catch (ending) {
      if (!Array.isArray(ending)) return;
      const failure = new GraphQLFailure(ending);
      if (established) this.history.surprises.push(`an open subscription on ${this.#nameOf(node)} ended with ${failure.message}`);
      else outcomeOf(failure, this.history);
    }
  }

  #watch(node, view) {
    const live = { node, view };
    this.#live.push(live);
    this.#repeat(100, async () => {
      await this.#subscribe(node, `subscription ${view.selection}`, {}, ({ page }) => {
        live.page = fingerprint(page);
        this.#saw(`a subscriber on ${this.#nameOf(node)}`, view, live.page);
      });
      live.page = undefined;
    });
  }

  /** Follows a ledger, and after each break resumes on the next node. */
  async #follow(firstNode, board) {
    let after = this.#origins.get(board);
    const ids = [];
    if (!after) {
      // A feed can only resume after an event, so on a board that began empty the first one is read.
      const { scoreEvents } = await firstNode.query(`{ scoreEvents(board: "${board}", first: 1) { nodes { id } } }`);
      ids.push((after = scoreEvents.nodes[0].id));
    }
    this.history.feeds.push({ board, ids });
    let turn = this.nodes.indexOf(firstNode);
    const query = 'subscription($board: ID, $after: String) { event: scoreEvents(board: $board, after: $after) { id } }';
    this.#repeat(100, () => this.#subscribe(this.nodes[turn++ % this.nodes.length], query, { board, after }, ({ event }) => ids.push((after = event.id))));
  }
}
