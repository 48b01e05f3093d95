"""Rebuild the search cache in another process, so that a prompt never waits long for it."""

import os
import sys
import time

from agent_toolkit.cache.snapshot import Snapshot, folder_for, open_cached
from agent_toolkit.catalog.locate import Origin
from agent_toolkit.errors import ToolkitError
from agent_toolkit.router import Router
from agent_toolkit.system.user import cache_folder

_PATIENCE_SECONDS = 2
_PRESUMED_DEAD_SECONDS = 30


class UnhurriedRouter(Router):
    """Waits briefly for a rebuild, and then leaves it running for the next prompt."""

    def reread(self) -> Snapshot:
        import subprocess

        marker = _marker(self.origin)
        if (
            os.path.exists(marker)
            and time.time() - os.stat(marker).st_mtime < _PRESUMED_DEAD_SECONDS
        ):
            raise ToolkitError("the search cache is being built")
        try:
            os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
            os.makedirs(os.path.dirname(marker), exist_ok=True)
            with open(marker, "wb"):
                pass
        except OSError:  # With no cache to write, another process could hand nothing over.
            return super().reread()
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", __name__, *self.origin]
        builder = subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
        has_failed = builder.wait(_PATIENCE_SECONDS)
        if has_failed or not (snapshot := open_cached(self.origin)):
            raise ToolkitError("the skills could not be read; `toolkit lint` says why")
        return snapshot


def _marker(origin: Origin) -> str:
    return os.path.join(folder_for(origin), "building")


if __name__ == "__main__":
    try:
        Router(Origin(*sys.argv[1:])).reread()
    finally:
        os.unlink(_marker(Origin(*sys.argv[1:])))
