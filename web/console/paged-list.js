import { assign, h } from '../shared/dom.js';
import { button } from './parts.js';

const MOST_IN_A_PAGE = 1000;

/**
 * How far the last list of each name was opened, so that drawing its page again does not fold it up.
 * @type {Map<string, { address: string, rows: number }>}
 */
const lastShown = new Map();

/**
 * Adds the pages of a connection to `list`, one for each press of the button that it returns.
 * @template {{ id: string }} Node
 * @param {HTMLElement} list
 * @param {object} source
 * @param {string} [source.name] Tells apart the lists of one page.
 * @param {number} source.pageSize
 * @param {(size: number, after?: string) => Promise<{ nodes: Node[], pageInfo: any }>} source.load
 * @param {(node: Node) => HTMLElement} source.draw
 */
export async function pagedList(list, { name = '', pageSize, load, draw }) {
  const address = location.hash;
  /** @type {string | undefined} */
  let after;
  const addRows = async (/** @type {number} */ size) => {
    const { nodes, pageInfo } = await load(size, after);
    const rows = nodes.map((node) => assign(draw(node), { 'data-place': node.id, tabindex: -1 }));
    list.append(...rows);
    after = pageInfo.endCursor;
    more.hidden = !pageInfo.hasNextPage;
    lastShown.set(name, { address, rows: list.children.length });
    return rows;
  };
  const showMore = async () => (await addRows(pageSize))[0]?.focus({ preventScroll: true });
  const more = h('div', { class: 'more' }, button('Show more', showMore));

  // One more than before, since the action that led here may have added a row above the others.
  const before = lastShown.get(name);
  const rowsBefore = before?.address === address ? before.rows + 1 : 0;
  await addRows(Math.min(Math.max(pageSize, rowsBefore), MOST_IN_A_PAGE));
  return more;
}
