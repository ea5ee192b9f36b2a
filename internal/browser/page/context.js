// The row, card or dialog that a control belongs to.
import { bound, holds, parentOf, textOf, textPieces } from "./dom.js";
import { givenName } from "./names.js";
import { roleOf, words } from "./roles.js";

const CONTEXT_LIMIT = 120;
const RECORDS = words("row listitem article");
const SECTIONS = words("dialog alertdialog group radiogroup form region tabpanel navigation toolbar");
const HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading],legend";

/** Whether an element is one of a run of like blocks. @param {Element} el */
export function isCard(el) {
  /** @param {Element | null} other */
  const isLike = (other) =>
    other?.localName === el.localName &&
    other.classList[0] === el.classList[0] &&
    other.firstElementChild?.localName === el.firstElementChild?.localName &&
    (el.classList.length > 0 || other.childElementCount === el.childElementCount);
  return (el.localName === "div" || el.localName.includes("-")) && el.childNodes.length > 1 && (isLike(el.previousElementSibling) || isLike(el.nextElementSibling));
}

/** Whether an element begins with a heading. @param {Element} el */
export const isTitled = (el) => el !== document.body && el.childElementCount > 1 && el.firstElementChild?.matches(HEADINGS) === true;

/** @param {Element} el @returns {string[]} */
function describeContainer(el) {
  const role = roleOf(el);
  if (SECTIONS.has(role)) {
    const isDialog = role.endsWith("dialog");
    const heading = isDialog ? el.querySelector(HEADINGS) : isTitled(el) && el.firstElementChild;
    const title = givenName(el) || (heading && textOf(heading, CONTEXT_LIMIT));
    if (title || isDialog) return title ? [title] : textPieces(el, CONTEXT_LIMIT).slice(0, 1);
  }
  return RECORDS.has(role) || isCard(el) ? textPieces(el, CONTEXT_LIMIT) : [];
}

/** @typedef {{container?: WeakRef<Element>, pieces: string[]}} Context */

/**
 * The pieces of text that place a control, without its own name.
 * @param {Element} el @param {string} name @param {Map<Element, string[]>} known containers described in this read
 * @returns {Context}
 */
export function contextOf(el, name, known = new Map()) {
  for (let above = parentOf(el); above && above !== document.body; above = parentOf(above)) {
    let pieces = known.get(above);
    if (!pieces) known.set(above, (pieces = describeContainer(above)));
    const others = pieces.filter((piece) => piece !== name);
    if (others.length) return { container: new WeakRef(above), pieces: others };
  }
  return { pieces: [] };
}

/** @param {string[]} pieces */
export const contextText = (pieces) => bound(pieces.join(" "), CONTEXT_LIMIT);

/**
 * Whether a control still belongs to the same record. A price or clock may tick
 * and a hint may appear, but the leading text and half of all must stay.
 * @param {Context} before @param {Context} now @param {Element} el @param {string} name
 */
export function sameRecord(before, now, el, name) {
  if (!before.container) return true;
  const container = before.container.deref();
  if (!container || !holds(container, el)) return false;
  let after = now.pieces;
  if (now.container?.deref() !== container) {
    const described = describeContainer(container);
    after = (described.length ? described : textPieces(container, CONTEXT_LIMIT)).filter((piece) => piece !== name);
  }
  return before.pieces[0] === after[0] && 2 * before.pieces.filter((piece) => after.includes(piece)).length >= before.pieces.length;
}

/** Gives twins with one context the text of the largest box that each has to itself. @param {{el: Element, item: Item}[]} controls */
export function separateTwins(controls) {
  for (const twins of Map.groupBy(controls, ({ item }) => `${item.role}\n${item.name}\n${item.context}`).values()) {
    if (twins.length < 2) continue;
    twins.forEach(({ el, item }, i) => {
      const neighbours = [twins[i - 1], twins[i + 1]].filter(Boolean);
      let own = el;
      for (let above; (above = parentOf(own)) && !neighbours.some((twin) => holds(/** @type {Element} */ (above), twin.el)); ) own = above;
      const before = own.previousSibling && textOf(own.previousSibling, CONTEXT_LIMIT);
      const text = textOf(own, CONTEXT_LIMIT, el) || before || (own.previousElementSibling && textOf(own.previousElementSibling, CONTEXT_LIMIT));
      if (text && text !== item.name) item.context = contextText([text]);
    });
  }
}
