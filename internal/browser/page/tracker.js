// The only script in the page's own world. It sees what an isolated world cannot:
// timers, requests, listeners and closed shadow roots. It wraps functions in
// proxies, defines no global, and talks to the reader over one detached node.

const SHORT_TIMER_MS = 1000;
const LONG_TIMER_MS = 5000; // beyond this, a timer is a timeout and not work
const FRAME_MS = 50; // a loop this fast is an animation; a slower one is polling
const ANIMATION_MS = 600;
const ANALYTICS =
  /\/\/[^/]*(google-analytics|googletagmanager|doubleclick|segment\.(io|com)|mixpanel|amplitude|sentry\.io|hotjar|posthog|plausible)[^/]*\/|\/(collect|beacon|analytics|telemetry|rum)\/?(\?|$)/;
const CLICKS = new Set(["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"]);

const { apply, construct } = Reflect;
const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
const { setTimeout: later, queueMicrotask: soon, Event: PlainEvent } = window;
const then = Promise.prototype.then;
const now = performance.now.bind(performance);
const bus = document.createComment("");
const tell = (/** @type {string} */ type) => dispatch.call(bus, new PlainEvent(type));

/**
 * A chain is the history of the running code: the action that caused it, and the
 * timers on the way, by which a loop is recognised.
 * @typedef {{action: number, timers: string[], loopingSince?: number}} Chain
 */
/** @type {Chain} */
const BACKGROUND = { action: -1, timers: [] };
let action = 0; // 0 is the document's load
/** @type {Chain | null} */
let running = null;
let microtasksLeft = 0;
/** @type {WeakMap<object, Chain>} */
const chainOfRequest = new WeakMap();
/** @type {Map<unknown, string>} what the current action still waits for */
const pending = new Map();
/** @type {Set<unknown>} timers too long to wait for without a sign that the page is busy */
const longTimers = new Set();

/** @returns {Chain} */
function currentChain() {
  if (running) return running;
  const source = window.event?.target;
  if (source instanceof WebSocket || source instanceof EventSource) return BACKGROUND;
  return (source && chainOfRequest.get(source)) ?? { action, timers: [] };
}

/** Makes a chain current for this callback and the promise reactions after it. @param {Chain} chain */
function enter(chain) {
  running = chain;
  if (microtasksLeft === 0) soon(leave);
  microtasksLeft = 24;
}

function leave() {
  if (--microtasksLeft > 0) soon(leave);
  else running = null;
}

/** @param {unknown} key */
function finish(key) {
  if ((pending.delete(key) || longTimers.delete(key)) && pending.size === 0) tell("idle");
}

/** @param {any} owner @param {string} name @param {(original: Function, self: any, args: any[]) => any} call */
function wrap(owner, name, call) {
  owner[name] = new Proxy(owner[name], { apply: call });
}

const animationBudget = () => (action === 0 ? 100 : ANIMATION_MS);

/** Gives the chain in which a timer's callback will run. @param {Function} callback @param {number} delay */
function chainOfTimer(callback, delay) {
  const chain = currentChain();
  if (chain.action !== action || chain.timers.length > 32) return BACKGROUND;
  const timer = delay + Function.prototype.toString.call(callback).slice(0, 200);
  if (!chain.timers.includes(timer)) return { ...chain, timers: [...chain.timers, timer] };
  const loopingSince = chain.loopingSince ?? now();
  return delay < FRAME_MS && now() - loopingSince < animationBudget() ? { ...chain, loopingSince } : BACKGROUND;
}

/** @param {string} start @param {string[]} stops @param {string} space keeps the ids of frames and timers apart */
function trackTimers(start, stops, space) {
  const repeats = start === "setInterval";
  wrap(window, start, (original, self, args) => {
    const [callback, ...rest] = args;
    if (typeof callback !== "function") return apply(original, self, args);
    const delay = Number(rest[0]) || 0;
    const chain = repeats && delay >= FRAME_MS ? BACKGROUND : chainOfTimer(callback, delay);
    /** @this {unknown} @param {unknown[]} values */
    function run(...values) {
      enter(repeats && !pending.has(key) ? BACKGROUND : chain);
      try {
        return apply(callback, this, values);
      } finally {
        if (!repeats) finish(key);
      }
    }
    const id = apply(original, self, [run, ...rest]);
    const key = space + id;
    if (chain.action !== action || delay > LONG_TIMER_MS) return id;
    // At load, a timer of a whole second is most often the first tick of a clock.
    if (delay > SHORT_TIMER_MS || (action === 0 && delay === SHORT_TIMER_MS)) longTimers.add(key);
    else pending.set(key, "a timer");
    if (repeats) later(() => finish(key), animationBudget());
    return id;
  });
  for (const stop of stops) {
    wrap(window, stop, (original, self, args) => {
      finish(space + args[0]);
      return apply(original, self, args);
    });
  }
}

/** @param {Promise<unknown>} promise @param {Chain} chain @param {string} label */
function follow(promise, chain, label) {
  if (chain.action === action) pending.set(promise, label);
  const resume = () => {
    enter(chain);
    finish(promise);
  };
  return then.call(
    promise,
    (value) => {
      if (value instanceof Response) chainOfRequest.set(value, chain);
      resume();
      return value;
    },
    (error) => {
      resume();
      throw error;
    },
  );
}

const chainOfURL = (/** @type {string} */ url) => (ANALYTICS.test(url) ? BACKGROUND : currentChain());

function trackRequests() {
  wrap(window, "fetch", (original, self, args) => {
    const url = String(args[0]?.url ?? args[0]);
    return follow(apply(original, self, args), chainOfURL(url), "a request to " + url);
  });
  for (const read of ["text", "json", "blob", "arrayBuffer", "formData"]) {
    wrap(Response.prototype, read, (original, self, args) =>
      follow(apply(original, self, args), chainOfRequest.get(self) ?? currentChain(), "the reply from " + self.url),
    );
  }
  /** @type {WeakMap<object, string>} */
  const urls = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (original, self, args) => {
    finish(self);
    urls.set(self, String(args[1]));
    return apply(original, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (original, self, args) => {
    const url = urls.get(self) ?? "";
    const chain = chainOfURL(url);
    chainOfRequest.set(self, chain);
    const result = apply(original, self, args);
    if (chain.action === action && self.readyState !== XMLHttpRequest.DONE) {
      pending.set(self, "a request to " + url);
      listen.call(self, "loadend", () => self.readyState === XMLHttpRequest.OPENED || finish(self), { once: true });
    }
    return result;
  });
}

// An element with a click handler answers the reader's probe by cancelling it.
function markListeners() {
  const answer = (/** @type {Event} */ probe) => probe.preventDefault();
  const mark = (/** @type {unknown} */ target) => target instanceof Element && listen.call(target, CHANNEL + "probe", answer);
  wrap(EventTarget.prototype, "addEventListener", (original, self, args) => {
    if (CLICKS.has(args[0])) mark(self);
    return apply(original, self, args);
  });
  for (const prototype of [HTMLElement.prototype, SVGElement.prototype]) {
    for (const type of CLICKS) {
      const property = Object.getOwnPropertyDescriptor(prototype, "on" + type);
      if (!property) continue;
      wrap(property, "set", (original, self, args) => {
        if (args[0]) mark(self);
        return apply(original, self, args);
      });
      Object.defineProperty(prototype, "on" + type, property);
    }
  }
}

// The bus visits each new root before the page gets it, so no observer can notice.
function shareShadowRoots() {
  const { appendChild, removeChild } = Node.prototype;
  wrap(Element.prototype, "attachShadow", (original, self, args) => {
    const root = apply(original, self, args);
    appendChild.call(root, bus);
    tell("root");
    removeChild.call(root, bus);
    return root;
  });
}

trackTimers("setTimeout", ["clearTimeout", "clearInterval"], "timer");
trackTimers("setInterval", [], "timer");
trackTimers("requestAnimationFrame", ["cancelAnimationFrame"], "frame");
trackRequests();
markListeners();
shareShadowRoots();

listen.call(bus, "forget", () => {
  action++;
  pending.clear();
  longTimers.clear();
});
listen.call(bus, "pending", () => (bus.data = pending.values().next().value ?? ""));
listen.call(bus, "long", () => (bus.data = longTimers.size ? "a long timer" : ""));

// Whichever world starts second sets off the handover.
const offerBus = () => dispatch.call(window, construct(FocusEvent, [CHANNEL + "bus", { relatedTarget: bus }]));
listen.call(window, CHANNEL + "hello", offerBus, { once: true });
offerBus();
