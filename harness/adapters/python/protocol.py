"""Puts a deny list behind respell's gate protocol."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable

# Says whether one deny holds a path, given the path and the deny.
Holds = Callable[[str, str], bool]


def serve(name: str, is_denied: Holds, is_matched: Holds | None = None) -> None:
    """Answers until the input ends. With `is_matched`, the gate is given patterns too."""
    denies: list[str] = []
    holds = is_denied
    for line in sys.stdin.buffer:
        request = json.loads(line)
        answer: object
        if request["op"] == "hello":
            takes = {"accesses": ["read", "write"], "allows": False, "patterns": is_matched is not None}
            answer = {"name": name, "lexical": True, **takes}
        elif request["op"] == "grant":
            denies = [deny for layer in request["layers"] for deny in layer["fs"]["deny"]]
            holds = is_matched if is_matched and request.get("patterns") else is_denied
            answer = {"ok": True}
        else:
            refused = any(holds(request["path"], deny) for deny in denies)
            answer = {"verdict": "deny" if refused else "allow"}
        print(json.dumps(answer), flush=True)
