"""How views reach a pipe. A terminal gets them through `terminal`."""

import sys
from collections.abc import Iterable
from typing import Any

from agent_toolkit.cli.views.blocks import Block, Table, plain
from agent_toolkit.text.display import defuse, one_line

_SLOW_WORK = 200  # Fewer items than this are done before a bar could be read.


def show(blocks: Iterable[Block], to_stderr: bool = False) -> None:
    stream = sys.stderr if to_stderr else sys.stdout
    if stream.isatty():
        from agent_toolkit.cli.views import terminal

        terminal.draw(blocks, stream)
    else:
        stream.write("".join(f"{line}\n" for block in blocks for line in _lines(block)))


def show_json(value: object) -> None:
    import json  # Not needed for a plain route.

    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def warn(message: str) -> None:
    print(f"toolkit: {defuse(message)}", file=sys.stderr)


def progress(items: Iterable[Any], total: int, label: str) -> Iterable[Any]:
    if total < _SLOW_WORK or not sys.stderr.isatty():
        return items
    from agent_toolkit.cli.views import terminal

    return terminal.track(items, total, label)


def _lines(block: Block) -> list[str]:
    if not isinstance(block, Table):
        return [defuse(plain(block))]
    rows = [[one_line(plain(cell)) for cell in row] for row in block.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = (
            cell.rjust(widths[at]) if at in block.numbers else cell.ljust(widths[at])
            for at, cell in enumerate(row)
        )
        lines.append((" " * block.indent + "  ".join(cells)).rstrip())
    return lines
