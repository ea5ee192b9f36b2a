// What is on screen, and what lies over it, found without visiting the rest.
import { areaOf, childrenOf, elementAt, encloses, holds, intersect, isShown, nearest, overlap, parentOf, pointIn, shadowOf, viewport } from "./dom.js";
import { reaches } from "./roles.js";
import { floatingElements, isFloating } from "./watch.js";

const LONG_LIST = 64;

/**
 * Surveys the floating elements. `ways` maps each ancestor of one that is on
 * screen to the children that lead there; `modal` is the topmost modal dialog.
 */
export function survey() {
  /** @type {Map<Element, Set<Element>>} */
  const ways = new Map();
  /** @type {Element[]} */
  const modals = [];
  const screen = viewport();
  for (const el of floatingElements()) {
    if (!overlap(el.getBoundingClientRect(), screen)) continue;
    if (el.matches("dialog:modal")) modals.push(el);
    for (let child = el, above; (above = parentOf(child)); child = above) {
      const known = ways.get(above);
      ways.set(above, (known ?? new Set()).add(child));
      if (known) break;
    }
  }
  const isOnTop = (/** @type {Element} */ el) => holds(el, elementAt(pointIn(intersect(el.getBoundingClientRect(), screen))));
  return { ways, modal: modals.find(isOnTop) ?? modals.at(-1) };
}

/** Whether an element's box or its overflowing content may reach into the clip. @param {Element} el @param {DOMRect} box @param {Box} clip */
export function mayReach(el, box, clip) {
  if (box.top >= clip.bottom || box.left >= clip.right) return box.width === 0 && box.height === 0;
  if (box.width === 0 && box.height === 0) return true;
  return (box.bottom > clip.top || box.top + el.scrollHeight > clip.top) && (box.right > clip.left || box.left + el.scrollWidth > clip.left);
}

/**
 * The children worth a visit. In a long list that runs down the page, they are
 * found by bisection.
 * @param {Element} el @param {Box} clip @param {Set<Element>} [ways] @returns {Iterable<Node>}
 */
export function childrenNear(el, clip, ways) {
  const list = el.children;
  if (el instanceof HTMLFormElement || shadowOf(el) || !el.firstElementChild || list.length < LONG_LIST) return childrenOf(el);
  let regular = true;
  /** @param {number} i */
  const topOf = (i) => {
    const box = list[i].getBoundingClientRect();
    regular &&= box.height > 0 && !isFloating(list[i]);
    return box.top;
  };
  /** @param {number} y the index of the first child that begins at or below it */
  const firstFrom = (y) => {
    let [low, high] = [0, list.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (topOf(middle) < y) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  const samples = Array.from({ length: 8 }, (_, i) => topOf(Math.floor((i * list.length) / 8)));
  const first = firstFrom(topOf(Math.max(0, firstFrom(clip.top) - 1)));
  const end = list[firstFrom(clip.bottom)];
  if (!regular || samples.some((top, i) => top < samples[i - 1]) || getComputedStyle(el).columns !== "auto") return childrenOf(el);
  /** @type {Set<Node>} */
  const near = new Set();
  for (let node = first ? list[first - 1].nextSibling : el.firstChild; node && node !== end; node = node.nextSibling) near.add(node);
  return ways ? near.union(ways) : near;
}

/**
 * A point at which input would reach a control, or else the element in the way.
 * @param {Element} el @param {Element} face what shows the control: itself or its label @param {Box} clip
 * @param {(hit: Element) => boolean} [suits] which of the points that reach it will do
 * @returns {{point?: Point, cover?: Element | null}}
 */
export function findPoint(el, face, clip, suits = () => true) {
  let cover;
  const boxes = [...face.getClientRects(), ...[...face.children].slice(0, 3).map((child) => child.getBoundingClientRect())];
  for (const box of boxes.map((whole) => intersect(whole, clip)).filter(areaOf).slice(0, 3)) {
    for (const [across, down] of [[0.5, 0.5], [0.1, 0.15], [0.9, 0.85], [0.9, 0.15], [0.1, 0.85]]) {
      const point = pointIn(box, across, down);
      const hit = elementAt(point);
      if (hit && reaches(el, hit) && suits(hit)) return { point };
      cover ??= hit;
    }
  }
  return { cover };
}

/** @typedef {{el: Element, box: Box}} Layer a positioned element on screen, which may lie over others */

/** What covers a control. Hit tests are slow on large pages, so geometry goes first. @param {Element} el @param {Element} face @param {Box} box @param {Layer[]} layers */
export function coverOf(el, face, box, layers) {
  const centre = pointIn(box);
  if (!layers.some((layer) => encloses(layer.box, centre) && !holds(layer.el, face) && !holds(face, layer.el))) return null;
  return findPoint(el, face, box).cover ?? null;
}

/** Whether a painted layer hides text. @param {Element} parent @param {Box} box @param {Layer[]} paintedLayers */
export function hidesText(parent, box, paintedLayers) {
  const centre = pointIn(box);
  const over = paintedLayers.filter((layer) => encloses(layer.box, centre) && !holds(layer.el, parent) && !holds(parent, layer.el));
  const hit = over.length ? elementAt(centre) : null;
  return over.some((layer) => holds(layer.el, hit));
}

/** @param {Element} el */
export function isPainted(el) {
  const style = getComputedStyle(el);
  return style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.backdropFilter !== "none";
}

/** Whether a cover is a bar that the page scrolls under. @param {Element} cover */
export function isBar(cover) {
  const bar = nearest(cover, (el) => /fixed|sticky/.test(getComputedStyle(el).position));
  return bar !== null && bar.getBoundingClientRect().height < innerHeight / 3 && document.documentElement.scrollHeight > innerHeight;
}

/** Whether a fixed layer takes up the whole screen, so that scrolling uncovers nothing. @param {Layer} layer */
export const isCurtain = ({ el, box }) =>
  areaOf(box) > 0.95 * areaOf(viewport()) && getComputedStyle(el).position === "fixed" && isShown(el);
