"""The hook's last error, kept for `toolkit status`: the hook itself must stay quiet."""

import os
import time
from typing import NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.system.state import read_state, write_state
from agent_toolkit.text.display import one_line, shorten

_KEY = ("last-error",)


class HookError(NamedTuple):
    time: float  # Seconds since the epoch.
    message: str


def last_error() -> HookError | None:
    stored = read_state(_KEY)
    return HookError(*stored) if stored else None


def record_error(error: BaseException) -> None:
    write_state(_KEY, (time.time(), describe(error)))


def record_trouble(message: str) -> None:
    record_error(ToolkitError(message))


def describe(error: BaseException) -> str:
    """Only our own messages are kept, since any other may quote the prompt."""
    if isinstance(error, ToolkitError):
        return shorten(one_line(str(error)), 500)
    if isinstance(error, OSError):
        return one_line(f"{error.filename or 'a file'}: {error.strerror}")
    place = ""
    trace = error.__traceback__
    while trace:
        place = f" at {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
        trace = trace.tb_next
    return f"{type(error).__name__}{place}"
