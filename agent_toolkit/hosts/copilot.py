"""GitHub Copilot CLI."""

import os
from collections.abc import Iterator

from agent_toolkit.hosts import events
from agent_toolkit.hosts.events import Event
from agent_toolkit.hosts.host import Host, Listing
from agent_toolkit.hosts.inventory import OFF, PLUGIN, PROJECT, UNLISTED, USER, Inventory, Item
from agent_toolkit.hosts.registry import project_folders
from agent_toolkit.hosts.servers import declared_servers
from agent_toolkit.hosts.wiring import (
    HOOK,
    NAME,
    PARKING,
    SERVER,
    SWITCH,
    TIMEOUT_SECONDS,
    Edit,
    Launch,
    hook_line,
)
from agent_toolkit.records import AGENT, Json
from agent_toolkit.system.jsonc import peek, strings, table
from agent_toolkit.system.user import home

_SKILL_PLACES = (".github/skills", ".agents/skills", ".claude/skills")


class Copilot(Host):
    name = program = "copilot"
    title = "Copilot CLI"
    afterwards = "Restart Copilot CLI to use it."
    project_places = (*_SKILL_PLACES, ".github/agents")
    transcript_pattern = "session-state/*/events.jsonl"
    row_markers = (
        b'"user.message"',
        b'"skill"',
        b'"session.compaction_complete"',
        *events.SKILL_MARKERS,
    )

    def fill(self, inventory: Inventory) -> None:
        layers = [inventory.settings(file) for file in self._settings_files(inventory.projects)]
        inventory.add_project_skills(*_SKILL_PLACES, nests=True)
        folders = [self.folder("skills"), home(".agents", "skills")]
        folders += strings(layers[0].get("skillDirectories"))
        for folder in folders:
            inventory.add_skills(home(folder), USER, nests=True)
        inventory.add_files(AGENT, self.folder("agents"), USER)
        for project in inventory.projects:
            inventory.add_files(AGENT, os.path.join(project, ".github", "agents"), PROJECT)
        plugins: Json = {}
        for layer in layers:
            plugins |= table(layer, "enabledPlugins")
            for name in strings(layer.get("disabledSkills")):
                inventory.switches[name] = OFF
                if layer is not layers[0]:
                    inventory.forbid(name)
        for marketplace in inventory.subfolders(self.folder("installed-plugins")):
            for plugin in inventory.subfolders(marketplace):
                name = os.path.basename(plugin)
                # What it calls a plugin's skill is not documented, so we give the file.
                state = UNLISTED
                if plugins.get(f"{name}@{os.path.basename(marketplace)}") is False:
                    state = OFF
                inventory.add_skills(os.path.join(plugin, "skills"), PLUGIN, name, state)
        inventory.readable += inventory.projects[:1]
        if NAME in declared_servers(inventory.settings(self.folder("mcp-config.json"))):
            inventory.reader = f"{NAME}-read_skill"

    def listing(self) -> Listing:
        return Listing(budget=15_000, markup=80)

    def reply(self, context: str) -> Json:
        return {"additionalContext": context}

    def servers(self, workdir: str) -> set[str]:
        projects = project_folders(workdir)
        names = declared_servers(peek(self.folder("mcp-config.json")))
        for project in projects:
            names |= declared_servers(peek(os.path.join(project, ".mcp.json")))
            names |= declared_servers(peek(os.path.join(project, ".github", "mcp.json")))
        for file in self._settings_files(projects):
            names -= set(strings(peek(file).get("disabledMcpServers")))
        return names

    def wiring(self, launch: Launch) -> list[Edit]:
        from agent_toolkit.system.program import POWERSHELL

        hooks = self.folder("hooks", f"{NAME}.json")
        line = hook_line(self.hook_command(launch), POWERSHELL)
        handler = {"type": "command", "command": line, "timeoutSec": TIMEOUT_SECONDS}
        server = {"type": "local"} | launch.server_entry() | {"tools": ["*"]}
        return [
            Edit(SWITCH, hooks, ("version",), 1),
            Edit(HOOK, hooks, ("hooks", self.hook_event), handler, in_list=True),
            Edit(SERVER, self.folder("mcp-config.json"), ("mcpServers", NAME), server),
        ]

    def hook_obstacle(self) -> str:
        if peek(self.folder("settings.json")).get("disableAllHooks") is True:
            return "All hooks are off; take `disableAllHooks` out of its settings.json."
        return ""

    def park(self, name: str, item: Item, keep_name: bool = True) -> Edit | None:
        return Edit(PARKING, self.folder("settings.json"), ("disabledSkills",), name, in_list=True)

    def transcript_of(self, event: Json) -> str:
        return self.folder("session-state", str(event.get("session_id")), "events.jsonl")

    def events_in(self, row: Json) -> Iterator[Event]:
        data = row["data"]
        if row["type"] == "user.message":
            yield Event(events.PROMPT)
        elif row["type"] == "hook.end":
            yield from events.suggestions_in(data["output"]["additionalContext"])
        elif row["type"] == "session.compaction_complete":
            yield Event(events.COMPACTED)
        elif row["type"] == "tool.execution_start":
            if data["toolName"] == "skill":
                yield Event(events.LOADED, data["arguments"]["skill"])
            else:
                yield from events.loads_in_call(data["toolName"], data["arguments"])

    def _settings_files(self, projects: list[str]) -> list[str]:
        files = [self.folder("settings.json")]
        for project in reversed(projects):
            files.append(os.path.join(project, ".github", "copilot", "settings.json"))
            files.append(os.path.join(project, ".github", "copilot", "settings.local.json"))
        return files


HOST = Copilot()
