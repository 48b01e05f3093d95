"""`toolkit build-index` and `toolkit check`."""

import sys
from collections.abc import Iterator

from agent_toolkit.catalog.locate import catalog_root
from agent_toolkit.cli.views.blocks import COPYABLE, Block, Cell, Table, styled
from agent_toolkit.cli.views.output import progress, show, show_json
from agent_toolkit.generated.build import Report, build, check
from agent_toolkit.generated.navigation import describe_counts
from agent_toolkit.records import ERROR
from agent_toolkit.text.display import plural

_MOST_CHANGES_NAMED = 5
_MOST_WARNINGS_ON_A_TERMINAL = 10


def run_build(folder: str | None, staged: bool, force: bool = False, as_json: bool = False) -> int:
    report = build(catalog_root(folder), staged, force, progress)
    show(_problems(report, with_warnings=True), to_stderr=True)
    if as_json:
        show_json(report.to_dict())
    else:
        done = f"Wrote {', '.join(report.files)}" if report.files else "Nothing changed"
        summary: list[Block] = [styled(describe_counts(report.counts), "bold")]
        show([*summary, _changes(report), styled(done, "green"), *_tally(report)])
    return 0 if report.ok else 1


def run_check(folder: str | None, staged: bool, as_json: bool = False) -> int:
    report = check(catalog_root(folder), staged)
    show(_problems(report, with_warnings=False), to_stderr=True)
    if as_json:
        show_json(report.to_dict())
    elif report.fix:
        title = f"Out of date{' in this commit' * staged}: {', '.join(report.files)}"
        advice: list[Block] = ["To mend it, run:", styled(f"  {report.fix}", COPYABLE)]
        show([styled(title, "bold red"), _changes(report), *advice])
    else:
        current = styled("The index is current.", "green")
        show([current] if report.ok else _tally(report))
    return 0 if report.ok else 1


def _changes(report: Report) -> Table:
    rows: list[list[Cell]] = []
    for change, paths in report.changes.items():
        if len(paths) > _MOST_CHANGES_NAMED:
            paths = [plural(len(paths), "file")]
        rows += [[styled(change, "dim"), path] for path in paths]
    return Table(rows)


def _problems(report: Report, with_warnings: bool) -> Iterator[Block]:
    yield from (styled(each, "red") for each in report.problems if each.severity == ERROR)
    warnings = [each for each in report.problems if each.severity != ERROR and with_warnings]
    most = _MOST_WARNINGS_ON_A_TERMINAL if sys.stderr.isatty() else len(warnings)
    yield from (styled(each, "yellow") for each in warnings[:most])


def _tally(report: Report) -> Iterator[Block]:
    errors = sum(problem.severity == ERROR for problem in report.problems)
    if errors:
        yield styled(f"{plural(errors, 'file')} had to be left out of the index.", "red")
    if warnings := len(report.problems) - errors:
        yield styled(f"{plural(warnings, 'warning')}; `toolkit lint` lists them all.", "yellow")
