"""Turns for commands that rewrite one of the user's files."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from agent_toolkit.system.user import data_folder


@contextmanager
def lock(name: str) -> Iterator[None]:
    """The system lets go of it when the file is closed, and so also when its process is killed."""
    os.makedirs(data_folder(), mode=0o700, exist_ok=True)
    with open(os.path.join(data_folder(), f".{name}.lock"), "ab") as file:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)  # Gives up after ten seconds.
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield
