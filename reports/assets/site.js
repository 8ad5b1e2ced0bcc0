// @ts-check
// Written by respell.
// The look-up, the map and the filters. It is one script, as a page opened from a file can import none.
// Text reaches a page only as text, never as markup.
"use strict";

/**
 * A name or a member, as the format writes its units: `0041`, or `xFF` for a stray byte.
 * @typedef {string[]} Units
 * @typedef {{stem: string, first: number, last: number}} Span Members that differ in their last unit.
 * @typedef {"merged" | "distinct" | "refused" | "not-measured"} Answer
 * @typedef {{classes: Span[][], directories: Span[][], refused: Span[], unplaced: Span[], oneWay: string[], blocks: boolean}} Table
 * @typedef {{first: string, second: string, hung?: string, warm?: string, primed?: string, cold?: string, create?: string}} Trial
 */

/** A recording in the format of docs/sweep.md, which answers as `Recording::answer` does. */
class Sweep {
  /** @type {Map<string, Sweep>} */
  static all = new Map();
  /** The most telling first. @type {Answer[]} */
  static ANSWERS = ["merged", "distinct", "refused", "not-measured"];
  /** What each frame puts before and after a member. @type {Record<string, Units[]>} */
  static FRAMES = {
    middle: [["0078"], ["0079"]],
    leading: [[], ["0079"]],
    trailing: [["0078"], []],
    bytes: [[], []],
    bare: [[], []],
  };
  /** Stray bytes are numbered from here, and the empty member is below zero. */
  static BYTE = 0x200000;
  static BLOCK = 128;

  /** @type {Map<string, Table>} */
  #tables = new Map();

  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  /** Each file under data/ calls this. @param {string} id @param {string} text */
  static add(id, text) {
    Sweep.all.set(id, new Sweep(text));
  }

  /** @param {number} value */
  static hex(value) {
    return value.toString(16).toUpperCase().padStart(4, "0");
  }

  /**
   * Reads a name with the escapes `\u{HEX}`, `\xHH` and `\\`, and throws at any other.
   * @param {string} text @returns {Units}
   */
  static units(text) {
    const utf8 = (/** @type {string} */ piece) => [...new TextEncoder().encode(piece)];
    const pieces = text.matchAll(/\\x([\da-fA-F]{2})|\\u\{([\da-fA-F]+)\}|\\?[^]/gu);
    const bytes = [...pieces].flatMap(([piece, byte, scalar]) => {
      const value = parseInt(byte ?? scalar, 16);
      if (byte) return [value];
      if (scalar && value <= 0x10ffff && value >> 11 !== 0xd800 >> 11) return utf8(String.fromCodePoint(value));
      if (piece === "\\\\" || !piece.startsWith("\\")) return utf8(piece.replace("\\\\", "\\"));
      throw new Error("A backslash starts an escape: write \\\\, \\xHH or \\u{HEX}.");
    });
    const units = [];
    for (let at = 0; at < bytes.length;) {
      const rest = new Uint8Array(bytes.slice(at, at + 4));
      const [scalar] = new TextDecoder("utf-8", { ignoreBOM: true }).decode(rest);
      const encoded = utf8(scalar);
      const isValid = encoded.every((byte, place) => byte === rest[place]);
      units.push(isValid ? Sweep.hex(scalar.codePointAt(0) ?? 0) : `x${Sweep.hex(rest[0]).slice(2)}`);
      at += isValid ? encoded.length : 1;
    }
    return units;
  }

  /** @param {string} word @returns {Span} */
  static span(word) {
    const stem = word.slice(0, word.lastIndexOf("+") + 1);
    const value = (/** @type {string} */ unit) =>
      unit === "-" ? -2 : unit[0] === "x" ? Sweep.BYTE + parseInt(unit.slice(1), 16) : parseInt(unit, 16);
    const [first, last = first] = word.slice(stem.length).split("..").map(value);
    return { stem, first, last };
  }

  /** @param {string} title */
  #section(title) {
    return this.text.split(`\n[${title}]\n`)[1]?.split(/^\[/m)[0].split("\n").filter(Boolean) ?? [];
  }

  /** @param {string} frame @returns {Table} */
  table(frame) {
    const known = this.#tables.get(frame);
    if (known) return known;
    /** @type {Table} */
    const table = { classes: [], directories: [], refused: [], unplaced: [], oneWay: [], blocks: false };
    for (const line of this.#section(frame)) {
      const [keyword, ...words] = line.split(" ");
      const spans = words.map(Sweep.span);
      if (keyword === "same") table.classes.push(spans);
      else if (keyword === "directory") table.directories.push(spans);
      else if (keyword === "and") table.directories.at(-1)?.push(...spans);
      else if (keyword === "refused") table.refused.push(...spans.slice(1));
      else if (keyword === "blocked" || keyword === "hung") table.unplaced.push(...spans);
      else if (keyword === "one-way") table.oneWay.push(words.join(" "), words.toReversed().join(" "));
      else if (keyword === "blocks") table.blocks = true;
      else if (keyword === "each") {
        for (let step = 0; step <= spans[0].last - spans[0].first; step++) {
          table.classes.push(spans.map(({ stem, first }) => ({ stem, first: first + step, last: first + step })));
        }
      }
    }
    this.#tables.set(frame, table);
    return table;
  }

  /** What was seen of exactly these two names. @param {Units} a @param {Units} b @returns {Answer} */
  answer(a, b) {
    const seen = this.#trialAnswers(a, b);
    for (const [frame, [before, after]] of Object.entries(Sweep.FRAMES)) {
      const [x, y] = [a, b].map((name) => {
        const member = name.slice(before.length, name.length - after.length);
        return `${[...before, ...member, ...after]}` === `${name}` ? member.join("+") || "-" : "";
      });
      if (x && y) seen.push(this.#framedAnswer(this.table(frame), x, y));
    }
    return Sweep.ANSWERS.find((answer) => seen.includes(answer)) ?? "not-measured";
  }

  /** @type {{names: string, answer: Answer}[] | undefined} */
  #trials;

  /** @param {Units} a @param {Units} b @returns {Answer[]} */
  #trialAnswers(a, b) {
    this.#trials ??= this.#section("pairs").map((line) => {
      /** @type {Trial} */
      const { first, second, hung, warm, primed, cold, create } = JSON.parse(line);
      const apart = hung ? "not-measured" : create === "distinct" ? "distinct" : "refused";
      const answer = [warm, primed, cold, create].includes("same") ? "merged" : apart;
      return { names: `${Sweep.units(first)} ${Sweep.units(second)}`, answer };
    });
    return this.#trials.filter(({ names }) => [`${a} ${b}`, `${b} ${a}`].includes(names)).map((it) => it.answer);
  }

  /** @param {Table} table @param {string} a @param {string} b @returns {Answer} */
  #framedAnswer(table, a, b) {
    const members = [a, b].map(Sweep.span);
    const within = (/** @type {Span[]} */ spans) =>
      members.filter((it) =>
        spans.some(({ stem, first, last }) => stem === it.stem && first <= it.first && it.first <= last)
      )
        .length;
    if (table.oneWay.includes(`${a} ${b}`) || table.classes.some((spans) => within(spans) === 2)) return "merged";
    if (within(table.refused) > 0) return "refused";
    const scalars = members.filter(({ first }) => first >= 0);
    const inOneBlock = scalars.every(({ stem, first }) => !stem && first < Sweep.BYTE) &&
      new Set(scalars.map(({ first }) => Math.floor(first / Sweep.BLOCK))).size === 1;
    const met = table.directories.some((spans) => within(spans) === 2) || (table.blocks && inOneBlock);
    if (!met || within(table.unplaced) > 0) return "not-measured";
    return a === b ? "merged" : "distinct";
  }
}

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} selector @returns {HTMLElement[]} */
function all(selector) {
  return [...document.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

/** A box holds alternatives between commas, each of words that must all be there. */
function applyFilters() {
  for (const box of all("[data-filter]")) {
    if (!(box instanceof HTMLInputElement)) continue;
    const alternatives = box.value.toLowerCase().split(",").map((it) => it.trim()).filter(Boolean);
    const matches = (/** @type {string} */ text) =>
      alternatives.length === 0 || alternatives.some((it) => it.split(/\s+/).every((word) => text.includes(word)));
    const ofRows = box.dataset.filter === "rows";
    for (const item of all(ofRows ? "[data-row]" : "[data-volumes]")) {
      item.hidden = !matches(((ofRows ? item.textContent : item.dataset.volumes) ?? "").toLowerCase());
    }
  }
  const rows = all("[data-row]:not(:has([data-row]))");
  const shown = rows.filter((row) => !row.hidden).length;
  all("#shown")[0].textContent = shown === rows.length ? "" : `${shown} of ${rows.length} shown`;
}

/** Opens the entry that the address leads to or into. */
function openTarget() {
  const entry = document.getElementById(location.hash.slice(1))?.closest("details");
  if (entry) entry.open = true;
}

const HEADINGS = {
  "merged": "One name",
  "merged-inside": "One name when placed between x and y",
  "distinct": "Two names",
  "distinct-inside": "Two names when placed between x and y",
  "refused": "The volume refuses one of them",
  "not-measured": "This pair was not measured",
};

/** @param {Sweep | undefined} sweep @param {Units} a @param {Units} b */
function lookUp(sweep, a, b) {
  const answer = sweep?.answer(a, b) ?? "not-measured";
  if (!sweep || answer !== "not-measured") return answer;
  const [before, after] = Sweep.FRAMES.middle;
  const inside = sweep.answer([...before, ...a, ...after], [...before, ...b, ...after]);
  return inside === "merged" || inside === "distinct" ? `${inside}-inside` : answer;
}

/** @param {string[]} typed @returns {Node[]} */
function answerTo(typed) {
  if (typed.includes("")) return [];
  let a, b;
  try {
    [a, b] = typed.map(Sweep.units);
  } catch (error) {
    return [element("p", "problem", error instanceof Error ? error.message : "")];
  }
  if (`${a}` === `${b}`) return [element("p", "", "These are the same bytes.")];
  const lists = new Map(Object.keys(HEADINGS).map((answer) => [answer, element("ul", "chips")]));
  const template = /** @type {HTMLTemplateElement} */ (all("#volumes")[0]);
  for (const item of document.importNode(template.content, true).querySelectorAll("li")) {
    const answer = lookUp(Sweep.all.get(item.dataset.sweep ?? ""), a, b);
    const evidence = item.dataset.evidence ?? "";
    if (answer !== "not-measured") item.append(" ", element("span", `evidence ${evidence}`, evidence));
    lists.get(answer)?.append(item);
  }
  const sections = Object.entries(HEADINGS).flatMap(([answer, heading]) => {
    const list = lists.get(answer);
    return list?.children.length ? [element("section", answer, element("h2", "", heading), list)] : [];
  });
  const spelled = (/** @type {Units} */ name) => element("code", "", name.join(" "));
  return [element("p", "note", "Compared ", spelled(a), " with ", spelled(b), "."), ...sections];
}

/** The address holds the two names, so that an answer can be cited. @param {HTMLFormElement} form */
function startLookUp(form) {
  const fields = [...form.querySelectorAll("input")];
  const show = () => all("#answer")[0].replaceChildren(...answerTo(fields.map((field) => field.value)));
  const follow = () => {
    const given = new URLSearchParams(location.hash.slice(1));
    for (const field of fields) field.value = given.get(field.name) ?? "";
    show();
  };
  form.addEventListener("input", () => {
    history.replaceState(null, "", `#${new URLSearchParams(fields.map((field) => [field.name, field.value]))}`);
    show();
  });
  addEventListener("hashchange", follow);
  follow();
}

const SQUARE = 256;
const MEMBERS_SHOWN = 24;

/** @param {Span} span */
function member({ stem, first, last }) {
  if (first < 0) return element("span", "name", "nothing");
  const hex = stem + Sweep.hex(first) + (last > first ? `..${Sweep.hex(last)}` : "");
  const values = [...stem.split("+").filter(Boolean).map((unit) => parseInt(unit, 16)), first];
  const text = last === first && values.every((value) => value < Sweep.BYTE) ? String.fromCodePoint(...values) : "";
  const isVisible = /^[\p{L}\p{N}\p{P}\p{S}][\p{L}\p{M}\p{N}\p{P}\p{S}]*$/u.test(text) && !/\p{DI}/u.test(text);
  return element("span", "name", element("code", "", hex), isVisible ? element("bdi", "", text) : "");
}

/** @param {number} square @param {Set<Span[]>} classes */
function showClasses(square, classes) {
  const items = [...classes].map((spans) => {
    const more = spans.length > MEMBERS_SHOWN ? `and ${spans.length - MEMBERS_SHOWN} more` : "";
    return element("li", "", ...spans.slice(0, MEMBERS_SHOWN).map(member), more);
  });
  const heading = `Classes with a member in ${squareName(square)}: ${classes.size}`;
  all("#classes")[0].replaceChildren(element("h3", "", heading), element("ul", "classes", ...items));
}

/** @param {number} square */
function squareName(square) {
  return `U+${Sweep.hex(square * SQUARE)}..${Sweep.hex((square + 1) * SQUARE - 1)}`;
}

/** @param {Sweep} sweep */
function foldsBySquare(sweep) {
  /** @type {Map<number, {count: number, classes: Set<Span[]>}>} */
  const squares = new Map();
  for (const spans of sweep.table("middle").classes) {
    for (const { first, last } of spans.filter((it) => !it.stem && it.first >= 0 && it.first < Sweep.BYTE)) {
      for (let square = Math.floor(first / SQUARE); square * SQUARE <= last; square++) {
        const folds = squares.get(square) ?? { count: 0, classes: new Set() };
        folds.count += Math.min(last + 1, (square + 1) * SQUARE) - Math.max(first, square * SQUARE);
        folds.classes.add(spans);
        squares.set(square, folds);
      }
    }
  }
  return squares;
}

/** @param {HTMLElement} map @param {Sweep} sweep */
function drawMap(map, sweep) {
  const squares = foldsBySquare(sweep);
  const drawSquare = (/** @type {number} */ square) => {
    const folds = squares.get(square);
    if (!folds) return element("span", "");
    const button = element("button", "");
    button.title = `${squareName(square)}: ${folds.count} code points fold`;
    button.style.setProperty("--share", `${25 + 75 * Math.sqrt(folds.count / SQUARE)}%`);
    button.addEventListener("click", () => {
      for (const other of all("#map button")) other.ariaPressed = `${other === button}`;
      showClasses(square, folds.classes);
    });
    return button;
  };
  const planes = new Set([0, ...[...squares.keys()].map((square) => Math.floor(square / SQUARE))]);
  for (const plane of [...planes].sort((a, b) => a - b)) {
    const grid = Array.from({ length: SQUARE }, (_, place) => drawSquare(plane * SQUARE + place));
    const caption = element("figcaption", "note", `Plane ${plane}, from U+${Sweep.hex(plane << 16)}`);
    map.append(element("figure", "", element("div", "plane", ...grid), caption));
  }
  all("#map button")[0]?.click();
  const download = /** @type {HTMLAnchorElement} */ (all("#download")[0]);
  download.href = URL.createObjectURL(new Blob([sweep.text]));
  download.download = `${map.dataset.sweep}.sweep`;
}

// By then the page's recordings have been added.
addEventListener("DOMContentLoaded", () => {
  for (const box of all("[data-filter]")) box.addEventListener("input", applyFilters);
  for (const form of all("#lookup")) startLookUp(/** @type {HTMLFormElement} */ (form));
  for (const map of all("#map")) {
    const sweep = Sweep.all.get(map.dataset.sweep ?? "");
    if (sweep) drawMap(map, sweep);
  }
  addEventListener("hashchange", openTarget);
  openTarget();
  // The map has moved whatever the address leads to.
  document.querySelector(":target")?.scrollIntoView();
});
