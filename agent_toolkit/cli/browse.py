"""`toolkit list` and `toolkit show`. Their plain forms skip typer, so mind what this imports."""

import os
import sys
from typing import NamedTuple

from agent_toolkit.catalog.locate import (
    CATALOG,
    PERSONAL,
    Origin,
    origin_for_reading,
    origin_for_reviewing,
    personal_origin,
)
from agent_toolkit.cli.route import say_notice
from agent_toolkit.cli.views.blocks import COPYABLE, Block, Cell, Table, styled
from agent_toolkit.cli.views.output import progress, show, show_json, warn
from agent_toolkit.deciding.options import check_scope
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import KINDS, SKILL, WORKFLOW, Entry, Json
from agent_toolkit.router import Router
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.system.files import is_inside
from agent_toolkit.text.display import defuse, one_line


class _Group(NamedTuple):
    source: str
    kind_order: int
    title: str


def run_list(
    router: Router, scope: Scope, kind: str | None, as_json: bool, source: str | None = None
) -> int:
    if source and router.origin.kind == CATALOG:  # Sources are the user's, wherever they are.
        router = Router(personal_origin(), progress)
    snapshot = router.snapshot()
    say_notice(router)
    check_scope(scope, snapshot)
    if kind not in (None, *KINDS):
        raise ToolkitError(f"no kind is named {kind}; use {', '.join(KINDS[:-1])} or {KINDS[-1]}")
    if source:
        _check_source(source, snapshot.entries)
    entries = []
    for entry in snapshot.entries:
        if scope.admits(entry) and kind in (None, entry.kind) and source in (None, entry.source):
            entries.append(entry)
    if as_json:
        show_json([_record(entry) for entry in entries])
    elif sys.stdout.isatty():
        show(_groups_view(entries))
    else:
        sys.stdout.write("".join(map(_line, entries)))
    if _is_project(router.origin):
        sys.stdout.flush()
        warn("these are the project's skills; for your own: cd ~ && toolkit list")
    return 0


def run_show(router: Router, name: str, as_json: bool) -> int:
    from agent_toolkit.cache.contents import text_of

    snapshot, entry = router.find(name)
    say_notice(router)
    text = text_of(snapshot, entry)
    if as_json:
        show_json(_record(entry) | {"content": text})
    elif text is None:
        show(_heading_view(entry, router.origin.base))
    elif sys.stdout.isatty():
        show(_heading_view(entry, router.origin.base))
        _show_body(text)
    else:
        sys.stdout.write(defuse(text))
    return 0


def _is_project(origin: Origin) -> bool:
    """Whether it is listed in place of the user's skills, which `route` would use here."""
    if origin.kind != CATALOG or not is_inside(os.path.realpath(os.curdir), origin.root):
        return False
    return origin_for_reading().kind == PERSONAL and origin_for_reviewing() == origin


def _check_source(source: str, entries: list[Entry]) -> None:
    known = sorted({entry.source for entry in entries} - {""})
    if not known:
        raise ToolkitError("no entry here comes from a source; `toolkit add` adds one")
    if source not in known:
        raise ToolkitError(f"no entry comes from {source}; the sources are {', '.join(known)}")


def _record(entry: Entry) -> Json:
    record: Json = {
        "kind": entry.kind,
        "id": entry.id,
        "name": entry.name,
        "path": entry.path,
        "tier": entry.tier,
        "namespace": entry.namespace,
        "category": entry.category,
        "description": entry.description,
        "tags": entry.tags,
        "triggers": entry.triggers,
        "source": entry.source or None,
    }
    if entry.kind == WORKFLOW:
        record["phases"] = entry.phases
    return record


def _line(entry: Entry) -> str:
    cells = [entry.id, entry.kind, entry.tier, entry.category, entry.path, entry.description]
    cells.append(entry.source)
    return "\t".join([one_line(cell or "-") for cell in cells]) + "\n"


def _groups_view(entries: list[Entry]) -> list[Block]:
    groups: dict[_Group, list[list[Cell]]] = {}
    for entry in entries:
        title = f"{entry.kind}s"
        if entry.kind == SKILL:
            title = f"{entry.tier} · {entry.category}"
        if entry.source:
            title += f" · from {entry.source}"
        group = _Group(entry.source, KINDS.index(entry.kind), title)
        groups.setdefault(group, []).append([styled(entry.id, "green"), entry.description])
    blocks: list[Block] = []
    for group in sorted(groups):
        blocks.append([(group.title, "bold"), (f"  {len(groups[group])}", "dim")])
        blocks.append(Table(groups[group], clip=True))
    return blocks


def _heading_view(entry: Entry, base: str) -> list[Block]:
    from agent_toolkit.cli.views.decision import location, phases_view

    facts = [entry.kind, entry.tier, entry.category, entry.namespace]
    if entry.source:
        facts.append(f"from {entry.source}")
    title = [(entry.id, "bold green"), ("  " + " · ".join(filter(None, facts)), "dim")]
    path = styled(location(entry.path, base), COPYABLE)
    return [title, path, "", entry.description, *phases_view(entry.phases), ""]


def _show_body(text: str) -> None:
    from rich.console import Console
    from rich.syntax import Syntax

    from agent_toolkit.catalog.header import parse

    # Shown as source: rendering would hide comments and HTML that an agent does read.
    body = defuse(parse(text).body.strip())
    Console().print(Syntax(body, "markdown", theme="ansi_dark", word_wrap=True))
