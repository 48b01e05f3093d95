"""`toolkit enrich`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agent_toolkit.cli.library.places import shown_path
from agent_toolkit.cli.views.blocks import Block, styled
from agent_toolkit.cli.views.output import progress, show, show_json, warn
from agent_toolkit.errors import ToolkitError
from agent_toolkit.integrations.enrich.plan import Job, batches, make_plan, read_entries
from agent_toolkit.integrations.enrich.prompt import estimate_tokens
from agent_toolkit.integrations.enrich.run import tidy, write_examples
from agent_toolkit.integrations.enrich.writers import Writer
from agent_toolkit.library.example_files import LinesFile, examples_file
from agent_toolkit.router import Router
from agent_toolkit.text.display import plural


class Request(NamedTuple):
    names: list[str]  # Empty for all entries.
    languages: list[str]
    batch_size: int
    parallel: int
    is_confirmed: bool


class _Summary(NamedTuple):
    written: int
    reused: int
    dropped: int
    missing: int


def run_enrich(router: Router, writer: Writer, request: Request, as_json: bool) -> int:
    file = examples_file(router.origin)
    snapshot = router.snapshot()
    entries = snapshot.entries
    if request.names:
        named = {router.find(name)[1].path for name in request.names}
        entries = [entry for entry in entries if entry.path in named]
    candidates = read_entries(snapshot, entries, progress)
    plan = make_plan(snapshot, candidates, file.read(), request.languages)
    work = batches(plan.jobs, request.batch_size)
    if work:
        _announce(work, writer)
        if not request.is_confirmed and not _confirm():
            return 1
    tidy(plan, file)
    written = 0
    if work:
        written = _write(router, work, writer, request, file)
    rest = make_plan(snapshot, candidates, file.read(), request.languages)
    tidy(rest, file)  # The copies of what was just written.
    router.snapshot()  # Indexed now, so that the next prompt does not wait for it.

    summary = _Summary(written, len(plan.reused | rest.reused), len(plan.gone), len(rest.jobs))
    if as_json:
        show_json({"file": file.path} | summary._asdict())
    else:
        show(_summary_view(summary, file))
    if not summary.missing:
        return 0
    warn(f"no examples came for {plural(summary.missing, 'skill')}; run it again to ask for those")
    if written:
        return 1
    return 2


def _announce(work: list[list[Job]], writer: Writer) -> None:
    tokens = estimate_tokens(work)
    skills = plural(sum(map(len, work)), "skill")
    lines: list[Block] = [
        styled(f"Examples for {skills} will be written by {writer.title}.", "bold"),
        "It is sent their names, their descriptions and their first lines.",
        f"That takes {plural(len(work), 'request')}: about {_rounded(tokens.sent)} tokens in, "
        f"and {_rounded(tokens.received)} out.",
    ]
    show(lines, to_stderr=True)


def _rounded(number: int) -> str:
    return f"{round(number, 2 - len(str(number))):,}"


def _confirm() -> bool:
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer or not sys.stdin.isatty():
        print(file=sys.stderr)
    if not answer:
        raise ToolkitError("nothing was sent; add --yes to go ahead without being asked")
    return answer.strip().lower() in ("y", "yes")


def _write(
    router: Router, work: list[list[Job]], writer: Writer, request: Request, file: LinesFile
) -> int:
    written = 0
    failures = set()
    try:
        with writer.started(request.batch_size) as ask, _bar(sum(map(len, work))) as advance:
            for result in write_examples(router, work, ask, request.parallel, file):
                written += result.written
                advance(len(result.batch))
                if result.failure and result.failure not in failures:
                    failures.add(result.failure)
                    warn(f"{writer.title} failed: {result.failure}")
    except KeyboardInterrupt:
        warn(
            f"stopped, with the examples of {plural(written, 'skill')} kept; run it again to go on"
        )
        raise
    return written


@contextmanager
def _bar(total: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn

    # A batch takes a minute or so, and the spinner shows that the work goes on meanwhile.
    columns = SpinnerColumn(), *Progress.get_default_columns(), MofNCompleteColumn()
    is_hidden = not sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=is_hidden) as bar:
        task = bar.add_task("Writing examples", total=total)
        yield lambda count: bar.advance(task, count)


def _summary_view(summary: _Summary, file: LinesFile) -> Iterator[Block]:
    if summary.written:
        title = f"Wrote examples for {plural(summary.written, 'skill')}"
        yield [(title, "bold green"), (f" to {shown_path(file.path)}", "")]
    if summary.reused:
        yield f"Reused examples for {plural(summary.reused, 'moved or identical skill')}."
    if summary.dropped:
        yield f"Dropped {plural(summary.dropped, 'line')} whose file is gone."
    if not any(summary):
        yield styled("The examples are current.", "green")
