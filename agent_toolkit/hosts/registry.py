"""The coding agents that we know. Each has a module here, which is imported only when needed."""

import os
import sys
from typing import TYPE_CHECKING

from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Json
from agent_toolkit.system.files import is_inside, upward
from agent_toolkit.system.user import home

if TYPE_CHECKING:
    from agent_toolkit.hosts.host import Host

# Each agent's module, and the variable that moves its folder.
FOLDER_VARIABLES = {
    "claude": "CLAUDE_CONFIG_DIR",
    "codex": "CODEX_HOME",
    "gemini": "GEMINI_CLI_HOME",
    "copilot": "COPILOT_HOME",
    "cursor": "",
    "opencode": "XDG_CONFIG_HOME",
    "zcode": "",
}
HOST_NAMES = tuple(FOLDER_VARIABLES)
# Where an agent tells its hook the folder that it was started in.
_PROJECT_VARIABLES = {"claude": "CLAUDE_PROJECT_DIR"}
_OTHER_VARIABLES = ("CLAUDE_CODE_PLUGIN_CACHE_DIR", "XDG_DATA_HOME")


def host_named(name: str) -> "Host":
    if name not in HOST_NAMES:
        raise ToolkitError(f"no agent is named {name}; use {', '.join(HOST_NAMES)}")
    module = f"agent_toolkit.hosts.{name}"
    __import__(module)
    host: Host = sys.modules[module].HOST
    return host


def all_hosts() -> "list[Host]":
    return [host_named(name) for name in HOST_NAMES]


def name_for_event(event: Json) -> str:
    """The agent behind a hook's input, where the hook's command line does not name it."""
    if event.get("hook_event_name") == "BeforeAgent":
        return "gemini"
    if "turn_id" in event:
        return "codex"
    if "hookEventName" in event:
        return "zcode"
    if os.environ.get("COPILOT_HOOK_DIR"):
        return "copilot"
    return "claude"


def workdir_for_event(event: Json, host_name: str) -> str:
    """The folder whose skills and settings count. `cwd` follows a `cd` in the agent's shell."""
    current = str(event.get("cwd") or "")
    started_in = os.environ.get(_PROJECT_VARIABLES.get(host_name, ""))
    if started_in and is_inside(current, started_in):
        return started_in
    return current


def name_for_client(client: str) -> str:
    """The agent behind an MCP client's name, such as `claude-code`; empty if it is none of ours."""
    for name in HOST_NAMES:
        if host_named(name).is_client(client.lower()):
            return name
    return ""


def profile() -> str:
    """What tells one set of the user's folders from another, so that they share no cache."""
    return " ".join(f"{variable}={os.environ[variable]}" for variable in variables_in_use())


def variables_in_use() -> list[str]:
    """Those that are set, of the variables that move an agent's folders or the user's library."""
    variables = [*FOLDER_VARIABLES.values(), *_OTHER_VARIABLES]
    return [variable for variable in variables if variable and os.environ.get(variable)]


def project_folders(workdir: str | None) -> list[str]:
    """The working directory and its parents up to the top of its repository, nearest first.

    The home folder is never a project: what lies there is the user's own.
    """
    if not workdir:
        return []
    folders = [workdir]
    parents = upward(workdir)
    for depth, folder in enumerate(parents, 1):
        if os.path.exists(os.path.join(folder, ".git")):
            folders = parents[:depth]
            break
    own = os.path.realpath(home())
    return [folder for folder in folders if folder != own]


def project_with_skills(workdir: str) -> str:
    """The nearest folder of the project that gives some agent more skills; empty if none does."""
    return max((host.project_with_skills(workdir) for host in all_hosts()), key=len)
