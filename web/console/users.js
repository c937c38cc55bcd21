// Finds users by name or id.
import { fill, h } from '../shared/dom.js';
import { request, USER_FIELDS } from './client.js';
import { field, input, select } from './fields.js';
import { attempt, badge, button, emptyState, pagedList, pageHeader, row, table, userLink } from './parts.js';
import { remember } from './route.js';
import { editUserDialog } from './user-actions.js';

const TYPING_PAUSE_MS = 200;
const USERS = `query ($search: String, $hidden: Boolean, $after: String) {
  users(search: $search, hidden: $hidden, first: 25, after: $after) {
    nodes { ${USER_FIELDS} }
    pageInfo { hasNextPage endCursor }
  }
}`;

/** @param {import('./client.js').User} user */
export function userBadges({ hidden, attributes }) {
  return [
    hidden && badge('Hidden', 'warn'),
    ...(attributes ?? []).map(({ name, value }) => badge(`${name}: ${value}`)),
  ];
}

/** @type {import('./route.js').View} */
export async function usersView(params, signal) {
  const search = input(params.search, { type: 'search', placeholder: 'The start of a name, or a whole id' });
  const filter = select({ '': 'Everyone', hidden: 'Hidden only' }, params.show);
  const results = h('div', { class: 'stack' });
  let latest = 0;
  let timer = 0;

  async function find() {
    if (signal.aborted) return;
    const turn = ++latest;
    remember({ search: search.value, show: filter.value, board: params.board });
    const variables = { search: search.value || undefined, hidden: filter.value ? true : undefined };
    const grid = table('Users', [['User'], ['Id', 'muted'], ['Attributes', 'wide']]);
    const more = await pagedList(
      grid.body,
      async (after) => (await request(USERS, { ...variables, after })).users,
      (/** @type {import('./client.js').User} */ user) =>
        grid.row([userLink(user, params.board), h('code', {}, user.id), row(...userBadges(user))]),
    );
    if (turn !== latest) return;
    if (grid.body.hasChildNodes()) fill(results, grid.element, more);
    else fill(results, emptyState('Nobody found', 'Search matches the start of a name, or a whole id.'));
  }

  search.oninput = filter.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => attempt(find), TYPING_PAUSE_MS);
  };
  await find();
  return {
    title: 'Users',
    content: [
      pageHeader(
        'Users',
        'One user can be on any number of boards.',
        button('New user', () => editUserDialog(), 'primary'),
      ),
      h(
        'section',
        { class: 'panel stack' },
        h('div', { class: 'toolbar search' }, field('Search', search), field('Show', filter)),
        results,
      ),
    ],
  };
}
