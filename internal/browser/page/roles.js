// What an element is: its role, value, states and operations.
import { bound, focusedElement, holds, nearest, shadowOf, textOf, tidy } from "./dom.js";
import { formerPasswords, hasClickHandler } from "./watch.js";

/** @param {string} list */
export const words = (list) => new Set(list.split(" "));

export const VALUE_LIMIT = 10000;
export const CONTROL_ROLES = words(
  "button link checkbox radio switch textbox searchbox combobox listbox option slider spinbutton tab menuitem menuitemcheckbox menuitemradio treeitem",
);
export const STRUCTURE_ROLES = words(
  "alert alertdialog article banner complementary contentinfo dialog form grid group heading img list listitem main menu menubar " +
    "navigation progressbar radiogroup region row search status table tablist tabpanel toolbar tree",
);
export const TOGGLE_ROLES = words("checkbox radio switch menuitemcheckbox menuitemradio");

/** @type {Record<string, string>} */
const TAG_ROLES = {
  article: "article", aside: "complementary", button: "button", details: "group", dialog: "dialog", fieldset: "group",
  footer: "contentinfo", form: "form", h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
  header: "banner", img: "img", li: "listitem", main: "main", nav: "navigation", ol: "list", option: "option", output: "status",
  progress: "progressbar", search: "search", section: "region", summary: "button", table: "table", td: "cell", textarea: "textbox",
  th: "columnheader", tr: "row", ul: "list",
};
/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button", checkbox: "checkbox", color: "button", file: "button", hidden: "", image: "button", number: "spinbutton",
  radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
};
const UNTYPED_INPUTS = words("button checkbox color file hidden image radio reset submit");
// Attributes by which frameworks turn a link into a request or a script.
const SCRIPTED =
  /^(on(click|dblclick|mouse(down|up)|pointer(down|up))|download|ping|aria-(haspopup|expanded|controls|pressed)|(data-)?(hx|ng|up|ic)-|(x-on|v-on|wire):|@|phx-|jsaction|data-(.*-)?(method|url|action|confirm|remote|toggle|dismiss|modal|post|request|submit)(-|$))/;

/** @param {Element} el */
const isEditingHost = (el) => el.hasAttribute("contenteditable") && el instanceof HTMLElement && el.isContentEditable && !el.parentElement?.isContentEditable;

/** @param {Element} el @returns {string} "" if it has none */
export function roleOf(el) {
  const given = el.getAttribute("role")?.trim().split(/\s+/)[0].toLowerCase();
  const native = nativeRole(el);
  if (!given) return native;
  if (given === "image") return "img";
  return CONTROL_ROLES.has(native) && !CONTROL_ROLES.has(given) ? native : given;
}

/** @param {Element} el */
function nativeRole(el) {
  const tag = el.localName;
  if (tag === "a" || tag === "area") return el.hasAttribute("href") ? "link" : "";
  if (el instanceof HTMLInputElement) return INPUT_ROLES[el.type] ?? (el.list ? "combobox" : "textbox");
  if (el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? "listbox" : "combobox";
  if (isEditingHost(el)) return "textbox";
  if ((tag === "header" || tag === "footer") && el.closest("article,section,aside,main,dialog,li")) return "";
  return Object.hasOwn(TAG_ROLES, tag) ? TAG_ROLES[tag] : "";
}

/** @param {Element} el */
export const isPassword = (el) =>
  el instanceof HTMLInputElement &&
  (el.type === "password" || formerPasswords.has(el) || /-password/.test(el.autocomplete) ||
    (el.type === "text" && getComputedStyle(el).getPropertyValue("-webkit-text-security") !== "none"));

/** @param {Element} el */
export const isField = (el) =>
  el instanceof HTMLInputElement ? !UNTYPED_INPUTS.has(el.type) : el instanceof HTMLTextAreaElement || isEditingHost(el);

/** @param {Element} el */
export const isDisabled = (el) => el.matches(":disabled") || el.closest("[aria-disabled=true]") !== null;

/** @param {Element} el */
export const isReadOnly = (el) => el.hasAttribute("readonly") || el.ariaReadOnly === "true";

/** The value as a person sees it; never that of a password. @param {Element} el @param {string} role @returns {string} */
export function valueOf(el, role) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (el instanceof HTMLInputElement) {
    if (isPassword(el)) return el.value ? "(hidden)" : "";
    if (el.type === "file") return [...(el.files ?? [])].map((file) => file.name).join(", ");
    return isField(el) || el.type === "color" ? el.value : "";
  }
  if (el instanceof HTMLTextAreaElement) return el.value;
  if (el instanceof HTMLElement && isEditingHost(el)) return el.innerText.trim();
  if (role === "listbox") return [...el.querySelectorAll("[aria-selected=true]")].map((option) => textOf(option, VALUE_LIMIT)).join(", ");
  if (role === "combobox" || role === "textbox") return textOf(el, VALUE_LIMIT, el.querySelector("[role=listbox],[role=menu]") ?? undefined);
  return el.ariaValueText ?? el.ariaValueNow ?? "";
}

/** @param {Element} el @param {string} role */
export function statesOf(el, role) {
  const states = [];
  if (TOGGLE_ROLES.has(role)) {
    const checked = el instanceof HTMLInputElement ? (el.indeterminate ? "mixed" : String(el.checked)) : el.ariaChecked;
    states.push(checked === "true" ? "checked" : checked === "mixed" ? "mixed" : "unchecked");
  }
  if (el instanceof HTMLOptionElement ? el.selected : el.ariaSelected === "true") states.push("selected");
  if (el.ariaPressed === "true") states.push("pressed");
  const expanded = el.localName === "summary" ? String(el.parentElement?.hasAttribute("open")) : el.ariaExpanded;
  if (expanded) states.push(expanded === "true" ? "expanded" : "collapsed");
  if (el.ariaCurrent && el.ariaCurrent !== "false") states.push("current");
  if (isDisabled(el)) states.push("disabled");
  if (isReadOnly(el)) states.push("readonly");
  if (el.hasAttribute("required") || el.ariaRequired === "true") states.push("required");
  if (el.ariaInvalid === "true" || el.matches(":user-invalid")) states.push("invalid");
  if (el.ariaBusy === "true") states.push("busy");
  if (isPassword(el)) states.push("password");
  if (el === focusedElement()) states.push("focused");
  return states;
}

/** @param {Element} el @param {string} role */
export function opsOf(el, role) {
  if (isDisabled(el)) return [];
  if (el instanceof HTMLSelectElement) return ["choose"];
  if (el instanceof HTMLInputElement && el.type === "file") return ["upload"];
  const ops = isField(el) && !isReadOnly(el) ? ["type", "click"] : ["click"];
  if (role === "combobox" || role === "listbox") ops.push("choose");
  if (role === "slider" || el.getAttribute("draggable") === "true") ops.push("drag");
  return ops;
}

/** The URL of a link that does nothing but navigate. @param {Element} el @param {string} role */
export function hrefOf(el, role) {
  if (role !== "link" || !(el instanceof HTMLAnchorElement) || !/^https?:$/.test(el.protocol) || isDisabled(el)) return undefined;
  const written = el.getAttribute("href")?.trim();
  if (!written || /^#!?$/.test(written) || el.href.length > 2000) return undefined;
  /** @param {Element} part */
  const isScripted = (part) => hasClickHandler(part) || part.getAttributeNames().some((name) => SCRIPTED.test(name));
  if (isScripted(el) || (el.firstElementChild && [...el.querySelectorAll("*")].some((part) => isScripted(part) || CONTROL_ROLES.has(roleOf(part))))) return undefined;
  return el.parentElement?.closest("button,[role=button],[onclick]") ? undefined : el.href;
}

/** The labels of a native select. @param {Element} el */
export const optionsOf = (el) =>
  el instanceof HTMLSelectElement ? Array.from({ length: Math.min(el.length, 50) }, (_, i) => bound(tidy(el.options[i].label), 100)) : undefined;

/** Whether input on `hit` reaches `el`, directly or through its label. @param {Element} el @param {Element | null} hit */
export const reaches = (el, hit) =>
  holds(el, hit) ||
  nearest(hit, (above) => above instanceof HTMLLabelElement && above.control === el) !== null ||
  (hit !== null && shadowOf(hit) !== undefined && el.getRootNode() === shadowOf(hit) && el.querySelector("slot") !== null); // slotted text hits as its host
