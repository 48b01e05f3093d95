"""Cursor."""

import os

from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.inventory import USER, Inventory
from agent_toolkit.hosts.registry import project_folders
from agent_toolkit.hosts.servers import enabled_servers
from agent_toolkit.hosts.wiring import NAME, SERVER, Edit, Launch
from agent_toolkit.system.jsonc import peek, table
from agent_toolkit.system.user import home


class Cursor(Host):
    name = program = "cursor"
    title = "Cursor"
    afterwards = (
        "Restart Cursor. It documents no hook that adds context, so it gets only the server."
    )
    project_places = (".cursor/skills", ".agents/skills")
    verb = ""

    def fill(self, inventory: Inventory) -> None:
        inventory.add_project_skills(*self.project_places, nests=True)
        inventory.add_skills(self.folder("skills"), USER, nests=True)
        inventory.add_skills(home(".agents", "skills"), USER, nests=True)

    def servers(self, workdir: str) -> set[str]:
        files = [self.folder("mcp.json")]
        for project in reversed(project_folders(workdir)):
            files.append(os.path.join(project, ".cursor", "mcp.json"))
        return enabled_servers([table(peek(file), "mcpServers") for file in files])

    def wiring(self, launch: Launch) -> list[Edit]:
        return [Edit(SERVER, self.folder("mcp.json"), ("mcpServers", NAME), launch.server_entry())]


HOST = Cursor()
