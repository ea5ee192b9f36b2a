// Signs in to the sample shop, edits the profile and asserts the result, through MCP alone and with no key.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const require = createRequire(`${process.env.MCP_CLIENT}/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

const [project, shop] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
const answers = ["decline", "accept"];
client.setRequestHandler(ElicitRequestSchema, () => ({ action: answers.shift(), content: {} }));
await client.connect(new StdioClientTransport({ command: "engine", args: ["mcp", "-C", project], env: process.env }));
assert.ok((await client.listTools()).tools.some((tool) => tool.name === "browse"));

const attempt = (name, args) => client.callTool({ name, arguments: args });
async function call(name, args) {
  const result = await attempt(name, args);
  assert.ok(!result.isError, JSON.stringify(result));
  assert.ok(!JSON.stringify(result).includes(process.env.SHOP_PASSWORD));
  return result.structuredContent;
}
const ref = (page, role, name) => page.controls.find((control) => control.role === role && control.name === name).ref;

let page = await call("browser_open", { url: `${shop}/account` });
await call("browser_type", { ref: ref(page, "textbox", "User name"), text: "tester" });
await call("browser_type", { ref: ref(page, "textbox", "Password"), text: "{{secret:password}}" });
({ page } = await call("browser_click", { ref: ref(page, "button", "Sign in") }));
({ page } = await call("browser_click", { ref: ref(page, "link", "Account") }));
await call("browser_type", { ref: ref(page, "textbox", "Name"), text: "Renamed Customer" });
const saved = await call("browser_click", { ref: ref(page, "button", "Save") });
assert.deepEqual(saved.messages, ["Your profile was saved."]);
await call("browser_reload", {});
await call("browser_assert_control", { name: "Name", value: "Renamed Customer" });
assert.ok((await attempt("browser_assert_control", { name: "Name", value: "Another", wait_ms: 0 })).isError);

assert.ok((await attempt("prima_do", { instructions: ["click Delete account"] })).isError);
await call("prima_do", { instructions: ["click Sign out"] });
assert.deepEqual(answers, []);
await client.close();
