"""Set one value in JSON with comments, leaving every other character where it is."""

import json
import re
from collections.abc import Sequence
from typing import Any

from agent_toolkit.system.jsonc import blank_comments

Key = str | int  # A member's name, or an item's position; one past the end appends.

_decode = json.JSONDecoder().raw_decode
_FILLER = re.compile(r"[\s,:]*")


def nest(keys: Sequence[Key], value: Any) -> Any:
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def put(text: str, keys: Sequence[Key], value: Any) -> str:
    """`text` must be valid, with an object or a list at each key that it already has."""
    if not blank_comments(text).strip():
        text += "\n{}\n" if text.strip() else "{}\n"
    bare = blank_comments(text)
    start, end = bare.index("{"), len(bare.rstrip())
    for depth, key in enumerate(keys):
        children = _children(bare, start)
        if key not in children:
            label = "" if isinstance(key, int) else f"{json.dumps(key)}: "
            addition = label + _dump(nest(keys[depth + 1 :], value))
            return _insert(text, bare, start, end, addition, has_siblings=bool(children))
        start, end = children[key]
    return text[:start] + _indent(_dump(value), _margin(bare, start)) + text[end:]


def _children(bare: str, start: int) -> dict[Key, tuple[int, int]]:
    """Where each value of the object or list at `start` begins and ends."""
    spans: dict[Key, tuple[int, int]] = {}
    at = _skip(bare, start + 1)
    while bare[at] not in "}]":
        key: Key = len(spans)
        if bare[start] == "{":
            key, at = _decode(bare, at)
            at = _skip(bare, at)
        end = _decode(bare, at)[1]
        spans[key] = at, end
        at = _skip(bare, end)
    return spans


def _insert(text: str, bare: str, start: int, end: int, addition: str, has_siblings: bool) -> str:
    margin = _margin(bare, start)
    last_value = len(bare[: end - 1].rstrip())
    comments = text[last_value : end - 1].rstrip()
    inner = _indent(f"\n{addition}", margin + "  ")
    return f"{text[:last_value]}{',' * has_siblings}{comments}{inner}\n{margin}{text[end - 1 :]}"


def _skip(bare: str, at: int) -> int:
    filler = _FILLER.match(bare, at)
    return filler.end() if filler else at


def _margin(bare: str, at: int) -> str:
    line = bare[bare.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _dump(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def _indent(text: str, margin: str) -> str:
    return text.replace("\n", f"\n{margin}")
