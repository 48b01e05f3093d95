"""`toolkit stats`."""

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


def run_stats(router: Router, log: str, as_json: bool) -> int:
    if not log:
        raise ToolkitError("no log is kept; set TOOLKIT_LOG to a file, or route with --log FILE")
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
    silence = f", {summary['silent_share']:.0%} silent" if summary["decisions"] else ""
    yield styled(plural(summary["decisions"], "decision") + silence, "bold")
    for title, key in (("By skill", "skills"), ("By strategy", "strategies")):
        if counts := list(summary[key].items())[:_MOST_SHOWN]:
            rows: list[list[Cell]] = [
                [
                    name,
                    str(count),
                    styled("█" * max(_BAR_WIDTH * count // counts[0][1], 1), "green"),
                ]
                for name, count in counts
            ]
            yield from ("", styled(title, "bold"), Table(rows, numbers=(1,), clip=True))
    lists = {"Installed, never chosen": "never_chosen", "Worth installing": "worth_installing"}
    for title, key in lists.items():
        if names := summary[key]:
            more = f" and {len(names) - _MOST_SHOWN} more" if len(names) > _MOST_SHOWN else ""
            yield from ("", styled(title, "bold"), Table([[", ".join(names[:_MOST_SHOWN]) + more]]))
