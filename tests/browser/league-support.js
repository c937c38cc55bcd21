// What the tests of leagues share. Their periods are seasons, so that a test decides when one ends.
export const LEAGUE = {
  groupSize: 3,
  tiers: [
    { name: 'Bronze', promote: 1, prizes: [{ upToRank: 1, value: 'A mug' }] },
    { name: 'Silver', promote: 1, relegate: 1 },
    { name: 'Gold', relegate: 1 },
  ],
};

/** A board with a league, whose window is not its first. Users are seated in the order of `scores`. */
export function leagueBoard(world, scores, settings) {
  const windows = [{ key: 'all' }, { key: 'season', manual: true }];
  return world.board(scores, { windows, league: { ...LEAGUE, window: 'season' }, ...settings });
}

export function endSeason(world, board) {
  return world.mutate(board, 'endPeriod(board: $board, window: "season") { endsAt }');
}

/** Gives these users a group in the middle tier, which has both zones. */
export async function playInSilver(world, board, scores) {
  for (const [name, score] of Object.entries(scores)) {
    await world.server.query('mutation ($name: String, $id: ID!) { saveUser(id: $id, user: { name: $name }) { id } }', {
      id: name,
      name,
    });
    await world.mutate(board, `setTier(board: $board, userId: "${name}", tier: "Silver") { tier }`);
    await world.add(board, name, score);
  }
}
