"""What lint keeps between runs, beside the search cache."""

import marshal
import os
import zlib
from contextlib import suppress
from typing import Any

from agent_toolkit.cache.snapshot import FORMAT, Snapshot, folder_for
from agent_toolkit.errors import ToolkitError
from agent_toolkit.system.files import replace_files

_FORMAT = f"{FORMAT}/1"  # Raise the number whenever a rule changes.


class Memo:
    """One value of plain types, which holds as long as `depends_on` is the same."""

    def __init__(self, snapshot: Snapshot, name: str, depends_on: str = "") -> None:
        self._file = os.path.join(folder_for(snapshot.origin), f"lint-{name}")
        self._seed = zlib.crc32(f"{_FORMAT}\n{depends_on}".encode())

    def load(self) -> Any:
        """None if it is missing, damaged or out of date."""
        try:
            with open(self._file, "rb") as file:
                stated, data = file.read(4), file.read()
        except OSError:
            return None
        if stated != self._checksum(data):
            return None
        return marshal.loads(data)

    def save(self, value: Any) -> None:
        data = marshal.dumps(value)
        with suppress(ToolkitError):
            replace_files({self._file: self._checksum(data) + data}, new_mode=0o600)

    def _checksum(self, data: bytes) -> bytes:
        return zlib.crc32(data, self._seed).to_bytes(4)
