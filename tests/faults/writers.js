// The writers of a fault run. A write is sent again, to any node, until one acknowledges it.
import { setTimeout as sleep } from 'node:timers/promises';
import { ALL_BOARDS, BOARDS, CONTENDED, MODERATED, REGIONS } from './boards.js';
import { outcomeOf } from './watchers.js';

const CONTENDERS = 8;
/** Longer than any fault and the wait for its recovery. */
const PATIENCE_MS = 90_000;
const SCORE_FIELDS = { INCREMENT: ['incrementScore', 'by'], SET: ['setScore', 'score'], BEST: ['submitBestScore', 'score'] };
const APPLY = 'mutation($changes: [ScoreChange!]!, $key: String) { result: applyScores(changes: $changes, idempotencyKey: $key) { score replayed } }';

/** How often a moderator makes each kind of write. */
const MODERATION = Object.entries({ SCORE: 90, REF: 30, SAVE: 25, HIDE: 15, REMOVE: 15, VOID: 20, ERASE: 4, CLEAR: 1 }).flatMap(
  ([kind, weight]) => Array(weight).fill(kind),
);

/** The mutation that makes a list of score changes; its key is the tag of the first. */
function scoreMutation(changes) {
  const key = changes[0].tag;
  // A time just ahead reads as now. With none, a replacement would keep the earlier write's.
  const timeOf = (ref) => ref && new Date(Date.now() + 30_000).toISOString();
  const optionsOf = ({ tag, ref }) => ({ metadata: { tag }, ref, at: timeOf(ref) });
  const inputs = changes.map((change) => ({ board: change.board, userId: change.userId, operator: change.kind, value: change.value, options: optionsOf(change) }));
  if (changes.length > 1) return [APPLY, { changes: inputs, key }];
  const { operator, ...variables } = inputs[0];
  const [field, argument] = SCORE_FIELDS[operator];
  const query = `mutation($board: ID, $userId: ID!, $value: Score!, $options: WriteOptions, $key: String) {
    result: ${field}(board: $board, userId: $userId, ${argument}: $value, options: $options, idempotencyKey: $key) { score replayed } }`;
  return [query, { ...variables, key }];
}

/** The mutation for a change that takes no idempotency key, and does no harm when it is repeated at once. */
function moderationMutation({ kind, board, userId, user, eventId }) {
  const fields = {
    SAVE: () => `saveUser(id: "${userId}", user: { name: "${user.name}", attributes: [{ name: "region", value: "${user.region}" }] }) { id }`,
    HIDE: () => `hideUser(id: "${userId}", hidden: ${user.hidden}) { id }`,
    REMOVE: () => `removeScore(board: "${board}", userId: "${userId}")`,
    VOID: () => `voidScoreEvents(board: "${board}", ids: ["${eventId}"]) { id }`,
    ERASE: () => `removeUser(id: "${userId}")`,
    CLEAR: () => `clearBoard(id: "${board}") { id }`,
  };
  return [`mutation { result: ${fields[kind]()} }`];
}

export class Writers {
  #tags = 0;
  #underWay = 0;
  #erased = new Set();
  #stopped = false;
  #loops = [];
  /** While false, the writes under way go on and no new one starts. */
  active = false;

  /**
   * @param {import('../support/server.js').Server[]} nodes
   * @param {import('./checker.js').History} history
   * @param {import('../support/random.js').Random} random
   */
  constructor(nodes, history, random) {
    Object.assign(this, { nodes, history, random });
    this.routes = random.fork('routes');
  }

  get idle() {
    return this.#underWay === 0;
  }

  /** Runs `work`, for which a recovery has to wait. */
  async underWay(work) {
    this.#underWay += 1;
    await work();
    this.#underWay -= 1;
  }

  /** Makes the boards, their users and their ballast, none of which is part of the history. */
  async createBoards() {
    const [node] = this.nodes;
    for (const { id, settings, users, ballast } of ALL_BOARDS) {
      await node.query('mutation($id: ID!, $settings: BoardSettings) { createBoard(id: $id, settings: $settings) { id } }', { id, settings });
      await Promise.all(users.map((user) => node.query('mutation($id: ID!, $name: String) { saveUser(id: $id, user: { name: $name }) { id } }', { id: user, name: user })));
      for (let from = 0; from < ballast; from += 1000) {
        const changes = Array.from({ length: 1000 }, (_, n) => ({ board: id, userId: `idle-${from + n}`, value: -1e9, options: { user: { name: 'idle' } } }));
        await node.query(APPLY, { changes });
      }
    }
  }

  /** Gives every player a score, then starts the writers, paused. */
  async start() {
    for (const board of BOARDS) {
      await this.#write(board.users.map((userId) => this.#scoreChange(board, this.random, userId)));
    }
    for (let n = 0; n < CONTENDERS; n++) this.repeat(`contender ${n}`, (random) => this.#contend(random));
    for (const board of MODERATED) this.repeat(board.id, (random) => this.#moderate(board, random));
  }

  async stop() {
    this.#stopped = true;
    await Promise.all(this.#loops);
  }

  /**
   * Runs `step` again and again while the writers are active.
   * @param {string} name
   * @param {(random: import('../support/random.js').Random) => Promise<unknown>} step
   * @param {number} [pause] the least time between two steps, for which no recovery waits
   */
  repeat(name, step, pause = 0) {
    const random = this.random.fork(name);
    const loop = async () => {
      let dueAt = 0;
      while (!this.#stopped) {
        if (this.active && performance.now() >= dueAt) {
          await this.underWay(() => step(random));
          dueAt = performance.now() + pause;
        }
        await sleep(10);
      }
    };
    this.#loops.push(loop());
  }

  /** Small values, so that ties are common. */
  #scoreChange(board, random, userId = random.pick(board.users)) {
    const kind = random.pick(board.operators);
    const value = kind === 'INCREMENT' ? random.between(-3, 5) : random.between(0, 20);
    return { board: board.id, userId, kind, value, tag: `write-${this.#tags++}` };
  }

  #contend(random) {
    const length = random.pick([1, 1, 1, 2, 5]);
    const changes = Array.from({ length }, () => this.#scoreChange(random.pick(CONTENDED), random));
    const style = length > 1 ? random.pick(['once', 'once', 'doomed', ...Array(5).fill('usual')]) : 'usual';
    if (style === 'usual') return this.#write(changes);
    if (style === 'doomed') changes.at(-1).userId = 'nobody';
    return this.#writeOnce(changes, style === 'doomed');
  }

  /**
   * Sends a batch with no retry, which could complete one that had been stored in part.
   * @param {boolean} doomed its last change names no user, so none of it may be stored
   */
  async #writeOnce(changes, doomed) {
    const write = this.#begin(changes, { doomed });
    try {
      const { result } = await this.routes.pick(this.nodes).query(...scoreMutation(changes), { timeout: 1000 });
      Object.assign(write, { acknowledgedAt: performance.now(), updates: result });
    } catch (error) {
      write.failures.push(doomed && error.code === 'NOT_FOUND' ? error.code : outcomeOf(error, this.history));
    }
  }

  async #moderate(board, random) {
    const userId = random.pick(board.users);
    const returns = this.#erased.delete(userId);
    const kind = returns ? 'SAVE' : random.pick(MODERATION);
    if (kind === 'SCORE') return this.#write([this.#scoreChange(board, random, userId)]);
    if (kind === 'REF') return this.#write([{ ...this.#scoreChange(board, random, userId), ref: `deal-${random.between(1, 8)}` }]);

    const change = { board: board.id, userId, kind };
    if (kind === 'SAVE') change.user = { name: `Name ${random.between(1, 999)}`, region: random.pick(REGIONS) };
    if (kind === 'HIDE') change.user = { hidden: random.between(1, 3) === 1 };
    if (kind === 'ERASE') this.#erased.add(userId);
    if (kind === 'VOID') {
      const query = `{ result: scoreEvents(board: "${board.id}", userId: "${userId}", last: 3) { nodes { id kind voided metadata } } }`;
      const events = await this.persist([query]);
      const event = events?.nodes.find(({ kind, voided }) => kind in SCORE_FIELDS && !voided);
      if (!event) return;
      Object.assign(change, { eventId: event.id, voids: event.metadata.tag });
    }
    return this.#write([change]);
  }

  #begin(changes, details) {
    const write = { changes, startedAt: performance.now(), acknowledgedAt: Infinity, failures: [], ...details };
    this.history.writes.push(write);
    return write;
  }

  async #write(changes) {
    const write = this.#begin(changes);
    const keyed = changes[0].kind in SCORE_FIELDS;
    // A keyed write gives up early on a node, which may still apply it later. One with no key must wait for the answer.
    const result = keyed
      ? await this.persist(scoreMutation(changes), write.failures, { timeout: 1000 })
      : await this.persist(moderationMutation(changes[0]), write.failures);
    if (result === undefined) return;
    write.acknowledgedAt = performance.now();
    if (keyed) write.updates = [result].flat();
  }

  /** Sends an operation until a node answers it, and gives its field `result`; nothing if none ever does. */
  async persist(operation, failures = [], options = {}) {
    return (await this.#untilAnswered(operation, failures, options))?.result;
  }

  /** The same for a query, with the `startedAt` and `endedAt` of the attempt that was answered. */
  read(operation) {
    return this.#untilAnswered(operation, [], { timeout: 1000 });
  }

  /**
   * The same for a keyed write that may rightly be refused.
   * @param {[string, object]} operation
   * @param {object} options
   * @param {string} [options.refusal] the error code that counts as an answer
   * @param {string[]} [options.failures] gathers the outcomes of the attempts before the answer
   * @param {import('../support/server.js').Server} [options.firstNode]
   * @returns {Promise<{ result?: any, refused?: boolean, endedAt: number } | undefined>}
   */
  decide(operation, { failures = [], ...options }) {
    return this.#untilAnswered(operation, failures, { timeout: 1000, ...options });
  }

  async #untilAnswered([query, variables], failures, { timeout, refusal, firstNode }) {
    const deadline = performance.now() + PATIENCE_MS;
    for (let node = firstNode ?? this.routes.pick(this.nodes); !this.#stopped; node = this.routes.pick(this.nodes)) {
      const startedAt = performance.now();
      if (startedAt > deadline) return void this.history.surprises.push(`no node answered in ${PATIENCE_MS} ms: ${query}`);
      try {
        const { result } = await node.query(query, variables, { timeout });
        return { result, startedAt, endedAt: performance.now() };
      } catch (error) {
        if (refusal && error.code === refusal) return { refused: true, startedAt, endedAt: performance.now() };
        failures.push(outcomeOf(error, this.history));
        await sleep(50);
      }
    }
  }
}
