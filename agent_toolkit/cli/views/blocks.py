"""What views are made of."""

from typing import NamedTuple

Span = tuple[str, str]  # Text, which is never taken for markup, and a rich style.
Cell = str | list[Span]

COPYABLE = "cyan"  # The style of commands and paths.


class Table(NamedTuple):
    rows: list[list[Cell]]
    indent: int = 2
    numbers: tuple[int, ...] = ()  # Columns that align to the right.
    clip: bool = False  # A terminal cuts the last column short instead of wrapping it.


Block = Cell | Table


def styled(text: object, style: str) -> list[Span]:
    return [(str(text), style)]


def heading_row(*titles: str) -> list[Cell]:
    return [styled(title, "dim") for title in titles]


def spans(cell: Cell) -> list[Span]:
    return [(cell, "")] if isinstance(cell, str) else cell


def plain(cell: Cell) -> str:
    return "".join(text for text, _ in spans(cell))
