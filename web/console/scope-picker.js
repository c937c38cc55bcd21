// Chooses one of a board's rankings: a window, and everyone, one segment or the segments' totals.
import { request } from './client.js';
import { field, input, select, suggest } from './fields.js';
import { describeWindow } from './words.js';

const SEGMENTS = `query ($board: ID, $attribute: String!, $scope: RankingScope) {
  topSegments(board: $board, attribute: $attribute, scope: $scope, first: 200) { nodes { value } }
}`;

/**
 * @param {import('./client.js').Board} board
 * @param {import('./route.js').Params} start `window`, `attribute`, `value` and `totals`, as `read` gives them.
 * @param {() => void} onChange
 */
export function scopePicker(board, start, onChange) {
  const windows = select(
    board.windows.map((window) => [window.key, describeWindow(window)]),
    start.window,
  );
  /** @type {[string, string][]} */
  const choices = board.segmentBy.flatMap((name) => [
    [`one:${name}`, `One ${name}`],
    [`all:${name}`, `Totals by ${name}`],
  ]);
  const groups = select(
    [['', 'Everyone'], ...choices],
    start.totals ? `all:${start.totals}` : `one:${start.attribute}`,
  );
  const value = input(start.value);
  const valueField = field('Segment', value);
  const chosen = (/** @type {string} */ kind) =>
    groups.value.startsWith(kind) ? groups.value.slice(kind.length) : undefined;

  async function offerSegments() {
    const attribute = chosen('one:');
    valueField.hidden = !attribute;
    if (!attribute) return;
    // A trending window has no totals to list its segments by. Any segment can still be typed.
    const scope = { window: board.windows.find((window) => !window.halfLife)?.key };
    const reply = await request(SEGMENTS, { board: board.id, attribute, scope }).catch(() => undefined);
    if (attribute !== chosen('one:')) return;
    const values = reply?.topSegments.nodes.map((/** @type {{ value: string }} */ node) => node.value) ?? [];
    valueField.append(suggest(value, values));
    value.placeholder = values[0] ?? '';
    if (!value.value && value.isConnected) onChange();
  }

  windows.onchange = value.oninput = onChange;
  groups.onchange = () => {
    value.value = value.placeholder = '';
    offerSegments();
    onChange();
  };
  offerSegments();

  return {
    fields: [field('Window', windows), choices.length > 0 && field('Rank', groups), valueField],
    read() {
      // Left empty, the field offers every segment and stands for the leading one.
      const segment = (chosen('one:') && (value.value || value.placeholder)) || undefined;
      return {
        window: windows.value,
        attribute: segment && chosen('one:'),
        value: segment,
        totals: chosen('all:'),
      };
    },
  };
}
