"""Which entries need examples, and in which languages."""

import os
import re
from typing import NamedTuple

from agent_toolkit.cache.contents import text_of
from agent_toolkit.cache.refresh import survey_of
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.examples import examples_digest, opening
from agent_toolkit.catalog.header import parse
from agent_toolkit.catalog.locate import CATALOG
from agent_toolkit.errors import ToolkitError
from agent_toolkit.generated.checkout import not_checked_out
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
    jobs: list[Job]  # One for all the entries that read alike.
    reused: dict[str, Json]  # New lines by path, for entries that moved or are copies of others.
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


def read_entries(snapshot: Snapshot, entries: list[Entry], progress: Progress) -> list[Job]:
    """Each entry as the job that it would be with no examples."""
    jobs = []
    for entry in progress(entries, len(entries), "Reading skills"):
        body = parse(text_of(snapshot, entry) or "").body
        jobs.append(Job(entry, opening(body), examples_digest(entry, body), (ENGLISH,), {}))
    return jobs


def make_plan(
    snapshot: Snapshot, candidates: list[Job], lines: list[Line], languages: list[str]
) -> Plan:
    by_path: dict[str, Json] = {}
    by_digest: dict[str, list[Json]] = {}
    by_people = set()
    for line in lines:
        if line.path and line.row.get("digest"):
            by_path[line.path] = line.row
            by_digest.setdefault(str(line.row["digest"]), []).append(line.row)
        else:
            by_people.add(line.path)
    shipped = _with_shipped_examples(snapshot) - by_path.keys()

    jobs: dict[str, Job] = {}
    reused = {}
    for job in candidates:
        path = job.entry.path
        if path in by_people or (path in shipped and not languages):
            continue
        row = by_path.get(path, {})
        wanted = list(dict.fromkeys([*_languages_of(row), *languages]))
        is_current = row.get("digest") == job.digest
        if is_current and not _lacking(row, wanted):
            continue
        alike = [each for each in by_digest.get(job.digest, []) if not _lacking(each, wanted)]
        if alike:
            reused[path] = alike[0] | {"path": path}
        elif is_current:
            jobs.setdefault(job.digest, job._replace(languages=_lacking(row, wanted), kept=row))
        else:
            jobs.setdefault(job.digest, job._replace(languages=(ENGLISH, *wanted)))
    gone = set()
    # An entry that was not looked at may have moved, and still need the line of its old path.
    if len(candidates) == len(snapshot.entries):
        gone = _gone(snapshot, set(by_path))
    return Plan(list(jobs.values()), reused, gone)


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


def _languages_of(row: Json) -> list[str]:
    return strings(row.get("languages"))


def _lacking(row: Json, languages: list[str]) -> tuple[str, ...]:
    return tuple(language for language in languages if language not in _languages_of(row))


def _with_shipped_examples(snapshot: Snapshot) -> set[str]:
    """The paths that have examples, which may have come with a source or the default catalog."""
    if snapshot.origin.kind == CATALOG or not snapshot.manifest.with_examples:
        return set()
    return set(survey_of(snapshot.origin).examples)


def _gone(snapshot: Snapshot, paths: set[str]) -> set[str]:
    """A file that is only excluded, unreadable or not checked out for now is not gone."""
    if snapshot.origin.kind != CATALOG:
        return set()  # The user may add a source again, and has no other copy of its examples.
    unlisted = paths - {entry.path for entry in snapshot.entries}
    root = snapshot.origin.root
    missing = {path for path in unlisted if not os.path.lexists(os.path.join(root, path))}
    return missing - not_checked_out(root, missing)
