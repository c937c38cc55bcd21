// Lists, creates and revokes tokens.
import { fill, h } from '../shared/dom.js';
import { createToken, request } from './client.js';
import { confirmDialog, form, openDialog } from './dialog.js';
import { commaList, durationInput, field, fieldGrid, input, listInput, select } from './fields.js';
import { badge, button, copyBox, emptyState, pagedList, pageHeader, table, toast } from './parts.js';
import { refresh } from './route.js';
import { describeTime } from './words.js';

/**
 * @typedef {object} Token
 * @property {string} id
 * @property {string} role
 * @property {string?} label
 * @property {string[]?} boards
 * @property {{ attribute: string, value: string }[]?} segments
 * @property {string?} expiresAt
 */

const TOKENS = `query ($after: String) {
  tokens(first: 50, after: $after) {
    nodes { id role label boards segments { attribute value } expiresAt }
    pageInfo { hasNextPage endCursor }
  }
}`;

/** @type {Record<string, { name: string, about: string, reach: string }>} `reach` is with no list of boards. */
const ROLES = {
  READER: { name: 'Reader', about: 'Reads rankings. Safe to put in a page.', reach: 'Public boards only' },
  PLAYER: {
    name: 'Player',
    about: 'Reads, and writes one user’s score as boards allow.',
    reach: 'Public boards only',
  },
  WRITER: { name: 'Writer', about: 'For a backend: writes and voids anyone’s scores.', reach: 'Every board' },
  ADMIN: { name: 'Admin', about: 'Everything, including boards and tokens.', reach: 'Every board' },
};

/** @type {import('./route.js').View} */
export async function tokensView() {
  const grid = table('Tokens', [
    ['Token'],
    ['Role'],
    ['Boards', 'wide'],
    ['Expires', 'wide muted'],
    ['Revoke', 'number fit'],
  ]);
  const more = await pagedList(
    grid.body,
    async (after) => (await request(TOKENS, { after })).tokens,
    (/** @type {Token} */ token) =>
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
  );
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
  const within = segments?.map(({ attribute, value }) => `${attribute}: ${value}`).join(', ');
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

function newTokenDialog() {
  const grant = grantForm();
  openDialog('New token', (close) => {
    const content = h('div');
    const action = async () => {
      const secret = await createToken(grant.read());
      const done = button('Done', close, 'primary');
      const advice = h('p', {}, 'Copy it now. It is not stored, so it cannot be shown again.');
      fill(
        content,
        h(
          'div',
          { class: 'stack' },
          advice,
          copyBox('Secret', secret).element,
          h('div', { class: 'row end' }, done),
        ),
      );
      content.closest('dialog')?.addEventListener('close', refresh);
      done.focus();
    };
    return fill(
      content,
      form({ submit: 'Create token', action, cancel: button('Cancel', close) }, ...grant.fields),
    );
  });
}

function grantForm() {
  const label = input();
  const role = select(Object.entries(ROLES).map(([key, { name }]) => [key, name]));
  const userId = input();
  const boards = input();
  const expiresIn = durationInput();
  const segments = listInput({
    noun: 'segment limit',
    most: 16,
    values: [],
    edit() {
      const [attribute, value] = [input(), input()];
      return {
        fields: [field('Attribute', attribute), field('Value', value)],
        read: () => ({ attribute: attribute.value, value: value.value }),
      };
    },
  });
  const about = h('span');
  const userField = field('User id', userId);
  const boardsField = field('Boards', boards, 'Ids, with commas between.');
  const adapt = () => {
    fill(about, ROLES[role.value].about);
    boards.placeholder = ROLES[role.value].reach;
    userField.hidden = role.value !== 'PLAYER';
    boardsField.hidden = role.value === 'ADMIN';
    segments.element.hidden = role.value === 'ADMIN' || role.value === 'WRITER';
  };
  role.onchange = adapt;
  adapt();

  /** @type {<T>(shown: HTMLElement, list: T[]) => T[] | undefined} */
  const listed = (shown, list) => (shown.hidden || !list.length ? undefined : list);
  return {
    fields: [
      fieldGrid(field('Label', label, 'What it is for.'), field('Role', role, about)),
      userField,
      boardsField,
      field('Expires in', expiresIn.element, 'Left empty: a day for a player, never for the others.'),
      segments.element,
    ],
    read: () => ({
      role: role.value,
      label: label.value || undefined,
      userId: userField.hidden ? undefined : userId.value,
      boards: listed(boardsField, commaList(boards.value)),
      segments: listed(segments.element, segments.read()),
      expiresIn: expiresIn.read() ?? undefined,
    }),
  };
}
