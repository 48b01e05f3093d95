"""Small values that the hook keeps between prompts. Like all of the cache, they may be lost."""

import marshal
import os
import time
import zlib
from typing import Any

from agent_toolkit.errors import ToolkitError
from agent_toolkit.system.files import replace_files
from agent_toolkit.system.user import cache_folder

_KEPT_SECONDS = 30 * 24 * 60 * 60  # As long as Claude Code keeps a conversation to resume.


def state_file(key: tuple[str, ...]) -> str:
    data = ascii(key).encode()
    name = f"{key[0]}-{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
    return os.path.join(cache_folder(), "state", name)


def read_state(key: tuple[str, ...]) -> Any:
    """None if nothing sound is stored. A key's first part says what kind of value it is."""
    try:
        with open(state_file(key), "rb") as file:
            checksum, data = file.read(4), file.read()
    except OSError:
        return None
    if not data or checksum != zlib.crc32(data).to_bytes(4):
        return None
    return marshal.loads(data)


def write_state(key: tuple[str, ...], value: Any) -> None:
    """Store plain values, if the disk allows. None clears the key."""
    file = state_file(key)
    data = marshal.dumps(value)
    try:
        if value is None:
            os.unlink(file)
            return
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        replace_files({file: zlib.crc32(data).to_bytes(4) + data}, new_mode=0o600)
        _clear_old(os.path.dirname(file))
    except (OSError, ToolkitError):
        pass


def _clear_old(folder: str) -> None:
    """Once a day, which the time of a marker file tells."""
    marker = os.path.join(folder, "cleared")
    now = time.time()
    if os.path.exists(marker) and now - os.path.getmtime(marker) < 24 * 60 * 60:
        return
    with open(marker, "wb"):
        pass
    with os.scandir(folder) as files:
        for file in files:
            if now - file.stat().st_mtime > _KEPT_SECONDS:
                os.unlink(file.path)
