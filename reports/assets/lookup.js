// @ts-check
// Written by respell.
// The look-up. The models answer at once; the recordings, which are larger, then refine the answer.
"use strict";

/**
 * @typedef {{answer: keyof typeof ANSWERS, evidence: string, why: string}} Reasoned
 * @typedef {{error?: string, a: string, b: string | null, systems: (Reasoned & {system: string})[], volumes: (Reasoned & {volume: string})[]}} Explanation
 * @typedef {{memory: WebAssembly.Memory, buffer(length: number): number, add_recording(): void, explain(): number}} Engine
 */

const ANSWERS = {
  merged: "One name",
  depends: "Depends on its siblings",
  refused: "Refused",
  rewritten: "Rewritten",
  distinct: "Two names",
  accepted: "Accepted",
};

/** @param {Reasoned} reasoned */
function because({ why, evidence }) {
  return element("p", "note", why, " ", element("span", `evidence ${evidence}`, evidence));
}

/** Says which characters of an escaped name cannot be seen. @param {string} name */
function unseenIn(name) {
  const values = [...name.matchAll(/\\\\|\\u\{([\da-f]+)\}/g)].flatMap(([, at]) => at ? [parseInt(at, 16)] : []);
  const unseen = values.filter((value) => /[\p{DI}\p{Cc}\p{Cf}\p{Z}]/u.test(String.fromCodePoint(value)));
  const listed = [...new Set(unseen)].map((value) => `U+${hex(value)}`).join(", ");
  return listed ? [element("p", "unseen", element("code", "", name), ` holds an invisible character: ${listed}.`)] : [];
}

/** @param {Explanation} explanation @returns {Node[]} */
function told({ error, a, b, systems, volumes }) {
  if (error) return [element("p", "problem", error)];
  const lines = systems.flatMap((it) => [
    element("dt", "", it.system),
    element("dd", "", element("strong", "", ANSWERS[it.answer]), because(it)),
  ]);
  const sections = Object.entries(ANSWERS).flatMap(([answer, heading]) => {
    const alike = Map.groupBy(volumes.filter((it) => it.answer === answer), (it) => `${it.evidence} ${it.why}`);
    const items = [...alike.values()].map((group) => {
      const links = group.map(({ volume }) =>
        Object.assign(element("a", "", volume), { href: `volume-${volume}.html` })
      );
      return element("li", "", element("div", "chips", ...links), because(group[0]));
    });
    return items.length
      ? [element("section", answer, element("h2", "", heading), element("ul", "listing", ...items))]
      : [];
  });
  return [...unseenIn(a), ...unseenIn(b ?? ""), element("dl", "facts", ...lines), ...sections];
}

const form = all("#lookup")[0];
const fields = [...form.querySelectorAll("input")];
/** @type {(names: string[]) => Explanation | undefined} */
let explain = () => undefined;

function show() {
  const names = fields.map((field) => field.value).filter(Boolean);
  const explanation = names.length ? explain(names) : undefined;
  all("#answer")[0].replaceChildren(...explanation ? told(explanation) : []);
}

/** The address holds the names, so that an answer can be cited. */
function followAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const field of fields) field.value = given.get(field.name) ?? "";
  show();
}

/** data/_explain.js calls this. @param {string} base64 */
// deno-lint-ignore no-unused-vars
async function startLookUp(base64) {
  const module = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
  const engine =
    /** @type {Engine} */ (/** @type {unknown} */ ((await WebAssembly.instantiate(module)).instance.exports));
  const buffer = (/** @type {number} */ length) => {
    const at = engine.buffer(length);
    return new Uint8Array(engine.memory.buffer, at, length);
  };
  const give = (/** @type {string} */ text) => {
    const bytes = new TextEncoder().encode(text);
    buffer(bytes.length).set(bytes);
  };
  explain = (names) => {
    give(JSON.stringify(names.map((name) => name.toWellFormed())));
    return JSON.parse(new TextDecoder().decode(buffer(engine.explain())));
  };
  show();
  Recordings.add = (_id, text) => {
    give(text);
    engine.add_recording();
  };
  const load = (/** @type {string} */ src) =>
    new Promise((done) =>
      document.head.append(Object.assign(element("script", ""), { src, onload: done, onerror: done }))
    );
  await Promise.all((form.dataset.recordings ?? "").split(" ").filter(Boolean).map(load));
  show();
  form.dataset.loaded = "";
}

form.addEventListener("input", () => {
  history.replaceState(null, "", `#${new URLSearchParams(fields.map((field) => [field.name, field.value]))}`);
  show();
});
addEventListener("hashchange", followAddress);
// What was typed before this script arrived stays.
if (fields.every((field) => !field.value)) followAddress();
