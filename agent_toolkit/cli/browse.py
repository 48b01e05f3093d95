"""`toolkit list` and `toolkit show`."""

import sys

from agent_toolkit.cache.contents import text_of
from agent_toolkit.cli.route import say_notice
from agent_toolkit.cli.views.blocks import COPYABLE, Cell, Table, styled
from agent_toolkit.cli.views.decision import location, phases_view
from agent_toolkit.cli.views.output import show, show_json
from agent_toolkit.deciding.options import check_scope
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import KINDS, SKILL, WORKFLOW, Entry, Json
from agent_toolkit.router import Router
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.text.display import defuse, one_line

_LISTED = ("kind", "id", "name", "path", "tier", "namespace", "category", "description")


def run_list(router: Router, scope: Scope, kind: str | None, as_json: bool) -> int:
    snapshot = router.snapshot()
    say_notice(router)
    check_scope(scope, snapshot)
    if kind not in (None, *KINDS):
        raise ToolkitError(f"no kind is named {kind}; use skill, agent or workflow")
    entries = [e for e in snapshot.entries if scope.admits(e) and kind in (None, e.kind)]
    if as_json:
        show_json(list(map(_record, entries)))
    elif sys.stdout.isatty():
        _show_groups(entries)
    else:
        for entry in entries:
            cells = entry.id, entry.kind, entry.tier, entry.category, entry.path, entry.description
            print("\t".join(one_line(cell or "-") for cell in cells))
    return 0


def run_show(router: Router, name: str, as_json: bool) -> int:
    snapshot, entry = router.find(name)
    say_notice(router)
    text = text_of(snapshot, entry)
    if as_json:
        show_json(_record(entry) | {"content": text})
    elif sys.stdout.isatty() or text is None:
        facts = " · ".join(filter(None, (entry.kind, entry.tier, entry.category, entry.namespace)))
        path = styled(location(entry.path, router.origin.base), COPYABLE)
        title = [(entry.id, "bold green"), (f"  {facts}", "dim")]
        show([title, path, "", entry.description, *phases_view(entry.phases), ""])
        if text is not None:
            _show_body(text)
    else:
        sys.stdout.write(defuse(text))
    return 0


def _record(entry: Entry) -> Json:
    record = {key: getattr(entry, key) for key in (*_LISTED, "tags", "triggers")}
    return record | ({"phases": entry.phases} if entry.kind == WORKFLOW else {})


def _show_groups(entries: list[Entry]) -> None:
    groups: dict[tuple[int, str], list[list[Cell]]] = {}
    for entry in entries:
        title = f"{entry.tier} · {entry.category}" if entry.kind == SKILL else f"{entry.kind}s"
        row: list[Cell] = [styled(entry.id, "green"), entry.description]
        groups.setdefault((KINDS.index(entry.kind), title), []).append(row)
    show(
        block
        for (_, title), rows in sorted(groups.items())
        for block in ([(title, "bold"), (f"  {len(rows)}", "dim")], Table(rows, clip=True))
    )


def _show_body(text: str) -> None:
    from rich.console import Console
    from rich.syntax import Syntax

    from agent_toolkit.catalog.header import parse

    # Shown as source: rendering would hide comments and HTML that an agent does read.
    body = defuse(parse(text).body.strip())
    theme = "ansi_dark"
    Console().print(Syntax(body, "markdown", theme=theme, word_wrap=True))
