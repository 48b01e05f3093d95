"""Views on a terminal, drawn with rich."""

import time
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from agent_toolkit.cli.views.blocks import COPYABLE, Block, Cell, Table, spans
from agent_toolkit.text.display import defuse

_GAP = 2
_NARROWEST_LAST_COLUMN = 16


def draw(blocks: Iterable[Block], stream: TextIO) -> None:
    console = Console(file=stream, highlight=False, markup=False, emoji=False)
    lines: list[Text] = []
    for block in blocks:
        lines += _table(block, console) if isinstance(block, Table) else _wrap(block, console)
    if lines:
        console.print(Text("\n").join(lines), soft_wrap=True)


def track(items: Iterable[Any], total: int, label: str) -> Iterator[Any]:
    from rich.progress import Progress

    # Redrawn from here and not by a thread, since a process with threads cannot fork workers.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task, drawn = bar.add_task(label, total=total), 0.0
        for done, item in enumerate(items):
            if time.monotonic() - drawn > 0.1:
                bar.update(task, completed=done, refresh=True)
                drawn = time.monotonic()
            yield item


def _text(cell: Cell) -> Text:
    return Text.assemble(*((defuse(text), style) for text, style in spans(cell)))


def _wrap(cell: Cell, console: Console, width: int = 0) -> list[Text]:
    """Commands and paths are never broken, so that they can be copied."""
    text = _text(cell)
    if any(style == COPYABLE for _, style in spans(cell)):
        return [text]
    lines = list(text.wrap(console, width or console.width, overflow="fold"))
    for line in lines:
        line.rstrip()
    return lines


def _table(table: Table, console: Console) -> Iterator[Text]:
    """Laid out line by line: rich's own tables take seconds over thousands of rows."""
    rows = [[_text(cell) for cell in row[:-1]] for row in table.rows]
    widest = console.width * 3 // 5
    widths = [min(max(cell_len(c.plain) for c in col), widest) for col in zip(*rows, strict=True)]
    margin = table.indent + sum(widths) + _GAP * len(widths)
    room = max(console.width - margin, _NARROWEST_LAST_COLUMN)
    last_width = max((_text(row[-1]).cell_len for row in table.rows), default=0)
    for cells, row in zip(rows, table.rows, strict=True):
        line = Text(" " * table.indent)
        for at, cell in enumerate(cells):
            padding = " " * (widths[at] - cell.cell_len)
            line += Text(padding) + cell if at in table.numbers else cell + padding
            line += " " * _GAP
        if len(cells) in table.numbers:
            line += " " * (last_width - _text(row[-1]).cell_len)
        if table.clip:
            line += _text(row[-1])
            line.truncate(console.width, overflow="ellipsis")
            yield line
        else:
            first, *others = _wrap(row[-1], console, room)
            yield line + first
            yield from (Text(" " * margin) + other for other in others)
