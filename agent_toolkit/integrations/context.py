"""The few lines that the hook adds to a prompt."""

import os
from collections.abc import Iterator

from agent_toolkit.catalog.locate import origin_for_agents
from agent_toolkit.deciding.decision import Decision, Match
from agent_toolkit.deciding.options import Options
from agent_toolkit.hosts.folders import skill_folders
from agent_toolkit.integrations.background import UnhurriedRouter
from agent_toolkit.records import AGENT, SKILL
from agent_toolkit.system.user import load_user_settings
from agent_toolkit.text.display import one_line, shorten

_RUNNERS_UP, _MOST_PARTS, _MOST_SERVERS = 2, 3, 3
_WORTH_A_LOOK = 0.1  # The least confidence for a runner-up.


def context_for(prompt: str, host: str, folder: str | None, workdir: str | None) -> str | None:
    router = UnhurriedRouter(origin_for_agents(folder))
    log = load_user_settings().log
    log = log and os.path.abspath(os.path.expanduser(log))
    if workdir and os.path.isdir(workdir):
        os.chdir(workdir)  # Its settings decide which MCP servers the agent has.
    decision = router.route(prompt, Options(top=1 + _RUNNERS_UP, for_agent=True, host=host))
    if log:
        from agent_toolkit.reports.usage import record

        record(log, decision, router.origin)
    if not decision.choice:
        return None
    return "\n".join(map(one_line, _lines(decision, decision.choice, host, router)))


def _lines(decision: Decision, choice: Match, host: str, router: UnhurriedRouter) -> Iterator[str]:
    def load(match: Match) -> str:
        return _how_to_load(match, router.file_of(match.path), host)

    why = f"matched: {', '.join(choice.matched[:5])}" if choice.matched else decision.reason
    yield (
        f"agent-toolkit suggests the {choice.kind} {shorten(choice.id, 80)} "
        f"({shorten(why, 100)}; {choice.confidence:.0%} sure). If it fits, {load(choice)}"
    )
    if not decision.parts:
        yield f'It describes itself as: "{shorten(choice.description, 160)}"'
    for part in decision.parts[:_MOST_PARTS]:
        yield f'For "{shorten(part.words or "", 40)}": {load(part)}'
    for server in decision.mcp[:_MOST_SERVERS]:
        state = "configured." if server.configured else f"NOT configured. {server.note}"
        yield shorten(f"It needs the MCP server {server.server}, which is {state}", 170)
    for match in [] if decision.parts else decision.matches[1:]:
        if match.confidence >= _WORTH_A_LOOK:
            yield f"Runner-up: {load(match)}"


def _how_to_load(match: Match, file: str, host: str) -> str:
    """By name only if this agent really has it; a path always works."""
    if name := _name_in_agent(match, file, host):
        # Claude Code's docs and its own tools disagree on a name that differs from the folder.
        is_plain = name.rpartition(":")[2] == match.id
        return f"invoke the {match.kind} {name}" + ("" if is_plain else f" (or read {file})")
    return f"read {file}"


def _name_in_agent(match: Match, file: str, host: str) -> str | None:
    if host != "claude" or match.kind not in (SKILL, AGENT):
        return None  # The other agents load a skill by reading it.
    own = os.path.join(skill_folders(host)[0], match.id, os.path.basename(file))
    if os.path.realpath(own) == file:
        return match.id
    if not match.namespace or ":" not in match.namespace:
        return None
    from agent_toolkit.hosts.plugins import installed_plugins

    for plugin in installed_plugins(os.path.realpath(os.curdir)):
        copies = [os.path.join(folder, match.id) for folder in plugin.skill_folders]
        if match.kind == AGENT:
            copies = [os.path.join(plugin.folder, "agents", f"{match.id}.md")]
        if match.namespace.startswith(f"{plugin.name}:") and any(map(os.path.exists, copies)):
            return match.namespace
    return None
