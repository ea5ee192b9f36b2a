// What the exported tests share. Texts match as in the engine: in any case and spacing, and not inside a word or number.
import { resolve } from "node:path";
import { test as base, expect, type Locator, type Page, type Request } from "@playwright/test";

export const site = new URL(process.env.BASE_URL || "{{js .}}").origin;
/** Goes into the names of the data that a run makes. */
export const marker = process.env.QA_MARKER || "qa1" + Math.random().toString(36).slice(2, 9);

export function secret(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`Set the environment variable ${variable}.`);
  return value;
}

type Watch = { pending: Set<Request>; dialogs: string[]; accept: boolean; tabs: Page[] };
const watches = new WeakMap<object, Watch>();
const watchOf = (page: Page) => watches.get(page.context())!;

// What a page has left behind may never be reported as ended.
function forgetAllButDocuments(pending: Set<Request>) {
  for (const request of pending) if (!request.isNavigationRequest()) pending.delete(request);
}

export const test = base.extend({
  context: async ({ context }, use) => {
    const watch: Watch = { pending: new Set(), dialogs: [], accept: false, tabs: [] };
    watches.set(context, watch);
    context.on("page", (page) => {
      watch.tabs.push(page);
      page.on("framenavigated", (frame) => frame === page.mainFrame() && forgetAllButDocuments(watch.pending));
    });
    context.on("request", (request) => ["document", "fetch", "xhr"].includes(request.resourceType()) && watch.pending.add(request));
    context.on("requestfinished", (request) => watch.pending.delete(request));
    context.on("requestfailed", (request) => watch.pending.delete(request));
    context.on("dialog", (dialog) => {
      const accept = watch.accept || dialog.type() === "alert";
      watch.dialogs.push(dialog.message());
      watch.accept = false;
      return accept ? dialog.accept() : dialog.dismiss();
    });
    await use(context);
  },
});

/** Waits until the page's requests are answered, but not for ever: it may be polling. */
export async function settled(page: Page) {
  const { pending } = watchOf(page);
  const deadline = Date.now() + 5000;
  do {
    while (pending.size && Date.now() < deadline) await new Promise((done) => setTimeout(done, 10));
    await page.evaluate(() => new Promise((done) => setTimeout(done))).catch(() => {}); // an answer may start a navigation
    await page.waitForLoadState();
  } while (pending.size && Date.now() < deadline);
  pending.clear();
}

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const words = (text: string, gap = "\\s+") => text.trim().replace(/…$/, "").split(/\s+/).map(escaped).join(gap);
const SPACED = "[a-zÀ-ÖØ-öø-ɏͰ-ԯ]";
const like = (character = "") => (/\d/.test(character) ? "\\d" : new RegExp(SPACED, "i").test(character) ? SPACED : "[]");

export const part = (text: string) => new RegExp(words(text), "i");
const NO_NUMBER_BEFORE = "(?!(?<=\\d[.,])\\d|(?<=(?:^|\\W)[-−][$€£¥]?)[$€£¥]?\\d)";
const NO_NUMBER_AFTER = "(?!(?<=\\d)[.,](?:[1-9]|0[1-9]|00\\d))";
export const phrase = (text: string) =>
  new RegExp(`(?<!${like(text.trim()[0])})${NO_NUMBER_BEFORE}${words(text)}${NO_NUMBER_AFTER}(?!${like(text.trim().at(-1))})`, "i");
/** A whole name. The mark of a required field does not count. */
const name = (text: string) => new RegExp(`^\\s*${words(text.replace(/\s*\*$/, ""))}${text.endsWith("…") ? "" : "\\s*\\*?\\s*$"}`, "i");
/** The name of a control to use. A count in it, as in "Cart (2)", may be any: it is wrong while a bug is there. */
export const label = (text: string) => new RegExp(name(text).source.replace(/\\\(\d+\\\)/g, "\\(\\d+\\)"), "i");

/** A recorded page: a path and a route in the fragment, where * stands for any segment. */
export function path(pattern: string) {
  const [before, route] = pattern.split("#").map((side) => escaped(side.replace(/\/$/, "")).replaceAll("\\*", "[^/]*"));
  return (url: URL) => new RegExp(`^${before}/?$`).test(decodeURI(url.pathname)) && (!route || new RegExp(`^#/?${route}/?(\\?|$)`).test(decodeURI(url.hash)));
}

export const heading = (page: Page, pattern: string) =>
  page.getByRole("heading").filter({ hasText: new RegExp(words(pattern, "\\s*").replaceAll("#", "\\S+"), "i") }).first();

const innermost = (boxes: Locator) => boxes.filter({ hasNot: boxes });

/** Of several controls with one name, the one in the row, card or dialog that has this text or name. */
export function beside(context: string, control: Locator): Locator {
  const page = control.page();
  const text = new RegExp(`(?<!\\d)${words(context, "\\s*")}${/\d$/.test(context) ? "(?!\\d)" : ""}`, "i");
  const boxes = page.locator("*").filter({ hasText: text }).or(page.getByLabel(name(context))).filter({ has: control });
  return innermost(boxes).locator(control);
}

const BOXES =
  "tr,li,article,section,form,fieldset,dialog,nav,aside,header,footer,main,table,ul,ol,div:has(> :nth-child(2))," +
  "[role=row],[role=listitem],[role=article],[role=dialog],[role=alertdialog],[role=group],[role=region],[role=tabpanel],[role=status],[role=alert]";

/** The innermost rows, cards, dialogs and sections that a text names. */
export const within = (page: Page, text: string) =>
  innermost(page.locator(BOXES).and(page.getByLabel(name(text)).or(page.locator("*", { has: page.getByText(phrase(text)) })).or(page.getByText(phrase(text))))).filter({ visible: true });

const CONTROLS = ["button", "link", "textbox", "searchbox", "checkbox", "radio", "switch", "combobox", "listbox", "option", "slider", "spinbutton", "tab", "menuitem"];

/** What has a role, a name and a text. Those that have them in full come before those that have them in part. */
export async function find(scope: Locator, wanted: { role: string; name: string; text?: string }): Promise<Locator> {
  const matching = (pattern: (text: string) => RegExp) =>
    (wanted.role ? [wanted.role.toLowerCase()] : CONTROLS)
      .map((role) => scope.getByRole(role as "button", wanted.name ? { name: pattern(wanted.name) } : {}))
      .reduce((all, more) => all.or(more))
      .filter(wanted.text ? { hasText: pattern(wanted.text) } : {});
  return (await matching(name).count()) ? matching(name) : matching(phrase);
}

export const expectText = (scope: Locator, text: string) => expect(scope).toContainText([phrase(text)], { useInnerText: true });

export async function expectNoText(scope: Locator, text: string) {
  await expect(scope).not.toHaveCount(0);
  await expect(scope).not.toContainText([phrase(text)], { useInnerText: true });
}

const STATES: Record<string, string> = {
  checked: ":checked,[aria-checked=true]", unchecked: "input:not(:checked),[aria-checked=false]", mixed: ":indeterminate,[aria-checked=mixed]",
  enabled: ":not(:disabled,[aria-disabled=true])", disabled: ":disabled,[aria-disabled=true]", selected: "option:checked,[aria-selected=true]",
  expanded: "[aria-expanded=true],[open]>summary", collapsed: "[aria-expanded=false],details:not([open])>summary", pressed: "[aria-pressed=true]",
  current: "[aria-current]:not([aria-current=false])", readonly: "[readonly],[aria-readonly=true]", required: "[required],[aria-required=true]",
  invalid: ":user-invalid,[aria-invalid=true]", busy: "[aria-busy=true]", focused: ":focus", password: "[type=password]",
};

export async function expectControl(control: Locator, wanted: { state?: string; value?: string }) {
  await expect(control).toHaveCount(1);
  if (wanted.state) {
    const state = wanted.state.toLowerCase().trim().replace(/^not /, "");
    if (!STATES[state]) throw new Error(`The state "${state}" has no counterpart in Playwright.`);
    await expect(control.and(control.page().locator(STATES[state])), `it is ${wanted.state}`).toHaveCount(/^\s*not /i.test(wanted.state) ? 0 : 1);
  }
  if (wanted.value === undefined) return;
  const tag = await control.evaluate((element) => element.localName);
  if (tag === "input" || tag === "textarea") await expect(control).toHaveValue(wanted.value);
  else await expect(tag === "select" ? control.locator("option:checked") : control).toHaveText(wanted.value);
}

const MESSAGES =
  "[role=status],[role=alert],[role=log],[aria-live=polite],[aria-live=assertive],output," +
  "[class*=toast i],[class*=snackbar i],.notification,.alert,.flash,.flash-message,.messagelist";

/** The notices on the page, and what its latest native dialog said. */
export async function messages(page: Page): Promise<string> {
  const shown = await page.locator(MESSAGES).filter({ visible: true }).allInnerTexts().catch(() => []);
  return [...watchOf(page).dialogs.slice(-1), ...shown].join("\n");
}

export const acceptNextDialog = (page: Page) => void (watchOf(page).accept = true);

export async function open(page: Page, url: string) {
  await settled(page);
  await page.goto(new URL(url, page.url().startsWith("http") ? page.url() : site).href);
}

/** Signing in may have led to the URL already. */
export async function returnTo(page: Page, url: string) {
  await settled(page);
  if (page.url() !== url) await open(page, url);
}

export async function reload(page: Page) {
  await settled(page);
  await page.reload().catch(() => settled(page).then(() => page.reload())); // the page's own navigation may cut in
}

export const back = (page: Page) => settled(page).then(() => page.goBack());
export const press = (page: Page, key: string) => settled(page).then(() => page.keyboard.press(key));

export async function tab(page: Page, id: string): Promise<Page> {
  const wanted = watchOf(page).tabs[Number(id.replace(/\D/g, "")) - 1];
  await wanted.bringToFront();
  return wanted;
}

export function scroll(page: Page, direction: string) {
  const ways: Record<string, [number, number]> = { down: [0, 600], up: [0, -600], right: [1000, 0], left: [-1000, 0], bottom: [0, 1e7], top: [0, -1e7] };
  return page.evaluate(([x, y]) => scrollBy(x, y), ways[direction.toLowerCase()]);
}

export async function choose(list: Locator, option: string) {
  if (await list.evaluate((element) => element.localName === "select")) {
    return list.selectOption(await (await find(list, { role: "option", name: option })).evaluate((element: HTMLOptionElement) => ({ index: element.index })));
  }
  if ((await list.getAttribute("role")) !== "listbox") await list.click();
  await (await find(list.page().locator("body"), { role: "option", name: option })).click();
}

/** Files are looked for in UPLOAD_DIR. */
export async function upload(control: Locator, ...files: string[]) {
  const [chooser] = await Promise.all([control.page().waitForEvent("filechooser"), control.click()]);
  await chooser.setFiles(files.map((file) => resolve(process.env.UPLOAD_DIR || ".", file)));
}
