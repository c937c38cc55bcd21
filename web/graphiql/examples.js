/** The tabs that GraphiQL opens on. Each runs on a new server, in this order. Short lines fit its editor. */
export const EXAMPLES = [
  `# Welcome to Rankwire. Run this with the ▶
# button or Ctrl-Enter, then try the other tabs
# from left to right.
#
# One atomic batch creates and scores 3 users.
mutation Start {
  applyScores(changes: [
    { userId: "mia", value: 120,
      options: { user: { name: "Mia" } } }
    { userId: "zoe", value: 95,
      options: { user: { name: "Zoe" } } }
    { userId: "kai", value: 80,
      options: { user: { name: "Kai" } } }
  ]) {
    user { name }
    score
    rank
  }
}
`,
  `# For the next page, pass endCursor as "after".
query Top {
  top(first: 10) {
    totalCount
    nodes { rank score user { id name } }
    pageInfo { hasNextPage endCursor }
  }
}
`,
  `# Sends the top ten now, and on every change.
#
# Leaving this tab stops it. So run it, press
# "Second window" at the top right, and run the
# Score tab there.
subscription Watch {
  top(first: 10) {
    nodes { rank score user { name } }
  }
}
`,
  `# Scores are exact decimals. The first to reach
# a score leads a tie.
mutation Score {
  incrementScore(userId: "kai", by: 25.5) {
    previousScore
    score
    previousRank
    rank
  }
}
`,
  `# A new user enters the board at 0. To run this
# again, change the name or give an id.
mutation AddUser {
  addUser(name: "Wade") { id name }
}
`,
  `query Find {
  rank(userId: "zoe") { rank score topPercent }
  around(userId: "zoe", radius: 1) {
    nodes { rank score user { name } }
  }
  scoreRange(min: 90, max: 200) {
    totalCount
    nodes { rank score user { name } }
  }
}
`,
];
