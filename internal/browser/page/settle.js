// Waits for the work that an input or a load started.
import { isShown, runsScripts, textOf } from "./dom.js";
import { isDisabled } from "./roles.js";
import { askTracker, busyElements, changes, isBusy, whenIdle } from "./watch.js";

// Transitions of these properties neither move nor reveal anything.
const COSMETIC = /color|shadow|background|outline|border|fill|stroke|text-decoration|filter/;
const LOAD_GRACE_MS = 1000;

/** @type {WeakSet<Animation>} */
let oldAnimations = new WeakSet();
/** @type {Element | undefined} the control that got the input */
let actedOn;
let loading = true;

/** Starts an action: what is under way by now is background. @param {Element} [target] */
export function begin(target) {
  askTracker("forget");
  busyElements.clear();
  oldAnimations = new WeakSet(document.getAnimations());
  actedOn = target;
  loading = false;
}

/** @param {Animation} animation */
function isShortAndNew(animation) {
  if (oldAnimations.has(animation) || animation.playState !== "running") return false;
  if (animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty)) return false;
  return Number(animation.effect?.getComputedTiming().endTime) <= 1000;
}

/** What is still under way, or "". */
function outstanding() {
  if (document.readyState === "loading") return "the document";
  if (document.readyState !== "complete" && loading) {
    const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    if (timing && (!timing.domContentLoadedEventEnd || performance.now() < timing.domContentLoadedEventEnd + LOAD_GRACE_MS)) return "the document";
  }
  const tracked = askTracker("pending");
  if (tracked) return tracked;
  if (busyElements.values().some(isBusy)) return "a busy indicator";
  if (document.getAnimations().some(isShortAndNew)) return "a transition";
  const long = askTracker("long");
  return long && looksUnfinished() ? long : "";
}

function looksUnfinished() {
  if (actedOn) return actedOn.isConnected && isDisabled(actedOn);
  const isBlank = () => !document.querySelector("a,button,input,select,textarea") && textOf(document.documentElement, 40).length < 40;
  return loading && ([...document.querySelectorAll("[aria-busy=true]")].some(isShown) || isBlank());
}

const tasks = new MessageChannel();
/** @type {((value?: unknown) => void)[]} */
const waiting = [];
tasks.port1.onmessage = () => waiting.shift()?.();

/** Lets the tasks that are already queued run. */
const nextTask = () =>
  new Promise((resolve) => {
    waiting.push(resolve);
    tasks.port2.postMessage(0);
  });

/** Waits for a frame, but not for ever: a hidden tab draws none. */
const nextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 100);
  });

/** Waits until scrolling and hovering have taken effect. */
export async function drawn() {
  if (!runsScripts()) return;
  await nextFrame();
  await nextFrame();
}

/** Resolves to "" when the work is done, or to what held it up until the cap. @param {number} capMs */
export async function settle(capMs) {
  const deadline = performance.now() + capMs;
  let work = "";
  // Frameworks render over several tasks, so quiet means a task without a change.
  for (let version = changes.version, restless = 0; restless < 8 && runsScripts(); ) {
    await nextTask();
    work = outstanding();
    if (performance.now() >= deadline || (!work && version === changes.version)) break;
    version = work ? -1 : changes.version;
    restless = work ? 0 : restless + 1;
    if (!work) continue;
    await new Promise((resolve) => {
      whenIdle(() => resolve(undefined));
      setTimeout(resolve, 15);
    });
  }
  begin();
  return work;
}
