"""Files of tasks: JSON lines, and the prompts that authors keep beside their skills."""

import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple
from unicodedata import normalize

from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.errors import ToolkitError
from agent_toolkit.library.lessons import task_key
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
    is_taught: bool = False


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
    kind = normalize("NFKC", str(row.get("kind") or "")).lower().strip(" .")  # However typed.
    return Case(row["task"], _names(row, "expected"), _names(row, "not_expected"), kind, source)


def _names(row: Json, key: str) -> tuple[str, ...]:
    value = row.get(key) or []
    if strings(value) not in (value, [value]):
        raise ToolkitError(f'"{key}" must be a list of paths or ids')
    return tuple(strings(value))


def own_cases(snapshot: Snapshot) -> list[Case]:
    """What the user has taught, and the prompts in each skill's `evals` folder."""
    latest = {task_key(lesson.task): lesson for lesson in snapshot.taught}
    cases = []
    for lesson in latest.values():
        expected = tuple(filter(None, [lesson.path]))
        cases.append(Case(lesson.task, expected, kind="taught", source="taught", is_taught=True))
    for entry in snapshot.entries:
        if entry.kind == SKILL:
            for path in _prompt_files(snapshot.file_of(entry.path)):
                cases += _prompts(entry, path)
    if not cases:
        raise ToolkitError(
            "nothing is taught, and no skill has prompts in an evals/ folder; name a task file"
        )
    return cases


def _prompt_files(skill_file: str) -> Iterator[str]:
    skill_folder = os.path.dirname(skill_file)
    folder = os.path.join(skill_folder, "evals")
    if not skill_file or not os.path.isdir(folder):
        return
    for name in sorted(os.listdir(folder)):
        path = os.path.realpath(os.path.join(folder, name))
        is_small = os.path.isfile(path) and os.path.getsize(path) <= _MAX_PROMPT_FILE_BYTES
        if name.endswith(".json") and is_small and is_inside(path, skill_folder):
            yield path


def _prompts(entry: Entry, path: str) -> Iterator[Case]:
    for row in _rows(path):
        task = row.get("prompt") or row.get("query")
        if not isinstance(task, str) or not task.strip():
            continue
        if not row.get("should_trigger", True):
            yield Case(task, (), (entry.path,), "near-miss", path)
        elif "query" in row:
            yield Case(task, (entry.path,), (), "trigger", path)
        else:
            yield Case(task, (entry.path,), (), "eval", path)


def _rows(path: str) -> Iterator[Json]:
    """The objects in a file that is a list, or an object of lists."""
    try:
        document: Any = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise ToolkitError(f"{path}:{getattr(error, 'lineno', 1)}: not valid JSON") from None
    lists = [document]
    if isinstance(document, dict):
        lists = list(document.values())
    for rows in lists:
        if isinstance(rows, list):
            yield from (row for row in rows if isinstance(row, dict))
