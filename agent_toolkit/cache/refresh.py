"""Bring the search cache up to date with an origin's files."""

import os
from array import array
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

import tantivy

from agent_toolkit.cache import store
from agent_toolkit.cache.engine_writer import EngineWriter, Prepared, prepare
from agent_toolkit.cache.snapshot import (
    FORMAT,
    READINGS,
    WATCHED,
    Manifest,
    Snapshot,
    Stored,
    may_be_damage,
)
from agent_toolkit.catalog.index_reader import listed_digests, load_entries
from agent_toolkit.catalog.locate import CATALOG, INDEX_ALONE, SEVERAL, Origin
from agent_toolkit.catalog.reader import Reading, entries_of, problems_of, read_files
from agent_toolkit.catalog.survey import Survey, empty_survey, survey_folders, survey_working_tree
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import ERROR, NO_CATEGORY, Entry, Lesson, Problem
from agent_toolkit.settings import INDEX_FILE
from agent_toolkit.system.files import StatSignature, changed_since, settled_time
from agent_toolkit.system.parallel import InThread
from agent_toolkit.system.progress import Progress, no_progress

# An edit counts at once up to this many entries, or where no more paths than this are watched.
_SMALL_CATALOG, _FEW_PATHS = 2000, 4000
_NEVER_DEFERRED = 1000  # The first watched paths, which are the most telling.
_MATCHES_NO_FILE = (0, 0, 0)


def refresh(origin: Origin, progress: Progress = no_progress) -> Snapshot:
    started = settled_time()
    update = Update(origin, survey_of(origin), started, progress)
    return update.publish(_compare_with_index(origin, update.entries))


def survey_of(origin: Origin) -> Survey:
    if origin.kind == INDEX_ALONE:
        return empty_survey()._replace(watched=[origin.root])
    if origin.kind == CATALOG:
        return survey_working_tree(origin.root)
    if origin.kind == SEVERAL:
        return survey_folders(origin.folders)
    from agent_toolkit.library.personal import survey_personal  # Brings in every agent's module.

    return survey_personal(origin)


def _compare_with_index(origin: Origin, entries: list[Entry]) -> str:
    """What is wrong with the catalog's INDEX.json, if it has one."""
    index = os.path.join(origin.root, INDEX_FILE)
    if origin.kind != CATALOG or not os.path.isfile(index) or os.path.islink(index):
        return ""
    with open(index, "rb") as file:
        listed = listed_digests(file.read())
    if listed is None:
        return "INDEX.json is damaged, so the files were read instead; run `toolkit build-index`"
    if listed == {entry.path: entry.digest for entry in entries}:
        return ""
    return "INDEX.json is behind the files, which were read instead; run `toolkit build-index`"


class _Attempt(NamedTuple):
    previous: store.Previous
    is_on_disk: bool = True


class Update:
    """Reads what changed into a new generation; in memory where the cache cannot be written."""

    def __init__(self, origin: Origin, survey: Survey, started: int, progress: Progress) -> None:
        self._origin, self._survey, self._started = origin, survey, started
        self._progress = progress
        self._draft: str | None = None
        self._commit: InThread[tantivy.Index] | None = None  # Runs while the caller goes on.
        self._attempts = [_Attempt(store.Previous()), _Attempt(store.Previous(), is_on_disk=False)]
        previous = store.Previous(origin)
        if previous.generation:  # It may yet prove damaged, or be swept away by another writer.
            self._attempts.insert(0, _Attempt(previous))
        self._start()

    def abandon(self) -> None:
        if self._commit:
            self._commit.join()
        if self._draft:
            store.discard(self._draft)
        self._draft = self._commit = None

    def publish(self, index_fault: str = "", written: Collection[str] = ()) -> Snapshot:
        """`written` are the paths that we changed ourselves since the survey."""
        watched, deferred_at = self._watched(written)
        index = self._finish()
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
            categories=tuple(sorted({entry.category or NO_CATEGORY for entry in self.entries})),
            deferred_at=deferred_at,
            surveyed_at=self._started,
            with_examples=sum(entry.path in self._survey.examples for entry in self.entries),
            taught=_lessons_by_path(self._survey.taught, self.entries),
            notice=index_fault or _notice(self.problems),
            bad_rule=_first_of("rules", self.problems),
        )
        readings = store.pack_readings(self._readings, self._serials, self.problems)
        if self._draft:
            with suppress(OSError, ToolkitError):
                contents = {READINGS: readings, WATCHED: watched}
                manifest = store.publish(self._draft, manifest, contents, self._previous)
                self._draft = None
        snapshot = Snapshot(Stored(self._origin, manifest, readings, watched), index)
        self.abandon()
        return snapshot

    def _watched(self, written: Collection[str]) -> tuple[bytes, int]:
        """The watched paths with their signatures, and where those that can wait start."""
        paths = list(dict.fromkeys(self._survey.watched))
        if len(self.entries) <= _SMALL_CATALOG or len(paths) <= _FEW_PATHS:
            return store.pack_watched(self._signatures(paths, written)), 0
        first = store.pack_watched(self._signatures(paths[:_NEVER_DEFERRED], written))
        deferred = store.pack_watched(self._signatures(paths[_NEVER_DEFERRED:], written))
        return first + deferred, len(first)

    def _signatures(self, paths: list[str], written: Collection[str]) -> dict[str, StatSignature]:
        signatures = {}
        for path in paths:
            signature = self._survey.tree.signature(path)
            if signature and path not in written and changed_since(signature, self._started):
                signature = _MATCHES_NO_FILE  # It changed while we read, so look again next time.
            signatures[path] = signature
        return signatures

    def _start(self) -> None:
        while True:
            attempt = self._attempts.pop(0)
            try:
                if attempt.is_on_disk:
                    self._draft = store.draft_generation(self._origin, attempt.previous)
                self._index_files(attempt.previous)
                return
            except BaseException as error:
                self._give_up_attempt(error)

    def _finish(self) -> tantivy.Index:
        while True:
            assert self._commit
            try:
                return self._commit.result()
            except BaseException as error:
                self._give_up_attempt(error)
            self._start()

    def _give_up_attempt(self, error: BaseException) -> None:
        """A full disk shows as an OSError, or as the engine's ValueError."""
        self.abandon()
        if not self._attempts or not may_be_damage(error):
            raise error

    def _index_files(self, previous: store.Previous) -> None:
        writer = None  # Its threads start only after the workers have been forked.
        next_serial = max(previous.serials.values(), default=0) + 1
        readings, serials = [], {}
        for reading, prepared in self._read(previous.readings):
            readings.append(reading)
            if prepared:
                writer = writer or EngineWriter(self._draft)
                writer.add(next_serial, prepared)
                serials[reading.file] = next_serial
                next_serial += 1
            elif reading.entry:
                serials[reading.file] = previous.serials[reading.file]
        removed = set(previous.serials.values()) - set(serials.values())
        if writer or removed or not previous.generation:
            writer = writer or EngineWriter(self._draft)
            for serial in removed:
                writer.remove(serial)
            self._commit = InThread(writer.finish)
        else:
            self._commit = InThread(lambda: tantivy.Index.open(str(self._draft)))
        self._readings = sorted(readings, key=_tie_order)
        self._serials, self._previous = serials, previous
        self.entries = entries_of(self._readings)
        self.problems = sorted(self._survey.problems + problems_of(self._readings))

    def _read(self, known: dict[str, Reading]) -> Iterator[tuple[Reading, Prepared | None]]:
        if self._origin.kind == INDEX_ALONE:
            for entry in load_entries(self._origin.root):
                yield Reading(entry, (), entry.path), prepare(entry, "", "")
            return
        survey = self._survey
        yield from read_files(
            survey.tree, survey.places, known, prepare, survey.examples, self._progress
        )


def _tie_order(reading: Reading) -> tuple[bool, bool, str]:
    """Files that were left out come last."""
    if reading.entry:
        return False, *reading.entry.tie_order
    return True, True, reading.file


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


def _notice(problems: list[Problem]) -> str:
    if bad_rule := _first_of("rules", problems):
        return bad_rule
    errors = [problem for problem in problems if problem.severity == ERROR]
    if not errors:
        return _first_of("examples", problems)
    unread = errors[0].path
    if len(errors) > 1:
        unread += f" and {len(errors) - 1} more"
    return f"{unread} could not be read; `toolkit lint` says why"


def _first_of(rule: str, problems: list[Problem]) -> str:
    for problem in problems:
        if problem.rule == rule:
            return f"{problem.path}:{problem.line}: {problem.cause}; {problem.fix}"
    return ""
