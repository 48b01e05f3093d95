"""Which MCP servers the user's agents really have. Only names are read, never values."""

import os

from agent_toolkit.hosts.folders import HOSTS, host_folder, server_settings_file
from agent_toolkit.hosts.plugins import installed_plugins
from agent_toolkit.records import Json
from agent_toolkit.system.files import upward
from agent_toolkit.system.jsonc import peek, strings, table

SERVER_TABLE = {
    "claude": ("mcpServers",),
    "codex": ("mcp_servers",),
    "gemini": ("mcpServers",),
    "cursor": ("mcpServers",),
    "zcode": ("mcp", "servers"),
    "opencode": ("mcp",),
}
_PROJECT_FILE = {
    "claude": ".mcp.json",
    "codex": ".codex/config.toml",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/mcp.json",
    "opencode": "opencode.json",
}


def declared_servers(declaration: Json) -> set[str]:
    """The servers in a .mcp.json file; a plugin's may leave out the `mcpServers` wrapper."""
    return _enabled(table(declaration, "mcpServers") or declaration)


def configured_servers(host: str | None, workdir: str) -> set[str]:
    """The lower-cased names of the servers that one agent, or any, has in `workdir`."""
    names: set[str] = set()
    for each in [host] if host else HOSTS:
        names |= _servers_of(each, workdir)
    return {name.lower() for name in names}


def _servers_of(host: str, workdir: str) -> set[str]:
    user = peek(server_settings_file(host))
    files = [user]
    if host in _PROJECT_FILE:
        files += [peek(os.path.join(folder, _PROJECT_FILE[host])) for folder in _project(workdir)]
    if host == "opencode":
        files.append(peek(host_folder(host, "opencode.jsonc")))
    if host == "claude":
        files += [table(user, "projects", folder) for folder in _project(workdir)]
        files.append(peek(host_folder(host, "settings.json")) | {"mcpServers": {}})
    names = _plugin_servers(workdir) if host == "claude" else set()
    switched_off = []
    for settings in files:
        servers = table(settings, *SERVER_TABLE[host])
        names |= _enabled(table(servers, "servers") or servers if host == "opencode" else servers)
        switched_off += strings(settings.get("disabledMcpServers"))
        switched_off += strings(settings.get("disabledMcpjsonServers"))
        switched_off += strings(table(settings, "mcp").get("excluded"))
    return names - {name.rpartition(":")[2] for name in switched_off}


def _project(workdir: str) -> list[str]:
    """The working directory and its parents, as far as the top of its repository."""
    folders = upward(workdir)
    tops = (at for at, folder in enumerate(folders) if os.path.exists(f"{folder}/.git"))
    return folders[: next(tops, 0) + 1]


def _plugin_servers(workdir: str) -> set[str]:
    names: set[str] = set()
    for plugin in installed_plugins(workdir):
        own = declared_servers(peek(os.path.join(plugin.folder, ".mcp.json")))
        own |= _enabled(table(plugin.manifest, "mcpServers"))
        # The second form is how the server appears in the names of its tools.
        names |= own | {f"plugin_{plugin.name}_{server}" for server in own}
    return names


def _enabled(servers: Json) -> set[str]:
    return {
        name
        for name, server in servers.items()
        if table(server) and server.get("enabled") is not False and not server.get("disabled")
    }
