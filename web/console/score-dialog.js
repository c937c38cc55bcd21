import { request } from './client.js';
import { formDialog } from './dialog.js';
import { field, fieldGrid, input, scoreInput, select } from './fields.js';
import { toast } from './parts.js';
import { currentRoute, refresh } from './route.js';
import { boardFormatter, OPERATORS } from './words.js';

const APPLY = `mutation ($change: ScoreChange!, $key: String) {
  applyScores(changes: [$change], idempotencyKey: $key) { exactScore changed user { name } }
}`;

/**
 * Writes one score.
 * @param {import('./client.js').Board} board
 * @param {import('./client.js').User} [user] Without one, the dialog asks who, and can create them.
 */
export function scoreDialog(board, user) {
  const incrementsOnly = board.windows.some((window) => window.rolling || window.halfLife);
  const id = input(user?.id, { required: true });
  const name = input();
  const operator = select(incrementsOnly ? { INCREMENT: OPERATORS.INCREMENT } : OPERATORS);
  const value = scoreInput('', { required: true });
  const tiebreaks = board.tiebreakers.map(() => scoreInput('0', { required: true }));
  // One key for the dialog: pressing Save again after a lost reply cannot count twice.
  const key = `console-${crypto.getRandomValues(new BigUint64Array(2)).join('-')}`;

  const action = async () => {
    const options = {
      user: name.value ? { name: name.value } : undefined,
      tiebreaks: tiebreaks.length ? tiebreaks.map((tiebreak) => tiebreak.value) : undefined,
    };
    const change = {
      board: board.id,
      userId: id.value,
      operator: operator.value,
      value: value.value,
      options,
    };
    const [update] = (await request(APPLY, { change, key })).applyScores;
    const score = boardFormatter(board, [update.exactScore])(update.exactScore);
    toast(`${update.user.name} ${update.changed ? 'now has' : 'still has'} ${score}.`);
    if (currentRoute().page === 'user' || currentRoute().page === 'activity') refresh();
  };
  formDialog(
    { title: user ? `Adjust the score of ${user.name}` : 'Add a score', submit: 'Save score', action },
    !user && fieldGrid(field('User id', id), field('Name', name, 'Creates or renames the user.')),
    fieldGrid(
      field('Value', value, 'Add a negative value to subtract.'),
      field('Operation', operator),
      ...board.tiebreakers.map((tiebreaker, index) => field(tiebreaker.name, tiebreaks[index])),
    ),
  );
}
