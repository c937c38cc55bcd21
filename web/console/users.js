// Finds users by name or id.
import { fill, h } from '../shared/dom.js';
import { request, USER_FIELDS } from './client.js';
import { field, input, select, typed } from './fields.js';
import { pagedList } from './paged-list.js';
import { afterPause, attempt, badge, button, emptyState, pageHeader, row, table, userLink } from './parts.js';
import { remember } from './route.js';
import { newUserDialog } from './user-form.js';

const USERS = `query ($search: String, $hidden: Boolean, $first: Int, $after: String) {
  users(search: $search, hidden: $hidden, first: $first, after: $after) {
    nodes { ${USER_FIELDS} }
    pageInfo { hasNextPage endCursor }
  }
}`;

/** @param {import('./client.js').User} user */
export function statusBadges({ banned, hidden, nameLocked, isGuest }) {
  return [
    banned ? badge('Banned', 'bad') : hidden && badge('Hidden', 'warn'),
    nameLocked && badge('Name locked', 'warn'),
    isGuest && badge('Guest', 'accent'),
  ];
}

/** @param {import('./client.js').User} user */
export function attributeBadges({ attributes }) {
  return (attributes ?? []).flatMap(({ name, values }) => values.map((value) => badge(`${name}: ${value}`)));
}

/** @type {import('./route.js').View} */
export async function usersView(params, signal) {
  const search = input(params.search, { type: 'search', placeholder: 'Part of a name, or a whole id' });
  const filter = select({ '': 'Everyone', hidden: 'Hidden only' }, params.show);
  const results = h('div', { class: 'stack' });
  let latest = 0;

  async function find() {
    if (signal.aborted) return;
    const turn = ++latest;
    remember({ search: typed(search), show: filter.value, board: params.board });
    const variables = { search: typed(search) || undefined, hidden: filter.value ? true : undefined };
    const grid = table('Users', [['User'], ['Id', 'muted'], ['Attributes', 'wide']]);
    const more = await pagedList(grid.body, {
      pageSize: 25,
      load: async (first, after) => (await request(USERS, { ...variables, first, after })).users,
      draw: (/** @type {import('./client.js').User} */ user) =>
        grid.row([
          // Beside the name, since a phone drops the attributes.
          row(userLink(user, params.board), ...statusBadges(user)),
          h('code', {}, user.id),
          row(...attributeBadges(user)),
        ]),
    });
    if (turn !== latest) return;
    if (grid.body.hasChildNodes()) fill(results, grid.element, more);
    else
      fill(
        results,
        emptyState('Nobody found', 'Search matches the start of any word in a name, or a whole id.'),
      );
  }

  search.oninput = filter.oninput = afterPause(() => attempt(find));
  await find();
  return {
    title: 'Users',
    content: [
      pageHeader(
        'Users',
        'One user can be on any number of boards.',
        button('New user', newUserDialog, 'primary'),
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
