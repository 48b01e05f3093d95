"""`toolkit status`."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from agent_toolkit.catalog.locate import origin_for_agents
from agent_toolkit.cli.views.blocks import COPYABLE, Block, Cell, Table, heading_row, styled
from agent_toolkit.cli.views.output import progress, show, show_json
from agent_toolkit.hosts.registry import all_hosts
from agent_toolkit.integrations.last_error import HookError, last_error
from agent_toolkit.integrations.setup import status, wiring
from agent_toolkit.integrations.setup.access import library_folders
from agent_toolkit.integrations.setup.status import AgentStatus, Finding, check_agents
from agent_toolkit.library.addresses import place_of
from agent_toolkit.library.sources import load_sources
from agent_toolkit.records import ERROR, Entry, Json
from agent_toolkit.router import Router
from agent_toolkit.system.clock import utc_text
from agent_toolkit.system.files import is_inside
from agent_toolkit.text.display import plural, tilde

_MOST_FILES_NAMED = 3
_STYLES = {status.ANSWERS: "green", status.CUSTOM: "", status.UNSUPPORTED: "dim"}


class Collection(NamedTuple):
    """The default catalog, or a source."""

    name: str
    place: str
    entries: int


def run_status(as_json: bool) -> int:
    entries, findings = _read_library()
    catalog = wiring.default_catalog()
    collections = _collections(catalog, entries)
    hosts = [host for host in all_hosts() if host.is_installed()]
    if not hosts:
        findings.append(Finding("No agent seems to be installed.", "toolkit setup AGENT --write"))
    agents = check_agents(hosts, entries, library_folders(catalog))
    error = last_error()
    if as_json:
        show_json(_as_json(agents, collections, findings, error))
    else:
        show([*_agents_view(agents), *_library_view(collections), *_error_view(error)])
        show(_findings_view(agents, findings))
    if findings or any(agent.findings for agent in agents):
        return 1
    return 0


def _read_library() -> tuple[list[Entry], list[Finding]]:
    origin = origin_for_agents()
    snapshot = Router(origin, progress).reread()
    findings = []
    errors = [problem for problem in snapshot.problems if problem.severity == ERROR]
    for problem in errors[:_MOST_FILES_NAMED]:
        findings.append(Finding(f"{tilde(problem.path)}: {problem.cause}; {problem.fix}."))
    if len(errors) > _MOST_FILES_NAMED:
        more = plural(len(errors) - _MOST_FILES_NAMED, "more file")
        findings.append(Finding(f"{more} cannot be read.", "cd ~ && toolkit lint"))
    if not snapshot.entries and not errors:
        findings.append(Finding("You have no skills yet.", "toolkit add OWNER/REPO"))
    return snapshot.entries, findings


def _collections(catalog: str, entries: list[Entry]) -> list[Collection]:
    collections = []
    if catalog:
        own = sum(
            not entry.source and is_inside(os.path.normpath(entry.path), catalog)
            for entry in entries
        )
        collections.append(Collection("default catalog", tilde(catalog), own))
    counts = Counter(entry.source for entry in entries)
    for source in load_sources():
        collections.append(Collection(source.name, place_of(source), counts[source.name]))
    return collections


def _as_json(
    agents: list[AgentStatus],
    collections: list[Collection],
    findings: list[Finding],
    error: HookError | None,
) -> Json:
    rows = []
    problems = [{"agent": None} | finding._asdict() for finding in findings]
    for agent in agents:
        row = {"agent": agent.host.name, "hook": agent.hook, "server": agent.server}
        rows.append(row | agent.cost._asdict() | {"parked": agent.parked})
        problems += [{"agent": agent.host.name} | finding._asdict() for finding in agent.findings]
    last = None
    if error:
        last = {"time": utc_text(error.time), "message": error.message}
    sources = [collection._asdict() for collection in collections]
    return {"agents": rows, "sources": sources, "last_error": last, "problems": problems}


def _agents_view(agents: list[AgentStatus]) -> Iterator[Block]:
    if not agents:
        return
    rows = [heading_row("Agent", "Hook", "Server", "Listed", "Tokens", "Dropped", "Parked")]
    for agent in agents:
        row: list[Cell] = [styled(agent.host.title, "bold")]
        row += [styled(state, _STYLES.get(state, "red")) for state in (agent.hook, agent.server)]
        numbers = (agent.cost.skills, agent.cost.tokens, agent.cost.dropped, agent.parked)
        rows.append(row + [f"{number:,}" for number in numbers])
    yield Table(rows, indent=0, numbers=(3, 4, 5, 6), clip=True)
    yield ""


def _library_view(collections: list[Collection]) -> Iterator[Block]:
    if not collections:
        yield "No sources; `toolkit add OWNER/REPO` adds one."
        return
    rows = [heading_row("Source", "Entries", "From")]
    for collection in collections:
        rows.append([collection.name, f"{collection.entries:,}", collection.place])
    yield Table(rows, indent=0, numbers=(1,))


def _error_view(error: HookError | None) -> Iterator[Block]:
    if error:
        moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(error.time))
        yield ""
        yield [*styled(f"The hook's last error, {moment}: ", "yellow"), (error.message, "")]


def _findings_view(agents: list[AgentStatus], findings: list[Finding]) -> Iterator[Block]:
    groups = {agent.host.title: agent.findings for agent in agents} | {"Your library": findings}
    for title, group in groups.items():
        if group:
            yield ""
            yield styled(title, "bold")
        problems: dict[str, list[list[Cell]]] = defaultdict(list)  # By the command that mends them.
        for finding in group:
            problems[finding.command].append([finding.problem])
        for command, rows in problems.items():
            yield Table(rows)
            if command:
                yield Table([[styled(command, COPYABLE)]], indent=4)
