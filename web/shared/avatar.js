import { fill, h } from './dom.js';

/**
 * Draws a user's `avatar` metadata, an image URL or an emoji, or else their initials on a colour of their
 * own. Players may write their own metadata, so anything can be in it.
 * @param {HTMLElement} element
 * @param {string} id
 * @param {string} name
 * @param {unknown} avatar
 */
export function drawAvatar(element, id, name, avatar) {
  const source = typeof avatar === 'string' ? avatar : '';
  const drawn = `${name}\n${source}`;
  if (drawnAvatars.get(element) === drawn) return element;
  drawnAvatars.set(element, drawn);

  const hue = [...id].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0) * 47) % 360, 0);
  element.style.setProperty('--hue', String(hue));
  const emoji = source.length <= 16 && /^[\p{Extended_Pictographic}\p{Regional_Indicator}]/u.test(source);
  const initials = (name.match(/(?<=^|\s)[\p{L}\p{N}]/gu) ?? [...name].slice(0, 1)).slice(0, 2).join('');
  const text = h('span', { class: emoji && 'emoji' }, emoji ? source : initials.toUpperCase());
  if (!/^(https?:\/\/|data:image\/)/i.test(source)) return fill(element, text);

  const onerror = () => image.replaceWith(text);
  const image = h('img', { alt: '', referrerpolicy: 'no-referrer', src: source, onerror });
  return fill(element, image);
}

/** @type {WeakMap<HTMLElement, string>} */
const drawnAvatars = new WeakMap();
