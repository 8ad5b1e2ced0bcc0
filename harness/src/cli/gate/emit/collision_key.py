"""Whether a deny list holds a path, under every spelling that some filesystem takes for a name.

    if is_denied(path, [".env*", "**/*.pem", "~/.ssh"]):
        raise PermissionError(path)

Written by `respell key --emit python` (respell @VERSION@, MIT OR Apache-2.0). The tables
derive from the Unicode Character Database (Unicode-3.0), so the key does not depend on
this Python's Unicode version.

Match allows as they are stored, never by key. A key can be empty, be ".." or hold "/",
so never use it as a path.
"""

from __future__ import annotations

import errno
import os
import re
import stat
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple, Union, overload

__all__ = ["collision_key", "is_denied"]

_MOST_LINKS = 40
_MOST_ALTERNATIVES = 10_000
_MOST_SEARCHED_NAMES = 1_000_000


def is_denied(
    path: str | bytes | os.PathLike[str],
    denies: Iterable[str | os.PathLike[str]],
    *,
    cwd: str | os.PathLike[str] = ".",
    patterns: bool = True,
) -> bool:
    """Whether reading or writing `path` could reach anything at or below a deny.

    A deny starts at a root, at `~` or at `cwd`. It may hold `*`, `?`, `[a-z]`, `{a,b}` and `**`,
    unless `patterns` is false. Links, `..`, short names, streams and hard links are seen through,
    and what cannot be looked up is denied. A deny that cannot mean what it says is a ValueError.

    It does not judge moving a deny's ancestor or a mount of something inside a deny, and the tree
    may change before you open the path.
    """
    if isinstance(denies, (str, bytes)):
        raise TypeError("denies is a list of paths, not one path")
    base = os.path.join(os.getcwd(), cwd)
    readings = [reading for deny in denies for reading in _readings(os.fspath(deny), base, patterns)]
    try:
        return not path or _Check().holds(os.path.join(base, os.fsdecode(path)), readings)
    except (OSError, ValueError):
        return True


@overload
def collision_key(name: str) -> str: ...
@overload
def collision_key(name: bytes) -> bytes: ...
def collision_key(name: str | bytes) -> str | bytes:
    """The key of one path component. A name whose bytes are not UTF-8 is its own key."""
    if name.isascii():
        return name.lower()
    if isinstance(name, bytes):
        return collision_key(name.decode("utf-8", _ESCAPE)).encode("utf-8", _ESCAPE)
    name = _ESCAPED_BYTES.sub(lambda run: run[0].encode("utf-8", _ESCAPE).decode("utf-8", _ESCAPE), name)
    if _SURROGATE.search(name):
        return name
    return _MARKS.sub(_sort_marks, _SYLLABLE.sub(_jamo, name.translate(_KEY_OF)))


def _jamo(syllable: re.Match[str]) -> str:
    index = ord(syllable[0]) - 0xAC00
    tail = chr(0x11A7 + index % 28) if index % 28 else ""
    return chr(0x1100 + index // 588) + chr(0x1161 + index // 28 % 21) + tail


def _sort_marks(marks: re.Match[str]) -> str:
    return "".join(sorted(marks[0], key=_CLASS_OF.__getitem__))


# Names, as a deny compares them.


def _fold(name: str) -> str:
    """The key, after HFS+'s escapes and the stand-ins of SMB and WSL. U+F022 is both `"` and `:`."""

    def stored(found: re.Match[str]) -> str:
        code = ord(found[0])
        if code > 0xF07F or code < 0xF001:
            raw = found[0].encode("utf-8", _ESCAPE if _ESCAPED_BYTES.match(found[0]) else "surrogatepass")
            return "".join(f"%{byte:x}" for byte in raw)
        return '"*:<>?\\| .'[code - 0xF020] if 0xF020 <= code <= 0xF029 else chr(code - 0xF000)

    return collision_key(_REWRITTEN.sub(stored, collision_key(name))).replace('"', ":")


@lru_cache(maxsize=4096)
def _keys(name: str) -> tuple[str, ...]:
    """The key less its last dots and spaces, then those of the file and stream in `file:stream:type`."""
    key = _fold(name).rstrip(". ")
    parts = key.split(":", 2)
    owners = (":".join(parts[:count]).rstrip(". ") for count in range(1, len(parts)))
    return (key, *filter(None, owners))


def _same(a: str, b: str) -> bool:
    return _keys(a)[0] in _keys(b) or _keys(b)[0] in _keys(a)


def _looks_short(name: str) -> bool:
    key = _keys(name)[0]
    return re.search("~[0-9a-z]" if len(key) <= 12 else "~[1-9]", key) is not None


# Patterns.

_Ranges = tuple[tuple[str, str], ...]
# Text to find, `*`, any run of marks, or a class.
_Step = Union[str, int, _Ranges]
_ANYTHING, _ANY_MARKS = 0, 1
_EVERY_CHARACTER: _Ranges = (("\0", "\U0010ffff"),)


class _Component(NamedTuple):
    text: str
    steps: tuple[_Step, ...] | None = None


def _readings(deny: str, base: str, patterns: bool) -> Iterator[tuple[str, tuple[_Component, ...]]]:
    """Each way to read a deny: a path, and what is asked of the names below it."""
    deny = deny.replace(os.sep, "/")
    if deny.split("/")[0] == "~":
        base, deny = os.path.expanduser("~"), deny[2:]
    drive, deny = os.path.splitdrive(deny)
    base = os.path.join(base, drive + "/" * deny.startswith("/"))
    if patterns and re.search(r"\$[{(]|(^|/)\$[A-Z_]+(/|$)", deny):
        raise ValueError(f"variables are not expanded in the deny {deny!r}")
    yield os.path.join(base, deny.lstrip("/")), ()
    for components in _alternatives(deny) if patterns else ():
        count = next((at for at, it in enumerate(components) if it.steps is not None), len(components))
        if any(it.text == ".." for it in components[count:]):
            raise ValueError(f"`..` follows a wildcard in the deny {deny!r}")
        yield os.path.join(base, *(it.text for it in components[:count])), components[count:]


@lru_cache(maxsize=4096)
def _alternatives(pattern: str) -> list[tuple[_Component, ...]]:
    """Each choice among the braces. Each piece between slashes also stands as it is written."""
    found: list[tuple[_Component, ...]] = [()]
    for piece in _split(_TOKEN.findall(pattern), "/"):
        choices = {tuple(_Component(name) for name in "".join(piece).split("/") if name): None}
        if not _pairs(piece) and any(_is_wildcard(token) for token in piece):
            choices.clear()
        for count, tokens in enumerate(_expand(piece)):
            names = _TOKEN.findall("".join(tokens))
            choices[tuple(_component(name) for name in _split(names, "/") if name)] = None
            if max(count, len(found) * len(choices)) > _MOST_ALTERNATIVES:
                raise ValueError(f"the deny {pattern!r} has too many alternatives")
        found = [start + choice for start in found for choice in choices]
    return [it + (_component(["*"]),) * (it[-1:] == (_ANY_DEPTH,)) for it in found]


def _pairs(tokens: list[str]) -> dict[int, int]:
    """Where each brace that is closed opens and closes."""
    opened, pairs = [], {}
    for at, token in enumerate(tokens):
        if token == "{":
            opened.append(at)
        elif token == "}" and opened:
            pairs[opened.pop()] = at
    return pairs


def _split(tokens: list[str], separator: str) -> list[list[str]]:
    """The pieces between the separators that no braces enclose."""
    pieces: list[list[str]] = [[]]
    pairs, end = _pairs(tokens), -1
    for at, token in enumerate(tokens):
        end = max(end, pairs.get(at, -1))
        if token == separator and at > end:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def _expand(tokens: list[str]) -> Iterator[list[str]]:
    pending = [tokens]
    while pending:
        tokens = pending.pop()
        if pairs := _pairs(tokens):
            start, end = min(pairs.items())
            pending += (
                tokens[:start] + it + tokens[end + 1 :] for it in _split(tokens[start + 1 : end], ",")
            )
        else:
            yield tokens


def _meaning(token: str) -> _Step:
    if token in ("*", "?") or token[:2] in ("[!", "[^"):
        # Whatever a negated class leaves out has another spelling, which it matches.
        return _ANYTHING if token == "*" else _EVERY_CHARACTER
    if len(token) < 3:
        return token[-1]
    ranges: list[tuple[str, str]] = []
    for name, first, last in _MEMBER.findall(token[1:-1]):
        ends = _NAMED_CLASSES[name] if name else first[-1] + (last or first)[-1]
        ranges += zip(ends[::2], ends[1::2])
    return ranges[0][0] if len(ranges) == 1 and ranges[0][0] == ranges[0][1] else tuple(ranges)


def _is_wildcard(token: str) -> bool:
    return not isinstance(_meaning(token), str)


def _component(tokens: list[str]) -> _Component:
    if tokens == ["*", "*"]:
        return _ANY_DEPTH
    meanings: list[_Step] = []
    for meaning in map(_meaning, tokens):
        if isinstance(meaning, str) and meanings and isinstance(meanings[-1], str):
            meanings[-1] += meaning
        else:
            meanings.append(meaning)
    if len(meanings) == 1 and isinstance(meanings[0], str):
        return _Component(meanings[0])
    steps: list[_Step] = []
    before = ""
    for at, meaning in enumerate(meanings):
        if not isinstance(meaning, str):
            steps += (_ANY_MARKS, meaning, _ANY_MARKS)
            continue
        # A key's marks are sorted, so those beside a wildcard may stand among others.
        key = _fold(meaning)
        rest = key.lstrip(_EVERY_MARK) if at else key
        core = rest.rstrip(_EVERY_MARK) if at + 1 < len(meanings) else rest
        leading = key[: len(key) - len(rest)]
        if before[-1:] not in _CLASS_OF:
            steps += (step for mark in leading for step in (mark, _ANY_MARKS))
        steps.append(core)
        steps += (step for mark in rest[len(core) :] for step in (_ANY_MARKS, mark))
        before += key
    return _Component("".join(tokens), tuple(steps))


@cache
def _characters() -> dict[str, dict[str, list[str]]]:
    """The characters that are marks or not their own keys: by those keys less marks, by their first."""
    codes = [*_KEY_OF, *map(ord, _CLASS_OF), *range(0xAC00, 0xD7A4), *range(0xF001, 0xF080)]
    found: dict[str, dict[str, list[str]]] = {}
    for code in [*codes, *range(0xDC80, 0xDD00), 0x22, 0xFFFE, 0xFFFF]:
        key = _fold(chr(code)).strip(_EVERY_MARK)
        found.setdefault(key[:1], {}).setdefault(key, []).append(chr(code))
    return found


@lru_cache(maxsize=4096)
def _keys_in(ranges: _Ranges, first: str) -> list[str]:
    """The keys of a class's members that start so."""
    keys = [*_characters().get(first, {}).items(), *[(first, [first])] * len(first)]
    return [key for key, members in keys if any(a <= it <= b for it in members for a, b in ranges)]


def _makes(steps: tuple[_Step, ...], key: str) -> bool:
    """Whether the steps make up the key, or the key with some last dots and spaces."""

    def past(text: str, at: int) -> Iterator[int]:
        found = key[at : at + len(text)]
        if text.startswith(found) and not text[len(found) :].strip(". "):
            yield at + len(found)

    reached = {0}
    for step in steps:
        if isinstance(step, str):
            reached = {end for at in reached for end in past(step, at)}
        elif isinstance(step, tuple):
            firsts = ((at, first) for at in reached for first in ("", *(key[at : at + 1] or ". ")))
            reached = {end for at, first in firsts for it in _keys_in(step, first) for end in past(it, at)}
        elif reached:
            for at in range(min(reached), len(key)):
                if at in reached and (step == _ANYTHING or key[at] in _CLASS_OF):
                    reached.add(at + 1)
    return len(key) in reached


def _progress(components: tuple[_Component, ...], names: _Place) -> tuple[bool, bool]:
    """Whether the components match some leading names, and whether they could match more."""
    depths, goes_on = {0}, False
    for text, steps in components:
        if not depths:
            break
        if (text, steps) == _ANY_DEPTH:
            depths = set(range(min(depths), len(names) + 1))
            continue
        goes_on |= len(names) in depths
        depths = {
            at + 1
            for at in depths - {len(names)}
            if _same(text, names[at]) or (steps and any(_makes(steps, key) for key in _keys(names[at])))
        }
    return bool(depths), goes_on


# The disk.

# A root, and the names below it.
_Place = tuple[str, ...]


def _names(path: str) -> list[str]:
    drive, rest = os.path.splitdrive(os.path.abspath(path) if os.name == "nt" else path)
    names = [name for name in rest.replace(os.sep, "/").split("/") if name not in ("", ".")]
    return [drive.replace("\\\\?\\", "") + os.sep, *names]


class _Check:
    """One question, which looks each name up once."""

    def __init__(self) -> None:
        self.entries: dict[_Place, os.stat_result | None] = {}
        self.is_deny = False
        self.has_unseen_deny = False

    def entry(self, place: _Place) -> os.stat_result | None:
        for prefix in () if place in self.entries else (place[: at + 1] for at in range(len(place))):
            if prefix not in self.entries:
                self.entries[prefix] = (
                    self.look_up(prefix) if len(prefix) == 1 or self.is_dir(prefix[:-1]) else None
                )
        return self.entries[place]

    def look_up(self, place: _Place) -> os.stat_result | None:
        path = os.path.join(*place)
        try:
            return os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            above = self.entries.get(place[:-1])
            # Another user's directory is no secret of ours, but one that was shut could hide a link.
            is_closed = isinstance(error, PermissionError) and above is not None and above.st_mode & 0o100
            is_no_name = error.errno in (errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL) and len(path) < 1024
            if not (self.is_deny and (is_closed or is_no_name)):
                raise
            self.has_unseen_deny |= not is_no_name
            return None

    def is_link(self, place: _Place) -> bool:
        found = self.entry(place)
        is_junction = getattr(found, "st_reparse_tag", 0) == 0xA0000003
        return found is not None and (stat.S_ISLNK(found.st_mode) or is_junction)

    def is_dir(self, place: _Place) -> bool:
        found = self.entry(place)
        return found is not None and stat.S_ISDIR(found.st_mode) and not self.is_link(place)

    def ids(self, place: _Place) -> list[tuple[int, int]]:
        """The files that the leading names are, as far as they exist."""
        entries = (self.entry(place[:count]) for count in range(1, len(place) + 1))
        return [(it.st_dev, it.st_ino) for it in entries if it]

    def resolve(self, path: str) -> tuple[_Place, list[tuple[_Place, _Place]]]:
        """Where the kernel takes a path, and each link on the way with the names after it."""
        root, *pending = _names(path)
        here: _Place = (root,)
        links: list[tuple[_Place, _Place]] = []
        while pending:
            name = pending.pop(0)
            if name == "..":
                if not self.is_dir(here):
                    raise OSError(errno.ELOOP, "`..` leads nowhere")
                here = here[:-1] or here
                continue
            here = (*here, name)
            # Drivers read bytes that are not UTF-8 as they please.
            is_odd = not self.is_deny and _SURROGATE.search(name)
            if is_odd and name not in os.listdir(os.path.join(*here[:-1])):
                raise OSError(errno.EILSEQ, "it could be any name")
            if self.is_link(here):
                if len(links) == _MOST_LINKS:
                    raise OSError(errno.ELOOP, "too many links")
                rest = os.path.normpath("/".join([".", *pending])).split(os.sep)
                links.append((here, () if rest[0] in (".", "..") else tuple(rest)))
                target = os.readlink(os.path.join(*here))
                root, *names = _names(os.path.join(*here[:-1], target))
                here, pending = (root,), names + pending
        return here, links

    def places(self, start: str) -> list[_Place]:
        """Where a deny is written and where it leads."""
        places = [] if ".." in _names(start) else [tuple(_names(start))]
        paths = [start]
        for path in paths:
            try:
                end, links = self.resolve(path)
            except OSError as error:
                if error.errno == errno.ELOOP:
                    continue
                raise
            if len(places) > _MOST_LINKS:
                raise OSError(errno.ELOOP, "too many places")
            for place in [*(link + rest for link, rest in links), end] if _stale_drivers() else ():
                paths += [it for it in self.listed_spellings(place) if it not in paths]
            places += [end] * (end not in places)
        return places

    def listed_spellings(self, place: _Place) -> Iterator[str]:
        """Linux's ZFS, HFS+ and ntfs may keep a name's old answer after it is made in another spelling."""
        has_stale_case = "ntfs" in _stale_drivers()
        for at, name in enumerate(place[1 : len(self.ids(place)) + 1], 1):
            listing = os.listdir(os.path.join(*place[:at])) if self.is_dir(place[:at]) else []
            for listed in [name] if name in listing else listing:
                may_be_stale = has_stale_case or not (listed + name).isascii()
                if may_be_stale and _same(listed, name) and "\u200d" != name[-2:-1]:
                    # HFS+ never finds a name in its cache if it has a joiner before its last character.
                    for spelling in (listed, f"{listed[:-1]}\u200d{listed[-1]}"):
                        other = (*place[:at], spelling)
                        if self.entry(other) and self.ids(other) != self.ids(place[: at + 1]):
                            yield os.path.join(*other, *place[at + 1 :])

    def with_long_names(self, place: _Place) -> _Place:
        names = list(place)
        for at, found in enumerate(self.ids(place)):
            listing = os.listdir(os.path.join(*place[:at])) if at and _looks_short(place[at]) else []
            if place[at] not in listing:
                names[at] = next(
                    (it for it in listing if self.ids((*place[:at], it))[at:] == [found]), place[at]
                )
        return tuple(names)

    def remainders(self, place: _Place, deny: _Place) -> Iterator[tuple[int, _Place]]:
        """At the root and at each shared file: the depth in `place`, and the rest of `deny`."""
        yield 0, deny
        depths = {found: count for count, found in enumerate(self.ids(deny), 1)}
        yield from ((at, deny[depths[it] :]) for at, it in enumerate(self.ids(place), 1) if it in depths)

    def is_under(self, place: _Place, deny: _Place, rest: tuple[_Component, ...]) -> bool:
        for at, left in self.remainders(place, deny):
            shared = next((n for n, it in enumerate(zip(place[at:], left)) if not _same(*it)), None)
            if shared is None and len(place) - at >= len(left):
                spellings = {place, self.with_long_names(place)} if rest else {place}
                if any(_progress(rest, names[at + len(left) :])[0] for names in spellings):
                    return True
            # A new name could get an absent deny for its 8.3 alias.
            elif shared is not None and _looks_short(left[shared]):
                first = re.match("[. ]*([0-9A-Za-z]?)", place[at + shared])
                are_absent = not self.entry(place[: at + shared + 1]) and not self.entry(
                    deny[: len(deny) - len(left) + shared + 1]
                )
                if are_absent and first and _keys(left[shared])[0].startswith(first[1].lower()):
                    return True
        return False

    def has_link_under(
        self, file: os.stat_result, denies: list[tuple[_Place, tuple[_Component, ...]]]
    ) -> bool:
        pending = [(deny, len(deny), rest) for deny, rest in denies]
        for count, (place, start, rest) in enumerate(pending):
            is_held, goes_on = _progress(rest, place[start:])
            other = self.entry(place) if is_held or goes_on else None
            if count > _MOST_SEARCHED_NAMES or (is_held and other and _may_be_one_file(file, other)):
                return True
            if other and self.is_dir(place) and place[1:] not in (("proc",), ("sys",)):
                pending += (((*place, name), start, rest) for name in os.listdir(os.path.join(*place)))
        return False

    def holds(self, path: str, readings: list[tuple[str, tuple[_Component, ...]]]) -> bool:
        reached, links = self.resolve(path)
        # On some volumes `file:stream` makes a stream in `file`.
        owner = (*reached[:-1], reached[-1].split(":")[0] or reached[-1])
        file = self.entry(reached) or self.entry(owner)
        if any(not _keys(name)[0] for name in reached[len(self.ids(reached)) :]):
            return True
        self.is_deny = True
        denies = [(place, rest) for start, rest in dict.fromkeys(readings) for place in self.places(start)]
        for deny, rest in denies:
            passed = (link + after if rest else link for link, after in links)
            if any(self.is_under(place, deny, rest) for place in {reached, owner, *passed}):
                return True
        if file is None or file.st_nlink < 2 or stat.S_ISDIR(file.st_mode):
            return False
        return self.has_link_under(file, denies) or self.has_unseen_deny


def _may_be_one_file(a: os.stat_result, b: os.stat_result) -> bool:
    """Linux's SMB client may give each link of a file its own inode number."""
    marks = [(it.st_dev, it.st_nlink, it.st_size, it.st_mtime_ns, it.st_ctime_ns) for it in (a, b)]
    return os.path.samestat(a, b) or marks[0] == marks[1]


def _stale_drivers() -> set[str]:
    if not os.path.exists("/proc/filesystems"):
        return set()
    with open("/proc/filesystems", encoding="ascii") as drivers:
        return {"zfs", "hfsplus", "ntfs"}.intersection(drivers.read().split())


# Tables.


def _read(table: str) -> Iterator[tuple[int, list[int]]]:
    """Reads words of the form FIRST[-LAST]=[NUMBER[+NUMBER...]], in hex."""
    for word in table.split():
        span, numbers = word.split("=")
        ends = [int(end, 16) for end in span.split("-")]
        for code in range(ends[0], ends[-1] + 1):
            yield code, [int(number, 16) for number in numbers.split("+") if number]


_KEYS = """
@KEYS@
"""

_CLASSES = """
@CLASSES@
"""

_KEY_OF = {code: "".join(map(chr, key)) for code, key in _read(_KEYS)}
_CLASS_OF = {chr(code): numbers[0] for code, numbers in _read(_CLASSES)}
_MARKS = re.compile("[" + "".join(_CLASS_OF) + "]{2,}")
_SYLLABLE = re.compile("[\uac00-\ud7a3]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPE = "surrogateescape"
_ESCAPED_BYTES = re.compile("[\udc80-\udcff]+")
_REWRITTEN = re.compile("[\ud800-\udfff\uf001-\uf07f\ufffe\uffff]")
_EVERY_MARK = "".join(_CLASS_OF)
_ANY_DEPTH = _Component("**", ())
# Each pair of characters is a range.
_NAMED_CLASSES = {
    "alnum": "09AZaz",
    "alpha": "AZaz",
    "blank": "\t\t  ",
    "cntrl": "\x01\x1f\x7f\x7f",
    "digit": "09",
    "graph": "!~",
    "lower": "az",
    "print": " ~",
    "punct": "!/:@[`{~",
    "space": "\t\r  ",
    "upper": "AZ",
    "xdigit": "09AFaf",
}
_NAMED = r"\[:(?:" + "|".join(_NAMED_CLASSES) + r"):\]"
_TOKEN = re.compile(
    rf"\[(?:[!^]|(?![!^]))(?:\]|(?!\]))(?:{_NAMED}|\\[^/]|(?!{_NAMED})[^]\\/])*\]|\\[^/]|.", re.DOTALL
)
_MEMBER = re.compile(rf"(?={_NAMED})\[:(\w+):\]|(\\.|.)(?:-(\\.|.))?", re.DOTALL)
