// Serves the peer harness's pages and drives its peers, one JSON command a line.
import fs from "node:fs";
import readline from "node:readline";

const { serve } = await import(`${process.env.PEERBENCH}/pages.mjs`);
const { drivers, chrome, TMP } = await import(`${process.env.PEERBENCH}/drivers.mjs`);
const server = await serve();
const peers = new Map();
console.log(JSON.stringify({ site: `http://127.0.0.1:${server.address().port}/` }));

for await (const line of readline.createInterface(process.stdin)) {
  const { peer, open, click } = JSON.parse(line);
  if (!peers.has(peer)) {
    const browser = await chrome();
    peers.set(peer, { browser, driver: await drivers[peer](browser.url) });
  }
  const state = peers.get(peer);
  const ref = click && state.text.match(new RegExp(`"${click}".*?ref=(\\w+)`))[1];
  const start = performance.now();
  const reply = await (open ? state.driver.open(open) : state.driver.click(ref));
  state.text = state.driver.clickReads ? reply : await state.driver.snap();
  console.log(JSON.stringify({ ms: performance.now() - start }));
}

for (const { browser, driver } of peers.values()) {
  await driver.close();
  await browser.close();
}
fs.rmSync(TMP, { recursive: true, force: true, maxRetries: 5 });
process.exit();
