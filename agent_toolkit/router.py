"""Routing over an origin whose files may change at any time."""

import os
from _thread import RLock  # `threading` is slow to import.
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from agent_toolkit.cache.freshness import FileCheck, ForkedFileCheck
from agent_toolkit.cache.lookup import one_entry
from agent_toolkit.cache.snapshot import (
    Snapshot,
    find_stored,
    may_be_damage,
    open_cached,
    open_stored,
)
from agent_toolkit.catalog.locate import CATALOG, PERSONAL, Origin
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.deciding.options import Options, checked_task
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Entry
from agent_toolkit.system.progress import Progress, no_progress

if TYPE_CHECKING:  # The scorer is imported while a child process compares the files.
    from agent_toolkit.deciding.decider import Decider
    from agent_toolkit.deciding.rules import Ranking

Predicate = Callable[[str], str | None]
Result = TypeVar("Result")

_MOST_DECIDERS = 8


class Router:
    """Thread-safe. It keeps one snapshot open, and replaces it when the files have changed."""

    def __init__(
        self, origin: Origin, progress: Progress = no_progress, forks: bool = False
    ) -> None:
        """`forks` is for a process that routes once and ends: see `ForkedFileCheck`."""
        self.origin = origin
        self._progress = progress
        self._forks = forks and hasattr(os, "fork")
        self._snapshot: Snapshot | None = None
        self._deciders: dict[Options, Decider] = {}
        self._owes_thorough_check = True
        self._lock = RLock()

    def snapshot(self) -> Snapshot:
        """The snapshot of the files as they are now. Raises if there is nothing to route to."""
        return self._healing(self._current)

    def reread(self) -> Snapshot:
        from agent_toolkit.cache.refresh import refresh  # Brings in all that reads a catalog.

        return refresh(self.origin, self._progress)

    def route(
        self, task: str, options: Options, predicate: Predicate | None = None, look: bool = True
    ) -> Decision:
        """Without `look`, the snapshot that is open is trusted, as in the midst of a batch."""
        task = checked_task(task)
        predicted = None
        if predicate:
            predicted = predicate(task)
        return self._healing(lambda: self._route(task, options, predicted, look))

    def prepare(self, options: Options) -> None:
        """Open all that a route with these options needs, and raise what it would."""
        with self._lock:
            self.snapshot()
            self._healing(lambda: self._decider(options))

    def find(self, name: str) -> tuple[Snapshot, Entry]:
        """The one entry with this id, namespace or path, as its file is now."""

        def look_up() -> tuple[Snapshot, Entry]:
            snapshot = self._current()
            return snapshot, one_entry(snapshot, name)

        return self._healing(look_up)

    def file_of(self, path: str) -> str:
        return self.opened().file_of(path)

    @property
    def notice(self) -> str:
        """What the user should hear about the snapshot in use, if anything."""
        return self.opened().manifest.notice

    def _healing(self, action: Callable[[], Result]) -> Result:
        """After an error that a damaged cache could explain, rebuild it and try once more."""
        try:
            return action()
        except BaseException as error:
            if not may_be_damage(error):
                raise
        from agent_toolkit.cache.store import forget

        with self._lock:
            forget(self.origin)
            self._adopt(self.reread())
        return action()

    def _route(self, task: str, options: Options, predicted: str | None, look: bool) -> Decision:
        with self._lock:
            decider, ranking = self._rank(task, options, look)
        if predicted is None:
            predicted = decider.ask_rules(task)
        decision = decider.decide(task, ranking, predicted)
        # A predicate or a model can name an entry that the ranking did not show.
        if decision.choice and _is_gone(decider.snapshot, decision.choice.path):
            with self._lock:
                self._adopt(self.reread())
                decider = self._decider(options)
                ranking = decider.rank(task)
            decision = decider.decide(task, ranking, predicted)
        return decision

    def _rank(self, task: str, options: Options, look: bool) -> "tuple[Decider, Ranking]":
        """Ranks first and asks about the files afterwards, since a child may be comparing them."""
        check = None
        if look:
            check = self._start_check(options)
        try:
            decider = self._decider(options)
            ranking = decider.rank(task)
        except ToolkitError:
            if not check or not check.finds_change(thorough=True):
                raise
        else:
            is_stale = check and self._is_stale(check, ranking, options)
            if not is_stale and not _shows_changed_file(decider.snapshot, ranking, options.top):
                return decider, ranking
        self._replace_stale()
        decider = self._decider(options)
        return decider, decider.rank(task)

    def _start_check(self, options: Options) -> FileCheck | None:
        """None if the files were read just now."""
        check = None
        if self._forks and not self._snapshot and (stored := find_stored(self.origin)):
            check = ForkedFileCheck(stored, waits=not options.unasked)
            self._adopt(open_stored(stored))
        else:
            self._reopen_if_lost()
        if not self._snapshot:
            self._adopt(self.reread())
            return None
        return check or FileCheck(self._snapshot.stored)

    def _is_stale(self, check: FileCheck, ranking: "Ranking", options: Options) -> bool:
        """What one route leaves unchecked, the next checks, unless a child process does."""
        says_nothing_fits = not ranking.best and not options.unasked
        if isinstance(check, ForkedFileCheck):
            return check.finds_change(thorough=says_nothing_fits)
        thorough = says_nothing_fits or self._owes_thorough_check
        self._owes_thorough_check = not thorough
        return check.finds_change(thorough)

    def _current(self) -> Snapshot:
        with self._lock:
            self._reopen_if_lost()
            if not self._snapshot or FileCheck(self._snapshot.stored).finds_change(thorough=True):
                self._replace_stale()
            return self.opened()

    def _reopen_if_lost(self) -> None:
        """An open snapshot is mapped from files, which may have been damaged or replaced since."""
        if not self._snapshot or not self._snapshot.is_intact():
            self._adopt(open_cached(self.origin))

    def _replace_stale(self) -> None:
        """Another process may have brought the cache up to date already."""
        cached = open_cached(self.origin)
        if cached and self._snapshot and cached.manifest == self._snapshot.manifest:
            cached = None
        if cached and not FileCheck(cached.stored).finds_change(thorough=True):
            self._adopt(cached)
        else:
            self._adopt(self.reread())

    def _adopt(self, snapshot: Snapshot | None) -> None:
        self._snapshot, self._deciders = snapshot, {}

    def opened(self) -> Snapshot:
        """The snapshot in use, however old."""
        if self._snapshot and self._snapshot.engine.size:
            return self._snapshot
        if self.origin.kind == PERSONAL:
            raise ToolkitError(
                "no catalog here, and no skills in your agents' folders; "
                "add some with `toolkit add SOURCE`, or name a catalog with -C DIR"
            )
        hint = ""
        if self._snapshot and self._snapshot.problems:
            hint = "; `toolkit lint` says why"
        elif self.origin.kind == CATALOG:
            hint = "; add skills/<id>/SKILL.md"
        raise ToolkitError(f"no skills could be read in {self.origin.root}{hint}")

    def _decider(self, options: Options) -> "Decider":
        from agent_toolkit.deciding.decider import Decider

        snapshot = self.opened()
        # Whoever names a catalog can mend its settings. An agent is better served by the rest.
        if snapshot.manifest.bad_rule and self.origin.kind == CATALOG and not options.for_agent:
            raise ToolkitError(snapshot.manifest.bad_rule)
        if options not in self._deciders:
            if len(self._deciders) > _MOST_DECIDERS:
                self._deciders.clear()
            self._deciders[options] = Decider(snapshot, options, self._progress)
        return self._deciders[options]


def _shows_changed_file(snapshot: Snapshot, ranking: "Ranking", top: int) -> bool:
    shown = ranking.candidates[:top] + [part.candidate for part in ranking.parts]
    return any(snapshot.has_changed(snapshot.file_of(each.entry.path)) for each in shown)


def _is_gone(snapshot: Snapshot, path: str) -> bool:
    file = snapshot.file_of(path)
    return bool(file) and not os.path.exists(file)
