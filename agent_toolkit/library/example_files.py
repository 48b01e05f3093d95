"""Rewrite the files of examples and of taught tasks. A line that is not ours to change stays."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agent_toolkit.catalog.examples import EXAMPLES_FILE, TAUGHT_FILE, parse_examples
from agent_toolkit.catalog.layout import printable
from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.errors import ToolkitError
from agent_toolkit.library.locks import lock
from agent_toolkit.records import Json
from agent_toolkit.system.files import StatSignature, read_text, replace_files, stat_signature
from agent_toolkit.system.user import data_folder


class Line(NamedTuple):
    text: str
    row: Json  # Empty if the line is damaged.
    path: str = ""  # Of the entry that a sound line of examples is for.

    @classmethod
    def of(cls, row: Json) -> "Line":
        return cls.parse(json.dumps(row, ensure_ascii=False))

    @classmethod
    def parse(cls, text: str) -> "Line":
        try:
            row = json.loads(text.strip().removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            return cls(text, {})
        if not isinstance(row, dict):
            return cls(text, {})
        for line in parse_examples(text.encode(errors="replace"), "")[0]:
            return cls(text, row, line.path)
        return cls(text, row)


class LinesFile:
    def __init__(self, path: str, new_mode: int) -> None:
        self.path = path
        self._new_mode = new_mode
        self._lines: list[Line] = []
        self._signature: StatSignature = None

    def read(self) -> list[Line]:
        signature = stat_signature(self.path)
        if signature is None:
            return []
        if signature != self._signature:  # `enrich` comes back after every batch.
            texts = read_text(self.path).split("\n")
            self._lines = [Line.parse(text) for text in texts if text.strip()]
            self._signature = signature
        return list(self._lines)

    @contextmanager
    def editing(self) -> Iterator[list[Line]]:
        """The lines, which are written back if they were changed."""
        with lock("examples"):
            lines = self.read()
            original = list(lines)
            yield lines
            if lines != original:
                text = "".join(f"{line.text}\n" for line in lines)
                replace_files({self.path: text.encode(errors="replace")}, self._new_mode)
                self._lines, self._signature = lines, stat_signature(self.path)


def examples_file(origin: Origin) -> LinesFile:
    return _file_for(origin, EXAMPLES_FILE)


def taught_file(origin: Origin) -> LinesFile:
    return _file_for(origin, TAUGHT_FILE)


def follow_moves(folder: str, moved: dict[str, str]) -> None:
    """Keep the user's examples and taught tasks with entries that moved inside a source."""
    prefix = printable(folder) + "/"
    new_paths = {prefix + old: prefix + new for old, new in moved.items()}
    if not new_paths:
        return
    with _users_file(EXAMPLES_FILE).editing() as lines:
        for at, line in enumerate(lines):
            if path := new_paths.get(line.path):
                lines[at] = Line.of(line.row | {"path": path})
    with _users_file(TAUGHT_FILE).editing() as lines:
        for at, line in enumerate(lines):
            expected = line.row.get("expected")
            if expected and isinstance(expected, list) and str(expected[0]) in new_paths:
                lines[at] = Line.of(line.row | {"expected": [new_paths[expected[0]]]})


def _file_for(origin: Origin, name: str) -> LinesFile:
    if origin.kind != CATALOG:
        return _users_file(name)
    path = os.path.normpath(os.path.join(origin.root, name))
    if os.path.realpath(path) != path:
        raise ToolkitError(f"{name} lies behind a link, and is never written through one")
    return LinesFile(path, 0o666)


def _users_file(name: str) -> LinesFile:
    path = os.path.join(data_folder(), os.path.basename(name))
    return LinesFile(os.path.realpath(path), 0o600)
