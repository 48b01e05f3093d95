"""Spread slow work over the processor's cores.

Workers are forked, so they inherit the work and its items, and only results are pickled. Whatever
a worker fails to deliver, because it raised or was killed, is done again in this process.
"""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 16
_WORTH_WORKERS = 150
_MOST_WORKERS = 4
_MOST_ITEMS_HELD = 20_000
_PIPE_BYTES = 1024 * 1024  # Room for a worker to run ahead.
_ENGINE_WATCHER = b"thread-tantivy-\n"  # Linux cuts a thread's name at 15 characters.


class InThread(threading.Thread, Generic[Result]):
    """One call into native code, which leaves this thread free."""

    def __init__(self, call: Callable[[], Result]) -> None:
        super().__init__()
        self._call = call
        self._error: BaseException | None = None
        self.start()

    def run(self) -> None:
        try:
            self._result = self._call()
        except BaseException as error:
            self._error = error

    def result(self) -> Result:
        self.join()
        if self._error:
            raise self._error
        return self._result


def map_in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Only a few batches of results are in flight at once, so memory stays flat."""
    items = iter(items)
    while held := list(islice(items, _MOST_ITEMS_HELD)):
        if len(held) >= _WORTH_WORKERS and (count := _worker_count()) > 1:
            yield from _spread(work, held, count)
        else:
            yield from map(work, held)


def _worker_count() -> int:
    # Forking is safe only on Linux, and a fresh interpreter costs what it saves.
    if sys.platform != "linux" or not _is_safe_to_fork():
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_WORKERS)


def _is_safe_to_fork() -> bool:
    """A lock that another thread holds, native ones too, would stay locked in a worker.

    One thread is harmless, and cannot be turned off: each open search index has a watcher, which
    reads one file twice a second. That file never changes here, so the only lock that the watcher
    takes is malloc's, and the C library hands that over in a fork.
    """
    try:
        others = set(os.listdir("/proc/self/task")) - {str(threading.get_native_id())}
        for thread in others:
            with open(f"/proc/self/task/{thread}/comm", "rb") as name:
                if name.read() != _ENGINE_WATCHER:
                    return False
    except OSError:
        return False
    return True


def _spread(work: Callable[[Item], Result], items: list[Item], count: int) -> Iterator[Result]:
    batches = [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
    workers: list[_Worker[Item, Result]] = []
    try:
        for number in range(count):
            workers.append(_Worker(work, batches[number::count]))
        for number, batch in enumerate(batches):
            results = workers[number % count].next_results()
            if results is None:
                yield from map(work, batch)
            else:
                yield from results
    finally:
        for worker in workers:
            worker.stop()


class _Worker(Generic[Item, Result]):
    def __init__(self, work: Callable[[Item], Result], batches: list[list[Item]]) -> None:
        import fcntl
        import pickle

        reading, writing = os.pipe()
        with suppress(OSError):
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self._pid: int | None = None
        with suppress(OSError), warnings.catch_warnings():
            # Python counts the engine's watcher too; `_is_safe_to_fork` has ruled out all others.
            warnings.filterwarnings("ignore", ".* is multi-threaded", DeprecationWarning)
            self._pid = os.fork()
        if self._pid == 0:
            try:
                os.close(reading)  # So that a write fails once the parent is gone.
                with open(writing, "wb") as pipe:
                    for batch in batches:
                        pickle.dump(list(map(work, batch)), pipe, pickle.HIGHEST_PROTOCOL)
                        pipe.flush()
            finally:
                os._exit(0)
        os.close(writing)
        self._pipe = os.fdopen(reading, "rb")

    def next_results(self) -> list[Result] | None:
        import pickle

        try:
            results: list[Result] = pickle.load(self._pipe)
        except (EOFError, pickle.UnpicklingError):
            return None
        return results

    def stop(self) -> None:
        import signal

        self._pipe.close()
        if self._pid:
            with suppress(OSError):  # A program that ignores SIGCHLD has no child left to wait for.
                os.kill(self._pid, signal.SIGKILL)
                os.waitpid(self._pid, 0)
