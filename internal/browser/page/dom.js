// The flat tree, geometry and text: what all other scripts build on.

/** @type {WeakMap<Element, ShadowRoot>} open and closed */
export const shadowRoots = new WeakMap();

/** @param {Element} el */
export const shadowOf = (el) => el.shadowRoot ?? shadowRoots.get(el);

/** The nodes rendered inside an element. @param {Element} el @returns {Iterable<Node>} */
export function childrenOf(el) {
  const assigned = el instanceof HTMLSlotElement ? el.assignedNodes() : [];
  return assigned.length ? assigned : (shadowOf(el) ?? el).childNodes;
}

/** The element in which a node is rendered. @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll("slot");
  return (slots && [...slots].find((slot) => slot.assignedNodes().includes(node))) ?? parent;
}

/** The nearest of an element and its ancestors that passes a test. @param {Element | null} el @param {(el: Element) => unknown} test */
export function nearest(el, test) {
  while (el && !test(el)) el = parentOf(el);
  return el;
}

/** @param {Element} outer @param {Element | null} inner */
export const holds = (outer, inner) => outer.contains(inner) || nearest(inner, (el) => el === outer) !== null;

/** @param {Node} node */
export const rootOf = (node) => /** @type {Document | ShadowRoot} */ (node.getRootNode());

/** The topmost element at a point, inside shadow roots too. @param {Point} point */
export function elementAt({ x, y }) {
  let el = document.elementFromPoint(x, y);
  while (el) {
    const inner = shadowOf(el)?.elementFromPoint(x, y);
    if (!inner || inner === el || !holds(el, inner)) break;
    el = inner;
  }
  return el;
}

export function focusedElement() {
  let el = document.activeElement;
  for (let inner; el && (inner = shadowOf(el)?.activeElement); ) el = inner;
  return el;
}

/** @param {Element} el */
export const isShown = (el) => el.checkVisibility({ visibilityProperty: true });

/** In a sandbox without scripts, timers and listeners never run. */
export const runsScripts = () => !matchMedia("(scripting: none)").matches;

/** @returns {Box} */
export const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @param {Box} a @param {Box} b @returns {Box} */
export const intersect = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @param {Box} box */
export const areaOf = (box) => Math.max(0, box.right - box.left) * Math.max(0, box.bottom - box.top);

/** @param {Box} a @param {Box} b */
export const overlap = (a, b) => areaOf(intersect(a, b)) > 0;

/** @param {Box} box @returns {Point} */
export const pointIn = (box, across = 0.5, down = 0.5) => ({
  x: box.left + (box.right - box.left) * across,
  y: box.top + (box.bottom - box.top) * down,
});

/** @param {Box} box @param {Point} point */
export const encloses = (box, { x, y }) => x >= box.left && x < box.right && y >= box.top && y < box.bottom;

/** Where a frame's document begins. @param {Element} frame @returns {Point} */
export function originOf(frame) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  return { x: box.left + frame.clientLeft + parseFloat(style.paddingLeft), y: box.top + frame.clientTop + parseFloat(style.paddingTop) };
}

/** Collapses white space and drops the glyphs of icon fonts. @param {string} text */
export const tidy = (text) => text.replace(/[\s\ue000-\uf8ff]+/g, " ").trim();

/** Bounds text for the wire. The engine makes the final cut. @param {string} text @param {number} limit */
export const bound = (text, limit) => (text.length > limit ? text.slice(0, 2 * (Math.max(limit, 120) + SLACK)).toWellFormed() : text);

/** Elements whose child nodes are not shown as text. */
export const OPAQUE = new Set(["script", "style", "noscript", "template", "head", "select", "textarea", "iframe", "frame", "title", "desc", "defs"]);

/** The pieces of visible text in a node, up to a total length. @param {Node} root @param {number} limit @param {Node} [except] */
export function textPieces(root, limit, except) {
  /** @type {string[]} */
  const pieces = [];
  let piece = "";
  let room = limit + SLACK;
  let nodesLeft = 400;
  const endPiece = () => {
    if ((piece = tidy(piece))) pieces.push(bound(piece, limit));
    room -= piece.length;
    piece = "";
  };
  /** @param {Node} node */
  const visit = (node) => {
    if (node instanceof Text) piece += node.data;
    if (!(node instanceof Element) || node === except || OPAQUE.has(node.localName)) return;
    const { display, visibility } = getComputedStyle(node);
    if (display === "none" || visibility === "hidden") return;
    const apart = display !== "inline" || node.localName === "br" || node.localName === "a";
    if (apart) endPiece();
    for (const child of childrenOf(node)) {
      if (room <= 0 || nodesLeft-- <= 0) break;
      visit(child);
    }
    if (apart) endPiece();
  };
  visit(root);
  endPiece();
  return pieces;
}

/** @param {Node} node @param {number} limit @param {Node} [except] */
export const textOf = (node, limit, except) => textPieces(node, limit, except).join(" ");

/** A refusal that the engine turns into an action's failure. */
export class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}
