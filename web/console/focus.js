// A page is redrawn whole. Its rows and controls carry a `data-place`, by which the keyboard finds its place again.

/** @param {Element | null} element */
export function placeOf(element) {
  return (element?.closest('tr[data-place]') ?? element)?.getAttribute('data-place');
}

/**
 * Falls back on the top of the page.
 * @param {string | null | undefined} place
 */
export function focusPlace(place) {
  const main = document.querySelector('main');
  const successor = place && main?.querySelector(`[data-place="${CSS.escape(place)}"]`);
  /** @type {HTMLElement | null} */ (successor || main)?.focus({ preventScroll: true });
}
