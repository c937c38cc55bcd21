// Judges the names that rankings showed for users whose rename raced their first writes.

/**
 * @param {import('./renames.js').Race[]} races
 * @param {import('./checker.js').Judge} judge
 */
export function checkNames(races, { object, allowedLag }) {
  for (const { userId, names, enteredAt, reads } of races) {
    for (const read of reads) {
      const { board, name, startedAt, endedAt } = read;
      const place = names.findIndex((given) => given.name === name && given.startedAt <= endedAt);
      if (name !== undefined && place < 0) {
        object('name', `${board} showed ${userId} as ${name}, which they had not been given`, endedAt);
        continue;
      }
      const outdatedAt = name === undefined ? enteredAt[board] : names[place + 1]?.acknowledgedAt;
      const lag = startedAt - (outdatedAt ?? Infinity);
      if (lag > allowedLag(read)) object('name', `${board} showed ${userId} as ${name ?? 'absent'} ${Math.ceil(lag)} ms late`, endedAt);
    }
  }
}
