const GLIDE = { duration: 600, easing: 'cubic-bezier(.3,.9,.3,1)' };

/**
 * Makes `children` the children of `parent`, moving only those that are out of place.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 * @param {boolean} glide Whether to show the way from the old places to the new.
 */
export function arrange(parent, children, glide) {
  const moving = glide && !matchMedia('(prefers-reduced-motion: reduce)').matches ? children : [];
  const before = moving.map((child) => (child.parentNode ? placeOf(child) : undefined));

  const wanted = new Set(/** @type {Element[]} */ (children));
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    const occupant = parent.children[index];
    // Moving an element takes the keyboard's focus from it, so the others go around that one.
    if (child.contains(document.activeElement) && child.parentNode) {
      while (parent.children[index] !== child) parent.append(parent.children[index]);
    } else if (occupant !== child) parent.insertBefore(child, occupant ?? null);
  });

  // All are measured before any moves, so that the page is laid out once.
  moving.map(placeOf).forEach((to, index) => {
    const from = before[index];
    if (!from) moving[index].animate({ opacity: [0, 1] }, GLIDE);
    else if (from.x !== to.x || from.y !== to.y) {
      const transform = [`translate(${from.x - to.x}px, ${from.y - to.y}px)`, 'none'];
      // Added to any glide under way, so that a row which moves again does not jump.
      moving[index].animate({ transform }, { ...GLIDE, composite: 'add' });
    }
  });
}

/** @param {HTMLElement} element */
function placeOf(element) {
  return { x: element.offsetLeft, y: element.offsetTop };
}
