"""`toolkit add`, `toolkit update` and `toolkit remove`."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from agent_toolkit.cache.refresh import refresh
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.layout import printable
from agent_toolkit.catalog.locate import personal_origin
from agent_toolkit.cli.views.blocks import COPYABLE, Block, Cell, Table, styled
from agent_toolkit.cli.views.output import progress, show, show_json, warn
from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.registry import all_hosts
from agent_toolkit.integrations.setup.wiring import is_wired, refresh_permissions
from agent_toolkit.library.addresses import parse_address, place_of, shown
from agent_toolkit.library.changes import (
    Change,
    add_source,
    find_source,
    remove_source,
    update_source,
)
from agent_toolkit.library.clones import Report
from agent_toolkit.library.source_contents import plugins_elsewhere
from agent_toolkit.library.sources import Source, load_sources
from agent_toolkit.records import ERROR, KINDS, Json
from agent_toolkit.text.display import one_line, plural, tilde

_COMMIT_CHARS = 7
_MOST_PROBLEMS_SHOWN = 5


def run_add(text: str, name: str, ref: str, only: tuple[str, ...], as_json: bool) -> int:
    address = parse_address(text)
    with _git_progress(name or address.name()) as report:
        change = add_source(address, name, ref, only, report)
    source = change.source
    granted = refresh_permissions()
    snapshot = _reindex()
    _warn_of_left_out(change, snapshot)
    if note := plugins_elsewhere(source):
        warn(f"{source.name} {note}")
    if as_json:
        show_json(_change_record(change))
    elif not change.previous:
        show([*_added_view(change, snapshot), *granted])
    elif change.previous != source:
        show([[(f"Changed {source.name}", "bold green")], _difference_view(change), *granted])
    else:
        show([f"{source.name} is already in your library; `toolkit update` fetches what is new."])
    return 0


def run_update(name: str | None, force: bool, as_json: bool) -> int:
    sources = load_sources()
    if name:
        sources = [find_source(sources, name)]
    if not sources:
        warn("your library has no sources; add one with `toolkit add SOURCE`")
    changes = []
    for source in sources:
        try:
            with _git_progress(source.name) as report:
                change = update_source(source.name, report, force)
        except ToolkitError as error:  # One source that is out of reach does not hold up the rest.
            warn(f"{source.name} was not updated: {error}")
            continue
        changes.append(change)
        if not as_json:
            show(_updated_view(change))
    fetched = [change for change in changes if _is_new(change)]
    if fetched:
        snapshot = _reindex()
        for change in fetched:
            _warn_of_left_out(change, snapshot)
    if as_json:
        show_json([_change_record(change) for change in changes])
    if len(changes) < len(sources):
        return 2
    return 0


def run_remove(name: str, force: bool, as_json: bool) -> int:
    source = remove_source(name, force)
    granted = refresh_permissions()
    _reindex()
    if as_json:
        show_json(_source_record(source))
        return 0
    fate = "Its clone was deleted."
    if not source.url:
        fate = f"{tilde(source.folder)} was left as it is."
    show([[(f"Removed {source.name}. ", "bold green"), (fate, "")], *granted])
    return 0


def _is_new(change: Change) -> bool:
    return change.source != change.previous or any(change.difference)


def _reindex() -> Snapshot:
    """Done now, so that the next prompt does not wait for it."""
    return refresh(personal_origin(), progress)


@contextmanager
def _git_progress(name: str) -> Iterator[Report]:
    if not sys.stderr.isatty():
        yield lambda line: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    # Redrawn from here and not by a thread, since a process with threads cannot fork workers.
    with Live(console=Console(stderr=True), transient=True, auto_refresh=False) as live:

        def report(line: str) -> None:
            said = one_line(f"Fetching {name}… {line.removeprefix('remote: ')}")
            live.update(Text(said, no_wrap=True, overflow="ellipsis"), refresh=True)

        report("")
        yield report


def _warn_of_left_out(change: Change, snapshot: Snapshot) -> None:
    prefix = printable(change.source.folder) + "/"
    messages = []
    for link in change.removed_links:
        messages.append(f"{link} was left out: the link leads outside {change.source.name}")
    for problem in snapshot.problems:
        if problem.severity == ERROR and problem.path.startswith(prefix):
            messages.append(str(problem._replace(path=tilde(problem.path))))
    for message in messages[:_MOST_PROBLEMS_SHOWN]:
        warn(message)
    if len(messages) > _MOST_PROBLEMS_SHOWN:
        warn(f"{plural(len(messages), 'file')} of {change.source.name} were left out in all")


def _added_view(change: Change, snapshot: Snapshot) -> Iterator[Block]:
    source = change.source
    kinds = Counter(entry.kind for entry in snapshot.entries if entry.source == source.name)
    counts = ", ".join(plural(kinds[kind], kind) for kind in KINDS if kinds[kind])
    yield [
        (f"Added {source.name}: ", "bold green"),
        (counts or "only skills that you already have", "bold"),
    ]
    rows = [_row("from", styled(place_of(source), COPYABLE))]
    if source.commit:
        rows.append(_row("at", f"{source.commit[:_COMMIT_CHARS]} {source.ref}"))
    yield Table(rows)
    if not any(map(is_wired, all_hosts())):
        yield [("To have your agents use them, run: ", ""), ("toolkit setup --write", COPYABLE)]


def _updated_view(change: Change) -> list[Block]:
    source = change.source
    commit = source.commit[:_COMMIT_CHARS]
    if not source.url:
        return [[(source.name, "bold"), (" is a folder, and always current.", "")]]
    if not _is_new(change):
        return [[(source.name, "bold"), (f" is up to date at {commit}.", "")]]
    title = [(f"Updated {source.name}", "bold green"), (f" to {commit}", "")]
    return [title, _difference_view(change)]


def _difference_view(change: Change) -> Table:
    rows = []
    for label, ids in _differences(change).items():
        if ids:
            rows.append(_row(label, ", ".join(ids)))
    return Table(rows or [["No skill changed."]])


def _row(label: str, value: Cell) -> list[Cell]:
    return [styled(label, "dim"), value]


def _differences(change: Change) -> dict[str, list[str]]:
    difference = change.difference
    return {"added": difference.added, "changed": difference.changed, "removed": difference.removed}


def _source_record(source: Source) -> Json:
    return source._replace(url=shown(source.url))._asdict()


def _change_record(change: Change) -> Json:
    return _source_record(change.source) | _differences(change)
