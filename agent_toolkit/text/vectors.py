"""Static word vectors: texts on one topic are close even where they share no word.

vectors.bin holds the stems' checksums in order, and then a row of bytes for each. Importing numpy
would cost more than a route, so a row is read as one long integer with 16 bits for each dimension:
adding such integers adds the vectors.
"""

import os
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import islice
from math import dist, hypot
from mmap import ACCESS_READ, mmap
from zlib import crc32

DIMENSIONS = 160
_KEY_BYTES = 4
_MOST_TERMS = 255  # More could overflow a dimension's 16 bits.
_ONES = int.from_bytes(b"\1\0" * DIMENSIONS, "little")
_STORED_ZERO, _SIGN_BITS = 128 * _ONES, 0x8000 * _ONES


class Vector:
    __slots__ = ("length", "values")

    def __init__(self, values: Iterable[float]) -> None:
        self.values = tuple(values)
        self.length = hypot(*self.values)

    def dot(self, other: "Vector") -> float:
        """By the law of cosines, since `dist` runs in C and is six times as fast as a sum."""
        return (self.length**2 + other.length**2 - dist(self.values, other.values) ** 2) / 2

    def cosine(self, other: "Vector") -> float:
        if not self.length or not other.length:
            return 0
        return round(self.dot(other) / (self.length * other.length), 4)


def unpack(packed: bytes) -> Vector:
    return Vector(memoryview(packed).cast("h"))


def vector_of(terms: Iterable[str]) -> Vector:
    return unpack(packed_sum(terms))


def packed_sum(terms: Iterable[str]) -> bytes:
    """The sum over the distinct terms, as signed 16-bit numbers."""
    total = sum(map(_row, islice(dict.fromkeys(terms), _MOST_TERMS)))
    return ((total + _SIGN_BITS) ^ _SIGN_BITS).to_bytes(2 * DIMENSIONS, "little")


@lru_cache(maxsize=50_000)
def _row(term: str) -> int:
    keys, rows = _table()
    wanted = crc32(term.encode(errors="replace"))
    at = bisect_left(keys, wanted)
    if at == len(keys) or keys[at] != wanted:
        return 0
    wide = bytearray(2 * DIMENSIONS)
    wide[::2] = rows[at * DIMENSIONS : (at + 1) * DIMENSIONS]
    return int.from_bytes(wide, "little") - _STORED_ZERO


@cache
def _table() -> tuple[memoryview, memoryview]:
    with open(os.path.join(os.path.dirname(__file__), "vectors.bin"), "rb") as file:
        data = memoryview(mmap(file.fileno(), 0, access=ACCESS_READ))
    end_of_keys = len(data) // (_KEY_BYTES + DIMENSIONS) * _KEY_BYTES
    return data[:end_of_keys].cast("I"), data[end_of_keys:]
