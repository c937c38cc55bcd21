// A form saves only what its user changed, so that it never undoes what a colleague saved since it opened.
import { isJsonObject, sameJson } from '../shared/json.js';

/**
 * The properties of `after` that differ from those of `before`, with null for those that it lacks.
 * @param {Record<string, any>} before
 * @param {Record<string, any>} after
 * @returns {Record<string, any>}
 */
export function differences(before, after) {
  const removed = Object.keys(before).map((key) => [key, null]);
  const all = Object.entries({ ...Object.fromEntries(removed), ...after });
  return Object.fromEntries(all.filter(([key, value]) => !sameJson(value, before[key])));
}

/**
 * Makes the edits that turned `opened` into `edited` once more, on what the server has at `present`.
 * @param {any} opened
 * @param {any} edited
 * @param {any} present
 * @returns {any}
 */
export function reapply(opened, edited, present) {
  if (sameJson(opened, edited)) return present;
  if (sameJson(opened, present) || sameJson(edited, present)) return edited;
  if (Array.isArray(edited)) {
    throw new Error('Someone else has changed a list that you edited too. Reload the page to see theirs.');
  }
  const versions = [opened ?? {}, edited ?? {}, present ?? {}];
  if (!versions.every(isJsonObject)) return edited;

  const [old, mine, theirs] = versions.map((version) => new Map(Object.entries(version)));
  const keys = new Set([...theirs.keys(), ...mine.keys()]);
  const merged = [...keys].map((key) => [key, reapply(old.get(key), mine.get(key), theirs.get(key))]);
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}
