// How far a board has got with new rules, or why it failed.
import { assign, fill, h, setText } from '../shared/dom.js';
import { explain } from '../shared/explain.js';
import { live, request } from './client.js';
import { button, toast } from './parts.js';

/** @typedef {{ progress: number, error: string? }} Rebuild */

const WATCH = 'subscription ($id: ID) { board(id: $id) { rebuild { progress error } } }';
const READ = 'query ($id: ID) { board(id: $id) { ties rebuild { progress error } } }';
const KEEP_RULES =
  'mutation ($id: ID!, $ties: Ties) { updateBoard(id: $id, settings: { ties: $ties }) { id } }';
const PERCENT = new Intl.NumberFormat(undefined, { style: 'percent' });

/**
 * @param {string} id
 * @returns {Promise<{ ties?: string, rebuild?: Rebuild | null }>}
 */
export async function readRebuild(id) {
  return (await request(READ, { id })).board ?? {};
}

/** @param {Rebuild | null | undefined} rebuild */
export function isUnderWay(rebuild) {
  return !!rebuild && !rebuild.error;
}

/** @param {string} error A rebuild's. */
export function describeFailure(error) {
  return explain({ code: 'BAD_USER_INPUT', message: error });
}

/**
 * Giving a rule as it is ends a rebuild, and clears a failure.
 * @param {string} id
 */
async function cancel(id) {
  const { ties, rebuild } = await readRebuild(id);
  if (!rebuild) return toast('The rebuild had already ended.');
  await request(KEEP_RULES, { id, ties });
  if (isUnderWay(rebuild)) toast('The rebuild is cancelled. The board keeps its rules.');
}

/**
 * Hidden while there is no rebuild.
 * @param {import('./client.js').Board} board
 * @param {AbortSignal} signal
 */
export function rebuildStatus({ id }, signal) {
  const element = h('section', { class: 'panel stack rebuild', 'aria-label': 'Rebuild', hidden: true });
  const title = h('strong', { role: 'status' });
  const percent = h('span', { class: 'muted' });
  const stop = button('Cancel rebuild', () => cancel(id), 'small');
  const bar = h('progress', { 'aria-label': 'Progress' });
  const meanwhile = h('p', { class: 'muted' }, 'Until it ends, the board shows and follows its old rules.');
  const problem = h('p', { class: 'problem', role: 'alert' });
  fill(
    element,
    h('div', { class: 'row spread' }, h('div', { class: 'row' }, title, percent), stop),
    bar,
    meanwhile,
    problem,
  );

  /** @param {Rebuild | null | undefined} rebuild */
  function show(rebuild) {
    element.hidden = !rebuild;
    if (!rebuild) return;
    const { progress, error } = rebuild;
    setText(title, error ? 'The new rules failed, so the old ones stay' : 'Rebuilding under new rules');
    setText(percent, error ? '' : PERCENT.format(progress));
    setText(stop, error ? 'Dismiss' : 'Cancel rebuild');
    setText(problem, error ? describeFailure(error) : '');
    assign(bar, { value: progress, hidden: !!error });
    meanwhile.hidden = !!error;
  }

  live(signal, {
    query: WATCH,
    variables: { id },
    onData: (data) => show(data.board?.rebuild),
    onFailure: () => setText(percent, 'Reconnecting…'),
  });
  return element;
}
