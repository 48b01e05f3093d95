"""`toolkit eval`."""

import sys
from collections.abc import Iterator

from agent_toolkit.cli.route import say_notice
from agent_toolkit.cli.views.blocks import Block, Cell, Table, heading_row, styled
from agent_toolkit.cli.views.output import progress, show, show_json, warn
from agent_toolkit.deciding.options import Options
from agent_toolkit.records import Json
from agent_toolkit.reports.evaluation import evaluate, summarize
from agent_toolkit.reports.task_files import authors_cases, parse_cases
from agent_toolkit.router import Router
from agent_toolkit.system.files import decode_named, read_text
from agent_toolkit.text.display import one_line, shorten

_MOST_MISSES = 20


def run_eval(
    router: Router, file: str | None, options: Options, min_right: float, as_json: bool
) -> int:
    if file:
        text = decode_named(sys.stdin.buffer.read(), "stdin") if file == "-" else read_text(file)
        cases = parse_cases(text, file)
    else:
        cases = authors_cases(router.snapshot())
    results = evaluate(router, cases, options, progress)
    say_notice(router)
    if failures := [r.decision.model_error for r in results if r.decision.model_error]:
        warn(f"{failures[0]}; first-match decided {len(failures)} of the tasks")
    summary = summarize(results)
    if as_json:
        show_json(summary)
    else:
        show(_view(summary))
    if 100 * sum(result.is_right for result in results) < min_right * len(results):
        warn(f"{summary['overall']['right']}% right is below --min-right {min_right:g}")
        return 1
    return 0


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}%"


def _view(summary: Json) -> Iterator[Block]:
    rows = [heading_row("kind", "tasks", "right", "top five", "silent", "violations")]
    for kind, tally in [*summary["kinds"].items(), ("all", summary["overall"])]:
        shares = (_percent(tally[key]) for key in ("right", "top_five", "silent"))
        cells = kind, tally["tasks"], *shares, tally["violations"]
        rows.append([styled(cell, "bold" if tally is summary["overall"] else "") for cell in cells])
    yield Table(rows, indent=0, numbers=(1, 2, 3, 4, 5))
    bands: list[list[Cell]] = [
        [f"{band['from']:.1f} to {band['to']:.1f}", str(band["choices"]), _percent(band["right"])]
        for band in summary["confidence"]
        if band["choices"]
    ]
    yield from ("", Table([heading_row("confidence", "choices", "right"), *bands], 0, (1, 2)))
    misses = summary["misses"]
    if misses:
        more = f"  the first {_MOST_MISSES}; --json has all" if len(misses) > _MOST_MISSES else ""
        yield from ("", [(f"Misses: {len(misses)}", "bold"), (more, "dim")])
    for miss in misses[:_MOST_MISSES]:
        yield Table([[shorten(one_line(miss["task"]), 150)]])
        wanted = miss["expected"] or [f"not {path}" for path in miss["not_expected"]] or ["silence"]
        details: list[list[Cell]] = [
            [styled("wanted", "dim"), styled(wanted[0], "green")],
            [styled("got", "dim"), styled(miss["chosen"] or "silence", "red")],
        ]
        yield Table(details, indent=4)
