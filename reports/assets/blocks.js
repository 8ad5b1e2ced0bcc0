// @ts-check
// Written by respell.
// A volume's classes, listed by the blocks of Unicode that their members lie in.
"use strict";

/** @typedef {{stem: string, first: number, last: number}} Span Members that differ in their last code point. */

/** Each block's first code point and name, in order. data/_blocks.js fills it. @type {[number, string][]} */
const BLOCKS = [];
const MEMBERS_SHOWN = 24;
const LETTERS_SHOWN = 16;

/** A member or a range of them, as docs/sweep.md writes it. The empty one is not a number. @param {string} word */
function span(word) {
  const stem = word.slice(0, word.lastIndexOf("+") + 1);
  const [first, last = first] = word.slice(stem.length).split("..").map((unit) => parseInt(unit, 16));
  return { stem, first, last };
}

/** The classes of members inside a name. @param {string} recording @returns {Span[][]} */
function classesIn(recording) {
  const lines = recording.split("\n[middle]\n")[1]?.split(/^\[/m)[0].split("\n") ?? [];
  return lines.flatMap((line) => {
    const [keyword, ...words] = line.split(" ");
    if (keyword === "same") return [words.map(span)];
    if (keyword !== "each") return [];
    const spans = words.map(span);
    const steps = Array.from({ length: spans[0].last - spans[0].first + 1 }, (_, step) => step);
    return steps.map((step) => spans.map(({ stem, first }) => ({ stem, first: first + step, last: first + step })));
  });
}

/** How a member looks, if it can be seen. @param {Span} span */
function look({ stem, first, last }) {
  const values = [...stem.split("+").filter(Boolean).map((unit) => parseInt(unit, 16)), first];
  const text = last === first && values.every(Number.isInteger) ? String.fromCodePoint(...values) : "";
  return /^[\p{L}\p{N}\p{P}\p{S}][\p{L}\p{M}\p{N}\p{P}\p{S}]*$/u.test(text) && !/\p{DI}/u.test(text) ? text : "";
}

/** @param {Span[]} spans */
function listedClass(spans) {
  const member = (/** @type {Span} */ it) => {
    const code = it.stem + hex(it.first) + (it.last > it.first ? `..${hex(it.last)}` : "");
    return element(
      "span",
      "name",
      ...isNaN(it.first) ? ["nothing"] : [element("code", "", code), element("bdi", "", look(it))],
    );
  };
  const more = spans.length > MEMBERS_SHOWN ? `and ${spans.length - MEMBERS_SHOWN} more` : "";
  return element("li", "", ...spans.slice(0, MEMBERS_SHOWN).map(member), more);
}

/** @param {string} id @param {string} recording */
Recordings.add = (id, recording) => {
  const blocks = BLOCKS.map(([, name]) => ({ name, classes: new Set(), letters: /** @type {Span[]} */ ([]) }));
  const blockOf = (/** @type {number} */ value) => BLOCKS.findLastIndex(([start]) => start <= value);
  for (const spans of classesIn(recording)) {
    for (const it of spans.filter((it) => !it.stem && !isNaN(it.first))) {
      for (const block of blocks.slice(blockOf(it.first), blockOf(it.last) + 1)) {
        block.classes.add(spans);
        block.letters.push(it);
      }
    }
  }
  for (const { name, classes, letters } of blocks.filter((block) => block.classes.size > 0)) {
    const shown = letters.sort((a, b) => a.first - b.first).map(look).filter(Boolean).slice(0, LETTERS_SHOWN);
    const count = element("span", "note", classes.size === 1 ? "1 class" : `${classes.size} classes`);
    const title = element("span", "", name, " ", element("bdi", "note", shown.join(" ")));
    const entry = element("details", "entry", element("summary", "", title, count));
    const fill = () => entry.append(element("ul", "classes", ...[...classes].map(listedClass)));
    entry.addEventListener("toggle", fill, { once: true });
    all("#blocks")[0].append(entry);
  }
  Object.assign(all("#download")[0], { href: URL.createObjectURL(new Blob([recording])), download: `${id}.sweep` });
};
