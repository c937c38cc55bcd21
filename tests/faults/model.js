// What a board should hold, worked out the slow and obvious way.

/**
 * @typedef {object} Change
 * @property {string} board
 * @property {'INCREMENT' | 'SET' | 'BEST' | 'REMOVE' | 'VOID' | 'SAVE' | 'HIDE' | 'ERASE' | 'CLEAR'} kind
 * @property {string} [userId]
 * @property {number} [value]
 * @property {string} [tag] names a score change; it is stored as the event's metadata
 * @property {string} [ref] it replaces the earlier change with this
 * @property {string} [voids] the tag of the change that a VOID undoes
 * @property {{ name?: string, region?: string, hidden?: boolean }} [user] what SAVE or HIDE sets
 */

export class Model {
  #users = new Map();
  #clock = 0;

  /** @param {import('./boards.js').Board} board */
  constructor(board) {
    this.board = board;
    this.direction = board.settings.order === 'LOWEST_FIRST' ? 1 : -1;
    for (const id of board.users) this.#users.set(id, { id, name: id, events: [] });
  }

  /**
   * Returns the user's score afterwards.
   * @param {Change} change
   */
  apply(change) {
    const user = this.#users.get(change.userId);
    switch (change.kind) {
      case 'CLEAR':
        for (const each of this.#users.values()) Object.assign(each, { events: [], entry: undefined });
        break;
      case 'ERASE':
        this.#users.set(user.id, { id: user.id, events: [] });
        break;
      case 'SAVE':
      case 'HIDE':
        Object.assign(user, change.user);
        break;
      case 'VOID':
        this.#undo(({ tag }) => tag === change.voids);
        break;
      default:
        if (change.ref) this.#undo(({ ref }) => ref === change.ref);
        user.events.push({ ...change, time: this.#clock++ });
        user.entry = this.#after(user.entry, user.events.at(-1));
    }
    return user?.entry?.score;
  }

  #undo(isGone) {
    for (const user of [...this.#users.values()].filter(({ events }) => events.some(isGone))) {
      user.events = user.events.filter((event) => !isGone(event));
      user.entry = user.events.reduce((entry, event) => this.#after(entry, event), undefined);
    }
  }

  #after(entry, { kind, value, time }) {
    if (kind === 'REMOVE') return undefined;
    if (!entry) return { score: value, since: time };
    if (kind === 'BEST' && this.direction * (value - entry.score) >= 0) return entry;
    const score = kind === 'INCREMENT' ? entry.score + value : value;
    return score === entry.score ? entry : { score, since: time };
  }

  #ranked(region) {
    return [...this.#users.values()].filter((user) => user.entry && !user.hidden && (!region || user.region === region));
  }

  #page(rows, ballast = 0) {
    rows.sort((a, b) => this.direction * (a.score - b.score) || a.since - b.since);
    const scores = rows.map(({ score }) => score);
    const places = this.board.settings.ties === 'DENSE' ? [...new Set(scores)] : scores;
    const nodes = rows.map((row, n) => ({ ...row, rank: 1 + (this.board.settings.ties ? places.indexOf(row.score) : n) }));
    return { totalCount: rows.length + ballast, nodes };
  }

  /** @param {string} [region] */
  top(region) {
    const rows = this.#ranked(region).map(({ id, name, entry }) => ({ ...entry, user: { id, name } }));
    return this.#page(rows, this.board.ballast);
  }

  totals() {
    const regions = new Set(this.#ranked().flatMap(({ region }) => region ?? []));
    return this.#page(
      [...regions].map((value) => {
        const members = this.#ranked(value);
        return { value, memberCount: members.length, score: members.reduce((sum, { entry }) => sum + entry.score, 0) };
      }),
    );
  }
}
