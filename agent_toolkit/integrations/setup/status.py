"""What is wired into each agent, whether it answers, and what the agent's listing costs."""

import importlib.util
import os
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from agent_toolkit.errors import ToolkitError, missing_extra
from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.wiring import HOOK, NAME, PERMISSION, SERVER, SWITCH, Edit
from agent_toolkit.integrations.setup import wiring
from agent_toolkit.integrations.setup.entries import Found
from agent_toolkit.integrations.setup.invocation import Invocation
from agent_toolkit.integrations.setup.probe import probe_hook, probe_server
from agent_toolkit.library.agent_skills import SkillReader
from agent_toolkit.library.parked import parked_names
from agent_toolkit.records import LIBRARY, Entry
from agent_toolkit.reports.listing_cost import Cost, cost_of, listed
from agent_toolkit.system.editable import value_at
from agent_toolkit.system.jsonc import peek, strings
from agent_toolkit.text.display import plural, tilde

# The states of a hook or a server.
ANSWERS, FAILS, OFF, MISSING, CUSTOM = "answers", "fails", "off", "missing", "custom"
UNSUPPORTED, UNKNOWN = "unsupported", "unknown"

_MOST_PROMPTS = 4


class Finding(NamedTuple):
    problem: str
    command: str = ""  # Empty where the problem's own words say what to do.


class AgentStatus(NamedTuple):
    host: Host
    hook: str
    server: str
    cost: Cost
    parked: int
    findings: list[Finding]


def check_agents(hosts: list[Host], entries: list[Entry], library: list[str]) -> list[AgentStatus]:
    """`entries` is the user's library, and `library` its folders."""
    with ThreadPoolExecutor() as pool:
        servers = _ServerProbes(pool)
        checks = [_Check(host, library, servers) for host in hosts]
        reader = SkillReader()
        return [check.finish(entries, reader) for check in checks]


class _ServerProbes:
    """A server takes a second to start, so each command is tried once, in the background."""

    def __init__(self, pool: ThreadPoolExecutor) -> None:
        self._pool = pool
        self._started: dict[tuple[str, ...], Future[str]] = {}

    def start(self, call: Invocation) -> Future[str]:
        words = tuple(call.words)
        if words not in self._started:
            self._started[words] = self._pool.submit(probe_server, words)
        return self._started[words]


class _Check:
    def __init__(self, host: Host, library: list[str], servers: _ServerProbes) -> None:
        self._host = host
        self._servers = servers
        self._plan = wiring.plan(host, library)
        self._setup = f"toolkit setup {host.name} --write"
        self._findings: list[Finding] = []
        self._wired: dict[str, list[Found]] = {}
        try:
            self._wired = wiring.wired_entries(host)
        except (ToolkitError, OSError) as error:
            self._findings.append(Finding(tilde(str(error)), self._setup))
        for found in self._wired.get(SERVER, []):
            if found.call:
                servers.start(found.call)

    def finish(self, library: list[Entry], reader: SkillReader) -> AgentStatus:
        host = self._host
        skills = listed(reader.skills_of(host, os.path.realpath(os.curdir)))
        hook = server = UNKNOWN
        if self._wired:
            hook = self._hook(_prompts(library, [skill.entry for skill in skills]))
            server = self._server()
            self._check_settings({HOOK: hook, SERVER: server})
        listing = host.listing()
        cost = cost_of(skills, listing)
        if cost.dropped:
            what = plural(cost.dropped, listing.drops.removesuffix("s"))
            self._findings.append(Finding(f"Its listing drops {what}.", "toolkit park --unused"))
        parked = len(parked_names(host.folder()))
        return AgentStatus(host, hook, server, cost, parked, self._findings)

    def _hook(self, prompts: list[str]) -> str:
        if HOOK not in self._wired:
            return UNSUPPORTED
        if self._wired[HOOK]:
            found = self._wired[HOOK][0]
            if not found.call or not found.is_only_ours:
                return CUSTOM  # Running it would run the user's other commands too.
            call = found.call
        elif wiring.calls_hook_by_plugin(self._host):
            call = Invocation(["toolkit"], "hook", [])
        else:
            return MISSING
        if call.catalog:
            prompts = []  # They are for skills that it may not cover.
            if call.catalog == wiring.default_catalog() and not wiring.has_record(self._host):
                problem = f"The hook is from version 0.1, and covers only {tilde(call.catalog)}."
                self._findings.append(Finding(problem, self._setup))
        if failure := probe_hook(call, self._host.hook_event, prompts):
            self._findings.append(Finding(f"The hook fails: {failure}", self._setup))
            return FAILS
        if obstacle := self._switch_that_is_off() or self._host.hook_obstacle():
            self._findings.append(Finding(obstacle))
            return OFF
        return ANSWERS

    def _server(self) -> str:
        if not self._wired[SERVER]:
            return MISSING
        if NAME not in self._host.servers(os.path.realpath(os.curdir)):
            problem = f"The server is switched off; switch it on in {self._host.title}."
            self._findings.append(Finding(problem))
            return OFF
        call = self._wired[SERVER][0].call
        if not call:
            return CUSTOM
        failure = self._servers.start(call).result()
        if not failure:
            return ANSWERS
        if importlib.util.find_spec("mcp"):
            self._findings.append(Finding(f"The server fails: {failure}", self._setup))
        else:
            self._findings.append(Finding(str(missing_extra("The server", "mcp"))))
        return FAILS

    def _check_settings(self, states: dict[str, str]) -> None:
        missing = [f"no {purpose}" for purpose, state in states.items() if state == MISSING]
        if missing:
            self._findings.append(Finding(f"It has {' and '.join(missing)} of ours.", self._setup))
        elif not all(_is_set(edit) for edit in self._plan if edit.purpose == PERMISSION):
            problem = "It lacks a permission, and may ask before it loads a skill."
            self._findings.append(Finding(problem, self._setup))

    def _switch_that_is_off(self) -> str:
        for edit in self._plan:
            if edit.purpose == SWITCH and not _is_set(edit):
                return f"Hooks are off; see `{'.'.join(edit.keys)}` in {tilde(edit.file)}."
        return ""


def _is_set(edit: Edit) -> bool:
    present = value_at(peek(edit.file), edit.keys)
    if edit.in_list:
        return edit.value in strings(present)
    return bool(present == edit.value)


def _prompts(library: list[Entry], own: list[Entry]) -> list[str]:
    """Requests that name a skill which the agent may be offered."""
    offered = [entry for entry in library if entry.tier == LIBRARY and not entry.manual] + own
    step = max(len(offered) // _MOST_PROMPTS, 1)
    chosen = offered[::step][:_MOST_PROMPTS]
    return [f"Use the {entry.id} skill. {entry.description[:200]}" for entry in chosen]
