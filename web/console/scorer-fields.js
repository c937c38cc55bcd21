// The part of the score dialog that says whose score it is. A new user also needs a name and their segments.
import { h, setText } from '../shared/dom.js';
import { findUser, session } from './client.js';
import { field, input, suggest, typed } from './fields.js';
import { afterPause } from './parts.js';
import { knownSegments, suggestUsers } from './suggestions.js';

/** @typedef {import('./client.js').User} User */

/**
 * @param {import('./client.js').Board} board
 * @param {User | undefined} given Without one, the fields ask who.
 * @param {import('./route.js').Params} onScreen Its segment is the first guess for a new user.
 */
export function scorerFields(board, given, onScreen) {
  const id = input(given?.id, { required: true });
  const name = input();
  const who = h('span', {}, 'An id. Type a name to find one.');
  const nameField = field('Name', name, 'For a new user.');
  const segments = board.segmentBy.map((attribute) => {
    const control = input('', { placeholder: 'None' });
    const guess = (attribute === onScreen.attribute && onScreen.value) || '';
    control.value = guess;
    const scope = { window: onScreen.window, periodsAgo: Number(onScreen.ago) || undefined };
    knownSegments(board, attribute, scope).then((values) => suggest(control, values));
    const segment = { attribute, control, guess, isEdited: false, element: field(attribute, control) };
    control.oninput = () => (segment.isEdited = true);
    return segment;
  });

  // Each id is looked up once, so that a second try sends the same write even if the first made the user.
  /** @type {Map<string, User | null>} */
  const users = new Map(given && [[given.id, given]]);
  async function lookUp() {
    const userId = typed(id);
    if (!users.has(userId)) users.set(userId, await findUser(userId));
    return { userId, user: users.get(userId) };
  }

  /** @type {(user: User | null | undefined, attribute: string) => string | undefined} */
  const segmentsOf = (user, attribute) =>
    user?.attributes?.find((own) => own.name === attribute)?.values.join(' + ');
  /** Those that this write can give the user. Moving them to another is an edit of the user. */
  const openSegments = (/** @type {User | null | undefined} */ user) =>
    user && !session.manageUsers ? [] : segments.filter(({ attribute }) => !segmentsOf(user, attribute));

  async function showWhoItIs() {
    const { userId, user } = await lookUp();
    if (userId !== typed(id)) return;
    setText(who, user ? user.name : 'No user has this id yet.');
    nameField.hidden = !!user;
    for (const segment of segments) {
      segment.element.hidden = !openSegments(user).includes(segment);
      if (!segment.isEdited) segment.control.value = user ? '' : segment.guess;
    }
  }
  // If the look-up fails, so does the preview, which says why.
  id.addEventListener(
    'input',
    afterPause(() => typed(id) && showWhoItIs().catch(() => {})),
  );
  suggestUsers(id, board);
  if (given) showWhoItIs();

  const inputs = [!given && field('User id', id, who), nameField, ...segments.map(({ element }) => element)];
  return {
    element: h('div', { class: 'fields' }, ...inputs),

    async read() {
      const { userId, user } = await lookUp();
      await showWhoItIs();
      if (!user && !typed(name))
        throw new Error(`No user has the id “${userId}”. Give a name to create one.`);
      const attributes = openSegments(user)
        .map(({ attribute, control }) => ({ name: attribute, value: typed(control) }))
        .filter(({ value }) => value);
      const patch = { defaultName: user ? undefined : typed(name), attributes };
      return { id: userId, patch: user && !attributes.length ? undefined : patch };
    },

    /** After `read`, such as `Ana (new, region: east)`. */
    describe() {
      const user = users.get(typed(id));
      const notes = segments.map((segment) => {
        const value = openSegments(user).includes(segment)
          ? typed(segment.control)
          : segmentsOf(user, segment.attribute);
        return value ? `${segment.attribute}: ${value}` : `no ${segment.attribute}`;
      });
      if (user?.hidden) notes.unshift('hidden');
      if (!user) notes.unshift('new');
      return (user?.name ?? typed(name)) + (notes.length ? ` (${notes.join(', ')})` : '');
    },
  };
}
