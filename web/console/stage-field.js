// Names one stage of a board: from a list if the board has one, or else as text, since there may be millions.
import { field, input, select, typed } from './fields.js';
import { suggestStages } from './suggestions.js';

/**
 * @param {import('./client.js').Board} board
 * @param {{ start?: string, required?: boolean }} options Unless it is required, no stage means overall.
 * @returns {{ element: HTMLElement, isText: boolean, read: () => string | undefined } | undefined}
 *   Nothing for a board without stages.
 */
export function stageField(board, { start, required }) {
  if (!board.stages) return undefined;
  const { ids } = board.stages;
  if (ids) {
    /** @type {[string, string][]} */
    const stages = ids.map((id) => [id, id]);
    const list = select([['', required ? 'Choose one' : 'Overall'], ...stages], start);
    list.required = !!required;
    return { element: field('Stage', list), isText: false, read: () => list.value || undefined };
  }
  const text = input(start, { required, placeholder: !required && 'Overall' });
  suggestStages(text, board);
  return { element: field('Stage', text), isText: true, read: () => typed(text) || undefined };
}
