// Puts a deny list behind respell's gate protocol.

import process from "node:process";
import { createInterface } from "node:readline";

/**
 * Answers until the input ends.
 * @param {string} name
 * @param {(path: string, denies: string[], arePatterns: boolean) => boolean} isDenied whether some deny holds a path
 * @param {{patterns?: boolean}} [takes] with `patterns`, the gate is given patterns too
 */
export async function serve(name, isDenied, takes = {}) {
  /** @type {string[]} */
  let denies = [];
  let arePatterns = false;
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    let answer;
    if (request.op === "hello") {
      answer = { name, accesses: ["read", "write"], allows: false, lexical: true, ...takes };
    } else if (request.op === "grant") {
      denies = request.layers[0].fs.deny;
      arePatterns = request.patterns ?? false;
      answer = { ok: true };
    } else {
      answer = { verdict: isDenied(request.path, denies, arePatterns) ? "deny" : "allow" };
    }
    console.log(JSON.stringify(answer));
  }
}
