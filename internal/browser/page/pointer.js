// Finds where a pointer must go, and stops input that would land elsewhere.
import { elementAt, encloses, intersect, isShown, nearest, originOf, pointIn, Refusal, runsScripts, textOf, viewport } from "./dom.js";
import { describeControl, faceOf, isScrollArea } from "./outline.js";
import { elementOf, numberElement, resolve } from "./refs.js";
import { CONTROL_ROLES, isDisabled, reaches, roleOf } from "./roles.js";
import { findPoint } from "./screen.js";
import { begin, drawn } from "./settle.js";
import { changes, hasClickHandler } from "./watch.js";

/** @type {{el: Element, verdict: string} | undefined} the verdict is "missed", "landed" or what was in the way */
let guard;

/** Names an element for a person who must get it out of the way. @param {Element | null | undefined} el */
function describe(el) {
  if (!el) return "nothing";
  const layer = nearest(el, (above) => /fixed|absolute|sticky/.test(getComputedStyle(above).position)) ?? el;
  const label = layer.ariaLabel || textOf(layer, 80);
  const marker = layer.id ? "#" + layer.id : layer.classList[0] ? "." + layer.classList[0] : "";
  return `<${layer.localName}${marker}>` + (label ? ` "${label}"` : "");
}

/** @param {Element} el */
const isControl = (el) => CONTROL_ROLES.has(roleOf(el));

/**
 * Checks that a control can take input, scrolls to it if need be, and starts an action on it.
 * @param {number} id
 * @param {{reveal?: boolean, guard?: boolean, passive?: boolean}} how `passive` suits a disabled control too
 */
export async function aim(id, how) {
  const el = resolve(id);
  const face = faceOf(el);
  if (!isShown(face) && getComputedStyle(face).display !== "contents") throw new Refusal("hidden", "is not visible; read the page again");
  if (!how.passive && isDisabled(el)) throw new Refusal("disabled", "is disabled");
  // A click on a row must not press a button inside it.
  const suits = (/** @type {Element} */ hit) => {
    const inner = nearest(hit, (above) => above === el || above === face || isControl(above));
    return !how.guard || !inner || inner === el || inner === face || (isControl(el) && face.querySelectorAll("a[href],button,input").length === 1 && textOf(face, 10, inner) === "");
  };
  let { point, cover } = how.reveal ? {} : findPoint(el, face, viewport(), suits);
  if (!point) {
    const before = face.getBoundingClientRect();
    face.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    const after = face.getBoundingClientRect();
    if (how.reveal || after.top !== before.top || after.left !== before.left) await drawn();
    ({ point, cover } = findPoint(resolve(id), face, viewport(), suits));
  }
  if (!point && cover) throw new Refusal("covered", `is covered by ${describe(cover)}; deal with that first`);
  if (!point) throw new Refusal("hidden", "cannot be scrolled into view");
  begin(how.passive ? undefined : el);
  guard = how.guard && runsScripts() ? { el, verdict: "missed" } : undefined;
  if (guard) installGuard();
  return { ...point, version: changes.version };
}

/** Carries a point in a frame out to this document, if input there would reach the frame. @param {number} id @param {Point} inner */
export function throughFrame(id, inner) {
  const frame = /** @type {HTMLElement} */ (elementOf(id));
  const origin = originOf(frame);
  const scale = frame.getBoundingClientRect().width / frame.offsetWidth || 1;
  const point = { x: origin.x + inner.x * scale, y: origin.y + inner.y * scale };
  const hit = encloses(viewport(), point) ? elementAt(point) : null;
  if (hit !== frame) throw new Refusal("covered", `is in a frame that is covered by ${describe(hit)}; deal with that first`);
  begin();
  return point;
}

/** Ends the guard and gives its verdict, or "" if there was none. */
export function releaseGuard() {
  const verdict = guard?.verdict ?? "";
  guard = undefined;
  return verdict;
}

// The page may change between the check and the press. The first event decides for the whole click.
/** @param {Event} event */
function onPointer(event) {
  if (!guard || !event.isTrusted || !(event instanceof MouseEvent)) return;
  if (guard.verdict === "missed") {
    const hit = event.composedPath().includes(guard.el) ? guard.el : elementAt({ x: event.clientX, y: event.clientY });
    guard.verdict = reaches(guard.el, hit) ? "landed" : describe(hit);
  }
  if (guard.verdict === "landed") return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

// Installed before the page's own listeners, and again in case document.open removed it.
function installGuard() {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"]) addEventListener(type, onPointer, true);
}
installGuard();

/** The control or frame at a point, as a list of none or one. @param {Point} point @returns {Item[]} */
export function controlAt(point) {
  const hit = elementAt(point);
  if (hit?.localName === "iframe" || hit?.localName === "frame") return [{ depth: 0, role: "iframe", id: numberElement(hit), origin: originOf(hit) }];
  const found = nearest(hit, (el) => isControl(el) || (el instanceof HTMLLabelElement && el.control)) ??
    nearest(hit, (el) => el.parentElement && el !== document.body &&
      (hasClickHandler(el) || (getComputedStyle(el).cursor === "pointer" && getComputedStyle(el.parentElement).cursor !== "pointer")));
  return found ? [describeControl((found instanceof HTMLLabelElement && found.control) || found, { depth: 0 })] : [];
}

/** Where to turn the wheel so that an area scrolls, and the area's size. @param {number} id 0 for the page */
export function scrollPlan(id) {
  const areaAround = (/** @type {Element | null} */ el) => nearest(el, (above) => above !== document.body && isScrollArea(above, getComputedStyle(above)));
  const page = document.scrollingElement ?? document.documentElement;
  const pageScrolls = page.scrollHeight > innerHeight + 2 || page.scrollWidth > innerWidth + 2;
  const area = id ? areaAround(resolve(id)) : pageScrolls ? null : areaAround(elementAt(pointIn(viewport())));
  const box = intersect(area?.getBoundingClientRect() ?? viewport(), viewport());
  const points = [[0.5, 0.5], [0.03, 0.5], [0.95, 0.5], [0.5, 0.03], [0.5, 0.95], [0.003, 0.003]].map(([across, down]) => pointIn(box, across, down));
  const point = points.find((candidate) => {
    const hit = elementAt(candidate);
    return hit?.localName !== "iframe" && areaAround(hit) === area;
  });
  begin();
  const { scrollWidth, scrollHeight } = area ?? page;
  return { ...(point ?? points[0]), width: box.right - box.left, height: box.bottom - box.top, extent: Math.max(scrollWidth, scrollHeight) };
}
