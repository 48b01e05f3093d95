"""How long work reports its progress, without knowing who is watching."""

from collections.abc import Callable, Iterable
from typing import Any

# Given items, how many of them will be slow and a label, yields the items.
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]


def no_progress(items: Iterable[Any], total: int, label: str) -> Iterable[Any]:
    return items
