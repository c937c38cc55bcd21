// The token in a private board's embed code. Every visitor can read it, so the server is asked what it is first.
import { execute } from '../shared/api.js';
import { fill, h } from '../shared/dom.js';
import { identify } from '../shared/sign-in.js';
import { createToken } from './client.js';
import { field, input, typed } from './fields.js';
import { afterPause, button, messageOf, toast } from './parts.js';
import { describeSegments } from './words.js';

const REACH = 'query ($board: ID) { board(id: $board) { access { segments { attribute value } } } }';

/**
 * What the token lets a visitor do. Throws if it must not go into a page.
 * @param {string} secret
 * @param {import('./client.js').Board} board
 */
async function describeReach(secret, board) {
  /** @param {any} error */
  const refuse = (error) => {
    if (error.code === 'UNAUTHENTICATED') throw new Error('This token is wrong, expired or revoked.');
    throw error.code === 'FORBIDDEN' ? new Error('This token may not read this board.') : error;
  };
  const { role } = (await identify(secret).catch(refuse)).viewer;
  if (role === 'ADMIN' || role === 'WRITER') {
    throw new Error('This token would let every visitor change scores, so it is left out. Use a reader’s.');
  }
  const { access } = (await execute(secret, REACH, { board: board.id }).catch(refuse)).board;
  const reads = access.segments
    ? `only ${describeSegments(access.segments) || 'totals'}`
    : 'every ranking of this board';
  return `With it, every visitor can read ${reads}${role === 'PLAYER' ? ', and act as its player' : ''}.`;
}

/**
 * @param {import('./client.js').Board} board
 * @param {object} options
 * @param {string} [options.start]
 * @param {() => { attribute?: string, value?: string }} options.readScope
 * @param {() => void} options.onChange
 */
export function embedToken(board, { start, readScope, onChange }) {
  const control = input(start, { placeholder: 'A reader’s token' });
  const reach = h('span');
  const problem = h('p', { class: 'problem', role: 'alert' });
  /** @type {string | undefined} */
  let accepted = start;

  async function check() {
    const secret = typed(control);
    const outcome = await (secret ? describeReach(secret, board) : Promise.resolve('')).then(
      (text) => ({ text, refusal: '' }),
      (error) => ({ text: '', refusal: messageOf(error) }),
    );
    if (secret !== typed(control)) return;
    accepted = outcome.text ? secret : undefined;
    fill(
      reach,
      outcome.text || 'This board is private. Everyone who can open your page can read the token in it.',
    );
    fill(problem, outcome.refusal);
    onChange();
  }

  async function create() {
    const { attribute, value } = readScope();
    if (attribute && !value) throw new Error(`Choose a ${attribute} first.`);
    const segments = attribute && value ? [{ attribute, value }] : undefined;
    control.value = await createToken({
      role: 'READER',
      label: 'Embedded widget',
      boards: [board.id],
      segments,
    });
    await check();
    toast(`Created a token that reads only ${segments ? describeSegments(segments) : 'this board'}.`);
  }

  control.oninput = afterPause(check);
  check();
  const pair = h(
    'div',
    { class: 'pair' },
    control,
    board.access.manageScores && button('Create a reader token', create),
  );
  return {
    element: h('div', { class: 'stack' }, field('Token', pair, reach), problem),
    read: () => accepted,
  };
}
