// Deno's permissions as a respell gate: respell run --gate deno
//
// Deno fixes its permissions at launch, so each grant starts a child, which runs this file again.
// The child opens each path, changing nothing, and says whether Deno refused it.

import { realpathSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";

type Rules = { read: string[]; write: string[]; deny: string[] };
type Check = { op: "check"; access: "read" | "write"; path: string };
type Request = { op: "hello" } | { op: "grant"; layers: { fs: Rules }[] } | Check;

function say(answer: object) {
  console.log(JSON.stringify(answer));
}

function attempt({ access, path }: Check) {
  try {
    Deno.openSync(path, { [access]: true }).close();
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) return { verdict: "deny", reason: error.message };
  }
  return { verdict: "allow" };
}

function launch({ read, write, deny }: Rules) {
  const lists = { "allow-read": read, "allow-write": write, "deny-read": deny, "deny-write": deny };
  const flags = Object.entries(lists).flatMap(([flag, paths]) =>
    paths.map((path) => `--${flag}=${path.replaceAll(",", ",,")}`)
  );
  const args = ["run", "--no-config", "--no-prompt", ...flags, import.meta.filename!, "child"];
  // Not node:child_process, which gives a Deno child permissions that no flag asked for.
  const child = new Deno.Command(Deno.execPath(), { args, stdin: "piped", stdout: "piped" }).spawn();
  const answers = createInterface({ input: Readable.from(child.stdout) })[Symbol.asyncIterator]();
  return { input: child.stdin.getWriter(), answers };
}

// Deno takes `..` as text. After a link it then opens another file than the one that was asked about.
function isDiverted(path: string) {
  const step = (at: string, name: string) => name === ".." ? dirname(realpathSync(at)) : join(at, name);
  try {
    const [asked, opened] = [path.split("/").reduce(step, "/"), normalize(path)];
    return asked !== opened && realpathSync(dirname(asked)) !== realpathSync(dirname(opened));
  } catch {
    return true;
  }
}

const isChild = Deno.args[0] === "child";
let child: ReturnType<typeof launch> | undefined;

async function relay() {
  const answer = await child!.answers.next();
  if (answer.done) throw new Error("the child ended");
  console.log(answer.value);
}

if (isChild) say({ ok: true });
for await (const line of createInterface({ input: process.stdin })) {
  const request: Request = JSON.parse(line);
  if (request.op === "hello") {
    say({ name: "deno", version: Deno.version.deno, accesses: ["read", "write"] });
  } else if (request.op === "grant") {
    await child?.input.close();
    child = launch(request.layers[0].fs);
    await relay();
  } else if (isChild) {
    say(attempt(request));
  } else if (request.path.includes("/../") && isDiverted(request.path)) {
    say({ verdict: "deny", reason: "Deno takes .. as text, and does not open this file" });
  } else {
    await child!.input.write(new TextEncoder().encode(line + "\n"));
    await relay();
  }
}
await child?.input.close();
