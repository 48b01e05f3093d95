"""Claude Code."""

import os
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agent_toolkit.hosts import claude_events
from agent_toolkit.hosts.events import Event
from agent_toolkit.hosts.host import Host, Listing
from agent_toolkit.hosts.inventory import NAME_ONLY, OFF, PLUGIN, PROJECT, USER, Inventory, Item
from agent_toolkit.hosts.registry import project_folders
from agent_toolkit.hosts.servers import declared_servers, enabled_servers
from agent_toolkit.hosts.wiring import (
    HOOK,
    NAME,
    PARKING,
    PERMISSION,
    SERVER,
    TIMEOUT_SECONDS,
    TOOLS,
    Edit,
    Headless,
    Launch,
    Output,
    hook_line,
)
from agent_toolkit.records import AGENT, COMMAND, Json
from agent_toolkit.system.jsonc import peek, strings, table
from agent_toolkit.system.user import home

if TYPE_CHECKING:
    from agent_toolkit.hosts.claude_plugins import Plugin, ReadSettings

_STATES = {"name-only": NAME_ONLY, "user-invocable-only": OFF}
_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}
_TOOL_PREFIX = f"mcp__{NAME}"
_DEFAULT_BUDGET = 30_000  # With the default model, at the default share of its context.
_DEFAULT_SHARE = 0.01


class Claude(Host):
    name = program = "claude"
    title = "Claude Code"
    afterwards = "Start a new Claude Code session to use it."
    cannot_park = (
        "Claude Code has no switch for one skill of a plugin. "
        "Disable the plugin with /plugin, and `toolkit add` its repository."
    )
    project_places = (".claude/skills", ".claude/commands", ".claude/agents")
    runs_headless = True
    transcript_pattern = "projects/**/*.jsonl"
    row_markers = claude_events.MARKERS

    def fill(self, inventory: Inventory) -> None:
        from agent_toolkit.hosts.claude_plugins import add_plugin

        folders = [(self.folder(), USER)]
        folders += [(os.path.join(project, ".claude"), PROJECT) for project in inventory.projects]
        for folder, scope in folders:
            inventory.add_skills(os.path.join(folder, "skills"), scope)
        for folder, scope in folders:
            inventory.add_files(COMMAND, os.path.join(folder, "commands"), scope)
        for folder, scope in folders[1:] + folders[:1]:  # Among agents, the project's win.
            inventory.add_files(AGENT, os.path.join(folder, "agents"), scope)
        layers = self._layers(inventory.projects, inventory.settings)
        plugins = self._plugins(inventory.projects, layers, inventory.settings)
        for plugin in plugins:
            add_plugin(inventory, plugin)
        prefixes = tuple(f"{plugin.name}:" for plugin in plugins)
        for name, setting in _merged(layers, "skillOverrides").items():
            if name.startswith(prefixes):  # Overrides have no effect on a plugin's skills.
                continue
            if setting == "off":
                inventory.forbid(name)
            elif str(setting) in _STATES:
                inventory.switches[name] = _STATES[setting]
        _apply_permissions(inventory, layers)

    def gains_skills_in(self, folder: str) -> bool:
        if super().gains_skills_in(folder):
            return True
        if not os.path.isdir(os.path.join(folder, ".claude")):
            return False
        return not self._enabled_plugins([folder]).keys() <= self._enabled_plugins([]).keys()

    def name_of(self, item: Item, stated_name: str) -> str:
        name = stated_name or item.id or item.plugin
        if item.kind == COMMAND or (item.kind != AGENT and not item.plugin):
            name = item.id
        return f"{item.plugin}:{name}" if item.plugin else name

    def lists(self, item: Item, frontmatter: Json) -> bool:
        if item.kind == AGENT:
            return bool(item.plugin or (frontmatter.get("name") and frontmatter.get("description")))
        return not frontmatter.get("paths")  # Unknown until a matching file is touched.

    def listing(self) -> Listing:
        settings = peek(self.folder("settings.json"))
        variables = table(settings, "env") | dict(os.environ)
        budget = _DEFAULT_BUDGET
        share = settings.get("skillListingBudgetFraction")
        if isinstance(share, int | float) and 0 < share <= 1:
            budget = round(budget * share / _DEFAULT_SHARE)
        if (fixed := str(variables.get("SLASH_COMMAND_TOOL_CHAR_BUDGET"))).isdecimal():
            budget = int(fixed)
        return Listing(budget, reserved=6400, longest_description=1536)

    def servers(self, workdir: str) -> set[str]:
        projects = project_folders(workdir)
        state = peek(self._state_file())
        own = [state, *(table(state, "projects", project) for project in projects)]
        names = enabled_servers([table(each, "mcpServers") for each in own])
        shared = [table(peek(f"{project}/.mcp.json"), "mcpServers") for project in projects]
        layers = own + self._layers(projects, peek)
        names |= enabled_servers(shared) - set(_joined(layers, "disabledMcpjsonServers"))
        for plugin in self._enabled_plugins(projects).values():
            brought = declared_servers(peek(os.path.join(plugin.folder, ".mcp.json")))
            brought |= enabled_servers([table(plugin.manifest, "mcpServers")])
            for server in brought:
                if f"plugin:{plugin.name}:{server}" not in _joined(own, "disabledMcpServers"):
                    # The second form is how the server appears in the names of its tools.
                    names |= {server, f"plugin_{plugin.name}_{server}"}
        return names - set(_joined(own, "disabledMcpServers"))

    def wiring(self, launch: Launch) -> list[Edit]:
        from agent_toolkit.system.program import POSIX

        settings = self.folder("settings.json")
        line = hook_line(self.hook_command(launch), POSIX)  # On Windows it runs in Git Bash.
        handler = {"type": "command", "command": line, "timeout": TIMEOUT_SECONDS}
        server = {"type": "stdio"} | launch.server_entry()
        edits = [
            Edit(HOOK, settings, ("hooks", self.hook_event), {"hooks": [handler]}, in_list=True),
            Edit(SERVER, self._state_file(), ("mcpServers", NAME), server),
        ]
        rules = [f"{_TOOL_PREFIX}__{tool}" for tool in TOOLS]
        rules += [_read_rule(folder) for folder in launch.readable]
        for rule in rules:
            edits.append(Edit(PERMISSION, settings, ("permissions", "allow"), rule, in_list=True))
        return edits

    def has_plugin_hook(self) -> bool:
        return NAME in self._enabled_plugins([])

    def hook_obstacle(self) -> str:
        if peek(self.folder("settings.json")).get("disableAllHooks") is True:
            return "All hooks are off; take `disableAllHooks` out of its settings.json."
        return ""

    def park(self, name: str, item: Item, keep_name: bool = True) -> Edit | None:
        if item.scope == PLUGIN or item.kind == AGENT:
            return None
        setting = "name-only" if keep_name else "user-invocable-only"
        return Edit(PARKING, self.folder("settings.json"), ("skillOverrides", name), setting)

    def headless(self, folder: str, instructions: str, output: Output) -> Headless:
        # Not --bare, which would shut out those who sign in with a subscription.
        arguments = ["--print", "--safe-mode", "--tools=", "--strict-mcp-config"]
        arguments += ["--disable-slash-commands", "--no-session-persistence"]
        return Headless([*arguments, "--system-prompt-file", instructions], {}, {})

    def may_matter(self, line: bytes) -> bool:
        if b'"api-request' in line[:100] or b'"tool_result"' in line:
            return False
        return super().may_matter(line)

    def events_in(self, row: Json) -> Iterator[Event]:
        return claude_events.events_in(row)

    def _state_file(self) -> str:
        if os.environ.get("CLAUDE_CONFIG_DIR"):
            return self.folder(".claude.json")
        return home(".claude.json")

    def _layers(self, projects: list[str], read: "ReadSettings") -> list[Json]:
        """The settings that apply, those that win last."""
        files = [self.folder("settings.json")]
        for project in reversed(projects):
            files.append(os.path.join(project, ".claude", "settings.json"))
            files.append(os.path.join(project, ".claude", "settings.local.json"))
        managed = _MANAGED.get(sys.platform, "/etc/claude-code")
        files.append(os.path.join(managed, "managed-settings.json"))
        return [read(file) for file in files]

    def _plugins(
        self, projects: list[str], layers: list[Json], read: "ReadSettings"
    ) -> "list[Plugin]":
        from agent_toolkit.hosts.claude_plugins import installed_plugins

        store = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or self.folder("plugins")
        workdir = projects[0] if projects else None
        return installed_plugins(store, _merged(layers, "enabledPlugins"), workdir, read)

    def _enabled_plugins(self, projects: list[str]) -> "dict[str, Plugin]":
        plugins = self._plugins(projects, self._layers(projects, peek), peek)
        return {plugin.name: plugin for plugin in plugins if plugin.is_enabled}


def _merged(layers: list[Json], key: str) -> Json:
    merged: Json = {}
    for layer in layers:
        merged |= table(layer, key)
    return merged


def _joined(layers: list[Json], key: str) -> list[str]:
    joined = []
    for layer in layers:
        joined += strings(layer.get(key))
    return joined


def _apply_permissions(inventory: Inventory, layers: list[Json]) -> None:
    permissions = [table(layer, "permissions") for layer in layers]
    for rule in _joined(permissions, "deny"):
        if denied := re.fullmatch(r"(?:Skill|Agent|Task)\(/?(.+?)(?:[ :]\*)?\)", rule):
            inventory.forbid(denied[1])
    inventory.readable += inventory.projects[:1]
    for folder in _joined(permissions, "additionalDirectories"):
        inventory.readable.append(os.path.expanduser(folder))
    reader = f"{_TOOL_PREFIX}__read_skill"
    for rule in _joined(permissions, "allow"):
        if rule in (reader, _TOOL_PREFIX, f"{_TOOL_PREFIX}__*"):
            inventory.reader = reader
        elif allowed := re.fullmatch(r"Read\((?:/(/.*)|(~.*))/\*\*\)", rule):
            folder = re.sub(r"\\(.)", r"\1", allowed[1] or allowed[2])
            inventory.readable.append(os.path.expanduser(folder))


def _read_rule(folder: str) -> str:
    """Rules are patterns as in .gitignore, and name C:\\Users as //c/Users."""
    drive, path = os.path.splitdrive(folder)
    path = path.replace(os.sep, "/")
    if drive:
        path = f"/{drive[0].lower()}{path}"
    pattern = re.sub(r"[\\*?\[\]]", r"\\\g<0>", path)
    return f"Read(/{pattern}/**)"


HOST = Claude()
