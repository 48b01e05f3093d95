"""`toolkit build-index` and `toolkit check`."""

import sys
from collections.abc import Iterator

from agent_toolkit.catalog.locate import CATALOG, Origin, catalog_root, origin_note
from agent_toolkit.cli.views.blocks import COPYABLE, Block, Cell, Table, styled
from agent_toolkit.cli.views.output import progress, show, show_json, warn
from agent_toolkit.generated.build import Report, build, check
from agent_toolkit.generated.navigation import describe_counts
from agent_toolkit.records import ERROR
from agent_toolkit.text.display import plural

_MOST_CHANGES_NAMED = 5
_MOST_WARNINGS_ON_A_TERMINAL = 10


def run_build(
    folder: str | None, staged: bool = False, force: bool = False, as_json: bool = False
) -> int:
    report = build(_root(folder), staged, force, progress)
    show([*_errors(report), *_warnings(report)], to_stderr=True)
    if as_json:
        show_json(report.to_dict())
    else:
        done = "Nothing changed"
        if report.files:
            done = f"Wrote {', '.join(report.files)}"
        summary: list[Block] = [styled(describe_counts(report.counts), "bold")]
        show(
            [*summary, _changes(report), *_samples(report), styled(done, "green"), *_tally(report)]
        )
    return int(not report.ok)


def run_check(folder: str | None, staged: bool = False, as_json: bool = False) -> int:
    report = check(_root(folder), staged)
    show(_errors(report), to_stderr=True)
    if as_json:
        show_json(report.to_dict())
    elif report.fix:
        title = "Out of date"
        if staged:
            title += " in this commit"
        heading: Block = styled(f"{title}: {', '.join(report.files)}", "bold red")
        advice: list[Block] = ["To mend it, run:", styled(f"  {report.fix}", COPYABLE)]
        show([heading, _changes(report), *advice])
    elif report.ok:
        show([styled("The index is current.", "green")])
    else:
        show(_tally(report))
    return int(not report.ok)


def _root(folder: str | None) -> str:
    root = catalog_root(folder)
    if note := origin_note(Origin(CATALOG, root), folder):
        warn(note)
    return root


def _changes(report: Report) -> Table:
    rows: list[list[Cell]] = []
    for change, paths in report.changes.items():
        if len(paths) > _MOST_CHANGES_NAMED:
            paths = [plural(len(paths), "file")]
        rows += [[styled(change, "dim"), path] for path in paths]
    return Table(rows)


def _samples(report: Report) -> Iterator[Block]:
    if report.samples:
        yield styled("Passed over as fixtures, samples or backups:", "dim")
    for path in report.samples[:_MOST_CHANGES_NAMED]:
        yield styled(f"  {path}", "dim")
    if rest := report.samples[_MOST_CHANGES_NAMED:]:
        yield styled(f"  {len(rest):,} more; --json lists them all", "dim")


def _errors(report: Report) -> list[Block]:
    return [styled(problem, "red") for problem in report.problems if problem.severity == ERROR]


def _warnings(report: Report) -> list[Block]:
    warnings = [problem for problem in report.problems if problem.severity != ERROR]
    if sys.stderr.isatty():
        warnings = warnings[:_MOST_WARNINGS_ON_A_TERMINAL]
    return [styled(problem, "yellow") for problem in warnings]


def _tally(report: Report) -> Iterator[Block]:
    errors = sum(problem.severity == ERROR for problem in report.problems)
    if errors:
        yield styled(f"{plural(errors, 'file')} had to be left out of the index.", "red")
    if warnings := len(report.problems) - errors:
        yield styled(f"{plural(warnings, 'warning')}; `toolkit lint` lists them all.", "yellow")
