// A change of rules on a large board: how long it takes, and what it costs the board's own writes.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { insist } from './ask.js';
import { sendRequests } from './load.js';
import { increment } from './operations.js';
import { figure } from './report.js';
import { seedPast } from './seed.js';

const BOARD = 'veteran1';
const TURN_SECONDS = 5;
const NEW_RULES = '{ decimals: 2, windows: [{ key: "all" }, { key: "week", every: WEEK }] }';

/** @param {import('./disturbances.js').Scene} scene */
async function seed({ stack, scaled }) {
  const users = scaled(1_000_000);
  await seedPast(stack, { prefix: 'veteran', users, increments: 10, ledger: true });
  await stack.count(BOARD);
  return users;
}

/**
 * Changes the rules, and runs `meanwhile` again and again until they hold.
 * @param {Parameters<import('./disturbances.js').Disturb>[0]} admin
 * @param {number} users
 * @param {() => Promise<unknown>} meanwhile
 */
async function rebuild(admin, users, meanwhile) {
  await insist(admin, `mutation { updateBoard(id: "${BOARD}", settings: ${NEW_RULES}) { id } }`);
  for (;;) {
    const { board, top } = await insist(admin, `{ board(id: "${BOARD}") { decimals rebuild { error } } top(board: "${BOARD}") { totalCount } }`);
    assert.equal(top.totalCount, users);
    assert.ok(!board.rebuild?.error, board.rebuild?.error);
    if (board.decimals === 2) return;
    await meanwhile();
  }
}

/** @param {import('./disturbances.js').Scene} scene */
export async function rebuildQuietBoard(scene) {
  const users = await seed(scene);
  await scene.watch((admin) => rebuild(admin, users, () => sleep(250)));
}

/** @param {import('./disturbances.js').Scene} scene */
export async function rebuildBusyBoard(scene) {
  const users = await seed(scene);
  const write = increment({ board: BOARD, userId: `veteran-<1..${users}>` });
  const turn = async () => (await sendRequests(scene.stack, [write], { seconds: TURN_SECONDS })).perSecond;
  const mean = (rates) => rates.reduce((sum, rate) => sum + rate) / rates.length;
  // The first change to a page of the database costs more than later ones.
  await turn();
  const before = mean([await turn(), await turn()]);
  await scene.watch(async (admin, note) => {
    const rates = [];
    await rebuild(admin, users, async () => {
      rates.push(await turn());
      const percent = (rate) => `${Math.round((100 * rate) / before)}%`;
      note(`its writes kept ${percent(mean(rates))} of ${figure(before)}/s, and ${percent(Math.min(...rates))} in the worst turn`);
    });
  });
}
