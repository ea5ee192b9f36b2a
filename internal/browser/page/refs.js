// Numbers for elements. A number stands for an element together with its
// meaning, so a control that is relabelled or reused for another row gets a new one.
import { contextOf, sameRecord } from "./context.js";
import { Refusal } from "./dom.js";
import { nameOf } from "./names.js";
import { roleOf } from "./roles.js";

/** @typedef {import("./context.js").Context} Context */
/** @typedef {{id: number, el: WeakRef<Element>, role: string, name: string, context: Context, former?: number, plain: boolean}} Entry */

/** @type {Map<number, Entry>} */
const entries = new Map();
/** @type {WeakMap<Element, Entry>} */
const latest = new WeakMap();
let lastID = 0;
let sweepAt = 256;

/** @param {Entry} entry @param {Element} el @param {string} role @param {string} name @param {Context} context */
const means = (entry, el, role, name, context) => entry.role === role && entry.name === name && sameRecord(entry.context, context, el, name);

/** Numbers a control. @param {Element} el @param {string} role @param {string} name @param {Context} context */
export function numberControl(el, role, name, context) {
  const known = latest.get(el);
  if (known && entries.has(known.id) && !known.plain && means(known, el, role, name, context)) return known.id;
  if (known?.former) entries.delete(known.former); // one older number stays, for assertions
  return register(el, { role, name, context, former: known?.id, plain: false });
}

/** Numbers an element whose meaning is not checked: a frame, a scroll area, a part of the page. @param {Element} el */
export function numberElement(el) {
  const known = latest.get(el);
  return known && entries.has(known.id) ? known.id : register(el, { role: "", name: "", context: { pieces: [] }, plain: true });
}

/** @param {Element} el @param {Omit<Entry, "id" | "el">} meaning */
function register(el, meaning) {
  if (entries.size >= sweepAt) {
    for (const [id, entry] of entries) if (!entry.el.deref()?.isConnected) entries.delete(id);
    sweepAt = 256 + 2 * entries.size;
  }
  const entry = { ...meaning, id: ++lastID, el: new WeakRef(el) };
  entries.set(entry.id, entry);
  latest.set(el, entry);
  return entry.id;
}

/** The element with a number, whatever it means by now. @param {number} id */
export function elementOf(id) {
  const el = entries.get(id)?.el.deref();
  if (!el?.isConnected) throw new Refusal("stale", "is no longer on the page; read the page again");
  return el;
}

/** The number that the same element had before it last changed its meaning. @param {Element} el */
export const formerID = (el) => latest.get(el)?.former;

/** The element with a number, if it still means what it did. @param {number} id */
export function resolve(id) {
  const el = elementOf(id);
  const entry = /** @type {Entry} */ (entries.get(id));
  if (entry.plain) return el;
  const role = roleOf(el) || "generic";
  const { name } = nameOf(el, role);
  if (means(entry, el, role, name, contextOf(el, name))) return el;
  const change = name === entry.name ? "now belongs to another row" : `is now ${role} "${name}"`;
  throw new Refusal("stale", `was ${entry.role} "${entry.name}" and ${change}; read the page again`);
}
