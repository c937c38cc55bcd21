// Where a place in a league's group leads. The arrow and the word say it as well as the colour does.
import { assign, setText } from '../shared/dom.js';
import { badge } from './parts.js';

/** @typedef {'PROMOTION' | 'RELEGATION'} Zone */

/** @type {Record<Zone, { outlook: string, outcome: string, tone: import('./parts.js').Tone }>} */
const ZONES = {
  PROMOTION: { outlook: '↑ Promotion', outcome: '↑ Promoted', tone: 'good' },
  RELEGATION: { outlook: '↓ Relegation', outcome: '↓ Relegated', tone: 'bad' },
};

/**
 * For a row of a ranking, which keeps its elements.
 * @param {Zone | null | undefined} zone
 * @param {HTMLElement} element
 */
export function drawZone(zone, element) {
  assign(element, { hidden: !zone, class: zone && `badge zone ${ZONES[zone].tone}` });
  setText(element, zone ? ZONES[zone].outlook : '');
}

/**
 * For a final result.
 * @param {Zone?} zone
 */
export function outcomeBadge(zone) {
  return zone ? badge(ZONES[zone].outcome, ZONES[zone].tone) : badge('Stayed');
}
