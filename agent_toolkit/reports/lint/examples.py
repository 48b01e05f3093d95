"""Examples and taught tasks that no longer fit the entries."""

import os
from collections.abc import Iterator, Mapping

from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.examples import (
    EXAMPLES_FILE,
    MAX_EXAMPLES_BYTES,
    TAUGHT_FILE,
    parse_examples,
)
from agent_toolkit.catalog.trees import read_limited
from agent_toolkit.errors import UnreadableError
from agent_toolkit.generated.checkout import not_checked_out
from agent_toolkit.records import WARNING, Problem
from agent_toolkit.reports.lint.facts import Facts
from agent_toolkit.system.files import decode, is_inside
from agent_toolkit.system.user import data_folder

_RULE = "stale-examples"


def stale_examples(snapshot: Snapshot, facts: Mapping[str, Facts]) -> Iterator[Problem]:
    base = snapshot.origin.base
    name, data = _read(base, EXAMPLES_FILE)
    lines, _ = parse_examples(data, name)
    named = {line.path for line in lines} | {lesson.path for lesson in snapshot.taught}
    gone = _gone(base, named - facts.keys() - {""})
    for line in lines:
        fix = "run `toolkit enrich`"
        if line.path in gone:
            if not line.digest:
                fix = "mend the path, or delete the line"
            yield Problem(name, line.number, WARNING, _RULE, f"{line.path} is gone", fix)
        elif line.digest and line.path in facts and line.digest != facts[line.path].examples_digest:
            cause = f"{line.path} has changed since its examples were written"
            yield Problem(name, line.number, WARNING, _RULE, cause, fix)
    name, data = _read(base, TAUGHT_FILE)
    text = decode(data, errors="replace")
    for lesson in snapshot.taught:
        if lesson.path in gone and lesson.path in text:
            number = text.count("\n", 0, text.find(lesson.path)) + 1
            cause = f"a task was taught for {lesson.path}, which is gone"
            yield Problem(name, number, WARNING, _RULE, cause, "teach it again, or delete the line")


def _gone(base: str, unlisted: set[str]) -> set[str]:
    if base:
        return unlisted - not_checked_out(base, unlisted)
    # The user's own files also hold what belongs to other projects.
    return {path for path in unlisted if not os.path.exists(path)}


def _read(base: str, name: str) -> tuple[str, bytes]:
    """A catalog's file, or else the user's. Reading the catalog has reported what is unreadable."""
    if not base:
        name = os.path.join(data_folder(), os.path.basename(name))
    file = os.path.realpath(os.path.join(base, name))
    if not os.path.isfile(file) or (base and not is_inside(file, base)):
        return name, b""
    try:
        return name, read_limited(file, MAX_EXAMPLES_BYTES)
    except UnreadableError:
        return name, b""
