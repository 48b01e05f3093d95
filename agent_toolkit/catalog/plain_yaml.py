"""YAML as text, lists and mappings, within limits.

Values are built from the parser's events. So `no` and `3.10` stay text, no tag constructs
anything, and nesting and aliases are counted before they can cost time or memory.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from agent_toolkit.errors import UnreadableError

MAX_DEPTH = 20
MAX_EXPANDED_SIZE = 256 * 1024

Value = str | list["Value"] | dict[str, "Value"]

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TOO_DEEP = f"the frontmatter is nested more than {MAX_DEPTH} levels deep", "flatten it"
_NULLS = frozenset(["~", "null", "Null", "NULL"])


class _Anchor(NamedTuple):
    value: Value
    size: int
    height: int


def load(text: str, first_line: int) -> tuple[Value, list[tuple[str, int]]]:
    """Return the value, and each repeated key with its line."""
    builder = _Builder(iter(_LOADER(text).get_event, None), first_line)
    try:
        starts = (event for event in builder.events if type(event) is yaml.DocumentStartEvent)
        roots = [builder.build(next(builder.events), 0) for _ in starts]
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and may notice first.
            raise UnreadableError(*_TOO_DEEP, first_line) from None
        raise
    if len(roots) > 1:
        raise yaml.YAMLError("more than one document")
    if not roots:
        return "", []
    return roots[0], builder.repeated


class _Builder:
    def __init__(self, events: Iterator[Any], first_line: int) -> None:
        self.events = events
        self.first_line = first_line
        self.repeated: list[tuple[str, int]] = []
        self.anchors: dict[str, _Anchor] = {}
        self.size = 0
        self.deepest = 0

    def build(self, event: Any, depth: int) -> Value:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event, depth)
        size_before, height = self.size, 0
        value: Value
        if kind is yaml.ScalarEvent:
            if event.tag and not event.tag.startswith("tag:"):
                raise yaml.YAMLError("text that starts with an exclamation mark")
            value = event.value
            if value in _NULLS and not event.style:
                value = ""
            self.size += len(value) + 1
        else:
            self._descend(event, depth + 1)
            self.size += 1
            if kind is yaml.SequenceStartEvent:
                value = self._list(depth + 1)
            else:
                value = self._mapping(depth + 1)
            height = self.deepest - depth
        if event.anchor:
            self.anchors[event.anchor] = _Anchor(value, self.size - size_before, height)
        return value

    def _list(self, depth: int) -> list[Value]:
        items = []
        while type(event := next(self.events)) is not yaml.SequenceEndEvent:
            items.append(self.build(event, depth))
        return items

    def _mapping(self, depth: int) -> dict[str, Value]:
        fields: dict[str, Value] = {}
        merged: dict[str, Value] = {}
        while type(event := next(self.events)) is not yaml.MappingEndEvent:
            key = self.build(event, depth)
            value = self.build(next(self.events), depth)
            if not isinstance(key, str):
                raise yaml.YAMLError("a key that is not text")
            if key == "<<" and isinstance(value, dict):
                merged.update(value)
                continue
            if key in fields:
                self.repeated.append((key, self._line(event)))
            fields[key] = value
        return merged | fields

    def _alias(self, event: Any, depth: int) -> Value:
        if event.anchor not in self.anchors:
            raise yaml.YAMLError("text that starts with an asterisk")
        value, size, height = self.anchors[event.anchor]
        self._descend(event, depth + height)
        self.size += size
        if self.size > MAX_EXPANDED_SIZE:
            cause = "the frontmatter's aliases expand past 256 KiB"
            raise UnreadableError(cause, "write the values out", self._line(event))
        return value

    def _descend(self, event: Any, depth: int) -> None:
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise UnreadableError(*_TOO_DEEP, self._line(event))

    def _line(self, event: Any) -> int:
        return self.first_line + int(event.start_mark.line)
