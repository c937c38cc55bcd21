// The token in a private board's embed code. Every visitor can read it, so the server is asked what it is first.
import { execute } from '../shared/api.js';
import { fill, h, setText } from '../shared/dom.js';
import { readDraft, saveDraft } from '../shared/session.js';
import { identify } from '../shared/sign-in.js';
import { createToken, isOutage, RETRY_MS } from './client.js';
import { doubts } from './dialog.js';
import { field, input, typed } from './fields.js';
import { afterPause, button, messageOf, toast } from './parts.js';
import { currentRoute, refresh } from './route.js';
import { doubtAboutSegment } from './suggestions.js';
import { describeSegments } from './words.js';

/**
 * @typedef {import('./client.js').Board} Board
 * @typedef {{ attribute?: string, value?: string, totals?: string }} Scope
 * @typedef {{ secret: string, role: string, segments: import('./client.js').Segment[] | null }} Reader
 */

const REACH = 'query ($board: ID) { board(id: $board) { access { segments { attribute value } } } }';
const WHY_A_TOKEN = 'This board is private. Everyone who can open your page can read the token in it.';

/**
 * Throws if the token must not go into a page.
 * @param {string} secret
 * @param {Board} board
 * @returns {Promise<Reader>}
 */
async function inspect(secret, board) {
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
  return { secret, role, segments: access.segments };
}

/** @param {Reader} reader */
function describeReach({ role, segments }) {
  const reads = segments ? `only ${describeSegments(segments) || 'totals'}` : 'every ranking of this board';
  return `With it, every visitor can read ${reads}${role === 'PLAYER' ? ', and act as its player' : ''}.`;
}

/**
 * Why the token does not suit these options, if it does not.
 * @param {Reader} reader
 * @param {Scope} scope
 */
function misfit({ segments }, { attribute, value, totals }) {
  const remedy = 'so it is left out. Create one for these options.';
  if (!segments) return value && `This token would show visitors every ${attribute}, ${remedy}`;
  const fits = segments.some(
    (own) => own.attribute === totals || (own.attribute === attribute && own.value === value),
  );
  return fits ? undefined : `This token may not read this ranking, ${remedy}`;
}

/**
 * @param {Board} board
 * @param {{ readScope: () => Scope, onChange: () => void, signal: AbortSignal }} page
 */
export function embedToken(board, { readScope, onChange, signal }) {
  const draftName = `embed-token:${board.id}`;
  const control = input(readDraft(draftName), { placeholder: 'A reader’s token' });
  const reach = h('span', {}, WHY_A_TOKEN);
  const problem = h('p', { class: 'problem', role: 'alert' });
  const raise = doubts();
  /** @type {{ reader?: Reader, error?: unknown }} */
  let verdict = {};

  async function check() {
    const secret = typed(control);
    /** @type {typeof verdict} */
    const found = secret
      ? await inspect(secret, board).then(
          (reader) => ({ reader }),
          (error) => ({ error }),
        )
      : {};
    if (secret !== typed(control) || signal.aborted) return;
    verdict = found;
    if (isOutage(found.error)) setTimeout(check, RETRY_MS);
    else saveDraft(draftName, found.reader?.secret);
    fill(reach, found.reader ? describeReach(found.reader) : WHY_A_TOKEN);
    onChange();
  }

  async function create() {
    const { attribute, value } = readScope();
    if (attribute && !value) throw new Error(`Choose a ${attribute} first.`);
    const segments = attribute && value ? [{ attribute, value }] : undefined;
    if (segments) raise(await doubtAboutSegment([board], segments[0]));
    control.value = await createToken({
      role: 'READER',
      label: 'Embedded widget',
      boards: [board.id],
      segments,
    });
    // The tab may have been left, or left and opened again, while the token was being made.
    saveDraft(draftName, control.value);
    if (signal.aborted && currentRoute().page === 'embed') refresh();
    await check();
    toast(`Created a token that reads only ${segments ? describeSegments(segments) : 'this board'}.`);
  }

  control.oninput = afterPause(check);
  if (control.value) check();
  const pair = h(
    'div',
    { class: 'pair' },
    control,
    board.access.manageScores && button('Create a reader token', create),
  );
  return {
    element: h('div', { class: 'stack' }, field('Token', pair, reach), problem),
    /** The token for the present options, if there is one that suits them. Otherwise it shows why not. */
    secretForCode() {
      const { reader, error } = verdict;
      const refusal = reader ? misfit(reader, readScope()) : error && messageOf(error);
      setText(problem, refusal ? String(refusal) : '');
      return refusal ? undefined : reader?.secret;
    },
  };
}
