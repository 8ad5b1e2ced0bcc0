// Puts a deny list behind respell's gate protocol.

import process from "node:process";
import { createInterface } from "node:readline";

/**
 * Answers until the input ends.
 * @param {string} name
 * @param {(path: string, denies: string[]) => boolean} isDenied whether some deny holds a path
 */
export async function serve(name, isDenied) {
  /** @type {string[]} */
  let denies = [];
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    let answer;
    if (request.op === "hello") {
      answer = { name, accesses: ["read", "write"], allows: false, lexical: true };
    } else if (request.op === "grant") {
      denies = request.layers[0].fs.deny;
      answer = { ok: true };
    } else {
      answer = { verdict: isDenied(request.path, denies) ? "deny" : "allow" };
    }
    console.log(JSON.stringify(answer));
  }
}
