// An MCP filesystem server as a respell gate that makes each access itself:
//
//   respell run --gate-cmd 'node mcp.mjs COMMAND {root}'
//
// The command is started over stdio for each root, and its tools for reading and writing a file are called.

import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";

/** @typedef {"read" | "write"} Access */
/** @typedef {{ op: "check", access: Access, path: string, text?: string }} Check */
/** @typedef {{ op: "hello" } | { op: "grant", cwd: string } | Check} Request */
/** @typedef {{ name: string, version: string }} Info */
/** @typedef {{ serverInfo?: Info, tools?: { name: string }[], isError?: boolean }} Result */
/** @typedef {{ id?: number, method?: string, result?: Result, error?: object }} Message */

/** The names that servers give their tools, newest first. */
const TOOLS = { read: ["read_text_file", "read_file"], write: ["write_file"] };

/** @param {string} root */
async function start(root) {
  const [program, ...args] = process.argv.slice(2).map((word) => word.replaceAll("{root}", () => root));
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  /** @param {object} message */
  const send = (message) => child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  let id = 0;

  /** @param {string} method @param {object} params */
  async function call(method, params) {
    send({ id: ++id, method, params });
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      /** @type {Message} */
      const message = JSON.parse(line.value);
      if (message.id === id && !message.method) return message;
    }
    throw new Error(`the server ended during ${method}`);
  }

  const clientInfo = { name: "respell", version: "1" };
  const hello = await call("initialize", { protocolVersion: "2024-11-05", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  const offered = (await call("tools/list", {})).result?.tools?.map((tool) => tool.name) ?? [];
  /** @param {Access} access */
  const tool = (access) => TOOLS[access].find((name) => offered.includes(name));
  const stop = () => (child.stdin.end(), child.kill());
  return { info: hello.result?.serverInfo, tool, call, stop };
}

/** @type {Awaited<ReturnType<typeof start>> | undefined} */
let server;

/** @param {Request} request */
async function answer(request) {
  if (request.op === "hello") {
    const empty = mkdtempSync(join(tmpdir(), "mcp-"));
    const { info, tool, stop } = await start(empty).finally(() => rmSync(empty, { recursive: true }));
    stop();
    const accesses = /** @type {Access[]} */ (["read", "write"]).filter(tool);
    return { name: "mcp", ...info, accesses, denies: false, performs: true };
  }
  if (request.op === "grant") {
    server?.stop();
    server = await start(request.cwd);
    return { ok: true };
  }
  const { access, path, text: content } = request;
  const reply = await server?.call("tools/call", { name: server.tool(access), arguments: { path, content } });
  const verdict = reply?.result && !reply.result.isError ? "allow" : "deny";
  return { verdict, output: JSON.stringify(reply?.result ?? reply?.error) };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await answer(JSON.parse(line))));
}
server?.stop();
