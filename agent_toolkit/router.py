"""Routing over an origin whose files may change at any time."""

import os
from _thread import RLock  # `threading` is slow to import.
from collections.abc import Callable

from agent_toolkit.cache.lookup import one_entry
from agent_toolkit.cache.snapshot import Snapshot, open_cached
from agent_toolkit.catalog.locate import CATALOG, PERSONAL, Origin
from agent_toolkit.deciding.decider import Decider
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.deciding.options import Options, checked_task
from agent_toolkit.deciding.rules import Ranking
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Entry
from agent_toolkit.system.progress import Progress, no_progress

Predicate = Callable[[str], str | None]


class Router:
    """Thread-safe. It keeps one snapshot open, and replaces it when the files have changed."""

    def __init__(self, origin: Origin, progress: Progress = no_progress) -> None:
        self.origin = origin
        self._progress = progress
        self._snapshot: Snapshot | None = None
        self._deciders: dict[Options, Decider] = {}
        self._lock = RLock()

    def snapshot(self) -> Snapshot:
        """The current snapshot. Raises if there is nothing to route to."""
        with self._lock:
            if not (self._snapshot and self._snapshot.is_current()):
                cached = open_cached(self.origin)
                self._adopt(cached if cached and cached.is_current() else self.reread())
            return self._opened()

    def fresh_snapshot(self) -> Snapshot:
        """A snapshot for which every file was looked at, not only the cheap signs."""
        with self._lock:
            self._adopt(self.reread())
            return self._opened()

    def reread(self) -> Snapshot:
        from agent_toolkit.cache.refresh import refresh  # Brings in git and YAML.

        return refresh(self.origin, self._progress)

    def route(
        self, task: str, options: Options, predicate: Predicate | None = None, look: bool = True
    ) -> Decision:
        """Without `look`, the snapshot that is open is trusted, as in the midst of a batch."""
        task = checked_task(task)
        with self._lock:
            snapshot = self.snapshot() if look else self._opened()
            decider = self._decider(options)
            ranking = decider.rank(task)
            if self._shows_changed_file(snapshot, ranking, options.top):
                self.fresh_snapshot()
                decider = self._decider(options)
                ranking = decider.rank(task)
        predicted = predicate(task) if predicate else None
        if predicted is None:
            predicted = decider.ask_rules(task)
        decision = decider.decide(task, ranking, predicted)
        if self._is_gone(decider.snapshot, decision):
            self.fresh_snapshot()
            return self.route(task, options, lambda _: predicted)
        return decision

    def prepare(self, options: Options) -> None:
        """Open all that a route with these options needs, and raise what it would."""
        with self._lock:
            self.snapshot()
            self._decider(options)

    def find(self, name: str) -> tuple[Snapshot, Entry]:
        """The one entry with this id, namespace or path, as its file is now."""
        snapshot = self.snapshot()
        entry = one_entry(snapshot, name)
        if snapshot.has_changed(snapshot.file_of(entry.path)):
            snapshot = self.fresh_snapshot()
            entry = one_entry(snapshot, name)
        return snapshot, entry

    def file_of(self, path: str) -> str:
        return self._opened().file_of(path)

    @property
    def notice(self) -> str:
        """What the user should hear about the snapshot in use, if anything."""
        return self._opened().manifest.notice

    def _adopt(self, snapshot: Snapshot) -> None:
        self._snapshot, self._deciders = snapshot, {}

    def _opened(self) -> Snapshot:
        if self._snapshot and self._snapshot.engine.size:
            return self._snapshot
        if self.origin.kind == PERSONAL:
            raise ToolkitError(
                "no catalog here, and no skills in your agents' folders; "
                "go into a catalog, or name one with -C DIR"
            )
        hint = "; add skills/<id>/SKILL.md" if self.origin.kind == CATALOG else ""
        notice = self._snapshot and self._snapshot.problems and "; `toolkit lint` says why"
        raise ToolkitError(f"no skills could be read in {self.origin.root}{notice or hint}")

    def _decider(self, options: Options) -> Decider:
        if options not in self._deciders:
            if len(self._deciders) > 8:
                self._deciders.clear()
            self._deciders[options] = Decider(self._opened(), options, self._progress)
        return self._deciders[options]

    def _shows_changed_file(self, snapshot: Snapshot, ranking: Ranking, top: int) -> bool:
        shown = [*ranking.candidates[:top], *(part.candidate for part in ranking.parts)]
        return any(snapshot.has_changed(snapshot.file_of(each.entry.path)) for each in shown)

    def _is_gone(self, snapshot: Snapshot, decision: Decision) -> bool:
        """A predicate or a model can name an entry that the ranking did not show."""
        file = decision.choice and snapshot.file_of(decision.choice.path)
        return bool(file) and not os.path.exists(str(file))
