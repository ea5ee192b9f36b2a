// Watches the document, so that a read need not search it: keeps an index of
// out-of-flow elements, notices busy states and reports passing messages.
import { isShown, nearest, shadowOf, shadowRoots, textOf } from "./dom.js";

const LIVE =
  "[role=status],[role=alert],[role=log],[aria-live=polite],[aria-live=assertive],output," +
  "[class*=toast i],[class*=snackbar i],.notification,.alert,.flash,.flash-message,.messagelist";
const BUSY = "[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value])";
const MESSAGE_LIMIT = 300;

/** `version` grows whenever the page may look different. */
export const changes = { version: 0 };
/** @type {WeakSet<Element>} fields that were password fields before a "show" button changed them */
export const formerPasswords = new WeakSet();
/** @type {Set<Element>} what became busy since the action began */
export const busyElements = new Set();
/** @type {Set<Element>} */
const floating = new Set();
/** @type {Set<Element>} subtrees to search again for floating elements */
const unindexed = new Set();
let indexIsStale = true;
let sheetCount = 0;
/** @type {Map<unknown, any>} */
const memos = new Map();
/** @type {WeakMap<Element, string>} */
const lastMessage = new WeakMap();
/** @type {EventTarget & {data?: string}} the tracker's end; a stand-in until it is handed over */
let bus = new EventTarget();
let onIdle = () => {};
let probe = new Event(CHANNEL + "probe", { cancelable: true });

/** Asks the tracker. @param {"forget" | "pending" | "long"} question */
export function askTracker(question) {
  bus.dispatchEvent(new Event(question));
  return bus.data ?? "";
}

/** @param {() => void} callback called when the tracked work runs out */
export const whenIdle = (callback) => void (onIdle = callback);

/** @param {Element} el */
export function hasClickHandler(el) {
  if (el.hasAttribute("onclick") || el.hasAttribute("onmousedown") || el.hasAttribute("onpointerdown") || el.hasAttribute("onmouseup")) return true;
  if (el.dispatchEvent(probe)) return false;
  probe = new Event(probe.type, { cancelable: true });
  return true;
}

/** Keeps a result until an element or attribute changes. @template T @param {unknown} key @param {() => T} compute @returns {T} */
export function memo(key, compute) {
  if (document.readyState === "loading") return compute();
  if (!memos.has(key)) memos.set(key, compute());
  return memos.get(key);
}

/** The elements that may show outside their parent's box. */
export function floatingElements() {
  if (indexIsStale || document.readyState === "loading" || sheetCount !== document.styleSheets.length) {
    unindexed.clear();
    unindexed.add(document.documentElement);
  }
  indexIsStale = false;
  sheetCount = document.styleSheets.length;
  for (const el of unindexed) if (el?.isConnected && !nearest(el.parentElement, (above) => unindexed.has(above))) index(el);
  unindexed.clear();
  for (const el of floating) if (!el.isConnected) floating.delete(el);
  return floating;
}

/** @param {Element} el */
export const isFloating = (el) => floating.has(el);

/** @param {Element | ShadowRoot} node */
function index(node) {
  if (node instanceof Element) {
    const style = getComputedStyle(node);
    const position = style.position;
    if (position === "fixed" || position === "absolute" || position === "sticky") floating.add(node);
    else floating.delete(node);
    const root = shadowOf(node);
    if (root) index(root);
    if (!node.firstElementChild || style.display === "none") return;
  }
  for (let child = node.firstElementChild; child; child = child.nextElementSibling) index(child);
}

/** @param {Element} el */
export const isBusy = (el) => el.isConnected && el.matches(BUSY) && isShown(el);

/** @param {MutationRecord[]} records */
function onMutations(records) {
  changes.version++;
  /** @type {Map<Element, boolean>} true if the content is new, and not merely restyled */
  const candidates = new Map();
  for (const record of records) {
    const el = record.target instanceof Element ? record.target : record.target.parentElement;
    const isAttribute = record.type === "attributes";
    if (el && isAttribute) {
      if (record.attributeName === "type" && record.oldValue === "password") formerPasswords.add(el);
      noteElement(el);
    }
    if (el?.localName === "style") indexIsStale = true;
    for (const node of record.removedNodes) if (node instanceof Element) memos.clear();
    const region = el?.closest(LIVE);
    let addsElement = false;
    for (const node of record.addedNodes) {
      if (!(node instanceof Element)) continue;
      addsElement = true;
      noteElement(node);
      for (const busy of node.querySelectorAll(BUSY)) busyElements.add(busy);
      const regions = region || node.matches(LIVE) || isPlainToast(node) ? [node] : node.querySelectorAll(LIVE);
      for (const added of regions) candidates.set(added, true);
    }
    const onlyRemoves = record.type === "childList" && !record.addedNodes.length;
    if (region && !onlyRemoves && (!addsElement || record.addedNodes.length > 1)) candidates.set(region, candidates.get(region) || !isAttribute);
  }
  for (const [el, isNew] of candidates) {
    if (!nearest(el.parentElement, (above) => candidates.get(above))) report(el, isNew);
  }
}

/** @param {Element} el */
function noteElement(el) {
  memos.clear();
  if (unindexed.size < 2000) unindexed.add(el);
  else indexIsStale = true;
  if (busyElements.size < 100 && el.matches(BUSY)) busyElements.add(el);
}

/** A short fixed notice that the page did not mark as a live region. @param {Element} el */
const isPlainToast = (el) =>
  el.parentElement === document.body &&
  getComputedStyle(el).position === "fixed" &&
  !el.querySelector("input,select,textarea,a,button") &&
  (el.textContent ?? "").length < MESSAGE_LIMIT;

/** @param {Element} el @param {boolean} isNew */
function report(el, isNew) {
  const text = isShown(el) ? textOf(el, MESSAGE_LIMIT) : "";
  if (text && (isNew || text !== lastMessage.get(el))) reportMessage(text);
  lastMessage.set(el, text);
}

const observer = new MutationObserver(onMutations);
/** @param {Node} root */
const observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true });

/** @param {ShadowRoot} root */
export function adoptShadowRoot(root) {
  shadowRoots.set(root.host, root);
  observe(root);
  noteElement(root.host);
}

function startObserving() {
  indexIsStale = true;
  observe(document);
  for (const el of document.querySelectorAll(LIVE)) if (!el.parentElement?.closest(LIVE)) report(el, true);
}

addEventListener(CHANNEL + "bus", (event) => {
  const node = /** @type {Comment} */ (/** @type {FocusEvent} */ (event).relatedTarget);
  bus = node;
  node.addEventListener("idle", () => onIdle());
  node.addEventListener("root", () => adoptShadowRoot(/** @type {ShadowRoot} */ (node.getRootNode())));
}, { once: true });
dispatchEvent(new Event(CHANNEL + "hello"));

// Observing the parser would slow down every load.
if (document.readyState === "loading") document.addEventListener("readystatechange", startObserving, { once: true });
else startObserving();
for (const type of ["scroll", "input", "toggle", "transitionend", "animationend", "load"]) {
  document.addEventListener(type, () => changes.version++, { capture: true, passive: true });
}
addEventListener("resize", () => {
  indexIsStale = true;
  changes.version++;
});
