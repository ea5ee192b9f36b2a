// The reader: one walk that lists text, controls and structure in reading order.
import { contextOf, contextText, isCard, isTitled, separateTwins } from "./context.js";
import { areaOf, bound, childrenOf, holds, intersect, isShown, OPAQUE, originOf, Refusal, shadowOf, textOf, viewport } from "./dom.js";
import { givenName, labelsOf, nameOf } from "./names.js";
import { formerID, numberControl, numberElement } from "./refs.js";
import { CONTROL_ROLES, hrefOf, isField, isPassword, opsOf, optionsOf, roleOf, statesOf, STRUCTURE_ROLES, VALUE_LIMIT, valueOf, words } from "./roles.js";
import { childrenNear, coverOf, hidesText, isBar, isCurtain, isPainted, mayReach, survey } from "./screen.js";
import { changes, hasClickHandler, memo } from "./watch.js";

const MAX_ITEMS = 150000;
const LISTED_ROLES = [...CONTROL_ROLES, ...STRUCTURE_ROLES, "generic", "iframe", "scrollarea"];
const MAX_HOSTS = 50;
const MAX_TEXT = 200000;
const HANDS = words("pointer move grab");
const ATOMIC = words("button link checkbox radio switch textbox searchbox slider spinbutton option menuitemcheckbox menuitemradio");
const COUNTED = "a[href],button,input,select,textarea,summary,[role=button],[role=link],[role=checkbox],[role=switch],[role=tab],[role=option],[role=menuitem]";

/**
 * What an element inherits in the walk. `clip` is the visible area, and
 * `absoluteClip` that of absolutely positioned descendants. `inside` is the role
 * of the enclosing control.
 * @typedef {{depth: number, clip: Box, absoluteClip: Box, cursor: string, inside: string, inert: boolean}} Scope
 */
/** @typedef {{el: Element, face: Element, box: Box, item: Item}} Found */

/** The label that stands in for a styled checkbox, radio button or file field. @param {Element} el */
export function faceOf(el) {
  if (!(el instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(el.type)) return el;
  const box = el.getBoundingClientRect();
  const concealed = areaOf(box) <= 4 || box.right + scrollX < 0 || !isShown(el);
  return (concealed && labelsOf(el).find(isShown)) || el;
}

/** @param {Element} el @param {CSSStyleDeclaration} style */
export const isScrollArea = (el, style) =>
  el !== document.scrollingElement && el !== document.documentElement &&
  ((/auto|scroll/.test(style.overflowY) && el.scrollHeight > el.clientHeight + 2) || (/auto|scroll/.test(style.overflowX) && el.scrollWidth > el.clientWidth + 2));

/** Whether the children are the rows of a list, which share its pointer cursor. @param {Element} el */
function isRowList(el) {
  const first = el.firstElementChild;
  return first !== null && el.childElementCount > 1 && (first.localName === "li" || first.localName === "tr" || (first.localName === "div" && first.classList.length > 0)) &&
    [...el.children].every((child) => child.localName === first.localName && child.classList[0] === first.classList[0]);
}

/** Fills in what a control is. @param {Element} el @param {Item} item @param {Map<Element, string[]>} [containers] */
export function describeControl(el, item, containers) {
  const role = roleOf(el) || "generic";
  const { name, guessed } = nameOf(el, role);
  const context = contextOf(el, name, containers);
  const id = numberControl(el, role, name, context);
  const ops = opsOf(el, role).concat(item.ops ?? []);
  const value = bound(valueOf(el, role), VALUE_LIMIT);
  return Object.assign(item, {
    control: true, id, former: formerID(el), role, name, value, ops, context: contextText(context.pieces),
    href: hrefOf(el, role), states: statesOf(el, role).concat(guessed ? ["unlabelled"] : []), options: optionsOf(el),
  });
}

/** @type {WeakSet<Element>} what the engine has already asked the protocol about */
export const searchedHosts = new WeakSet();

/**
 * Whether an element may have a closed shadow root that came with the markup,
 * which only the protocol can reach: it is custom, or tall without content.
 * @param {Element} el @param {CSSStyleDeclaration} style
 */
function mayHideRoot(el, style) {
  const isCustom = el.localName.includes("-");
  if ((!isCustom && (el.firstElementChild || !/^(div|span|section|article|main|p)$/.test(el.localName))) || searchedHosts.has(el) || shadowOf(el)) return false;
  return isCustom || (!el.textContent?.trim() && parseFloat(style.height) !== 0 && String(el.computedStyleMap().get("height")) === "auto");
}

class Walk {
  /** @param {OutlineRequest} request */
  constructor(request) {
    this.request = request;
    this.screen = intersect(viewport(), request.clip ?? viewport());
    this.survey = survey();
    /** @type {Item[]} */ this.items = [];
    /** @type {Found[]} */ this.controls = [];
    /** @type {Found[]} frames and scroll areas */ this.areas = [];
    /** @type {Found[]} */ this.texts = [];
    /** @type {import("./screen.js").Layer[]} */ this.layers = [];
    /** @type {number[]} elements to search for a closed root */ this.hosts = [];
    this.gap = "";
    this.range = document.createRange();
  }

  /** @param {Element} el @param {Scope} outer */
  element(el, outer) {
    const { whole } = this.request;
    const tag = el.localName;
    const box = el.getBoundingClientRect();
    const ways = this.survey.ways.get(el);
    if (!whole && !ways && !mayReach(el, box, this.screen)) return;
    const style = getComputedStyle(el);
    const display = style.display;
    if (display === "none" || this.items.length >= MAX_ITEMS) return;
    if (style.opacity === "0" && tag !== "input" && tag !== "select") return;

    const position = style.position;
    const clip = position === "fixed" ? this.screen : position === "absolute" ? outer.absoluteClip : outer.clip;
    const clips = style.overflow !== "visible" && display !== "inline" && display !== "contents" && el !== document.body && el !== document.documentElement;
    if (clips && !ways && areaOf(box) <= 1) return; // collapsed, or meant for screen readers alone
    const seen = intersect(box, clip);
    const visible = style.visibility === "visible";
    if (position !== "static" && visible && areaOf(seen)) this.layers.push({ el, box: seen });

    const scope = { ...outer, clip: clips ? seen : clip, cursor: style.cursor, inert: el !== this.survey.modal && (outer.inert || el.hasAttribute("inert")) };
    if (position !== "static") scope.absoluteClip = scope.clip;
    const gap = tag === "br" ? "\n" : display === "inline" || display === "contents" ? "" : /^(inline|table-cell)/.test(display) ? " " : "\n";
    this.widen(gap);

    /** @type {Found} */
    const found = { el, face: el, box: seen, item: { depth: outer.depth, offscreen: areaOf(seen) === 0 || undefined, covered: scope.inert || undefined } };
    const hasBox = areaOf(box) > 0 || (display === "inline" && el.firstElementChild !== null);
    const shown = visible && (hasBox || display === "contents") && (whole ? box.right + scrollX > 0 || document.dir === "rtl" : areaOf(seen) > 0);
    if (areaOf(box) && this.hosts.length < MAX_HOSTS && mayHideRoot(el, style)) this.hosts.push(numberElement(el));
    const controlsBefore = this.controls.length;
    const kind = shown ? this.list(found, style, outer, scope) : "";
    if (whole && (kind || visible) && this.mark(found, kind)) scope.depth++;
    else if (kind) this.items.push(found.item);

    const showsChildren = !OPAQUE.has(tag) || (tag === "select" && scope.inside === "listbox");
    if (showsChildren && style.contentVisibility !== "hidden") this.children(el, scope, visible, ways);
    if (kind === "guess") this.confirmGuess(found, style, controlsBefore);
    this.widen(gap);
  }

  /** @param {Element} el @param {Scope} scope @param {boolean} visible @param {Set<Element>} [ways] */
  children(el, scope, visible, ways) {
    const isClosed = el instanceof HTMLDetailsElement && !el.open;
    const showsText = visible && !isClosed && el.localName !== "option" && scope.inside !== "textbox";
    for (const child of this.request.whole ? childrenOf(el) : childrenNear(el, scope.clip, ways)) {
      if (child instanceof Text) {
        if (showsText) this.text(child, el, scope);
      } else if (child instanceof Element && (!isClosed || child.localName === "summary")) this.element(child, scope);
    }
  }

  /**
   * Decides whether an element is listed: as a control, an area, or a guess at a
   * control without a role.
   * @param {Found} found @param {CSSStyleDeclaration} style @param {Scope} outer @param {Scope} scope
   */
  list(found, style, outer, scope) {
    const { el, item } = found;
    if (el.localName === "iframe" || el.localName === "frame") {
      Object.assign(item, { role: "iframe", name: givenName(el), id: numberElement(el), origin: originOf(el), box: found.box });
      this.areas.push(found);
      return "area";
    }
    const labelled = el instanceof HTMLLabelElement ? el.control : null;
    if (labelled && faceOf(labelled) === el) found.el = labelled;
    else if (labelled || faceOf(el) !== el) return "";
    const role = roleOf(found.el);
    const scrolls = style.overflow !== "visible" && isScrollArea(el, style) && (el !== document.body || getComputedStyle(document.documentElement).overflow !== "visible");
    if (scrolls) item.ops = ["scroll"];
    if (CONTROL_ROLES.has(role)) {
      scope.inside = isField(el) ? "textbox" : role;
      this.controls.push(found);
      return "control";
    }
    if (scrolls) {
      Object.assign(item, { control: true, role: "scrollarea", name: givenName(el) || textOf(el, 40), id: numberElement(el) });
      this.areas.push(found);
      return "area";
    }
    if (ATOMIC.has(outer.inside) || el === document.body || el === document.documentElement) return "";
    const showsHand = HANDS.has(scope.cursor) && scope.cursor !== outer.cursor;
    if (showsHand && isRowList(el)) {
      scope.cursor = "";
      return "";
    }
    const isFocusable = el.hasAttribute("tabindex") && /** @type {HTMLElement} */ (el).tabIndex >= 0 && role !== "tabpanel";
    if (!(showsHand && !outer.inside) && !isFocusable && el.getAttribute("draggable") !== "true" && !hasClickHandler(el)) return "";
    if (scope.cursor === "move" || scope.cursor === "grab") item.ops = ["drag"];
    this.controls.push(found);
    return "guess";
  }

  /** Drops a guess that only wraps other controls or listens on their behalf. @param {Found} found @param {CSSStyleDeclaration} style @param {number} at */
  confirmGuess({ el, box, item }, style, at) {
    const inner = this.controls.slice(at + 1);
    const isRecord = HANDS.has(style.cursor) || isCard(el) || /^(tr|li)$/.test(el.localName) || el.getAttribute("draggable") === "true";
    const addsText = () => textOf(el, 200) !== inner.slice(0, 10).map(({ face }) => textOf(face, 200)).filter(Boolean).join(" ");
    const wraps = inner.length > 0 && !(isRecord && addsText());
    if (!wraps && (isRecord || areaOf(box) < areaOf(this.screen) / 2)) return;
    this.controls.splice(at, 1);
    item.role ||= "generic";
    item.ops = undefined;
  }

  /** Lists an element in a read of the whole page, if it is structure or was asked for. @param {Found} found @param {string} kind */
  mark({ el, item }, kind) {
    const { css, markup } = this.request;
    const role = roleOf(el);
    const part = STRUCTURE_ROLES.has(role) ? role : isCard(el) || isTitled(el) ? "group" : "";
    if (css && el.matches(css)) item.selected = true;
    if (!kind && !part && !item.selected && !markup) return false;
    if (!kind || kind === "guess") Object.assign(item, { role: part || role || "generic", name: part ? givenName(el) : "" });
    if (!kind && (part || item.selected)) item.id = numberElement(el);
    if (markup) {
      item.tag = el.localName;
      item.attributes = el.getAttributeNames().filter((name) => name !== "value" || !isPassword(el)).map((name) => [name, bound(el.getAttribute(name) ?? "", 200)]);
    }
    this.items.push(item);
    return true;
  }

  /** @param {Text} node @param {Element} parent @param {Scope} scope */
  text(node, parent, scope) {
    const data = node.data;
    if (!/\S/.test(data)) return this.widen(data && " ");
    this.range.selectNodeContents(node);
    const box = this.range.getBoundingClientRect();
    const seen = intersect(box, scope.clip);
    if (!areaOf(this.request.whole ? box : seen)) return;
    if (/^\s/.test(data)) this.widen(" ");
    const text = this.request.whole || data.length < 2000 ? data : this.visiblePart(node, seen);
    /** @type {Item} */
    const item = { depth: scope.depth, text: bound(text.replace(/\s+/g, " ").trim(), MAX_TEXT), gap: this.gap, offscreen: areaOf(seen) === 0 || undefined, covered: scope.inert || undefined };
    this.gap = /\s$/.test(data) ? " " : "";
    this.items.push(item);
    this.texts.push({ el: parent, face: parent, box: seen, item });
  }

  /** The lines of a long text that are in view, with whole words around them. @param {Text} node @param {Box} seen */
  visiblePart(node, seen) {
    let [low, high] = [0, node.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      this.range.setStart(node, middle);
      this.range.setEnd(node, Math.min(node.length, middle + 20));
      if (this.range.getBoundingClientRect().bottom < seen.top) low = middle + 1;
      else high = middle;
    }
    // Cutting the front could split a secret, so it is cut only when there is none.
    return SLACK ? node.data : node.data.slice(node.data.lastIndexOf(" ", low) + 1, low + 20000);
  }

  /** Notes the space before the next text. @param {string} gap */
  widen(gap) {
    if (gap === "\n" || !this.gap) this.gap = gap;
  }

  markCovered() {
    const painted = this.layers.filter((layer) => isPainted(layer.el));
    /** @type {Element | undefined} */
    let curtain;
    const reachable = [...this.controls, ...this.areas].filter(({ item }) => !item.covered);
    for (const { el, face, box, item } of reachable) {
      const cover = item.offscreen ? null : coverOf(el, face, box, this.layers);
      if (!cover) continue;
      item[isBar(cover) ? "offscreen" : "covered"] = true;
      curtain ??= this.layers.find((layer) => isCurtain(layer) && holds(layer.el, cover) && !holds(layer.el, el))?.el;
    }
    for (const { el, item } of curtain ? reachable : []) {
      if (item.offscreen && !this.layers.some((layer) => holds(layer.el, el) && getComputedStyle(layer.el).position === "fixed")) item.covered = true;
    }
    for (const { el, box, item } of painted.length ? this.texts : []) {
      if (!item.offscreen && !item.covered && hidesText(el, box, painted)) item.covered = true;
    }
  }
}

function mainHeading() {
  const find = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)].find((el) => isShown(el) && textOf(el, 10));
  const heading = memo("heading", () => find(":is(main,[role=main],#content) h1") ?? find("h1,[role=heading][aria-level='1']") ?? find("h2") ?? find("h3,h4"));
  return heading ? textOf(heading, 200) : "";
}

/** @param {OutlineRequest} request */
export function outline(request) {
  if (request.css) checkSelector(request.css);
  const walk = new Walk(request);
  const { screen, controls } = walk;
  const root = document.documentElement;
  if (root) walk.element(root, { depth: 0, clip: screen, absoluteClip: screen, cursor: "", inside: "", inert: walk.survey.modal !== undefined });
  walk.markCovered();
  const containers = new Map();
  for (const { el, item } of controls) describeControl(el, item, containers);
  separateTwins(controls);
  if (request.boxes) for (const { item, box } of [...controls, ...walk.texts]) item.box = box;
  const total = memo("count", () => Array.prototype.filter.call(document.querySelectorAll(COUNTED), isShown).length);
  const listed = controls.filter(({ el }) => el.matches(COUNTED) && isShown(el) && el.getRootNode() === document).length;
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return {
    url: location.href, title: bound(document.title, 200), heading: mainHeading(), status: navigation?.responseStatus ?? 0,
    hosts: walk.hosts, items: walk.items, unvisited: request.whole ? 0 : Math.max(0, total - listed), truncated: walk.items.length >= MAX_ITEMS, version: changes.version,
    roles: request.whole ? LISTED_ROLES : undefined,
  };
}

/** @param {string} css */
function checkSelector(css) {
  try {
    document.createDocumentFragment().querySelector(css);
  } catch {
    throw new Refusal("invalid", `"${css}" is not a CSS selector`);
  }
}

/** Runs a selector over the markup that a checkpoint kept, and gives the indexes that match. @param {Item[]} items @param {string} css */
export function selectIn(items, css) {
  checkSelector(css);
  const inert = document.implementation.createHTMLDocument();
  /** @type {ParentNode[]} */
  const parents = [inert.createDocumentFragment()];
  const elements = items.map(({ depth, tag, attributes }) => {
    if (!tag) return undefined;
    const el = inert.createElement(tag);
    for (const [name, value] of attributes ?? []) if (/^(?!on|srcdoc)[a-z][\w-]*$/i.test(name)) el.setAttribute(name, value);
    parents[Math.min(depth, parents.length - 1)].append(el);
    parents.length = Math.min(depth + 1, parents.length);
    parents.push(el);
    return el;
  });
  return elements.flatMap((el, i) => (el?.matches(css) ? [i] : []));
}
