// Readies fields for real key events, and checks what they hold afterwards.
import { focusedElement, holds, Refusal, rootOf, tidy } from "./dom.js";
import { elementOf, numberElement, resolve } from "./refs.js";
import { isField, isPassword, isReadOnly, roleOf, valueOf } from "./roles.js";
import { begin } from "./settle.js";
import { formerPasswords } from "./watch.js";

/** @type {Record<string, {example: string, format: Intl.DateTimeFormatOptions}>} */
const DATES = {
  date: { example: "2030-12-31", format: { year: "numeric", month: "2-digit", day: "2-digit" } },
  month: { example: "2030-12", format: { year: "numeric", month: "2-digit" } },
  week: { example: "2030-W52", format: {} },
  time: { example: "23:59", format: { hour: "2-digit", minute: "2-digit" } },
  "datetime-local": { example: "2030-12-31T23:59", format: { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" } },
};

/** @param {number} id */
export function focus(id) {
  const el = /** @type {HTMLElement} */ (elementOf(id));
  el.focus({ preventScroll: true });
  if (!holds(el, focusedElement())) throw new Refusal("not_focusable", "does not take the keyboard's focus");
  return el;
}

/** Focuses anew, which restarts a date field at its first part and a select's search. @param {number} id */
function refocus(id) {
  /** @type {HTMLElement} */ (elementOf(id)).blur();
  focus(id);
}

/** What a field is, before anything is typed. @param {number} id */
export function inspectField(id) {
  const el = resolve(id);
  if (!isField(el)) throw new Refusal("not_editable", `is a ${roleOf(el) || "plain element"}, which takes no text`);
  const stepped = el instanceof HTMLInputElement && (el.type in DATES || el.type === "range");
  return { origin: self.origin, password: isPassword(el), stepped };
}

/** Focuses a text field and selects its content. Tells whether there is any. @param {number} id */
export function selectContent(id) {
  const el = focus(id);
  if (isReadOnly(el)) throw new Refusal("readonly", "is read-only; click it if it opens a picker");
  if (isPassword(el)) formerPasswords.add(el);
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) el.select();
  else getSelection()?.selectAllChildren(el);
  return valueOf(el, "") !== "";
}

/** Focuses a date, time or range field and gives the keys that set it. @param {number} id @param {string} text @returns {string[]} */
export function keysForValue(id, text) {
  const el = /** @type {HTMLInputElement} */ (elementOf(id));
  if (isReadOnly(el)) throw new Refusal("readonly", "is read-only");
  const trial = /** @type {HTMLInputElement} */ (el.cloneNode());
  trial.value = text;
  if (el.type === "range" ? Number(trial.value) !== Number(text) : text && !trial.value) {
    const wanted = DATES[el.type]?.example ?? `a number from ${el.min || 0} to ${el.max || 100} in steps of ${el.step || 1}`;
    throw new Refusal("bad_value", `takes a value such as ${wanted}`);
  }
  refocus(id);
  if (el.type === "range") {
    if (el.value === trial.value) return [];
    // Stand one step away in silence, so that one real key makes the one change.
    const rising = Number(text) > Number(el.value);
    el.value = String(Number(text) + (Number(el.step) || 1) * (rising ? -1 : 1));
    return [rising ? "ArrowUp" : "ArrowDown"];
  }
  if (!text) return ["Backspace"];
  if (el.type === "week") return [...text.slice(-2), ...text.slice(0, 4)];
  const format = { ...DATES[el.type].format, timeZone: "UTC", ...(/:\d\d:\d\d/.test(text) && { second: /** @type {const} */ ("2-digit") }) };
  const moment = new Date(el.type === "time" ? `1970-01-01T${text}Z` : el.type === "datetime-local" ? text.replace(" ", "T") + "Z" : text);
  return new Intl.DateTimeFormat(undefined, format).formatToParts(moment).flatMap(({ type, value }) => {
    if (type === "literal") return [];
    if (type === "dayPeriod") return [value[0]];
    // The year takes up to six digits unless max rules that out, and a month's name is not left by itself.
    const stays = (type === "year" && !/^\d{4}-/.test(el.max)) || (type === "month" && el.type === "month");
    return stays ? [...value, "ArrowRight"] : [...value];
  });
}

/** Whether a field holds the text, allowing for the punctuation that input masks add. @param {number} id @param {string} text */
export function holdsText(id, text) {
  const el = elementOf(id);
  const value = el instanceof HTMLInputElement ? el.value : valueOf(el, "");
  /** @param {string} s */
  const essence = (s) => s.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
  const isNumeric = el instanceof HTMLInputElement && (el.type === "number" || el.type === "range");
  const same = isPassword(el) ? value === text : isNumeric && text ? value !== "" && Number(value) === Number(text) : essence(text) ? essence(value) === essence(text) : tidy(value) === tidy(text);
  return { same, value: valueOf(el, "").slice(0, 200 + SLACK) };
}

/** The options of a native select, or null for any other control. @param {number} id */
export function inspectSelect(id) {
  const el = resolve(id);
  if (!(el instanceof HTMLSelectElement)) return null;
  return [...el.options].map((option) => ({ label: tidy(option.label), value: option.value, selected: option.selected, disabled: option.matches(":disabled") || option.hidden }));
}

/**
 * Readies a select for the one input that picks an option: a key for a
 * drop-down, a click on the option's number for a list.
 * @param {number} id @param {number} index
 */
export function planChoice(id, index) {
  const el = /** @type {HTMLSelectElement} */ (elementOf(id));
  if (el.multiple || el.size > 1) return { option: numberElement(el.options[index]), multiple: el.multiple };
  refocus(id);
  begin(el);
  // Stand just before the option in silence, so that the page sees no change on the way.
  const initial = el.options[index].label.trim()[0] ?? "";
  const searchable = /[\p{L}\p{N}]/u.test(initial);
  el.selectedIndex = searchable || index > 0 ? (index || el.length) - 1 : 1;
  return { key: searchable ? initial : index > 0 ? "ArrowDown" : "ArrowUp" };
}

/** @param {number} id @param {number} index */
export const isChosen = (id, index) => /** @type {HTMLSelectElement} */ (elementOf(id)).options[index]?.selected === true;

/** Of some options, the numbers of those that belong to a custom widget. @param {number} id @param {number[]} options */
export function ownOptions(id, options) {
  const el = elementOf(id);
  const named = `${el.getAttribute("aria-controls")} ${el.getAttribute("aria-owns")}`.split(/\s+/).flatMap((list) => rootOf(el).getElementById(list) ?? []);
  return options.filter((option) => [el, ...named].some((list) => holds(list, elementOf(option))));
}
