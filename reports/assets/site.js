// @ts-check
// Written by respell.
// What every page shares: the filters, the Copy buttons, and the recordings that a page loads.
// A page opened from a file can import no module, so the other scripts use these names as they stand.
// Text reaches a page only as text, never as markup.
// deno-lint-ignore-file no-unused-vars
"use strict";

/** Each file under data/ calls `add`. A page that needs recordings says what becomes of them. */
const Recordings = {
  /** @type {(id: string, text: string) => void} */
  add() {},
};

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement[]} */
function all(selector, within = document) {
  return [...within.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

/** @param {number} value */
function hex(value) {
  return value.toString(16).toUpperCase().padStart(4, "0");
}

/** Hides what the filters in the address leave out. `src/site/filters.rs` says how items are marked. */
function applyFilters() {
  const given = new URLSearchParams(location.search);
  const choices = /** @type {HTMLSelectElement[]} */ (all("#filters select"));
  for (const choice of choices) {
    choice.value = given.get(choice.name) ?? "";
    if (choice.selectedIndex < 0) choice.value = "";
  }
  const chosen = choices.filter((choice) => choice.value);
  for (const item of all("[data-item]")) {
    item.hidden = chosen.some(({ name, value }) => item.dataset[name]?.split(" ").includes(value) === false);
  }
  for (const group of all("[data-group]")) {
    group.hidden = chosen.length > 0 && all("[data-item]", group).every((item) => item.hidden);
  }
  // A total over all volumes would be taken for that of the one chosen.
  for (const total of all(".total")) total.hidden = chosen.some((choice) => choice.name === "volume");
  const counted = all("[data-counted]");
  const shown = counted.filter((it) => !it.hidden).length;
  all("#shown")[0].textContent = shown === counted.length ? "" : `${shown} of ${counted.length} shown`;
}

/** Opens the entry that the address leads to or into. */
function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  const entry = target?.closest("details");
  if (entry) entry.open = true;
  target?.scrollIntoView();
}

for (const form of all("#filters")) {
  form.addEventListener("change", () => {
    const chosen = /** @type {HTMLSelectElement[]} */ (all("select", form)).filter((choice) => choice.value);
    history.replaceState(null, "", `?${new URLSearchParams(chosen.map((it) => [it.name, it.value]))}`);
    applyFilters();
  });
  addEventListener("pageshow", applyFilters);
  applyFilters();
}

for (const button of all("button.copy")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    // Selecting works where the clipboard is not offered, as on a page served without TLS.
    getSelection()?.selectAllChildren(/** @type {Element} */ (button.previousElementSibling));
    if (document.execCommand("copy")) button.textContent = "Copied";
  });
}

addEventListener("hashchange", openTarget);
addEventListener("DOMContentLoaded", openTarget);
