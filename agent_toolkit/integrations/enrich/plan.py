"""Which entries need examples, and in which languages."""

import os
import re
from typing import NamedTuple

from agent_toolkit.cache.contents import text_of
from agent_toolkit.cache.refresh import survey_of
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.examples import examples_digest, opening
from agent_toolkit.catalog.header import parse
from agent_toolkit.errors import ToolkitError
from agent_toolkit.library.example_files import Line
from agent_toolkit.records import Entry, Json
from agent_toolkit.system.jsonc import strings
from agent_toolkit.system.progress import Progress

ENGLISH = "english"


class Job(NamedTuple):
    entry: Entry
    opening: str
    digest: str
    languages: tuple[str, ...]  # To be written now.
    kept: Json  # The entry's line, if it is current and only lacks a language.


class Plan(NamedTuple):
    jobs: list[Job]
    moved: dict[str, str]  # Old paths by new ones, for entries whose examples still hold.
    gone: set[str]  # Paths whose lines are to be dropped.


def parse_languages(typed: list[str]) -> list[str]:
    """The languages beside English."""
    languages = []
    for language in ",".join(typed).lower().split(","):
        language = language.strip()
        if language in ("", "en", ENGLISH) or language in languages:
            continue
        if len(language) > 40 or re.search(r"[\n\"@$]", language):
            raise ToolkitError("--language takes a language's name or code, such as German or de")
        languages.append(language)
    return languages


def make_plan(
    snapshot: Snapshot,
    entries: list[Entry],
    lines: list[Line],
    languages: list[str],
    progress: Progress,
) -> Plan:
    ours: dict[str, Json] = {}
    by_people = set()
    for line in lines:
        if line.path and line.row.get("digest"):
            ours[line.path] = line.row
        elif line.path:
            by_people.add(line.path)
    gone = _gone(snapshot, set(ours))
    orphans = {str(ours[path]["digest"]): path for path in sorted(gone)}
    shipped = survey_of(snapshot.origin).examples

    jobs, moved = [], {}
    for entry in progress(entries, len(entries), "Reading skills"):
        if entry.path in by_people:
            continue
        body = parse(text_of(snapshot, entry) or "").body
        digest = examples_digest(entry, body)
        row = ours.get(entry.path, {})
        if not row and digest in orphans:
            moved[entry.path] = orphans.pop(digest)
            row = ours[moved[entry.path]]
        has = strings(row.get("languages"))
        lacks = [language for language in languages if language not in has]
        if row.get("digest") == digest:
            if lacks:
                jobs.append(Job(entry, opening(body), digest, tuple(lacks), row))
        elif row or lacks or entry.path not in shipped:
            jobs.append(Job(entry, opening(body), digest, (ENGLISH, *has, *lacks), {}))
    if not snapshot.origin.base:
        gone = set()  # The user may add a source again, and has no other copy of its examples.
    return Plan(jobs, moved, gone - set(moved.values()))


def batches(jobs: list[Job], size: int) -> list[list[Job]]:
    """The jobs of a batch share their languages."""
    by_languages: dict[tuple[str, ...], list[Job]] = {}
    for job in jobs:
        by_languages.setdefault(job.languages, []).append(job)
    found = []
    for languages, alike in by_languages.items():
        step = max(size // len(languages), 1)  # Keeps a reply's length about the same.
        for start in range(0, len(alike), step):
            found.append(alike[start : start + step])
    return found


def _gone(snapshot: Snapshot, paths: set[str]) -> set[str]:
    """A file that is only excluded or unreadable for now is not gone."""
    unlisted = paths - {entry.path for entry in snapshot.entries}
    base = snapshot.origin.base
    return {path for path in unlisted if not os.path.lexists(os.path.join(base, path))}
