"""Spread slow work over the processor's cores."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 50
_WORTH_A_POOL = 300
_MOST_WORKERS = 4

_work: Callable[[Any], Any]  # Set in workers only.


def map_in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Only a few batches are in flight at once, so memory stays flat."""
    items = iter(items)
    first = list(islice(items, _WORTH_A_POOL))
    items = chain(first, items)
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    # Forking is safe only on Linux and with one thread; a fresh interpreter costs what it saves.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    if len(first) < _WORTH_A_POOL or workers == 1 or not can_fork:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (work,)) as pool:
        pending: deque[Future[list[Result]]] = deque()
        while batch := list(islice(items, _BATCH)):
            pending.append(pool.submit(_map_batch, batch))
            if len(pending) > workers * 3:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _map_batch(batch: list[Any]) -> list[Any]:
    return list(map(_work, batch))


def _start_worker(work: Callable[[Any], Any]) -> None:
    """`work` comes by the fork and is never pickled, so it may hold an open snapshot."""
    import signal
    from multiprocessing import parent_process

    global _work
    _work = work

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    threading.Thread(target=end_with_parent, daemon=True).start()
