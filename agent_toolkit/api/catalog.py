"""Route over a catalog, and read its entries, from Python."""

import os
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import TypedDict, Unpack

from agent_toolkit.api.calls import awaited, logger, not_awaited, skill_name
from agent_toolkit.cache.contents import bundled_files, bundled_text, text_of
from agent_toolkit.cache.lookup import entries_named
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.locate import Origin, origin_for_folders, origin_for_reading
from agent_toolkit.deciding.decision import Decision, Match
from agent_toolkit.deciding.model import Model
from agent_toolkit.deciding.options import FULL, Options, checked_task, configure
from agent_toolkit.deciding.strategy import Choice
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Entry
from agent_toolkit.router import Router
from agent_toolkit.system.user import load_user_settings

Path = str | os.PathLike[str]
Name = Path | Match | Entry

_INSTEAD = "catalog.aroute(…)"


class RouteOptions(TypedDict, total=False):
    """The keyword arguments of `route`, each as the shell's option of that name."""

    top: int
    scorer: str
    semantic: bool
    tier: str | None
    category: str | None
    explain: bool
    nearest: bool
    why: str | None


class Catalog:
    """Routes as the shell does. One can be shared among threads, and it notices a change."""

    def __init__(
        self,
        path: Path | Iterable[Path] | None = None,
        *,
        index: Path | None = None,
        predicate: Callable[[str], str | Awaitable[str | None] | None] | None = None,
        model: str | Model | None = None,
        on_skill_chosen: Callable[[Choice], object] | None = None,
    ) -> None:
        self._router = Router(_origin(path, index))
        self._user = load_user_settings()
        self._model = model
        self._predicate = predicate or (lambda task: None)
        self._on_skill_chosen = on_skill_chosen or (lambda choice: None)

    def route(self, task: str, **options: Unpack[RouteOptions]) -> Decision:
        """Name the entry for a task. The decision's `choice` is None if nothing fits."""
        task, asked = checked_task(task), self._options(**options)
        predicted = not_awaited(self._predicate(task), "the predicate", _INSTEAD)
        decision = self._decide(task, asked, predicted)
        not_awaited(self._announce(decision), "on_skill_chosen", _INSTEAD)
        return decision

    async def aroute(self, task: str, **options: Unpack[RouteOptions]) -> Decision:
        """Like `route`. It awaits coroutines, and the loop runs on while it decides."""
        import asyncio  # Slow to import, and already there in a program that awaits.

        task, asked = checked_task(task), self._options(**options)
        predicted = await awaited(self._predicate(task))
        decision = await asyncio.to_thread(self._decide, task, asked, predicted)
        await awaited(self._announce(decision))
        return decision

    def __iter__(self) -> Iterator[Entry]:
        """Installed entries come first, then the rest, each by path."""
        return iter(self._router.snapshot().entries)

    def __len__(self) -> int:
        return len(self._router.snapshot().entries)

    def __contains__(self, name: Name) -> bool:
        return bool(entries_named(self._router.snapshot(), _spelled(name)))

    def read(self, name: Name, file: Path | None = None) -> str:
        """The text of an entry or, with `file`, of one of the files that it bundles."""
        snapshot, entry = self._find(name)
        if file is not None:
            return bundled_text(snapshot, entry, _spelled(file))
        return text_of(snapshot, entry) or entry.description

    def files(self, name: Name) -> list[str]:
        """The files that a skill bundles, relative to its folder."""
        return bundled_files(*self._find(name))

    def _find(self, name: Name) -> tuple[Snapshot, Entry]:
        if name is None:  # The choice of a decision, taken unchecked.
            raise ToolkitError("there is nothing to read: nothing fits, so the choice is None")
        return self._router.find(_spelled(name))

    def _options(
        self,
        *,
        top: int = 5,
        scorer: str = FULL,
        semantic: bool = False,
        tier: str | None = None,
        category: str | None = None,
        explain: bool = False,
        nearest: bool = False,
        why: str | None = None,
    ) -> Options:
        options = Options(top, scorer, tier, category, explain, nearest or explain, why=why)
        return configure(options, self._user, semantic, self._model)

    def _decide(self, task: str, options: Options, answer: object) -> Decision:
        decision = self._router.route(task, options, lambda _: skill_name(answer))
        if decision.model_error:
            logger.warning(decision.reason)
        return decision

    def _announce(self, decision: Decision) -> object:
        if not decision.choice:
            return None
        choice = Choice(decision.choice.id, str(decision.strategy), decision.reason)
        return self._on_skill_chosen(choice)


def _spelled(name: Name) -> str:
    if isinstance(name, Match | Entry):
        return name.path
    return os.fspath(name).replace(os.sep, "/")


def _origin(path: Path | Iterable[Path] | None, index: Path | None) -> Origin:
    if index is not None:
        return origin_for_reading(index=os.fspath(index))
    if path is None:
        return origin_for_reading()
    if isinstance(path, str | os.PathLike):
        return origin_for_reading(os.fspath(path))
    return origin_for_folders([os.fspath(folder) for folder in path])
