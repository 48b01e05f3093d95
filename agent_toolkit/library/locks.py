"""Turns for commands that rewrite one of the user's files."""

import os
from contextlib import AbstractContextManager

from agent_toolkit.system.user import data_folder


def lock(name: str) -> AbstractContextManager[object]:
    """The system lets go of it when its process ends, however that happens."""
    from filelock import FileLock  # Slow to import, and readers take no lock.

    os.makedirs(data_folder(), mode=0o700, exist_ok=True)
    return FileLock(os.path.join(data_folder(), f".{name}.lock"))
