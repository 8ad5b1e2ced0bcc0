// Whether a deny list holds a path, under every spelling that some filesystem takes for a name.
//
//     if (is_denied(path, [".env*", "**/*.pem", "~/.ssh"])) throw new Error("denied");
//
// Written by `respell key --emit javascript` (respell @VERSION@, MIT OR Apache-2.0). The tables
// derive from the Unicode Character Database (Unicode-3.0), so the key does not depend on this
// engine's Unicode version. `is_denied` needs Node 20.16 or Deno 2.1; `collision_key` runs anywhere.
//
// Match allows as they are stored, never by key. A key can be empty, be ".." or hold "/", so never
// use it as a path.

// Not imports, so that the key still loads in a browser.
const fs = globalThis.process?.getBuiltinModule?.("node:fs");
const os = globalThis.process?.getBuiltinModule?.("node:os");
const paths = globalThis.process?.getBuiltinModule?.("node:path");
const buffer = globalThis.process?.getBuiltinModule?.("node:buffer");

const MOST_LINKS = 40;
const MOST_ALTERNATIVES = 10_000;
const MOST_SEARCHED_NAMES = 1_000_000;

/**
 * Whether reading or writing `path` could reach anything at or below a deny.
 *
 * A deny starts at a root, at `~` or at `cwd`. It may hold `*`, `?`, `[a-z]`, `{a,b}` and `**`, unless
 * `patterns` is false. Links, `..`, short names, streams and hard links are seen through, and what
 * cannot be looked up is denied. A deny that cannot mean what it says is a RangeError.
 *
 * It does not judge moving a deny's ancestor or a mount of something inside a deny, and the tree may
 * change before you open the path.
 * @param {string | Uint8Array} path
 * @param {string[]} denies
 * @param {{cwd?: string, patterns?: boolean}} [options]
 * @returns {boolean}
 */
export function is_denied(path, denies, { cwd = ".", patterns = true } = {}) {
  if (!fs) throw new Error("is_denied needs Node 20.16 or Deno 2.1");
  const base = joined(globalThis.process.cwd(), wellFormed(cwd));
  const all = denies.flatMap((deny) => readings(wellFormed(deny), base, patterns));
  const asked = typeof path === "string" ? wellFormed(path) : decoded(path);
  try {
    return !asked || asked.includes("\0") || new Check().holds(joined(base, asked), all);
  } catch (error) {
    if (error instanceof Error && "code" in error) return true;
    throw error;
  }
}

/**
 * The key of one path component. A lone surrogate counts as U+FFFD, which is what Node opens.
 * @param {string} name
 * @returns {string}
 */
export function collision_key(name) {
  if (isAscii(name)) return name.toLowerCase();
  let key = "";
  for (const c of wellFormed(name)) key += KEY_OF.get(c) ?? (c >= "\uac00" && c <= "\ud7a3" ? jamo(c) : c);
  return sortMarks(key);
}

/** @param {string} text */
const isAscii = (text) => /^[\0-\x7f]*$/.test(text);

/** @param {string} text */
const wellFormed = (text) => text.replace(/[\ud800-\udfff]/gu, "\ufffd");

/**
 * @param {string} syllable
 * @returns {string}
 */
function jamo(syllable) {
  const index = syllable.charCodeAt(0) - 0xac00;
  const tail = index % 28 ? String.fromCharCode(0x11a7 + (index % 28)) : "";
  return String.fromCharCode(0x1100 + Math.floor(index / 588), 0x1161 + (Math.floor(index / 28) % 21)) + tail;
}

/**
 * @param {string} text
 * @returns {string}
 */
function sortMarks(text) {
  // Each starter opens a group, so one stable sort orders the marks within every group.
  let group = 0;
  const ranked = Array.from(text, (c) => {
    const markClass = CLASS_OF.get(c) ?? 0;
    if (markClass === 0) group += 256;
    return { c, rank: group + markClass };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ c }) => c).join("");
}

// Names, as a deny compares them. A byte that is not UTF-8 is kept as U+DC00 plus that byte.

/** @param {Uint8Array} bytes */
function decoded(bytes) {
  const text = (/** @type {string} */ run) => buffer.Buffer.from(run, "latin1").toString();
  const escape = (/** @type {string} */ byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0));
  return buffer.Buffer.from(bytes).toString("latin1").replace(
    /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]|[\x80-\xff]/g,
    (/** @type {string} */ run) => run.length > 1 ? text(run) : escape(run),
  );
}

/** @param {string} text */
function encoded(text) {
  const bytes = (/** @type {string} */ run, /** @type {number} */ at) =>
    buffer.Buffer.from(at % 2 ? [run.charCodeAt(0) - 0xdc00] : run);
  return buffer.Buffer.concat(text.split(/([\udc80-\udcff])/u).map(bytes));
}

/**
 * The key, after HFS+'s escapes and the stand-ins of SMB and WSL. U+F022 is both `"` and `:`.
 * @param {string} name
 */
function fold(name) {
  const stored = name.replace(/[\udc80-\udcff\uf001-\uf07f\ufffe\uffff]/gu, (c) => {
    const code = c.charCodeAt(0);
    if (code < 0xf001 || code > 0xf07f) return encoded(c).toString("hex").replace(/../g, "%$&");
    return '"*:<>?\\| .'[code - 0xf020] ?? String.fromCharCode(code - 0xf000);
  });
  return collision_key(stored).replaceAll('"', ":");
}

/** @param {string} key */
function trimmed(key) {
  let end = key.length;
  while (end && ". ".includes(key[end - 1])) end--;
  return key.slice(0, end);
}

/**
 * The key less its last dots and spaces, then those of the file and stream in `file:stream:type`.
 * @param {string} name
 */
function keys(name) {
  const key = trimmed(fold(name));
  const parts = key.split(":", 3);
  return [key, ...parts.slice(1).map((_, at) => trimmed(parts.slice(0, at + 1).join(":"))).filter(Boolean)];
}

/** @param {string} a @param {string} b */
const same = (a, b) => a === b || keys(b).includes(keys(a)[0]) || keys(a).includes(keys(b)[0]);

/** @param {string} name */
const looksShort = (name) => (keys(name)[0].length <= 12 ? /~[0-9a-z]/ : /~[1-9]/).test(keys(name)[0]);

// Patterns.

/**
 * @typedef {string | number | number[][]} Step Text to find, `*`, any run of marks, or a class's ranges.
 * @typedef {{text: string, steps?: Step[]}} Component
 * @typedef {{start: string, rest: Component[]}} Reading A path, and what is asked of the names below it.
 */
const [ANYTHING, ANY_MARKS] = [0, 1];
/** @type {Component} */
const ANY_DEPTH = { text: "**", steps: [] };
/**
 * Each pair of characters is a range.
 * @type {Record<string, string>}
 */
const NAMED_CLASSES = {
  alnum: "09AZaz",
  alpha: "AZaz",
  blank: "\t\t  ",
  cntrl: "\x01\x1f\x7f\x7f",
  digit: "09",
  graph: "!~",
  lower: "az",
  print: " ~",
  punct: "!/:@[`{~",
  space: "\t\r  ",
  upper: "AZ",
  xdigit: "09AFaf",
};
const NAMED = String.raw`\[:(?:${Object.keys(NAMED_CLASSES).join("|")}):\]`;
const TOKEN = new RegExp(
  String.raw`\[(?:[!^]|(?![!^]))(?:\]|(?!\]))(?:${NAMED}|\\[^/]|(?!${NAMED})[^\]\\/])*\]|\\[^/]|.`,
  "gsu",
);
const MEMBER = new RegExp(String.raw`(?=${NAMED})\[:(\w+):\]|\\?(.)(?:-\\?(.))?`, "gsu");

/** @param {string} text @returns {string[]} */
const tokensOf = (text) => text.match(TOKEN) ?? [];

/** @param {string} deny @param {string} base @param {boolean} patterns @returns {Reading[]} */
function readings(deny, base, patterns) {
  deny = deny.replaceAll(paths.sep, "/");
  const root = deny.split("/")[0] === "~" ? "~" : paths.parse(deny).root;
  const [from, text] = [root === "~" ? os.homedir() : joined(base, root), deny.slice(root.length)];
  if (patterns && /\$[{(]|(^|\/)\$[A-Z_]+(\/|$)/.test(text)) {
    throw new RangeError(`variables are not expanded in the deny ${JSON.stringify(deny)}`);
  }
  const read = (patterns ? alternatives(text) : []).map((components) => {
    const count = [...components, ANY_DEPTH].findIndex((it) => it.steps);
    const rest = components.slice(count);
    if (rest.some((it) => it.text === "..")) {
      throw new RangeError(`\`..\` follows a wildcard in the deny ${JSON.stringify(deny)}`);
    }
    return { start: [from, ...components.slice(0, count).map((it) => it.text)].join("/"), rest };
  });
  return [{ start: `${from}/${text}`, rest: [] }, ...read];
}

/**
 * Each choice among the braces. Each piece between slashes also stands as it is written.
 * @param {string} pattern
 */
function alternatives(pattern) {
  /** @type {Component[][]} */
  let found = [[]];
  for (const piece of split(tokensOf(pattern), "/")) {
    /** @type {Component[][]} */
    const choices = [];
    for (const pending = [piece]; pending.length;) {
      const tokens = pending.pop() ?? [];
      const [start, end] = [...pairs(tokens)].sort(([a], [b]) => a - b)[0] ?? [];
      if (start === undefined) {
        choices.push(split(tokensOf(tokens.join("")), "/").filter((name) => name.length).map(component));
      } else {
        const inside = split(tokens.slice(start + 1, end), ",");
        pending.push(...inside.map((it) => [...tokens.slice(0, start), ...it, ...tokens.slice(end + 1)]));
      }
      if (found.length * choices.length > MOST_ALTERNATIVES) {
        throw new RangeError(`the deny ${JSON.stringify(pattern)} has too many alternatives`);
      }
    }
    const written = piece.join("");
    if (!choices.some((choice) => choice.map((it) => it.text).join("/") === written)) {
      choices.push(written.split("/").filter(Boolean).map((text) => ({ text })));
    }
    found = found.flatMap((start) => choices.map((choice) => [...start, ...choice]));
  }
  return found.map((it) => it.at(-1) === ANY_DEPTH ? [...it, component(["*"])] : it);
}

/**
 * Where each brace that is closed opens and closes.
 * @param {string[]} tokens
 */
function pairs(tokens) {
  /** @type {[number[], Map<number, number>]} */
  const [opened, found] = [[], new Map()];
  tokens.forEach((token, at) => {
    if (token === "{") opened.push(at);
    else if (token === "}" && opened.length) found.set(opened.pop() ?? 0, at);
  });
  return found;
}

/**
 * The pieces between the separators that no braces enclose.
 * @param {string[]} tokens @param {string} separator
 */
function split(tokens, separator) {
  /** @type {string[][]} */
  const pieces = [[]];
  const closing = pairs(tokens);
  let end = -1;
  tokens.forEach((token, at) => {
    end = Math.max(end, closing.get(at) ?? -1);
    if (token === separator && at > end) pieces.push([]);
    else pieces[pieces.length - 1].push(token);
  });
  return pieces;
}

/** @param {string} token @returns {Step} */
function meaning(token) {
  if (token === "*") return ANYTHING;
  // Whatever a negated class leaves out has another spelling, which it matches.
  if (/^(\?|\[[!^])/.test(token)) return [[0, 0x10ffff]];
  if (!/^\[./s.test(token)) return token.replace(/^\\(?=.)/s, "");
  const ranges = [...token.slice(1, -1).matchAll(MEMBER)].flatMap(([, name, first, last = first]) => {
    const ends = name ? NAMED_CLASSES[name].match(/../gs) ?? [] : [first + last];
    return ends.map((pair) => Array.from(pair, (c) => c.codePointAt(0) ?? 0));
  });
  return ranges.length === 1 && ranges[0][0] === ranges[0][1] ? String.fromCodePoint(ranges[0][0]) : ranges;
}

/** @param {string[]} tokens @returns {Component} */
function component(tokens) {
  if (tokens.join("") === "**") return ANY_DEPTH;
  /** @type {[Step[], Step[]]} */
  const [meanings, steps] = [[], []];
  for (const it of tokens.map(meaning)) {
    meanings.push(typeof it === "string" && typeof meanings.at(-1) === "string" ? meanings.pop() + it : it);
  }
  if (meanings.length === 1 && typeof meanings[0] === "string") return { text: meanings[0] };
  let afterMarks = false;
  meanings.forEach((it, at) => {
    if (typeof it !== "string") return steps.push(ANY_MARKS, it, ANY_MARKS);
    // A key's marks are sorted, so those beside a wildcard may stand among others.
    const key = [...fold(it)];
    const start = at ? [...key, ""].findIndex((c) => !CLASS_OF.has(c)) : 0;
    const end = at + 1 < meanings.length ? key.findLastIndex((c) => !CLASS_OF.has(c)) + 1 : key.length;
    if (!afterMarks) steps.push(...key.slice(0, start).flatMap((mark) => [mark, ANY_MARKS]));
    steps.push(key.slice(start, end).join(""));
    steps.push(...key.slice(Math.max(start, end)).flatMap((mark) => [ANY_MARKS, mark]));
    afterMarks = key.length ? CLASS_OF.has(key[key.length - 1]) : afterMarks;
  });
  return { text: tokens.join(""), steps };
}

/**
 * The characters that are marks or not their own keys: by those keys less marks, by their first.
 * @type {Map<string, Map<string, number[]>>}
 */
const CHARACTERS = new Map();

/**
 * The keys of a class's members that start so.
 * @param {number[][]} ranges @param {string} first
 */
function keysIn(ranges, first) {
  if (!CHARACTERS.size) {
    const all = [...KEY_OF.keys(), ...CLASS_OF.keys(), '"'];
    for (const [from, to] of [[0xac00, 0xd7a3], [0xdc80, 0xdcff], [0xf001, 0xf07f], [0xfffe, 0xffff]]) {
      for (let code = from; code <= to; code++) all.push(String.fromCharCode(code));
    }
    for (const c of all) {
      const key = [...fold(c)];
      while (CLASS_OF.has(key[0])) key.shift();
      while (CLASS_OF.has(key[key.length - 1])) key.pop();
      const alike = CHARACTERS.get(key[0] ?? "") ?? new Map();
      if (!alike.has(key.join(""))) CHARACTERS.set(key[0] ?? "", alike.set(key.join(""), []));
      alike.get(key.join("")).push(c.codePointAt(0));
    }
  }
  const isMember = (code = -1) => ranges.some(([from, to]) => from <= code && code <= to);
  const changed = [...CHARACTERS.get(first) ?? []].filter(([, members]) => members.some(isMember));
  return [...changed.map(([key]) => key), ...isMember(first.codePointAt(0)) ? [first] : []];
}

/**
 * Whether the steps make up the key, or the key with some last dots and spaces.
 * @param {Step[]} steps @param {string} key
 */
function makes(steps, key) {
  const characterAt = (/** @type {number} */ at) => [...key.slice(at, at + 2)][0];
  const past = (/** @type {string} */ text, /** @type {number} */ at) => {
    const found = key.slice(at, at + text.length);
    return text.startsWith(found) && !trimmed(text.slice(found.length)) ? [at + found.length] : [];
  };
  let reached = new Set([0]);
  for (const step of steps) {
    if (typeof step === "number") {
      // A set's iterator also visits what is added meanwhile.
      for (const at of reached) {
        const next = characterAt(at);
        if (next && (step === ANYTHING || CLASS_OF.has(next))) reached.add(at + next.length);
      }
      continue;
    }
    const texts = (/** @type {number} */ at) =>
      typeof step === "string" ? [step] : ["", ...characterAt(at) ?? ". "].flatMap((it) => keysIn(step, it));
    reached = new Set([...reached].flatMap((at) => texts(at).flatMap((text) => past(text, at))));
  }
  return reached.has(key.length);
}

/**
 * Whether the components match some leading names, and whether they could match more.
 * @param {Component[]} components @param {string[]} names
 */
function progress(components, names) {
  let [depths, goesOn] = [[0], false];
  for (const it of components) {
    if (it === ANY_DEPTH) {
      depths = [...Array(names.length + 1).keys()].filter((depth) => depth >= depths[0]);
      continue;
    }
    const holds = (/** @type {string} */ name) =>
      same(it.text, name) || keys(name).some((key) => it.steps && makes(it.steps, key));
    goesOn ||= depths.includes(names.length);
    depths = depths.filter((at) => at < names.length && holds(names[at])).map((at) => at + 1);
  }
  return { isHeld: depths.length > 0, goesOn };
}

// The disk.

/**
 * @typedef {string[]} Place A root, and the names below it.
 * @typedef {import("node:fs").BigIntStats} Entry
 * @typedef {{deny: Place, rest: Component[]}} Located
 */

/** Unlike `path.resolve`, it leaves `..` to the disk. @param {string} base @param {string} path */
function joined(base, path) {
  if (paths.sep !== "/") return paths.resolve(base, path);
  return path.startsWith("/") ? path : `${base}/${path}`;
}

/** @param {string} path @returns {Place} */
function placeOf(path) {
  path = joined("", path);
  const { root } = paths.parse(path);
  const names = path.slice(root.length).split(paths.sep).filter((name) => name && name !== ".");
  return [root.replace("\\\\?\\", ""), ...names];
}

/** @param {Place} place */
const pathOf = (place) => place[0] + place.slice(1).join(paths.sep);

/** @param {Place} place @returns {string[]} */
const listing = (place) => fs.readdirSync(encoded(pathOf(place)), "buffer").map(decoded);

/** @param {string} code */
const failure = (code) => Object.assign(new Error(code), { code });

/** One question, which looks each name up once. */
class Check {
  /** @type {Map<string, Entry | undefined>} */
  entries = new Map();
  isDeny = false;
  hasUnseenDeny = false;
  drivers = fs.existsSync("/proc/filesystems") ? fs.readFileSync("/proc/filesystems", "ascii") : "";
  mayBeStale = /\b(zfs|hfsplus|ntfs)\b/.test(this.drivers);
  hasStaleCase = /\bntfs\b/.test(this.drivers);

  /** @param {Place} place @returns {Entry | undefined} */
  entry(place) {
    const path = pathOf(place);
    if (!this.entries.has(path)) {
      const above = place.length > 1 ? this.entry(place.slice(0, -1)) : undefined;
      this.entries.set(
        path,
        place.length === 1 || above?.isDirectory() ? this.lookUp(path, above) : undefined,
      );
    }
    return this.entries.get(path);
  }

  /** @param {string} path @param {Entry | undefined} above @returns {Entry | undefined} */
  lookUp(path, above) {
    try {
      return fs.lstatSync(encoded(path), { bigint: true, throwIfNoEntry: false });
    } catch (error) {
      const { code = "" } = /** @type {{code?: string}} */ (error);
      // Another user's directory is no secret of ours, but one that was shut could hide a link.
      const isClosed = ["EACCES", "EPERM"].includes(code) && Number(above?.mode) & 0o100;
      const isNoName = ["ENAMETOOLONG", "EILSEQ", "EINVAL"].includes(code) && path.length < 1024;
      if (!(this.isDeny && (isClosed || isNoName))) throw error;
      this.hasUnseenDeny ||= !isNoName;
    }
  }

  /** The files that the leading names are, as far as they exist. @param {Place} place */
  ids(place) {
    const entries = place.map((_, at) => this.entry(place.slice(0, at + 1)));
    return entries.flatMap((it) => it ? [`${it.dev}:${it.ino}`] : []);
  }

  /** Where the kernel takes a path, and each link on the way with the names after it. @param {string} path */
  resolve(path) {
    let pending = placeOf(path);
    let here = pending.splice(0, 1);
    const links = [];
    for (let name; (name = pending.shift()) !== undefined;) {
      if (name === "..") {
        if (!this.entry(here)?.isDirectory()) throw failure("ELOOP");
        here = here.slice(0, Math.max(1, here.length - 1));
        continue;
      }
      // Drivers read bytes that are not UTF-8 as they please.
      if (!this.isDeny && name !== wellFormed(name) && !listing(here).includes(name)) throw failure("EILSEQ");
      const link = [...here, name];
      if (!this.entry(link)?.isSymbolicLink()) {
        here = link;
        continue;
      }
      if (links.length === MOST_LINKS) throw failure("ELOOP");
      const after = paths.posix.normalize(pending.join("/")).split("/");
      links.push({ link, after: [".", ".."].includes(after[0]) ? [] : after });
      const target = decoded(fs.readlinkSync(encoded(pathOf(link)), "buffer"));
      pending = [...placeOf(joined(pathOf(here), target)), ...pending];
      here = pending.splice(0, 1);
    }
    return { end: here, links };
  }

  /** Where a deny is written and where it leads. @param {string} start */
  places(start) {
    const written = placeOf(start);
    const places = new Map(written.includes("..") ? [] : [[pathOf(written), written]]);
    const pending = new Set([start]);
    for (const path of pending) {
      if (places.size > MOST_LINKS) throw failure("EMLINK");
      try {
        const { end, links } = this.resolve(path);
        const passed = this.mayBeStale ? [...links.map(({ link, after }) => [...link, ...after]), end] : [];
        passed.flatMap((place) => this.listedSpellings(place)).forEach((it) => pending.add(it));
        places.set(pathOf(end), end);
      } catch (error) {
        if (/** @type {{code?: string}} */ (error).code !== "ELOOP") throw error;
      }
    }
    return [...places.values()];
  }

  /**
   * Linux's ZFS, HFS+ and ntfs may keep a name's old answer after it is made in another spelling.
   * @param {Place} place
   */
  listedSpellings(place) {
    return place.flatMap((name, at) => {
      const above = place.slice(0, at);
      const all = at && this.entry(above)?.isDirectory() && name.at(-2) !== "\u200d" ? listing(above) : [];
      const alike = (all.includes(name) ? [name] : all)
        .filter((it) => (this.hasStaleCase || !isAscii(it + name)) && same(it, name));
      // HFS+ never finds a name in its cache if it has a joiner before its last character.
      const others = alike.flatMap((it) => [it, it.replace(/.$/su, "\u200d$&")]).map((it) => [...above, it]);
      const isAnother = (/** @type {Place} */ other) =>
        this.entry(other) && this.ids(other)[at] !== this.ids(place)[at];
      return others.filter(isAnother).map((other) => pathOf([...other, ...place.slice(at + 1)]));
    });
  }

  /** @param {Place} place */
  withLongNames(place) {
    const ids = this.ids(place);
    return place.map((name, at) => {
      const above = place.slice(0, at);
      const all = at && ids[at] && looksShort(name) ? listing(above) : [name];
      return all.includes(name) ? name : all.find((it) => this.ids([...above, it])[at] === ids[at]) ?? name;
    });
  }

  /** Compares from the root, and from each file that both pass through. @param {Place} place @param {Located} _ */
  isUnder(place, { deny, rest }) {
    const theirs = this.ids(deny);
    const shared = this.ids(place).map((id, at) => [at + 1, theirs.lastIndexOf(id) + 1]);
    return [[0, 0], ...shared.filter(([, depth]) => depth)].some(([at, depth]) => {
      while (at < place.length && depth < deny.length && same(place[at], deny[depth])) at++, depth++;
      if (depth === deny.length) {
        return [place, ...rest.length ? [this.withLongNames(place)] : []]
          .some((names) => progress(rest, names.slice(at)).isHeld);
      }
      // A new name could get an absent deny for its 8.3 alias.
      const first = place[at]?.match(/^[. ]*([0-9A-Za-z]?)/)?.[1].toLowerCase();
      return first !== undefined && looksShort(deny[depth]) && keys(deny[depth])[0].startsWith(first) &&
        !this.entry(place.slice(0, at + 1)) && !this.entry(deny.slice(0, depth + 1));
    });
  }

  /** @param {Entry} file @param {Located[]} denies */
  hasLinkUnder(file, denies) {
    // Linux's SMB client may give each link of a file its own inode number.
    const mark = (/** @type {Entry} */ it) => [it.dev, it.nlink, it.size, it.mtimeNs, it.ctimeNs].join();
    const isIt = (/** @type {Entry} */ it) =>
      it.dev === file.dev && it.ino === file.ino || mark(it) === mark(file);
    const pending = denies.map(({ deny, rest }) => ({ place: deny, start: deny.length, rest }));
    for (const { place, start, rest } of pending) {
      const { isHeld, goesOn } = progress(rest, place.slice(start));
      const other = isHeld || goesOn ? this.entry(place) : undefined;
      if (pending.length > MOST_SEARCHED_NAMES || isHeld && other && isIt(other)) return true;
      if (!other?.isDirectory() || ["/proc", "/sys"].includes(pathOf(place))) continue;
      for (const name of listing(place)) pending.push({ place: [...place, name], start, rest });
    }
    return false;
  }

  /** @param {string} path @param {Reading[]} all */
  holds(path, all) {
    const { end, links } = this.resolve(path);
    // On some volumes `file:stream` makes a stream in `file`.
    const owner = end.map((name, at) => at && at === end.length - 1 && name.split(":")[0] || name);
    const file = this.entry(end) ?? this.entry(owner);
    if (end.slice(this.ids(end).length).some((name) => !keys(name)[0])) return true;
    this.isDeny = true;
    const denies = all.flatMap(({ start, rest }) => this.places(start).map((deny) => ({ deny, rest })));
    const passed = (/** @type {Located} */ { rest }) =>
      links.map(({ link, after }) => rest.length ? [...link, ...after] : link);
    if (denies.some((it) => [end, owner, ...passed(it)].some((place) => this.isUnder(place, it)))) {
      return true;
    }
    if (!file || file.nlink < 2n || file.isDirectory()) return false;
    return this.hasLinkUnder(file, denies) || this.hasUnseenDeny;
  }
}

// Tables.

/**
 * Reads words of the form FIRST[-LAST]=[NUMBER[+NUMBER...]], in hex.
 * @template T
 * @param {string} table
 * @param {(numbers: number[]) => T} convert
 * @returns {Map<string, T>}
 */
function read(table, convert) {
  const values = new Map();
  for (const word of table.trim().split(/\s+/)) {
    const [span, numbers] = word.split("=").map((part) => part.split(/[-+]/).filter(Boolean));
    const [first, last = first] = span.map((hex) => parseInt(hex, 16));
    const value = convert(numbers.map((hex) => parseInt(hex, 16)));
    for (let code = first; code <= last; code++) values.set(String.fromCodePoint(code), value);
  }
  return values;
}

const KEYS = `
@KEYS@
`;

const CLASSES = `
@CLASSES@
`;

const KEY_OF = read(KEYS, (codes) => String.fromCodePoint(...codes));
const CLASS_OF = read(CLASSES, ([markClass]) => markClass);
