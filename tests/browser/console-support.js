// What the console's tests share.
import { becomes, hasTexts, inRegion, press } from './support.js';

export const MONTHLY = [{ key: 'all' }, { key: 'month', every: 'MONTH' }];

/** Noon on the 15th of last month. */
export function lastMonth() {
  const now = new Date();
  return new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1, 15, 12)).toISOString();
}

/** Waits until the ranking shows these rows, each as `rank name score`. */
export function ranks(page, expected) {
  const read = (rows) =>
    rows.map(({ cells }) =>
      [cells[0], cells[1].querySelector('bdi'), cells[2]].map((cell) => cell.textContent).join(' '),
    );
  return becomes(
    () => page.getByRole('table', { name: 'Ranking' }).locator('tbody tr').evaluateAll(read),
    expected,
  );
}

/** Waits until the field with this label offers these values. */
export function suggests(scope, label, expected) {
  const read = (control) => [...(control.list?.options ?? [])].map((option) => option.value);
  return becomes(() => scope.getByLabel(label, { exact: true }).evaluate(read), expected);
}

/** Presses Save settings, and returns the dialog that says what that will do. */
export async function reviewSettings(page) {
  await press(page, 'Save settings');
  await page.getByRole('dialog').waitFor();
  return page.getByRole('dialog');
}

/** Waits until that dialog lists these consequences under the heading `name`. */
export function lists(dialog, name, expected) {
  return hasTexts(dialog.getByRole('region', { name }).locator('li'), expected);
}

/** Presses a dialog's button, and waits until it has closed. */
export async function agree(page, label = 'Change rules') {
  await press(page, label);
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

export function lastWindow(page) {
  return page.getByRole('group', { name: 'window', exact: true }).last();
}

export function alerts(scope, text) {
  return scope.getByRole('alert').getByText(text).waitFor();
}

/** Holds the page's next mutation back until `release` is called. */
export async function holdMutation(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route('**/graphql', async (route) => {
    if (route.request().postDataJSON().query.startsWith('mutation')) await released;
    await route.continue();
  });
  return release;
}

/** Reads and writes behind the console's back, as a colleague would. */
export function colleague(world) {
  const query = (text, variables) => world.server.query(text, variables);
  async function entryOf(board, id, scope) {
    const rank = `query ($board: ID, $id: ID!, $scope: RankingScope) {
      rank(board: $board, userId: $id, scope: $scope) { score tiebreaks }
    }`;
    return (await query(rank, { board, id, scope })).rank;
  }
  return {
    async settingsOf(id, fields) {
      return (await query(`query ($id: ID) { board(id: $id) { ${fields} } }`, { id })).board;
    },
    updateBoard(id, settings) {
      const update =
        'mutation ($id: ID!, $settings: BoardSettings!) { updateBoard(id: $id, settings: $settings) { id } }';
      return query(update, { id, settings });
    },
    async userOf(id) {
      return (
        await query('query ($id: ID!) { user(id: $id) { name metadata attributes { name value } } }', { id })
      ).user;
    },
    saveUser(id, user) {
      return query('mutation ($id: ID!, $user: UserInput!) { saveUser(id: $id, user: $user) { id } }', {
        id,
        user,
      });
    },
    entryOf,
    scoreOf: async (...which) => (await entryOf(...which))?.score,
    /** A board with stages: Ann has 25 at monza and 4 at spa, and Bob 18 at spa. Their ids end in the board's. */
    async seriesBoard(stages = {}, settings = {}) {
      const board = await world.board({}, { stages, ...settings });
      await world.add(board, `ann-${board}`, 25, { stage: 'monza', user: { name: 'Ann' } });
      await world.add(board, `ann-${board}`, 4, { stage: 'spa' });
      await world.add(board, `bob-${board}`, 18, { stage: 'spa', user: { name: 'Bob' } });
      return board;
    },
    /** A board by region, with Ana on 40 in the east and Cy on 70 in the west. Their ids end in the board's. */
    async salesBoard(settings) {
      const board = await world.board({}, { visibility: 'PRIVATE', segmentBy: ['region'], ...settings });
      await world.add(board, `ana-${board}`, 40, inRegion('Ana', 'east'));
      await world.add(board, `cy-${board}`, 70, inRegion('Cy', 'west'));
      return board;
    },
  };
}
