"""Which MCP servers the user's agents really have. Only names are read, never values."""

from agent_toolkit.hosts.registry import all_hosts, host_named
from agent_toolkit.records import Json
from agent_toolkit.system.jsonc import table


def configured_servers(host_name: str | None, workdir: str) -> set[str]:
    """The lower-cased names of the servers that one agent, or any, has in `workdir`."""
    hosts = [host_named(host_name)] if host_name else all_hosts()
    names: set[str] = set()
    for host in hosts:
        names |= host.servers(workdir)
    return {name.lower() for name in names}


def declared_servers(declaration: Json) -> set[str]:
    """The servers in a .mcp.json file; a plugin's may leave out the `mcpServers` wrapper."""
    return enabled_servers([table(declaration, "mcpServers") or declaration])


def enabled_servers(tables: list[Json]) -> set[str]:
    """The servers in some layers of settings, where a later layer overrides an earlier one."""
    names = set()
    for servers in tables:
        for name, server in servers.items():
            if not table(server):
                continue
            if server.get("enabled") is False or server.get("disabled"):
                names.discard(name)
            else:
                names.add(name)
    return names
