"""Wire the hook and the server into an agent."""

import os
import shlex
import shutil
import subprocess

from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.folders import host_folder, server_settings_file
from agent_toolkit.hosts.plugins import installed_plugins
from agent_toolkit.hosts.servers import SERVER_TABLE
from agent_toolkit.integrations.settings_edit import (
    HOOK,
    SERVER,
    SWITCH,
    Edit,
    back_up,
    current_text,
    save,
)
from agent_toolkit.system.jsonc import peek, table
from agent_toolkit.system.program import absolute_command
from agent_toolkit.system.user import home, save_user_setting

NAME = "agent-toolkit"
AFTERWARDS = {
    "claude": "Start a new Claude Code session to use it.",
    "codex": "Start Codex and trust the new hook with /hooks; until then it is skipped.",
    "gemini": "Restart Gemini CLI. It runs hooks and servers only in folders that you trust.",
    "cursor": "Restart Cursor. It has no hook that adds context, so it gets only the server.",
    "zcode": "Restart ZCode to use it.",
}
# Gemini CLI has such a command too, but it writes the secrets behind ${VARIABLES} into the file.
_ADD_SERVER = {"claude": ("mcp", "add", "--scope", "user"), "codex": ("mcp", "add")}
_TIMEOUT_SECONDS = 10


def plan_setup(host: str, catalog: str | None) -> list[Edit]:
    if host not in AFTERWARDS:
        raise ToolkitError(f"no agent is named {host}; use {', '.join(AFTERWARDS)}")
    place = ["-C", catalog] if catalog else []
    launch = [*absolute_command(), "serve", *place]
    server = {"command": launch[0], "args": launch[1:]}
    if host in ("claude", "zcode"):
        server = {"type": "stdio"} | server
    edit = Edit(SERVER, server_settings_file(host), (*SERVER_TABLE[host], NAME), server)
    return [*_hook_edits(host, [*absolute_command(), "hook", *place]), edit]


def _hook_edits(host: str, command: list[str]) -> list[Edit]:
    # Should the program ever be gone, the shell's exit status must not block prompts.
    line = subprocess.list2cmdline(command) if os.name == "nt" else f"{shlex.join(command)} || true"
    handler = {"type": "command", "command": line, "timeout": _TIMEOUT_SECONDS}
    keys = ("hooks", "UserPromptSubmit")
    if host == "claude" and not _has_plugin_hook():
        return [Edit(HOOK, host_folder(host, "settings.json"), keys, handler)]
    if host == "codex":
        return [Edit(HOOK, host_folder(host, "hooks.json"), keys, handler)]
    file, milliseconds = server_settings_file(host), _TIMEOUT_SECONDS * 1000
    if host == "gemini":
        handler |= {"name": NAME, "timeout": milliseconds}
        return [Edit(HOOK, file, ("hooks", "BeforeAgent"), handler)]
    if host == "zcode":
        handler = {"type": "process", "command": command[0], "args": command[1:]}
        hook = Edit(HOOK, file, ("hooks", "events", keys[1]), handler | {"timeoutMs": milliseconds})
        return [Edit(SWITCH, file, ("hooks", "enabled"), True), hook]
    return []


def _has_plugin_hook() -> bool:
    """Our plugin's hook already calls `toolkit`, and a second one would say it all twice."""
    return bool(shutil.which("toolkit")) and any(each.name == NAME for each in installed_plugins())


def write_setup(host: str, edits: list[Edit], catalog: str | None) -> list[str]:
    """Returns what was done. Every file is read before any is changed."""
    try:
        before = {edit.file: current_text(edit.file) for edit in edits}
        after = dict(before)
        for edit in edits:
            after[edit.file] = edit.merged_into(after[edit.file])
    except ToolkitError as error:
        raise ToolkitError(f"{error}; nothing was changed") from None
    if catalog:
        save_user_setting("catalog", catalog)
    done, server = [], edits[-1]
    for file, text in after.items():
        if text == before[file]:
            done.append(f"Already set: {file}")
            continue
        backup = back_up(file)
        if not (file == server.file and _added_by_agent(host, server)):
            save(file, text)
        done.append(
            f"Updated {file}" + (f" (backup: {os.path.basename(backup)})" if backup else "")
        )
    return done


def _added_by_agent(host: str, server: Edit) -> bool:
    """Only for a new entry: on an existing one, the agents' commands fail or drop its options."""
    program = shutil.which(host) if host in _ADD_SERVER else None
    if not program or table(peek(server.file), *server.keys):
        return False
    os.makedirs(os.path.dirname(server.file), exist_ok=True)
    launch = [server.value["command"], *server.value["args"]]
    command = [program, *_ADD_SERVER[host], NAME, "--", *launch]
    quiet = subprocess.DEVNULL
    try:
        subprocess.run(
            command, cwd=home(), stdin=quiet, capture_output=True, timeout=60, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return bool(table(peek(server.file), *server.keys))
