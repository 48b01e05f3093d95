"""Files of tasks: JSON lines, and the prompts that authors keep beside their skills."""

import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple
from unicodedata import normalize

from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import SKILL, Entry, Json
from agent_toolkit.system.files import is_inside, read_text
from agent_toolkit.system.jsonc import strings

_MAX_PROMPT_FILE_BYTES = 2 * 1024 * 1024


class Case(NamedTuple):
    """With nothing under `expected` or `not_expected`, silence is the right answer."""

    task: str
    expected: tuple[str, ...]
    not_expected: tuple[str, ...] = ()
    kind: str = ""
    source: str = ""  # File and line.


def parse_task_line(line: str) -> Json:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ToolkitError(f"not valid JSON: {getattr(error, 'msg', 'too large')}") from None
    if not isinstance(row, dict) or not isinstance(row.get("task"), str):
        raise ToolkitError('expected an object with a "task" that is text, one on each line')
    if not row["task"].strip():
        raise ToolkitError("the task is empty")
    return row


def parse_cases(text: str, name: str) -> list[Case]:
    cases = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                cases.append(_case(parse_task_line(line), f"{name}:{number}"))
            except ToolkitError as error:
                raise ToolkitError(f"{name}:{number}: {error}") from None
    if not cases:
        raise ToolkitError(f'{name} holds no tasks; a line is {{"task": "…", "expected": ["id"]}}')
    return cases


def _case(row: Json, source: str) -> Case:
    if "expected" not in row and "not_expected" not in row:
        raise ToolkitError('"expected" is missing; give paths or ids, or [] for silence')
    expected, not_expected = (_names(row, key) for key in ("expected", "not_expected"))
    kind = normalize("NFKC", str(row.get("kind") or "")).lower().strip(" .")  # However typed.
    return Case(row["task"], expected, not_expected, kind, source)


def _names(row: Json, key: str) -> tuple[str, ...]:
    value = row.get(key) or []
    if strings(value) not in (value, [value]):
        raise ToolkitError(f'"{key}" must be a list of paths or ids')
    return tuple(strings(value))


def authors_cases(snapshot: Snapshot) -> list[Case]:
    """The prompts in the JSON files of each skill's `evals` folder."""
    cases: list[Case] = []
    for entry in snapshot.entries:
        file = snapshot.file_of(entry.path) if entry.kind == SKILL else ""
        folder = os.path.join(os.path.dirname(file), "evals")
        for name in sorted(os.listdir(folder)) if file and os.path.isdir(folder) else ():
            path = os.path.realpath(os.path.join(folder, name))
            is_small = os.path.isfile(path) and os.path.getsize(path) <= _MAX_PROMPT_FILE_BYTES
            if name.endswith(".json") and is_small and is_inside(path, os.path.dirname(file)):
                cases += _prompts(entry, path)
    if not cases:
        raise ToolkitError("no skill has prompts in an evals/ folder; name a task file instead")
    return cases


def _prompts(entry: Entry, path: str) -> Iterator[Case]:
    try:
        document: Any = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise ToolkitError(f"{path}:{getattr(error, 'lineno', 1)}: not valid JSON") from None
    lists = document.values() if isinstance(document, dict) else [document]
    for row in (row for rows in lists if isinstance(rows, list) for row in rows):
        task = (row.get("prompt") or row.get("query")) if isinstance(row, dict) else None
        if isinstance(task, str) and task.strip():
            if row.get("should_trigger", True):
                yield Case(task, (entry.path,), (), "trigger" if "query" in row else "eval", path)
            else:
                yield Case(task, (), (entry.path,), "near-miss", path)
