/** A game's connection to a Rankwire server, for one player at a time. */
export class Rankwire {
  /** @param server The server's address, with a proxy's path prefix if it has one. */
  constructor(server: string | URL, options?: ClientOptions);

  /** Who is signed in. They are remembered through a reload. */
  readonly player: Player | null;
  /** How many of the player's scores are waiting to be sent. */
  readonly unsent: number;
  /** Calls `listener` after `player` or `unsent` has changed. Returns a function that stops that. */
  onChange(listener: () => void): () => void;

  /**
   * Makes a guest, unless somebody is signed in already. Rejects if the server refuses. If the server can't be
   * reached, it resolves, the guest can play, and the client keeps trying.
   */
  signInGuest(name: string): Promise<void>;
  /**
   * Signs in to an account, and merges the guest into it. Call it on each page load, since the token is not stored.
   * Rejects if the server refuses. If the server can't be reached, it resolves, and the client keeps trying.
   */
  signIn(token: TokenSource, options?: SignInOptions): Promise<void>;
  /** Forgets the player. A guest can't come back. Unsent scores stay theirs. */
  signOut(): void;
  rename(name: string): Promise<void>;
  /** Erases the player and all their scores, on the server and here, and signs out. */
  erase(): Promise<void>;

  /**
   * Stores a score, and sends it until the server has answered, so the promise stays open while offline.
   * Rejects if the score is refused.
   * @param value A string for a number of more than 15 digits.
   */
  submit(board: string, value: number | string, options?: SubmitOptions): Promise<ScoreResult>;
  /** Calls `listener` with the ranking, and again whenever it changes. Returns a function that stops that. */
  watch(options: RankingOptions, listener: (ranking: Ranking) => void): () => void;
  /** Runs any query or mutation as the player, and gives its data. A mutation is tried only once. */
  request<Data = unknown>(query: string, variables?: Record<string, unknown>): Promise<Data>;

  /** Stops sending and watching, for good. Unsent scores stay in the storage, and their promises stay open. */
  close(): void;
}

export class RankwireError extends Error {
  constructor(code: ErrorCode, message: string, retryAfter?: number);
  readonly code: ErrorCode;
  /** With RATE_LIMITED, how many seconds to wait. */
  readonly retryAfter: number | undefined;
}

/** The API's codes, and OFFLINE when there was no answer. */
export type ErrorCode =
  | 'OFFLINE'
  | 'BAD_USER_INPUT'
  | 'NOT_FOUND'
  | 'ALREADY_EXISTS'
  | 'OUT_OF_RANGE'
  | 'BOARD_CLOSED'
  | 'PERIOD_FINAL'
  | 'BOARD_FULL'
  | 'NO_ATTEMPTS_LEFT'
  | 'IDEMPOTENCY_CONFLICT'
  | 'CURSOR_EXPIRED'
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'LIMIT_EXCEEDED'
  | 'RATE_LIMITED'
  | 'PERSISTED_QUERY_NOT_FOUND'
  | 'UNAVAILABLE'
  | 'OUTCOME_UNKNOWN'
  | 'INTERNAL';

export interface ClientOptions {
  /** Where the player and unsent scores are kept. Default: `localStorage` in a page, else memory. Null is memory. */
  storage?: ClientStorage | null;
  /** Hears of refusals that no promise is waiting for, such as of a score from before a reload. Default: logs them. */
  onError?: (error: RankwireError, score?: { board: string; value: number | string }) => void;
}

/** The part of the Web Storage interface that the client uses. */
export interface ClientStorage {
  readonly length: number;
  key(index: number): string | null;
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
  removeItem(key: string): void;
}

/** A provider's JWT or a PLAYER token. A function is called again when its token has ended, and may give none. */
export type TokenSource = string | (() => string | null | undefined | Promise<string | null | undefined>);

export interface SignInOptions {
  /** For an account that is new to the server and takes over no guest's name. Default: "Player". */
  name?: string;
}

export interface Player {
  /** Null for a guest whom the server has not met yet. */
  readonly id: string | null;
  /** Null for an account until the server has given it. */
  readonly name: string | null;
  readonly isGuest: boolean;
  /** An account that is remembered, but has no token. Its scores wait for `signIn`. */
  readonly needsSignIn: boolean;
}

export interface SubmitOptions {
  /** Default: `best`. The board's `players.operators` must allow it. */
  operator?: 'best' | 'increment' | 'set';
  /** Required on a board with stages. */
  stage?: string;
  /** One for each tiebreaker of the board. */
  tiebreaks?: readonly (number | string)[];
  /** Any JSON of up to 4 KiB. Whoever can read the entry sees it. */
  metadata?: unknown;
}

/** In the board's first window. */
export interface ScoreResult {
  score: number;
  /** The score with all its digits. */
  exactScore: string;
  /** Null if the player had none. */
  previousScore: number | null;
  /** Null for a hidden player, and while the ranking can't be read. */
  rank: number | null;
  previousRank: number | null;
  /** Whether the score or a tiebreak is new: with `best`, a personal record. */
  changed: boolean;
}

export type RankingOptions = { board: string; scope?: Scope } & (
  | {
      /** How many leaders. Default: 10. */
      top?: number;
      aroundMe?: undefined;
    }
  | {
      /** How many entries on each side of the player's. */
      aroundMe: number;
      top?: undefined;
    }
);

/** Default: the first window, now, all users, overall. */
export interface Scope {
  /** A window's key. */
  window?: string;
  /** The period that holds this instant, in RFC 3339. */
  at?: string;
  /** 1 is the previous period. */
  periodsAgo?: number;
  segment?: { attribute: string; value: string };
  stage?: string;
  /** A user's id, for their league group. */
  groupOf?: string;
}

export interface Ranking {
  /** `waiting` needs a sign-in. `offline` keeps the last entries. The client keeps trying in every state. */
  readonly status: 'loading' | 'live' | 'waiting' | 'offline' | 'refused';
  readonly error: { readonly code: ErrorCode; readonly message: string } | null;
  readonly entries: readonly Entry[];
  readonly totalCount: number;
  /** Null in a window that never resets. */
  readonly period: { readonly startsAt: string; readonly endsAt: string } | null;
  readonly isFinal: boolean;
  /** Within a league group, its tier. */
  readonly tier: string | null;
}

export interface Entry {
  readonly rank: number;
  readonly score: number;
  /** The score with all its digits. */
  readonly exactScore: string;
  readonly tiebreaks: readonly number[];
  readonly metadata: unknown;
  /** Within a league group, where this place leads. */
  readonly zone: 'PROMOTION' | 'RELEGATION' | null;
  /** Players choose their names and metadata, so show them as text. */
  readonly user: { readonly id: string; readonly name: string; readonly metadata: unknown };
  readonly isMe: boolean;
}
