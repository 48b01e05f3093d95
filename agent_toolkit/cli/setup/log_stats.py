"""`toolkit stats` on a log of decisions."""

from collections.abc import Iterator

from agent_toolkit.cli.views.blocks import Block, Cell, Table, styled
from agent_toolkit.cli.views.output import show, show_json, warn
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Json
from agent_toolkit.reports.usage import read_log, summarize_usage
from agent_toolkit.router import Router
from agent_toolkit.text.display import plural

_BAR_WIDTH = 22
_MOST_SHOWN = 20


def run_log_stats(router: Router, log: str, as_json: bool) -> int:
    rows, damaged = read_log(log)
    if damaged:
        warn(f"{log}:{damaged[0]}: not a decision; skipped {plural(len(damaged), 'such line')}")
    try:
        entries = router.snapshot().entries
    except ToolkitError as error:  # The log says much without a catalog.
        warn(str(error))
        entries = []
    summary = summarize_usage(rows, entries, router.origin.base)
    if as_json:
        show_json(summary)
    else:
        show(_view(summary))
    return 0


def _view(summary: Json) -> Iterator[Block]:
    heading = plural(summary["decisions"], "decision")
    if summary["decisions"]:
        heading += f", {summary['silent_share']:.0%} silent"
    yield styled(heading, "bold")
    yield from _chart("By skill", summary["skills"])
    yield from _chart("By strategy", summary["strategies"])
    yield from _names("Installed, never chosen", summary["never_chosen"])
    yield from _names("Worth installing", summary["worth_installing"])


def _chart(title: str, counts: dict[str, int]) -> Iterator[Block]:
    if not counts:
        return
    highest = max(counts.values())
    rows: list[list[Cell]] = []
    for name, count in list(counts.items())[:_MOST_SHOWN]:
        bar = "█" * max(_BAR_WIDTH * count // highest, 1)
        rows.append([name, str(count), styled(bar, "green")])
    yield ""
    yield styled(title, "bold")
    yield Table(rows, numbers=(1,), clip=True)


def _names(title: str, names: list[str]) -> Iterator[Block]:
    if not names:
        return
    text = ", ".join(names[:_MOST_SHOWN])
    if len(names) > _MOST_SHOWN:
        text += f" and {len(names) - _MOST_SHOWN} more"
    yield ""
    yield styled(title, "bold")
    yield Table([[text]])
