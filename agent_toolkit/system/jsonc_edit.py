"""Edit JSON with comments, leaving every other character where it is.

The text must be valid, and `keys` must lead to a value that is there.
"""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from agent_toolkit.system.jsonc import blank_comments

Key = str | int  # A member's name, or an item's position.

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\[\]]|[^\s,:{}\[\]"]+')
_DEFAULT_INDENT = "  "


class _Child(NamedTuple):
    key: Key
    start: int  # Of its name, if it has one.
    value_start: int
    end: int


def add(text: str, keys: Sequence[Key], members: dict[str, Any] | list[Any]) -> str:
    """Append members to the object, or items to the list, at `keys`."""
    text = _with_root(text)
    bare = blank_comments(text)
    container = _find(bare, keys)
    children = _children(bare, container.value_start)
    closing = container.end - 1
    last = len(bare[:closing].rstrip())  # Past the last value, its comma, or the opening bracket.
    comma_before, comma_after = "", ""
    if bare[last - 1] == ",":
        comma_after = ","
    elif children:
        comma_before = ","

    if children and "\n" not in text[container.value_start : closing]:
        addition = json.dumps(members, ensure_ascii=False)[1:-1]
        return f"{text[:last]}{comma_before} {addition}{comma_after}{text[last:]}"

    indent = _indent_of(bare)
    margin = _margin(bare, container.value_start)
    inner_margin = margin + indent
    if children and "\n" in bare[container.value_start : children[0].start]:
        inner_margin = _margin(bare, children[0].start)
    addition = ""
    for line in json.dumps(members, indent=indent, ensure_ascii=False).split("\n")[1:-1]:
        addition += f"\n{inner_margin}{line.removeprefix(indent)}"
    comments = text[last:closing].rstrip()
    space = text[last + len(comments) : closing]
    if not children and "\n" not in space:
        space = f"\n{margin}"
    return f"{text[:last]}{comma_before}{comments}{addition}{comma_after}{space}{text[closing:]}"


def replace(text: str, keys: Sequence[Key], value: Any) -> str:
    old = _find(blank_comments(text), keys)
    return text[: old.value_start] + json.dumps(value, ensure_ascii=False) + text[old.end :]


def remove(text: str, keys: Sequence[Key], unwanted: Collection[Key]) -> str:
    """Take members or items out of the container at `keys`. Comments beside them stay."""
    bare = blank_comments(text)
    container = _find(bare, keys)
    children = _children(bare, container.value_start)
    closing = container.end - 1
    limits = [child.start for child in children[1:]] + [closing]
    commented = bare != text
    cuts = []
    last_comma = -1
    for child, limit in zip(children, limits, strict=True):
        comma = bare.find(",", child.end, limit)
        if child.key not in unwanted:
            last_comma = comma
            continue
        if comma < 0:
            cuts.append((_start_of_cut(text, child.start, child.end, commented), child.end))
            if last_comma >= 0:
                cuts.append((last_comma, last_comma + 1))
        elif comma == child.end:
            cuts.append((_start_of_cut(text, child.start, comma + 1, commented), comma + 1))
        else:
            cuts += [(child.start, child.end), (comma, comma + 1)]

    inside, position = "", container.value_start + 1
    for start, end in sorted(cuts):
        inside += text[position:start]
        position = end
    inside += text[position:closing]
    if inside.isspace():
        inside = ""
    return text[: container.value_start + 1] + inside + text[closing:]


def has_comments(text: str, keys: Sequence[Key]) -> bool:
    bare = blank_comments(text)
    if not keys:
        return bare != text
    found = _find(bare, keys)
    return bare[found.start : found.end] != text[found.start : found.end]


def _with_root(text: str) -> str:
    if not text.strip():
        return "{}\n"
    if not blank_comments(text).strip():
        return text + "\n{}\n"
    return text


def _find(bare: str, keys: Sequence[Key]) -> _Child:
    start = bare.index("{")
    found = _Child("", start, start, len(bare.rstrip()))
    for key in keys:
        # Of two members with one name, the later counts.
        found = {child.key: child for child in _children(bare, found.value_start)}[key]
    return found


def _children(bare: str, opening: int) -> list[_Child]:
    children: list[_Child] = []
    is_object = bare[opening] == "{"
    name = None
    depth = value_start = 0
    for token in _TOKEN.finditer(bare, opening + 1):
        if depth == 0:
            if token[0] in ("}", "]"):
                break
            if is_object and not name:
                name = token
                continue
            value_start = token.start()
        if token[0] in ("{", "["):
            depth += 1
        elif token[0] in ("}", "]"):
            depth -= 1
        if depth > 0:
            continue
        if name:
            children.append(_Child(json.loads(name[0]), name.start(), value_start, token.end()))
        else:
            children.append(_Child(len(children), value_start, value_start, token.end()))
        name = None
    return children


def _start_of_cut(text: str, start: int, end: int, commented: bool) -> int:
    """The space before a child goes with it, unless a comment could then swallow what follows."""
    space = start
    while text[space - 1].isspace():
        space -= 1
    if commented and "\n" in text[space:start] and text[end] not in "\r\n":
        return start
    return space


def _indent_of(bare: str) -> str:
    first = re.search(r'\n([ \t]+)"', bare)
    if first:
        return first[1]
    return _DEFAULT_INDENT


def _margin(bare: str, at: int) -> str:
    line = bare[bare.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]
