// Accessible names (https://www.w3.org/TR/accname-1.2/), and names for controls that have none.
import { bound, childrenOf, OPAQUE, parentOf, rootOf, textOf, tidy } from "./dom.js";
import { CONTROL_ROLES, isField, isPassword, roleOf, TOGGLE_ROLES, valueOf, words } from "./roles.js";
import { memo } from "./watch.js";

const NAME_LIMIT = 120;
const NAMED_BY_CONTENT = words(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio rowheader switch tab tooltip treeitem",
);
const EMBEDDED = words("textbox searchbox combobox listbox slider spinbutton");
/** @type {Record<string, string>} */
const CAPTIONS = { fieldset: "legend", table: "caption", figure: "figcaption", svg: "title" };
const ICON_CLASS = /(?:^|\s)(?:fa|bi|mdi|icon|octicon|glyphicon|lucide|ui-icon)-(?!solid|regular|fw|lg|sm)([a-z][\w-]*)/;

/** @typedef {{root: Element, seen: Set<Element>, referenced?: boolean, includeHidden?: boolean}} Traversal */

/** The labels of a field. `el.labels` would search the document once for each. @param {Element} el @returns {Element[]} */
export function labelsOf(el) {
  if (!Reflect.has(el, "labels")) return [];
  const around = el.closest("label");
  const own = around && !around.htmlFor && around.control === el ? [around] : [];
  if (!el.id) return own;
  const root = rootOf(el);
  const byTarget = memo(root, () => Map.groupBy(root.querySelectorAll("label[for]"), (label) => label.getAttribute("for")));
  return [...own, ...(byTarget.get(el.id) ?? [])];
}

/** @param {Element} el */
export const accessibleName = (el) => alternative(el, { root: el, seen: new Set() });

/** @param {Element} el */
function isHidden(el) {
  const { display, visibility } = getComputedStyle(el);
  return el.ariaHidden === "true" || visibility !== "visible" || (display !== "contents" && !el.checkVisibility());
}

/** @param {Element} el @param {Traversal} walk @returns {string} */
function alternative(el, walk) {
  const references = walk.referenced ? null : el.getAttribute("aria-labelledby");
  if (references) {
    const parts = references.split(/\s+/).flatMap((id) => rootOf(el).getElementById(id) ?? []);
    const name = parts.map((part) => alternative(part, { ...walk, referenced: true, includeHidden: isHidden(part) })).join(" ");
    if (name.trim()) return name;
  }
  if (walk.seen.has(el)) return "";
  walk.seen.add(el);
  const role = roleOf(el);
  const isRoot = el === walk.root;
  if (!isRoot && EMBEDDED.has(role)) return isPassword(el) ? "" : (el.ariaValueText ?? valueOf(el, role));
  const label = el instanceof HTMLSlotElement ? null : el.getAttribute("aria-label");
  if (label && /[^ \t\n\f\r]/.test(label)) return label;
  const native = role === "none" || role === "presentation" ? "" : nativeName(el, walk);
  if (native.trim()) return native;
  const content = !isRoot || walk.referenced || NAMED_BY_CONTENT.has(role) ? contentOf(el, walk) : "";
  if (content.trim()) return content;
  return el.getAttribute("title") || el.getAttribute("placeholder") || el.getAttribute("aria-placeholder") || content;
}

/** @param {Element} el @param {Traversal} walk */
function nativeName(el, walk) {
  const labels = labelsOf(el).map((label) => alternative(label, { ...walk, includeHidden: isHidden(label) })).join(" ");
  if (labels.trim()) return labels;
  if (el instanceof HTMLInputElement) {
    if (el.type === "image") return el.alt || el.getAttribute("value") || el.title || "Submit";
    if (el.type === "submit" || el.type === "reset") return el.getAttribute("value") ?? (el.type === "submit" ? "Submit" : "Reset");
    return el.type === "button" ? el.value : "";
  }
  if (el instanceof HTMLOptionElement) return el.label;
  if (el.localName === "img" || el.localName === "area") return el.getAttribute("alt") ?? "";
  const caption = Object.hasOwn(CAPTIONS, el.localName) && [...el.children].find((child) => child.localName === CAPTIONS[el.localName]);
  if (!caption) return "";
  return caption.localName === "title" ? (caption.textContent ?? "") : contentOf(caption, walk);
}

/** @param {Element} el @param {Traversal} walk */
function contentOf(el, walk) {
  if (OPAQUE.has(el.localName)) return "";
  const style = getComputedStyle(el);
  const showsText = walk.includeHidden || el === walk.root || style.visibility === "visible";
  let text = generated(el, "::before");
  for (const child of childrenOf(el)) {
    if (text.length > 2000 + SLACK) break;
    if (child instanceof Text) text += showsText ? transformed(child.data, style.textTransform) : "";
    else if (child instanceof Element) text += childContent(child, walk);
  }
  return text + generated(el, "::after");
}

/** @param {Element} child @param {Traversal} walk */
function childContent(child, walk) {
  const { display, visibility } = getComputedStyle(child);
  if (!walk.includeHidden && (display === "none" || child.ariaHidden === "true")) return "";
  if (/^(group|menu)$/.test(child.role ?? "")) return ""; // the submenu of a tree or menu item
  const text = visibility === "visible" || walk.includeHidden ? alternative(child, walk) : contentOf(child, walk);
  const runsOn = (display === "inline" || display === "contents") && child.localName !== "br" && child.localName !== "img";
  return runsOn ? text : ` ${text} `;
}

/** The text of a pseudo-element, or its alternative after a slash. @param {Element} el @param {string} pseudo */
function generated(el, pseudo) {
  const style = getComputedStyle(el, pseudo);
  const content = style.content;
  if (content === "none" || content === "normal" || style.display === "none" || style.visibility === "hidden") return "";
  const tokens = [...content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|(\/)/g)];
  const slash = tokens.findIndex((token) => token[2]);
  const text = tokens.slice(slash + 1).map((token) => token[1] ?? "").join("")
    .replace(/\\([0-9a-f]{1,6}) ?|\\(.)/g, (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)));
  return style.display === "inline" && slash < 0 ? text : ` ${text} `;
}

/** @param {string} text @param {string} transform */
function transformed(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/(?<=^|\s)\p{L}/gu, (letter) => letter.toUpperCase()) : text;
}

/** The name under which a control is listed, and whether it is a guess. @param {Element} el @param {string} role */
export function nameOf(el, role) {
  const isInput = isField(el) || EMBEDDED.has(role) || TOGGLE_ROLES.has(role) || el instanceof HTMLInputElement;
  const own = (!CONTROL_ROLES.has(role) && !el.ariaLabel && textOf(el, NAME_LIMIT)) || tidy(accessibleName(el)) || (isInput ? "" : textOf(el, NAME_LIMIT));
  const name = own || (isInput ? "" : iconName(el)) || nearbyText(el, TOGGLE_ROLES.has(role)) || (el.getAttribute("name") ?? "");
  return { name: bound(name, NAME_LIMIT), guessed: !own };
}

/** The name of a part of the page; "" unless its author gave one. @param {Element} el */
export const givenName = (el) => bound(tidy(accessibleName(el)), NAME_LIMIT);

/** A guess from the markup of a control that shows only a picture. @param {Element} el */
function iconName(el) {
  for (const part of [el, ...el.querySelectorAll("img,svg,use,i,span")].slice(0, 6)) {
    const hint =
      part.getAttribute("alt") ||
      part.getAttribute("data-tooltip-content") ||
      part.getAttribute("data-tooltip") ||
      part.getAttribute("data-icon") ||
      part.getAttribute("class")?.match(ICON_CLASS)?.[1] ||
      (part.localName === "use" ? part.getAttribute("href")?.split("#")[1] : part.getAttribute("src")?.match(/^(?!data:).*?([a-z][a-z_-]{2,30})\.\w+$/i)?.[1]);
    if (hint) return tidy(hint.replace(/[-_]/g, " "));
  }
  const classes = el.getAttribute("class")?.trim() ?? "";
  return /^[a-z-]{3,20}( [a-z-]{3,20})?$/.test(classes) ? classes.replaceAll("-", " ") : "";
}

/** The closest text beside a control that no other field stands between. @param {Element} el @param {boolean} afterFirst */
function nearbyText(el, afterFirst) {
  /** @type {("previousSibling" | "nextSibling")[]} */
  const sides = afterFirst ? ["nextSibling", "previousSibling"] : ["previousSibling", "nextSibling"];
  const FIELDS = "input:not([type=hidden]),select,textarea,button,[role=switch],[role=checkbox]";
  /** @type {Element | null} */
  let from = el;
  for (let level = 0; from && from !== document.body && level < 3; level++, from = parentOf(from)) {
    for (const side of level ? sides.toSorted().reverse() : sides) {
      for (let node = from[side], steps = 0; node && steps < 6; node = node[side], steps++) {
        if (node instanceof Element && (node.matches(FIELDS) || node.querySelector(FIELDS))) break;
        const text = textOf(node, NAME_LIMIT);
        if (text) return text;
      }
    }
  }
  return "";
}
