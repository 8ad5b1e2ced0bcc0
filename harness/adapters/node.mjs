// @ts-check
// Node's permission model as a respell gate: respell run --gate node
//
// Node fixes its permissions at launch, so each grant starts a child, which runs this file again.
// The child opens each path, changing nothing, and says whether Node refused it. There are no denies.

import { spawn } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** @typedef {{ read: string[], write: string[] }} Rules */
/** @typedef {{ op: "check", access: "read" | "write", path: string }} Check */
/** @typedef {{ op: "hello" } | { op: "grant", layers: { fs: Rules }[] } | Check} Request */

/** @param {object} answer */
function say(answer) {
  console.log(JSON.stringify(answer));
}

/** @param {Check} check */
function attempt({ access, path }) {
  try {
    closeSync(openSync(path, access === "read" ? constants.O_RDONLY : constants.O_WRONLY));
  } catch (error) {
    const { code, message } = /** @type {Error & { code?: string }} */ (error);
    if (code === "ERR_ACCESS_DENIED") return { verdict: "deny", reason: message };
  }
  return { verdict: "allow" };
}

/** @param {Rules} rules */
function launch({ read, write }) {
  const self = fileURLToPath(import.meta.url);
  const flags = [
    process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission",
    ...[self, ...read].map((path) => `--allow-fs-read=${path}`),
    ...write.map((path) => `--allow-fs-write=${path}`),
  ];
  const child = spawn(process.execPath, ["--no-warnings", ...flags, self, "child"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  return { input: child.stdin, answers: createInterface({ input: child.stdout })[Symbol.asyncIterator]() };
}

const isChild = process.argv[2] === "child";
/** @type {ReturnType<typeof launch> | undefined} */
let child;

async function relay() {
  const answer = await child?.answers.next();
  if (!answer || answer.done) throw new Error("the child ended");
  console.log(answer.value);
}

if (isChild) say({ ok: true });
for await (const line of createInterface({ input: process.stdin })) {
  /** @type {Request} */
  const request = JSON.parse(line);
  if (request.op === "hello") {
    say({ name: "node", version: process.versions.node, accesses: ["read", "write"], denies: false });
  } else if (request.op === "grant" && request.layers[0].fs.read.some((path) => path.includes("*"))) {
    say({ unsupported: "Node takes * in a path for a wildcard, and has no way to escape it" });
  } else if (request.op === "grant") {
    child?.input.end();
    child = launch(request.layers[0].fs);
    await relay();
  } else if (isChild) {
    say(attempt(request));
  } else {
    child?.input.write(line + "\n");
    await relay();
  }
}
child?.input.end();
