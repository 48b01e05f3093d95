"""`toolkit eval`."""

import sys
from collections.abc import Iterator

from agent_toolkit.cli.route import say_notice
from agent_toolkit.cli.views.blocks import Block, Cell, Table, heading_row, styled
from agent_toolkit.cli.views.output import progress, show, show_json, warn
from agent_toolkit.deciding.options import Options
from agent_toolkit.records import Json
from agent_toolkit.reports.evaluation import evaluate, summarize
from agent_toolkit.reports.task_files import Case, own_cases, parse_cases
from agent_toolkit.router import Router
from agent_toolkit.system.files import decode_named, read_text
from agent_toolkit.text.display import one_line, plural, shorten, tilde

_MOST_MISSES = 20
_SHOWN_TASK_CHARS = 150


def run_eval(
    router: Router, file: str | None, options: Options, min_right: float, as_json: bool
) -> int:
    results = evaluate(router, _cases(router, file), options, progress)
    say_notice(router)
    failures = list(filter(None, (result.decision.model_error for result in results)))
    if failures:
        warn(f"{failures[0]}; first-match decided {len(failures)} of the tasks")
    summary = summarize(results)
    if as_json:
        show_json(summary)
    else:
        show([*_scores_view(summary), *_confidence_view(summary), *_misses_view(summary)])
    if 100 * sum(result.is_right for result in results) < min_right * len(results):
        warn(f"{summary['overall']['right']}% right is below --min-right {min_right:g}")
        return 1
    return 0


def _cases(router: Router, file: str | None) -> list[Case]:
    if not file:
        return own_cases(router.snapshot())
    if file == "-":
        return parse_cases(decode_named(sys.stdin.buffer.read(), "stdin"), "stdin")
    return parse_cases(read_text(file), file)


def _percent(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.1f}%"


def _scores_view(summary: Json) -> Iterator[Block]:
    rows = [heading_row("kind", "tasks", "right", "top five", "silent", "violations")]
    for kind, tally in summary["kinds"].items():
        rows.append(_tally_row(kind, tally, ""))
    rows.append(_tally_row("all", summary["overall"], "bold"))
    if summary["seen"] and summary["unseen"]["tasks"]:
        rows.append(_tally_row("unseen", summary["unseen"], "bold"))
    yield Table(rows, indent=0, numbers=(1, 2, 3, 4, 5))
    if summary["seen"]:
        share = f"{len(summary['seen']):,} of {plural(summary['overall']['tasks'], 'task')}"
        yield ""
        yield styled(f"The router has already seen {share}, as examples or lessons.", "yellow")


def _tally_row(title: str, tally: Json, style: str) -> list[Cell]:
    shares = [_percent(tally[key]) for key in ("right", "top_five", "silent")]
    return [styled(cell, style) for cell in (title, tally["tasks"], *shares, tally["violations"])]


def _confidence_view(summary: Json) -> Iterator[Block]:
    rows = [heading_row("confidence", "choices", "right")]
    for band in summary["confidence"]:
        if band["choices"]:
            title = f"{band['from']:.1f} to {band['to']:.1f}"
            rows.append([title, str(band["choices"]), _percent(band["right"])])
    if len(rows) > 1:
        yield ""
        yield Table(rows, indent=0, numbers=(1, 2))


def _misses_view(summary: Json) -> Iterator[Block]:
    misses = summary["misses"]
    if not misses:
        return
    title = styled(f"Misses: {len(misses)}", "bold")
    if len(misses) > _MOST_MISSES:
        title += styled(f"  the first {_MOST_MISSES}; --json has all", "dim")
    yield ""
    yield title
    for miss in misses[:_MOST_MISSES]:
        yield Table([[shorten(one_line(miss["task"]), _SHOWN_TASK_CHARS)]])
        details: list[list[Cell]] = [
            [styled("wanted", "dim"), styled(_wanted(miss), "green")],
            [styled("got", "dim"), styled(tilde(miss["chosen"] or "silence"), "red")],
        ]
        yield Table(details, indent=4)


def _wanted(miss: Json) -> str:
    if miss["expected"]:
        return tilde(miss["expected"][0])
    if miss["not_expected"]:
        return f"not {tilde(miss['not_expected'][0])}"
    return "silence"
