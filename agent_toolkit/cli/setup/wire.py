"""`toolkit setup`."""

import importlib.util
import json
import os
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agent_toolkit.catalog.locate import origin_for_agents
from agent_toolkit.cli.views.blocks import COPYABLE, Block, Cell, Table, styled
from agent_toolkit.cli.views.output import progress, show, show_json, warn
from agent_toolkit.errors import ToolkitError, missing_extra
from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.registry import HOST_NAMES, all_hosts, host_named
from agent_toolkit.hosts.wiring import Edit
from agent_toolkit.integrations.setup import wiring
from agent_toolkit.integrations.setup.access import library_folders
from agent_toolkit.integrations.setup.transaction import Saved
from agent_toolkit.integrations.setup.wiring import Outcome
from agent_toolkit.library.agent_skills import SkillReader
from agent_toolkit.router import Router
from agent_toolkit.system import toml_edit
from agent_toolkit.system.user import settings_file
from agent_toolkit.text.display import tilde

_SETTLING_SECONDS = 0.02  # The cache distrusts a file that has only just been written.


class Snippet(NamedTuple):
    agent: str
    purpose: str
    file: str
    settings: str


def named_or_all_hosts(agent: str | None) -> list[Host]:
    if agent:
        return [host_named(agent)]
    return all_hosts()


def chosen_hosts(agent: str | None) -> list[Host]:
    """The one that is named, or those that are installed."""
    hosts = [host for host in named_or_all_hosts(agent) if agent or host.is_installed()]
    if not hosts:
        raise ToolkitError(f"no agent seems to be installed; name one of {', '.join(HOST_NAMES)}")
    return hosts


def run_setup(agent: str | None, catalog: str, write: bool, as_json: bool) -> int:
    hosts = chosen_hosts(agent)
    wiring.check_storable(catalog)
    old_catalog = wiring.default_catalog()
    library = library_folders(catalog or old_catalog)
    plans = {host: wiring.plan(host, library) for host in hosts}
    outcomes: dict[Host, Outcome] = {}
    other_agents = []
    if write:
        outcomes = _for_each(hosts, lambda host: wiring.write(host, library, catalog, old_catalog))
        if not outcomes:
            return 2
        other_agents = wiring.refresh_permissions()
        _fill_cache(list(outcomes))

    snippets = [snippet for host in hosts for snippet in _snippets(host, plans[host])]
    if as_json:
        done = []
        for host, outcome in outcomes.items():
            done += _done(outcome, plans[host], str) + outcome.notes
        edits = [snippet._asdict() for snippet in snippets]
        show_json({"agent": agent, "catalog": catalog or None, "edits": edits, "done": done})
    elif write:
        for host, outcome in outcomes.items():
            show(_written_view(host, outcome, plans[host]))
        if catalog:
            show([f"Default catalog: {tilde(catalog)}"])
        if catalog and old_catalog not in ("", catalog):
            keep = f"`toolkit add {tilde(old_catalog)}` keeps that in your library too."
            show([styled(f"It takes the place of {tilde(old_catalog)}; {keep}", "yellow")])
        show(other_agents)
    else:
        show(_plan_view(snippets, catalog))
        show([styled("Add --write to merge these in.", "dim")], to_stderr=True)
    if not importlib.util.find_spec("mcp"):
        warn(str(missing_extra("The server", "mcp")))
    if write and len(outcomes) < len(hosts):
        return 2
    return 0


def run_remove(agent: str | None, as_json: bool) -> int:
    hosts = named_or_all_hosts(agent)
    outcomes = _for_each(hosts, wiring.remove)
    if not outcomes:
        return 2
    done: list[str] = []
    blocks: list[Block] = []
    for host, outcome in outcomes.items():
        done += [describe(saved, str) for saved in outcome.saved] + outcome.notes
        lines = [describe(saved, tilde) for saved in outcome.saved] + outcome.notes
        if lines:
            blocks += [styled(host.title, "bold"), Table([[line] for line in lines])]
    if as_json:
        show_json({"agent": agent, "catalog": None, "edits": [], "done": done})
    else:
        show(blocks or ["There was nothing of ours to take out."])
    if len(outcomes) < len(hosts):
        return 2
    return 0


def describe(saved: Saved, shown: Callable[[str], str]) -> str:
    if saved.is_deleted:
        return f"Deleted {shown(saved.file)}, which held nothing else"
    if saved.backup:
        return f"Updated {shown(saved.file)} (backup: {os.path.basename(saved.backup)})"
    return f"Updated {shown(saved.file)}"


def _for_each(hosts: list[Host], change: Callable[[Host], Outcome]) -> dict[Host, Outcome]:
    """One agent's unreadable settings do not hold up the others."""
    outcomes = {}
    for host in hosts:
        try:
            outcomes[host] = change(host)
        except ToolkitError as error:
            warn(f"{tilde(str(error))}; nothing was changed for {host.title}")
        except OSError as error:
            warn(f"{error.filename}: {error.strerror}; nothing was changed for {host.title}")
    return outcomes


def _fill_cache(hosts: list[Host]) -> None:
    """Otherwise the first prompt would pass in silence while the hook does this."""
    time.sleep(_SETTLING_SECONDS)
    try:
        Router(origin_for_agents(), progress).snapshot()
    except ToolkitError as error:
        warn(f"the hook has nothing to suggest yet: {error}")
    reader = SkillReader()
    for host in hosts:
        reader.skills_of(host)


def _done(outcome: Outcome, edits: list[Edit], shown: Callable[[str], str]) -> list[str]:
    saved = {each.file: each for each in outcome.saved}
    lines = []
    for file in dict.fromkeys(edit.file for edit in edits):
        if file in saved:
            lines.append(describe(saved[file], shown))
        else:
            lines.append(f"Already set: {shown(file)}")
    return lines + [f"Allowed {rule}" for rule in outcome.granted]


def _written_view(host: Host, outcome: Outcome, edits: list[Edit]) -> Iterator[Block]:
    rows: list[list[Cell]] = [[line] for line in _done(outcome, edits, tilde)]
    rows += [[styled(note, "yellow")] for note in outcome.notes]
    rows.append([styled(host.afterwards, "green")])
    yield styled(host.title, "bold")
    yield Table(rows)


def _plan_view(snippets: list[Snippet], catalog: str) -> Iterator[Block]:
    for snippet in snippets:
        yield styled(f"The {snippet.purpose}, in {tilde(snippet.file)}:", "bold")
        yield styled(snippet.settings, COPYABLE)
        yield ""
    if catalog:
        yield styled(f"The default catalog, in {tilde(settings_file())}:", "bold")
        yield styled(json.dumps({"catalog": catalog}, ensure_ascii=False), COPYABLE)
        yield ""


def _snippets(host: Host, edits: list[Edit]) -> Iterator[Snippet]:
    """Edits for one purpose are items of one list, or there is only one."""
    for purpose in dict.fromkeys(edit.purpose for edit in edits):
        group = [edit for edit in edits if edit.purpose == purpose]
        first = group[0]
        value = first.value
        if first.in_list:
            value = [edit.value for edit in group]
        for key in reversed(first.keys):
            value = {key: value}
        if first.file.endswith(".toml"):
            settings = toml_edit.add("", (), value).strip()
        else:
            settings = json.dumps(value, indent=2, ensure_ascii=False)
        yield Snippet(host.name, purpose, first.file, settings)
