// Types for <rankwire-board>, in the DOM and in the JSX of React, Preact, Solid and Vue.
// Save this file among your sources. It needs none of those packages.

export type RankwireState = 'loading' | 'live' | 'empty' | 'waiting' | 'offline' | 'refused';

export interface RankwireStateDetail {
  state: RankwireState;
  /** On a failure: an error code of the API, such as `UNAUTHENTICATED`, or `OFFLINE`. */
  code?: string;
  message?: string;
}

type Count = number | `${number}`;

export interface RankwireAttributes {
  /** The board's id. */
  board?: string;
  /** A token that may read the board. Never the admin key. */
  token?: string;
  /** The server's address, if the script came from elsewhere. */
  server?: string;
  /** How many leaders, 1 to 1,000. */
  rows?: Count;
  /** A window's key. */
  window?: string;
  /** 1 shows the previous period. */
  'periods-ago'?: Count;
  /** Ranks within one stage. Without it, a board with stages shows its overall ranking. */
  stage?: string | number;
  /** A user id. Shows their league group, with its tier and zones, and highlights them. */
  'group-of'?: string | number;
  /** Ranks within one segment, such as `region:east`. */
  segment?: string;
  /** Ranks the segments of this attribute by their totals. */
  totals?: string;
  /** With `totals`, whether a segment's score is the sum or the average of its members'. */
  by?: 'sum' | 'average';
  /** A user id, or with `totals` a segment's value. */
  highlight?: string | number;
  /** Rows on each side of a pinned user, 0 to 10. */
  neighbours?: Count;
  /** Whether scores of 0 get a row. */
  zeros?: 'show' | 'hide';
  /** Whether rows show how they have moved since the last snapshot, in a window that has `history`. */
  movement?: 'show' | 'hide';
  /** Whether rows show what their place wins. */
  prizes?: 'show' | 'hide';
  theme?: 'light' | 'dark';
  /** Replaces the title. Empty hides the header. */
  heading?: string;
  avatars?: 'initials' | 'off';
  /** For numbers, dates and plurals, such as `de-DE`. */
  locale?: string;
  /** `JSON.stringify` of a {@link RankwireWords}. */
  words?: string;
  format?: 'number' | 'money' | 'time' | 'time-ms';
  /** For `money`, such as `EUR`. */
  currency?: string;
  /** Places to show, 0 to 9. */
  decimals?: Count;
  /** Text after a number, such as `pts`. */
  unit?: string;
}

/** Text with `{count}` in it, or one for each plural category of the locale. */
type Counted =
  string | ({ other: string } & Partial<Record<'zero' | 'one' | 'two' | 'few' | 'many', string>>);

/** Those left out stay English. */
export interface RankwireWords {
  leaderboard?: string;
  /** May hold `{id}`. */
  stage?: string;
  /** May hold `{name}`. */
  tier?: string;
  /** May hold `{key}`. */
  window?: string;
  /** May hold `{attribute}`. */
  totals?: string;
  /** May hold `{attribute}`. */
  averages?: string;
  /** May hold `{time}`. */
  opensIn?: string;
  /** May hold `{time}`. */
  timeLeft?: string;
  ended?: string;
  final?: string;
  /** May hold `{date}`. */
  until?: string;
  up?: Counted;
  down?: Counted;
  new?: string;
  prize?: string;
  promotion?: string;
  relegation?: string;
  members?: Counted;
  ranked?: Counted;
  loading?: string;
  live?: string;
  reconnecting?: string;
  empty?: string;
  waiting?: string;
  offline?: string;
  refused?: string;
  needsToken?: string;
  forbidden?: string;
  /** May hold `{message}`, which is the server's and in English. */
  reason?: string;
  rank?: string;
  name?: string;
  score?: string;
  /** May hold `{name}` and `{rank}`. */
  announcement?: string;
}

type StateListener = (event: CustomEvent<RankwireStateDetail>) => void;

/** What a framework allows on any element. Looked up this way, it is no error if the framework is absent. */
type Common<Elements> = Elements['section' & keyof Elements];

/** Solid 1 sets a property of a custom element, which this one ignores, unless the name begins with `attr:`. */
type SolidAttributes = { [Name in keyof RankwireAttributes as `attr:${Name}`]: RankwireAttributes[Name] };

declare global {
  interface HTMLElementTagNameMap {
    'rankwire-board': HTMLElement;
  }
  // The event bubbles, so any element, the document or the window may listen.
  interface GlobalEventHandlersEventMap {
    'rankwire-state': CustomEvent<RankwireStateDetail>;
  }
}

declare module 'react' {
  namespace JSX {
    interface IntrinsicElements {
      'rankwire-board': Common<IntrinsicElements> &
        RankwireAttributes & {
          /** React 18 passes no `className` to a custom element. */
          class?: string;
          /** From React 19 on. */
          'onrankwire-state'?: StateListener;
        };
    }
  }
}

declare module 'preact' {
  namespace JSX {
    interface IntrinsicElements {
      'rankwire-board': Common<IntrinsicElements> &
        RankwireAttributes & { 'onrankwire-state'?: StateListener };
    }
  }
}

declare module 'solid-js/jsx-runtime' {
  namespace JSX {
    interface IntrinsicElements {
      'rankwire-board': Common<IntrinsicElements> & SolidAttributes & { 'on:rankwire-state'?: StateListener };
    }
  }
}

// Solid 2
declare module '@solidjs/web/jsx-runtime' {
  namespace JSX {
    interface IntrinsicElements {
      'rankwire-board': Common<IntrinsicElements> & RankwireAttributes;
    }
  }
}

declare module 'vue/jsx-runtime' {
  namespace JSX {
    interface IntrinsicElements {
      'rankwire-board': Common<IntrinsicElements> & RankwireAttributes & { onRankwireState?: StateListener };
    }
  }
}
