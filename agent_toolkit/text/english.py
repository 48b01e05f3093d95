"""What we know of everyday English: how common a term is, and which terms are close to it.

Both tables are searched as bytes, because parsing them would cost more than a whole route.
"""

import os
from bisect import bisect_left
from functools import cache, lru_cache
from mmap import ACCESS_READ, mmap

UNLISTED = 2.5  # Below the rarest row of the table.
_EVERYDAY_ZIPF, _LEAST_RARITY, _MOST_RARITY = 6.2, 0.1, 3.2


@cache
def _table(name: str) -> tuple[mmap, int]:
    """The file, and where its rows start after the credit."""
    with open(os.path.join(os.path.dirname(__file__), name), "rb") as file:
        return mmap(file.fileno(), 0, access=ACCESS_READ), len(file.readline())


@lru_cache(maxsize=50_000)
def commonness(term: str) -> float:
    """The Zipf value: 3 is once in a million words, 6 once in a thousand."""
    table, first = _table("english.txt")
    at = table.find(b" %b " % term.encode(), first)
    return float(_row_around(table, at)[:3]) if at >= 0 else UNLISTED


def rarity_of(zipf: float) -> float:
    """How far a word is from everyday English."""
    return min(max(_EVERYDAY_ZIPF - zipf, _LEAST_RARITY), _MOST_RARITY)


@lru_cache(maxsize=50_000)
def related(term: str) -> list[tuple[str, float]]:
    """Terms of similar meaning, closest first, each with a similarity up to 1."""
    (table, first), start = _table("related.txt"), b"%b " % term.encode()
    at = bisect_left(
        range(len(table)), start, first, len(table) - 1, key=lambda at: _row_around(table, at)
    )
    row = _row_around(table, at)
    cells = row.decode().split()[1:] if row.startswith(start) else []
    return [
        (other, int(percent) / 100) for other, percent in zip(cells[::2], cells[1::2], strict=True)
    ]


def _row_around(table: mmap, at: int) -> bytes:
    return table[table.rfind(b"\n", 0, at) + 1 : table.find(b"\n", at)]
