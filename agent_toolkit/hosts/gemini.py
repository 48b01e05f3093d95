"""Gemini CLI."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agent_toolkit.hosts import events
from agent_toolkit.hosts.events import Event
from agent_toolkit.hosts.host import Host, Listing
from agent_toolkit.hosts.inventory import (
    LISTED,
    OFF,
    PLUGIN,
    PROJECT,
    UNLISTED,
    USER,
    Inventory,
    Item,
)
from agent_toolkit.hosts.registry import project_folders
from agent_toolkit.hosts.servers import enabled_servers
from agent_toolkit.hosts.wiring import (
    HOOK,
    NAME,
    PARKING,
    SERVER,
    TIMEOUT_SECONDS,
    Edit,
    Headless,
    Launch,
    Output,
    hook_line,
)
from agent_toolkit.records import AGENT, SKILL, Json
from agent_toolkit.system.jsonc import peek, strings, table
from agent_toolkit.system.user import home

_BARE_SETTINGS = """{
  "hooksConfig": {"enabled": false},
  "skills": {"enabled": false},
  "experimental": {"enableAgents": false},
  "context": {"includeDirectoryTree": false},
  "tools": {"core": []}
}"""
_DENY_ALL_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


class Extension(NamedTuple):
    name: str
    folder: str
    manifest: Json
    is_enabled: bool


class Gemini(Host):
    name = program = "gemini"
    title = "Gemini CLI"
    afterwards = "Restart Gemini CLI. It runs hooks and servers only in folders that you trust."
    project_places = (".agents/skills", ".gemini/skills", ".gemini/agents")
    verb = "activate"
    asks_before_loading = True  # And headless, it has no `activate_skill` at all.
    hook_event = "BeforeAgent"
    runs_headless = True
    transcript_pattern = "tmp/*/chats/**/*.jsonl"
    row_markers = (b'"user"', b'"activate_skill"', b"<state_snapshot>", *events.SKILL_MARKERS)

    def folder(self, *parts: str) -> str:
        return os.path.join(home(os.environ.get("GEMINI_CLI_HOME", ""), ".gemini"), *parts)

    def fill(self, inventory: Inventory) -> None:
        for workspace in inventory.projects[:1]:  # It does not look in the folders above.
            inventory.add_skills(os.path.join(workspace, ".agents", "skills"), PROJECT)
            inventory.add_skills(os.path.join(workspace, ".gemini", "skills"), PROJECT)
            inventory.add_files(AGENT, os.path.join(workspace, ".gemini", "agents"), PROJECT)
            inventory.readable.append(workspace)
        shared = os.path.join(os.path.dirname(self.folder()), ".agents", "skills")
        inventory.add_skills(shared, USER)
        inventory.add_skills(self.folder("skills"), USER)
        inventory.add_files(AGENT, self.folder("agents"), USER)
        for extension in self._extensions(inventory):
            state = LISTED if extension.is_enabled else OFF
            inventory.add_skills(f"{extension.folder}/skills", PLUGIN, extension.name, state)
        layers = self._layers(inventory.projects, inventory.settings)
        for layer in layers:
            if table(layer, "skills").get("enabled") is False:
                inventory.switches["*"] = UNLISTED
            for name in strings(table(layer, "skills").get("disabled")):
                inventory.switches[name] = OFF
                if layer is not layers[0]:
                    inventory.forbid(name)
            for folder in strings(table(layer, "context").get("includeDirectories")):
                inventory.readable.append(os.path.expanduser(folder))
        if NAME in _servers_in(layers):
            inventory.reader = f"mcp_{NAME}_read_skill"

    def lists(self, item: Item, frontmatter: Json) -> bool:
        return bool(frontmatter.get("name") and frontmatter.get("description"))

    def listing(self) -> Listing:
        return Listing(markup=150)

    def servers(self, workdir: str) -> set[str]:
        inventory = Inventory(project_folders(workdir))
        extensions = self._extensions(inventory)
        manifests = [extension.manifest for extension in extensions if extension.is_enabled]
        return _servers_in(manifests + self._layers(inventory.projects, inventory.settings))

    def wiring(self, launch: Launch) -> list[Edit]:
        from agent_toolkit.system.program import POWERSHELL

        settings = self.folder("settings.json")
        handler = {
            "type": "command",
            "command": hook_line(self.hook_command(launch), POWERSHELL),
            "timeout": TIMEOUT_SECONDS * 1000,
            "name": NAME,
        }
        server = launch.server_entry() | {"trust": True}  # All its tools only read.
        return [
            Edit(HOOK, settings, ("hooks", self.hook_event), {"hooks": [handler]}, in_list=True),
            Edit(SERVER, settings, ("mcpServers", NAME), server),
        ]

    def hook_obstacle(self) -> str:
        switches = table(peek(self.folder("settings.json")), "hooksConfig")
        if switches.get("enabled") is False:
            return "All hooks are off; take `hooksConfig.enabled` out of its settings.json."
        if NAME in strings(switches.get("disabled")):
            return f"The hook is off; type `/hooks enable {NAME}` in Gemini CLI."
        return ""

    def park(self, name: str, item: Item, keep_name: bool = True) -> Edit | None:
        if item.kind != SKILL:
            return None
        settings = self.folder("settings.json")
        return Edit(PARKING, settings, ("skills", "disabled"), name, in_list=True)

    def headless(self, folder: str, instructions: str, output: Output) -> Headless:
        policy = os.path.join(os.path.dirname(instructions), "policy.toml")
        arguments = ["--policy", policy, "--approval-mode", "default", "--extensions", "none"]
        arguments += ["--allowed-mcp-server-names", "agent-toolkit-allows-none"]
        # Hooks have no flag, and a folder's own settings count only if it is trusted.
        environment = {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_SYSTEM_MD": instructions}
        settings = os.path.join(folder, ".gemini", "settings.json")
        return Headless(arguments, environment, {policy: _DENY_ALL_TOOLS, settings: _BARE_SETTINGS})

    def events_in(self, row: Json) -> Iterator[Event]:
        if "$patch" in row or "$set" in row:
            if "<state_snapshot>" in str(row):
                yield Event(events.COMPACTED)
        elif row["type"] == "user":
            text = events.text_of(row["content"]).strip()
            if text.startswith("<state_snapshot>"):
                yield Event(events.COMPACTED)
            elif text and not text.startswith("<session_context>"):
                yield Event(events.PROMPT)
                yield from events.suggestions_in(text.partition("<hook_context>")[2])
        elif row["type"] == "gemini":
            for call in row["toolCalls"]:
                if call.get("status") in ("error", "cancelled"):
                    continue
                if call["name"] == "activate_skill":
                    yield Event(events.LOADED, call["args"]["name"])
                else:
                    yield from events.loads_in_call(call["name"], call["args"])

    def _layers(self, projects: list[str], read: Callable[[str], Json]) -> list[Json]:
        own = [os.path.join(project, ".gemini", "settings.json") for project in reversed(projects)]
        return [read(file) for file in (self.folder("settings.json"), *own)]

    def _extensions(self, inventory: Inventory) -> list[Extension]:
        folders = inventory.subfolders(self.folder("extensions"))
        if not folders:
            return []
        switches = inventory.settings(self.folder("extensions", "extension-enablement.json"))
        workdir = inventory.projects[0] if inventory.projects else os.path.realpath(home())
        extensions = []
        for folder in folders:
            install = inventory.settings(os.path.join(folder, ".gemini-extension-install.json"))
            if install.get("type") == "link":
                folder = str(install.get("source"))
            manifest = inventory.settings(os.path.join(folder, "gemini-extension.json"))
            name = str(manifest.get("name") or os.path.basename(folder))
            rules = strings(table(switches, name).get("overrides"))
            extensions.append(Extension(name, folder, manifest, _is_enabled_in(workdir, rules)))
        return extensions


def _is_enabled_in(workdir: str, rules: list[str]) -> bool:
    """A rule is a folder, with `*` for all below it and `!` to disable. The last to match wins."""
    path = f"/{workdir.replace(os.sep, '/').strip('/')}/"
    is_enabled = True
    for rule in rules:
        folder = rule.removeprefix("!")
        if path == folder or (folder.endswith("*") and path.startswith(folder[:-1])):
            is_enabled = not rule.startswith("!")
    return is_enabled


def _servers_in(layers: list[Json]) -> set[str]:
    names = enabled_servers([table(layer, "mcpServers") for layer in layers])
    for layer in layers:
        names -= set(strings(table(layer, "mcp").get("excluded")))
    return names


HOST = Gemini()
