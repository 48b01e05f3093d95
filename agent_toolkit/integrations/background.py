"""Rebuild the search cache in another process, so that a prompt never waits long for it."""

import os
import sys
import time

from agent_toolkit.cache.snapshot import Snapshot, folder_for, open_cached
from agent_toolkit.catalog.locate import Origin
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.deciding.options import Options
from agent_toolkit.errors import ToolkitError
from agent_toolkit.router import Predicate, Router
from agent_toolkit.system.state import read_state, write_state
from agent_toolkit.system.user import cache_folder

_PATIENCE_SECONDS = 2.5
_POLL_SECONDS = 0.01
_PRESUMED_DEAD_SECONDS = 60


class BackgroundRouter(Router):
    """Waits briefly for a rebuild, and then leaves it running for the next prompt."""

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin, forks=True)
        self._has_given_up = False

    def route(
        self, task: str, options: Options, predicate: Predicate | None = None, look: bool = True
    ) -> Decision:
        decision = super().route(task, options, predicate, look)
        if self._has_given_up:  # An older snapshot may speak only for files that are as they were.
            snapshot = self.opened()
            for match in decision.matches + decision.parts:
                if snapshot.has_changed(snapshot.file_of(match.path)):
                    raise _still_building()
        return decision

    def reread(self) -> Snapshot:
        if self._has_given_up:
            raise _still_building()
        before = open_cached(self.origin)
        try:
            _start_builder(self.origin)
        except OSError:  # With no cache to write, another process could hand nothing over.
            return super().reread()
        if not _wait_for_builder(self.origin):
            self._has_given_up = True
            # A project's first snapshot differs from the user's own only by the project's skills.
            if older := before or open_cached(self.origin._replace(project="")):
                return older
            raise _still_building()
        after = open_cached(self.origin)
        if after and not (before and before.manifest.generation == after.manifest.generation):
            return after
        return super().reread()  # It failed, or the disk is full. This says why, or does without.


def has_vectors(snapshot: Snapshot, model: str) -> bool:
    """Whether the entries are embedded. If not, that is begun: it can take minutes."""
    from contextlib import suppress

    origin = snapshot.origin
    if read_state(("vectors", model, *origin)) == snapshot.manifest.surveyed_at:
        return True
    with suppress(OSError):
        _start_builder(origin, model)
    return False


def _still_building() -> ToolkitError:
    return ToolkitError("a prompt went unanswered while the search cache was being built")


def _marker(origin: Origin, model: str = "") -> str:
    return os.path.join(folder_for(origin), "embedding" if model else "building")


def _start_builder(origin: Origin, model: str = "") -> None:
    """Does nothing if one is at work."""
    import subprocess

    marker = _marker(origin, model)
    if os.path.exists(marker) and time.time() - os.path.getmtime(marker) < _PRESUMED_DEAD_SECONDS:
        return
    os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
    os.makedirs(os.path.dirname(marker), exist_ok=True)
    with open(marker, "wb"):
        pass
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__, model, *origin]
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def _wait_for_builder(origin: Origin) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while os.path.exists(_marker(origin)):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _build(origin: Origin, model: str) -> None:
    router = Router(origin)
    if not model:
        router.reread()
        return
    router.prepare(Options(embedding_model=model))
    write_state(("vectors", model, *origin), router.opened().manifest.surveyed_at)


def _main(model: str, *fields: str) -> None:
    from agent_toolkit.integrations.last_error import record_error

    origin = Origin(*fields)
    try:
        _build(origin, model)
    except Exception as error:
        record_error(error)
        if model:
            return  # The marker stays, so that not every prompt tries again.
    os.unlink(_marker(origin, model))


if __name__ == "__main__":
    _main(*sys.argv[1:])
