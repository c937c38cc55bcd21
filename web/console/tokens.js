// Lists and revokes tokens.
import { h } from '../shared/dom.js';
import { request } from './client.js';
import { confirmDialog } from './dialog.js';
import { pagedList } from './paged-list.js';
import { badge, button, emptyState, pageHeader, table, toast } from './parts.js';
import { refresh } from './route.js';
import { newTokenDialog } from './token-form.js';
import { describeSegments, describeTime, ROLES } from './words.js';

/**
 * @typedef {object} Token
 * @property {string} id
 * @property {string} role
 * @property {string?} label
 * @property {string[]?} boards
 * @property {import('./client.js').Segment[]?} segments
 * @property {string?} expiresAt
 */

const TOKENS = `query ($first: Int, $after: String) {
  tokens(first: $first, after: $after) {
    nodes { id role label boards segments { attribute value } expiresAt }
    pageInfo { hasNextPage endCursor }
  }
}`;

/** @type {import('./route.js').View} */
export async function tokensView() {
  const grid = table('Tokens', [
    ['Token'],
    ['Role'],
    ['Boards', 'wide'],
    ['Expires', 'wide muted'],
    ['Revoke', 'number fit'],
  ]);
  const more = await pagedList(grid.body, {
    pageSize: 50,
    load: async (first, after) => (await request(TOKENS, { first, after })).tokens,
    draw: (/** @type {Token} */ token) =>
      grid.row([
        h(
          'div',
          {},
          h('bdi', { class: 'strong' }, token.label ?? 'No label'),
          h('div', { class: 'muted' }, h('code', {}, token.id)),
        ),
        badge(ROLES[token.role].name, token.role === 'ADMIN' ? 'warn' : ''),
        describeReach(token),
        token.expiresAt ? describeTime(token.expiresAt) : 'Never',
        button('Revoke…', () => confirmRevoke(token), 'small danger'),
      ]),
  });
  const empty = emptyState(
    'No tokens yet',
    'Give each backend and page its own, and keep the admin key to yourself.',
  );
  return {
    title: 'Tokens',
    content: [
      pageHeader(
        'Tokens',
        'Players’ tokens are not listed. Revoke those on the user’s page.',
        button('New token', newTokenDialog, 'primary'),
      ),
      h('section', { class: 'panel stack' }, grid.body.hasChildNodes() ? grid.element : empty, more),
    ],
  };
}

/** @param {Token} token */
function describeReach({ role, boards, segments }) {
  const within = describeSegments(segments ?? []);
  return (boards?.join(', ') ?? ROLES[role].reach) + (within ? ` (${within})` : '');
}

/** @param {Token} token */
function confirmRevoke({ id, label }) {
  confirmDialog({
    title: `Revoke ${label ?? id}?`,
    consequence: 'It stops working within two seconds, and so does every token that it made.',
    submit: 'Revoke token',
    async action() {
      await request('mutation ($id: ID!) { revokeToken(id: $id) }', { id });
      toast('The token is revoked.');
      refresh();
    },
  });
}
