// GraphiQL keeps its tabs and its history on the disk. Headers hold tokens, so they are left out.

const HISTORIES = ['graphiql:queries', 'graphiql:favorites'];

/** @param {string} history */
function withoutHeaders(history) {
  return JSON.stringify(JSON.parse(history), (key, value) => (key === 'headers' ? undefined : value));
}

export const storage = {
  getItem: (/** @type {string} */ key) => localStorage.getItem(key),
  removeItem: (/** @type {string} */ key) => localStorage.removeItem(key),
  /** @type {(key: string, value: string) => void} */
  setItem: (key, value) => localStorage.setItem(key, HISTORIES.includes(key) ? withoutHeaders(value) : value),
  get length() {
    return ownKeys().length;
  },
  clear: () => ownKeys().forEach((key) => localStorage.removeItem(key)),
};

function ownKeys() {
  return Object.keys(localStorage).filter((key) => key.startsWith('graphiql:'));
}

/** A history that is on the disk already may hold some. */
export function forgetStoredHeaders() {
  for (const key of HISTORIES) {
    const history = storage.getItem(key);
    if (history) storage.setItem(key, history);
  }
}
