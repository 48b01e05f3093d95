"""Bring the search cache up to date with an origin's files."""

import os
import time
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count

from agent_toolkit.cache import store
from agent_toolkit.cache.engine_writer import EngineWriter, Prepared, prepare
from agent_toolkit.cache.snapshot import FORMAT, Manifest, Snapshot
from agent_toolkit.catalog.index_reader import load_entries
from agent_toolkit.catalog.locate import CATALOG, INDEX_ALONE, SEVERAL, Origin
from agent_toolkit.catalog.reader import Reading, read_files
from agent_toolkit.catalog.survey import Survey, empty_survey, survey_folders, survey_working_tree
from agent_toolkit.errors import ToolkitError
from agent_toolkit.library.personal import survey_personal
from agent_toolkit.records import ERROR, NO_CATEGORY, Entry, Lesson, Problem
from agent_toolkit.settings import INDEX_FILE
from agent_toolkit.system.files import StatSignature, changed_since, stat_signature
from agent_toolkit.system.progress import Progress, no_progress

# While INDEX.json vouches for the files, a route looks at only this many paths.
_FEW_WATCHED = 150
_CLOCK_TICK = 10_000_000  # File times lag the clock by up to this many nanoseconds.


def survey_time() -> int:
    return time.time_ns() - _CLOCK_TICK


def refresh(origin: Origin, progress: Progress = no_progress) -> Snapshot:
    started = survey_time()
    if origin.kind == INDEX_ALONE:
        survey = empty_survey()._replace(watched=[origin.root])
    elif origin.kind == CATALOG:
        survey = survey_working_tree(origin.root)
    elif origin.kind == SEVERAL:
        survey = survey_folders(origin.folders)
    else:
        survey = survey_personal(origin)
    update = Update(origin, survey, started, progress)
    return update.publish(_compare_with_index(origin, update.entries))


def _compare_with_index(origin: Origin, entries: list[Entry]) -> str | None:
    """What is wrong with the catalog's INDEX.json: "" if nothing, None if there is none."""
    index = os.path.join(origin.root, INDEX_FILE)
    if origin.kind != CATALOG or not os.path.isfile(index) or os.path.islink(index):
        return None
    try:
        listed = {(entry.path, entry.digest) for entry in load_entries(index)}
    except ToolkitError:
        return "INDEX.json is damaged, so the files were read instead; run `toolkit build-index`"
    if listed == {(entry.path, entry.digest) for entry in entries}:
        return ""
    return "INDEX.json is behind the files, which were read instead; run `toolkit build-index`"


class Update:
    """Reads what changed into a new generation; in memory where the cache cannot be written."""

    def __init__(self, origin: Origin, survey: Survey, started: int, progress: Progress) -> None:
        self._origin, self._survey, self._started = origin, survey, started
        self._progress = progress
        self._draft: str | None = None
        previous = store.Previous(origin)
        try:
            try:
                self._draft = store.draft_generation(origin, previous)
            except FileNotFoundError:  # Another writer has just swept it away.
                previous = store.Previous(None)
                self._draft = store.draft_generation(origin, previous)
            self._index_files(previous)
        except (OSError, ValueError):  # The engine reports a full disk as a ValueError.
            self.abandon()
            self._index_files(store.Previous(None))
        except BaseException:
            self.abandon()
            raise
        self.entries = [reading.entry for reading in self._readings if reading.entry]
        self.problems = problems_of(survey, self._readings)

    def abandon(self) -> None:
        if self._draft:
            store.discard(self._draft)
        self._draft = None

    def publish(self, index_fault: str | None, written: Iterable[str] = ()) -> Snapshot:
        """`written` are the paths that we changed ourselves since the survey."""
        watched = self._survey.watched[: _FEW_WATCHED if index_fault == "" else None]
        order = array("I", [0]) * (max(self._serials.values(), default=0) + 1)
        for place, reading in enumerate(self._readings[: len(self.entries)]):
            order[self._serials[reading.file]] = place
        manifest = Manifest(
            format=FORMAT,
            origin=tuple(self._origin),
            generation="",
            file_stats={},
            order=order.tobytes(),
            settings=tuple(self._survey.settings),
            categories=tuple(sorted({e.category or NO_CATEGORY for e in self.entries})),
            watched=self._signatures(watched, set(written)),
            surveyed_at=self._started,
            with_examples=sum(entry.path in self._survey.examples for entry in self.entries),
            taught=_lessons_by_path(self._survey.taught, self.entries),
            notice=index_fault or _left_out_notice(self.problems),
        )
        readings = store.pack_readings(self._readings, self._serials, self.problems)
        snapshot = Snapshot(self._origin, manifest, self._index, readings)
        with suppress(OSError, ToolkitError):
            if self._draft:
                store.publish(self._draft, manifest, readings)
                self._draft = None
        self.abandon()
        return snapshot

    def _signatures(self, paths: list[str], written: set[str]) -> dict[str, StatSignature]:
        signatures = {path: stat_signature(path) for path in paths}
        for path, known in signatures.items():
            if known and path not in written and changed_since(known, self._started):
                signatures[path] = (0, 0, 0)  # It changed while we read, so look again next time.
        return signatures

    def _index_files(self, previous: store.Previous) -> None:
        writer = EngineWriter(self._draft)
        unused = count(max(previous.serials.values(), default=0) + 1)
        readings, serials = [], {}
        for reading, prepared in self._read(previous.readings):
            readings.append(reading)
            if prepared:
                serials[reading.file] = next(unused)
                writer.add(serials[reading.file], prepared)
            elif reading.entry:
                serials[reading.file] = previous.serials[reading.file]
        for serial in set(previous.serials.values()) - set(serials.values()):
            writer.remove(serial)
        self._index = writer.finish()
        self._readings, self._serials = in_tie_order(readings), serials

    def _read(self, known: dict[str, Reading]) -> Iterator[tuple[Reading, Prepared | None]]:
        if self._origin.kind == INDEX_ALONE:
            for entry in load_entries(self._origin.root):
                yield Reading(entry.path, (), entry, ()), prepare(entry, "", "")
            return
        tree, places = self._survey.tree, self._survey.places
        unread = len(places.keys() - known.keys())
        yield from self._progress(
            read_files(tree, places, known, prepare, self._survey.examples),
            unread,
            "Reading skills",
        )


def _lessons_by_path(
    lessons: tuple[Lesson, ...], entries: list[Entry]
) -> tuple[tuple[str, str], ...]:
    """A person may have written an id or a namespace where `teach` writes a path."""
    if not lessons:
        return ()
    paths = {}
    for entry in reversed(entries):
        paths[entry.id] = paths[entry.namespace or entry.id] = entry.path
    return tuple((lesson.task, paths.get(lesson.path, lesson.path)) for lesson in lessons)


def in_tie_order(readings: Iterable[Reading]) -> list[Reading]:
    """Files that were left out come last."""
    return sorted(
        readings, key=lambda r: (0, r.entry.tie_order) if r.entry else (1, (True, r.file))
    )


def problems_of(survey: Survey, readings: list[Reading]) -> list[Problem]:
    return sorted([*survey.problems, *(p for reading in readings for p in reading.problems)])


def _left_out_notice(problems: list[Problem]) -> str:
    errors = [problem for problem in problems if problem.severity == ERROR]
    if not errors:
        return next((str(problem) for problem in problems if problem.rule == "examples"), "")
    others = f" and {len(errors) - 1} more" if len(errors) > 1 else ""
    return f"{errors[0].path}{others} could not be read; `toolkit lint` says why"
