"""Read example tasks and taught tasks: JSON lines, where a damaged line costs only itself."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from agent_toolkit.errors import UnreadableError
from agent_toolkit.records import WARNING, Entry, Examples, Json, Lesson, Problem
from agent_toolkit.system.files import SAVE_AS_UTF8, decode

EXAMPLES_FILE = "routing/examples.jsonl"
TAUGHT_FILE = "routing/taught.jsonl"
MAX_EXAMPLES_BYTES = 64 * 1024 * 1024

_OPENING_CHARS = 600
_UNDECODED = "\ufffd"

Item = TypeVar("Item")


class ExampleLine(NamedTuple):
    number: int
    path: str
    examples: Examples
    digest: str  # Of what the model read; empty on a line that a person wrote.


def opening(body: str) -> str:
    """The part of a body that a model is shown when it writes examples."""
    return " ".join(body.split())[:_OPENING_CHARS]


def examples_digest(entry: Entry, body: str) -> str:
    """Changes when what a model reads of an entry does."""
    text = "\n".join([entry.name, entry.description, opening(body)])
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()[:10]


def parse_examples(data: bytes, name: str) -> tuple[list[ExampleLine], list[Problem]]:
    return _parse_lines(data, name, _example_line)


def parse_taught(data: bytes, name: str) -> tuple[list[Lesson], list[Problem]]:
    return _parse_lines(data, name, _lesson)


def examples_by_path(lines: Iterable[ExampleLine]) -> dict[str, Examples]:
    """Several lines for one path count together."""
    found: dict[str, Examples] = {}
    for line in lines:
        earlier = found.get(line.path)
        if earlier:
            tasks = dict.fromkeys(earlier.tasks + line.examples.tasks)
            words = dict.fromkeys(earlier.words + line.examples.words)
            found[line.path] = Examples(tuple(tasks), tuple(words))
        elif line.examples.tasks or line.examples.words:
            found[line.path] = line.examples
    return found


def _parse_lines(
    data: bytes, name: str, convert: Callable[[int, Json], Item]
) -> tuple[list[Item], list[Problem]]:
    items, problems = [], []
    for number, line in enumerate(decode(data, errors="replace").split("\n"), 1):
        line = line.strip().removeprefix("\ufeff")  # Files that were joined keep their marks.
        if not line:
            continue
        try:
            items.append(convert(number, _object(line)))
        except UnreadableError as error:
            cause = f"{error.cause}, so the line was skipped"
            problems.append(Problem(name, number, WARNING, "examples", cause, error.fix))
    return items, problems


def _object(line: str) -> Json:
    if _UNDECODED in line or "\0" in line:
        raise UnreadableError("not valid UTF-8", SAVE_AS_UTF8)
    fix = "write one JSON object on each line"
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"not valid JSON ({error.msg})", fix) from None
    except (ValueError, RecursionError):
        raise UnreadableError("a value is too large or too deeply nested", fix) from None
    if not isinstance(row, dict):
        raise UnreadableError("not a JSON object", fix)
    return row


def _example_line(number: int, row: Json) -> ExampleLine:
    if "tasks" not in row and "words" not in row:
        raise UnreadableError('"tasks" is missing', "give a list of tasks")
    tasks = tuple(map(_with_plain_spaces, _texts(row, "tasks")))
    examples = Examples(tasks, _texts(row, "words"))
    return ExampleLine(number, _path(_text(row, "path")), examples, str(row.get("digest") or ""))


def _lesson(number: int, row: Json) -> Lesson:
    task = _text(row, "task")
    if "expected" not in row:
        raise UnreadableError('"expected" is missing', "give a path in a list, or [] for none")
    expected = _texts(row, "expected")
    if not expected:
        return Lesson(task, "")
    return Lesson(task, _path(expected[0]))


def _text(row: Json, key: str) -> str:
    value = row.get(key)
    if not isinstance(value, str) or not value.strip():
        raise UnreadableError(f'"{key}" is missing or is not text', "add it")
    return _valid(value)


def _texts(row: Json, key: str) -> tuple[str, ...]:
    values = row.get(key) or []
    if not isinstance(values, list):
        values = [values]
    texts = []
    for value in values:
        if not isinstance(value, str):
            raise UnreadableError(f'"{key}" holds something that is not text', "put it in quotes")
        if value.strip():
            texts.append(_valid(value))
    return tuple(texts)


def _valid(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no encoder takes."""
    return text.strip().encode(errors="replace").decode()


def _with_plain_spaces(text: str) -> str:
    return " ".join(text.split())


def _path(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace("\\", "/").removeprefix("./")
