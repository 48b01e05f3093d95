"""ZCode."""

from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.inventory import USER, Inventory
from agent_toolkit.hosts.servers import enabled_servers
from agent_toolkit.hosts.wiring import HOOK, NAME, SERVER, SWITCH, TIMEOUT_SECONDS, Edit, Launch
from agent_toolkit.system.jsonc import peek, table
from agent_toolkit.system.user import home


class ZCode(Host):
    name = program = "zcode"
    title = "ZCode"
    afterwards = "Restart ZCode to use it."
    project_places = (".zcode/skills", ".agents/skills")
    verb = ""

    def fill(self, inventory: Inventory) -> None:
        inventory.add_skills(self.folder("skills"), USER)
        inventory.add_skills(home(".agents", "skills"), USER)
        inventory.add_project_skills(*self.project_places)

    def servers(self, workdir: str) -> set[str]:
        return enabled_servers([table(peek(self.folder("cli", "config.json")), "mcp", "servers")])

    def wiring(self, launch: Launch) -> list[Edit]:
        settings = self.folder("cli", "config.json")
        program, *arguments = self.hook_command(launch)
        handler = {
            "type": "process",
            "command": program,
            "args": arguments,
            "timeoutMs": TIMEOUT_SECONDS * 1000,
        }
        keys = ("hooks", "events", self.hook_event)
        server = {"type": "stdio"} | launch.server_entry()
        return [
            Edit(SWITCH, settings, ("hooks", "enabled"), True),
            Edit(HOOK, settings, keys, {"hooks": [handler]}, in_list=True),
            Edit(SERVER, settings, ("mcp", "servers", NAME), server),
        ]


HOST = ZCode()
