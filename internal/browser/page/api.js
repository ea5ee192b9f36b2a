// What the engine calls. Every reply is JSON: {value} or {refusal}.
import { Refusal } from "./dom.js";
import { focus, holdsText, inspectField, inspectSelect, isChosen, keysForValue, ownOptions, planChoice, selectContent } from "./fields.js";
import { accessibleName } from "./names.js";
import { outline, searchedHosts, selectIn } from "./outline.js";
import { aim, controlAt, releaseGuard, scrollPlan, throughFrame } from "./pointer.js";
import { elementOf } from "./refs.js";
import { roleOf } from "./roles.js";
import { begin, drawn, settle } from "./settle.js";
import { adoptShadowRoot, changes } from "./watch.js";

/** @type {Record<string, (...args: any[]) => unknown>} */
const methods = {
  aim, controlAt, drawn, focus: (id) => void focus(id), holdsText, inspectField, inspectSelect, isChosen, keysForValue, outline,
  ownOptions, planChoice, releaseGuard, scrollPlan, selectContent, selectIn, throughFrame,
  begin() {
    releaseGuard();
    begin();
    return changes.version;
  },
  /** Waits, then reads if asked to, in one round trip. @param {number} capMs @param {OutlineRequest | null} request */
  async settle(capMs, request) {
    const guard = releaseGuard();
    const waitingFor = await settle(capMs);
    return { guard, waitingFor, outline: request && outline(request) };
  },
  roleOfControl: (id) => roleOf(elementOf(id)) || "plain element",
  storage: () => Object.fromEntries(Object.entries(localStorage)),
  store: (/** @type {Record<string, string>} */ items) => Object.entries(items).forEach(([key, value]) => localStorage.setItem(key, value)),
};

/** @param {string} method @param {unknown[]} args @param {number} slack */
async function call(method, args, slack) {
  SLACK = slack;
  try {
    return JSON.stringify({ value: await methods[method](...args) });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return JSON.stringify({ refusal: { code: error.code, message: error.message } });
  }
}

/** Gives an element for the protocol to describe. @param {number} id */
function handOver(id) {
  const el = elementOf(id);
  searchedHosts.add(el);
  return el;
}

Object.assign(globalThis, { reader: { call, handOver, adoptShadowRoot, accessibleName } });
