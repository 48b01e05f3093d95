"""Route over a catalog, and build its index, from Python."""

import logging
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from agent_toolkit.catalog.locate import catalog_root, origin_for_reading
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.deciding.model import Model
from agent_toolkit.deciding.options import FULL, Options, configure
from agent_toolkit.deciding.strategy import Choice
from agent_toolkit.router import Predicate, Router
from agent_toolkit.system.user import load_user_settings

if TYPE_CHECKING:
    from agent_toolkit.generated.build import Report

Path = str | os.PathLike[str] | None


class Catalog:
    """Routes as the shell does. One can be shared among threads, and it notices a rebuild."""

    def __init__(
        self,
        path: Path = None,
        *,
        index: Path = None,
        predicate: Predicate | None = None,
        model: str | Model | None = None,
        on_skill_chosen: Callable[[Choice], object] | None = None,
    ) -> None:
        self._router = Router(origin_for_reading(_text(path), _text(index)))
        self._user = load_user_settings()
        self._predicate, self._model, self._on_skill_chosen = predicate, model, on_skill_chosen

    def route(
        self,
        task: str,
        *,
        top: int = 5,
        scorer: str = FULL,
        semantic: bool = False,
        tier: str | None = None,
        category: str | None = None,
        explain: bool = False,
        nearest: bool = False,
    ) -> Decision:
        options = Options(top, scorer, tier, category, explain, nearest or explain)
        options = configure(options, self._user, semantic, self._model)
        decision = self._router.route(task, options, self._predicate)
        if decision.model_error:
            logging.getLogger("agent_toolkit").warning(decision.reason)
        if decision.choice and self._on_skill_chosen:
            self._on_skill_chosen(
                Choice(decision.choice.id, str(decision.strategy), decision.reason)
            )
        return decision

    def read(self, name: str) -> str:
        """The text of a skill, agent or workflow, by id, namespace or path."""
        from agent_toolkit.cache.contents import text_of

        snapshot, entry = self._router.find(name)
        return text_of(snapshot, entry) or entry.description


def build_index(path: Path = None, *, staged: bool = False, force: bool = False) -> "Report":
    """Write the generated files. `ok` is false if a file had to be left out."""
    from agent_toolkit.generated import build

    return build.build(catalog_root(_text(path)), staged, force)


def check(path: Path = None, *, staged: bool = False) -> "Report":
    """`ok` is true if the generated files are current; else `fix` is the command to run."""
    from agent_toolkit.generated import build

    return build.check(catalog_root(_text(path)), staged)


def _text(path: Path) -> str | None:
    return None if path is None else os.fspath(path)
