// One thing that a change of settings will do, and the kinds that there are.

/**
 * @typedef {import('./client.js').Tiebreaker & { initial?: string }} Tiebreaker
 * @typedef {Omit<import('./client.js').Board, 'tiebreakers'> & { tiebreakers: Tiebreaker[] }} Settings
 * @typedef {object} Change
 * @property {Settings} before
 * @property {Settings} after
 * @property {boolean} lacksEvents Whether the ledger may have lost events to `keepEvents`.
 * @property {string[]} finalWindows The keys of those that the server has said have final periods.
 * @typedef {{ kind: 'effect' | 'refusal' | 'final' | 'loss', text: string, dropsWindow?: string }} Consequence
 */

/** @type {(text: string) => Consequence} */
export const effect = (text) => ({ kind: 'effect', text });
/** @type {(text: string) => Consequence} */
export const refusal = (text) => ({ kind: 'refusal', text });
/** @type {(text: string) => Consequence} */
export const finality = (text) => ({ kind: 'final', text });
/** @type {(text: string, dropsWindow?: string) => Consequence} */
export const loss = (text, dropsWindow) => ({ kind: 'loss', text, dropsWindow });
