"""How to set an agent up or start it, as data. Other layers apply it."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from agent_toolkit.records import Json

NAME = "agent-toolkit"
TOOLS = ("route", "list_skills", "read_skill", "read_skill_file")
TIMEOUT_SECONDS = 10

HOOK = "hook"
SERVER = "MCP server"
PERMISSION = "permission"
SWITCH = "switch for hooks"
PARKING = "parking"


class Edit(NamedTuple):
    purpose: str
    file: str  # TOML if it ends so, else JSON with comments.
    keys: tuple[str, ...]
    value: Any
    in_list: bool = False  # Whether `value` is one item of the list at `keys`.


class Launch(NamedTuple):
    """How an agent starts us, and the folders that it must be able to read."""

    hook: list[str]
    serve: list[str]
    readable: list[str]

    def server_entry(self) -> Json:
        return {"command": self.serve[0], "args": self.serve[1:]}


class Headless(NamedTuple):
    """How to have an agent answer stdin with no tools, hooks or servers."""

    arguments: list[str]
    environment: dict[str, str]
    files: dict[str, str]  # Texts by absolute path, to write before it starts.


Output = Callable[[list[str]], str]  # Runs the agent's program with arguments, for its output.


def hook_line(words: list[str], windows_shell: str) -> str:
    """A hook's command for the shell that will run it. `windows_shell` is the agent's there."""
    from agent_toolkit.system.program import POSIX, shell_line

    return shell_line(words, windows_shell if os.name == "nt" else POSIX)
