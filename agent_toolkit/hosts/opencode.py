"""OpenCode."""

import os

from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.inventory import LISTED, OFF, PROJECT, USER, Inventory, Item
from agent_toolkit.hosts.registry import project_folders
from agent_toolkit.hosts.servers import enabled_servers
from agent_toolkit.hosts.wiring import NAME, SERVER, Edit, Launch
from agent_toolkit.records import AGENT, Json
from agent_toolkit.system.jsonc import peek, table
from agent_toolkit.system.user import config_folder, home

_SKILL_PLACES = (".opencode/skills", ".claude/skills", ".agents/skills")
_SETTINGS = ("opencode.json", "opencode.jsonc")


class OpenCode(Host):
    name = program = "opencode"
    title = "OpenCode"
    afterwards = "Restart OpenCode. It has no prompt hook, so it gets only the server."
    project_places = (*_SKILL_PLACES, ".opencode/agents")

    def folder(self, *parts: str) -> str:
        return os.path.join(config_folder("opencode"), *parts)

    def fill(self, inventory: Inventory) -> None:
        inventory.add_project_skills(*_SKILL_PLACES, nests=True)
        folders = [self.folder("skills"), home(".agents", "skills")]
        if not os.environ.get("CLAUDE_CONFIG_DIR"):  # Else that folder is another profile's.
            folders.append(home(".claude", "skills"))
        for folder in folders:
            inventory.add_skills(folder, USER, nests=True)
        for project in inventory.projects:
            inventory.add_files(AGENT, os.path.join(project, ".opencode", "agents"), PROJECT)
        inventory.add_files(AGENT, self.folder("agents"), USER)
        for file in self._settings_files(inventory.projects):
            rules = table(inventory.settings(file), "permission", "skill")
            for pattern, action in rules.items():
                inventory.switches[pattern] = OFF if action == "deny" else LISTED

    def lists(self, item: Item, frontmatter: Json) -> bool:
        if item.kind == AGENT:  # A primary agent is one that the user switches to.
            return frontmatter.get("mode") != "primary"
        return bool(frontmatter.get("name") and frontmatter.get("description"))

    def servers(self, workdir: str) -> set[str]:
        tables = []
        for file in self._settings_files(project_folders(workdir)):
            servers = table(peek(file), "mcp")
            tables.append(table(servers, "servers") or servers)  # Version 2 nests them.
        return enabled_servers(tables)

    def wiring(self, launch: Launch) -> list[Edit]:
        plain, commented = map(self.folder, _SETTINGS)
        file = commented if os.path.exists(commented) else plain
        return [Edit(SERVER, file, ("mcp", NAME), {"type": "local", "command": launch.serve})]

    def _settings_files(self, projects: list[str]) -> list[str]:
        files = []
        for folder in (self.folder(), *reversed(projects)):
            files += [os.path.join(folder, name) for name in _SETTINGS]
        return files


HOST = OpenCode()
