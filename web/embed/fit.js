// Scales a widget to the page's body, whatever its shape. The widget is laid out in 16-pixel type and then
// transformed, so that neither rounding nor a browser's least font size can push a row out of the frame.

/** The narrowest column in which the widget keeps its type at full size. */
const COLUMN_WIDTH = 360;
/** An overlay's row, with the space below it. */
const ROW_HEIGHT = 50;
/** Rather than shrink below this, the rows flow into more columns. */
const READABLE_SCALE = 0.875;

/**
 * `reservedRows` get room before they have scores, so that the first to score is not drawn huge.
 * @typedef {{ reservedRows: number, widestColumn: number }} Limits
 * @type {Record<'screen' | 'overlay', Limits>}
 */
const LIMITS = {
  screen: { reservedRows: 3, widestColumn: 2 * COLUMN_WIDTH },
  overlay: { reservedRows: 10, widestColumn: Infinity },
};

/**
 * @param {HTMLElement} widget
 * @param {keyof typeof LIMITS} mode
 */
export function keepFitted(widget, mode) {
  const observer = new ResizeObserver(() => requestAnimationFrame(() => fit(widget, LIMITS[mode])));
  observer.observe(widget);
  observer.observe(document.body);
}

/**
 * @param {HTMLElement} widget
 * @param {Limits} limits
 */
function fit(widget, { reservedRows, widestColumn }) {
  const frame = document.body.getBoundingClientRect();
  const shown = widget.shadowRoot?.querySelectorAll('[part~=row]').length ?? 0;
  const expected = Math.max(shown, Math.min(Number(widget.getAttribute('rows')) || Infinity, reservedRows));

  /** @param {number} columns */
  function scaleWith(columns) {
    layOut(widget, columns, columns * COLUMN_WIDTH);
    const missingLines = Math.ceil(expected / columns) - Math.ceil(shown / columns);
    const height = widget.offsetHeight + missingLines * ROW_HEIGHT;
    return Math.min(frame.width / widget.offsetWidth, frame.height / height);
  }

  let best = { columns: 1, scale: scaleWith(1) };
  for (let columns = 2; columns <= expected && best.scale < READABLE_SCALE; columns++) {
    if (frame.width / (columns * COLUMN_WIDTH) <= best.scale) break;
    const scale = scaleWith(columns);
    if (scale > best.scale) best = { columns, scale };
  }
  layOut(widget, best.columns, Math.min(frame.width / best.scale, best.columns * widestColumn));
  widget.style.scale = String(best.scale);
}

/**
 * @param {HTMLElement} widget
 * @param {number} columns
 * @param {number} width
 */
function layOut(widget, columns, width) {
  widget.style.setProperty('--columns', String(columns));
  widget.style.width = `${width}px`;
}
