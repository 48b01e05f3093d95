"""The opt-in log of decisions. It holds what people typed, so it is private or is not written."""

import json
import os
import stat
import time

from agent_toolkit.catalog.locate import Origin
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.system.clock import utc_text

_PRIVATE = 0o600


def record(log: str, decision: Decision, origin: Origin) -> str | None:
    """Append a decision. Returns the trouble, if any: a log must never cost an answer."""
    now = utc_text(time.time())
    line = json.dumps({"time": now, "catalog": origin.base or None} | decision.to_dict()) + "\n"
    path = os.path.abspath(os.path.expanduser(log))
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        # One unbuffered write keeps lines whole when processes append at once.
        with open(path, "ab", buffering=0, opener=_open_private) as file:
            if not _make_private(file.fileno()):
                return f"the log {log} cannot be made private, so nothing was written to it"
            file.write(line.encode())
    except OSError as error:
        return f"cannot write the log {log}: {error.strerror}"
    return None


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, _PRIVATE)


def _make_private(descriptor: int) -> bool:
    if _is_shared(descriptor):
        os.fchmod(descriptor, _PRIVATE)
    return not _is_shared(descriptor)  # Some file systems ignore modes.


def _is_shared(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return os.name == "posix" and stat.S_ISREG(mode) and bool(mode & 0o077)
