"""The Claude Code plugins that the user has installed and not switched off."""

import os
from typing import NamedTuple

from agent_toolkit.hosts.folders import host_folder
from agent_toolkit.records import Json
from agent_toolkit.system.files import is_inside
from agent_toolkit.system.jsonc import peek, strings, table


class Plugin(NamedTuple):
    name: str
    folder: str
    manifest: Json
    skill_folders: list[str]  # Each holds skills, or is one skill's folder.


def plugin_settings_files() -> tuple[str, str]:
    return host_folder("claude", "plugins", "installed_plugins.json"), host_folder(
        "claude", "settings.json"
    )


def installed_plugins(project: str | None = None) -> list[Plugin]:
    """Those of the user, and those installed for `project`."""
    installed, settings = map(peek, plugin_settings_files())
    enabled = table(settings, "enabledPlugins")
    plugins = []
    for key, installs in sorted(table(installed, "plugins").items()):
        for install in map(table, installs if isinstance(installs, list) else [installs]):
            only_in = install.get("projectPath")
            applies = not only_in or (project and is_inside(project, str(only_in)))
            if applies and enabled.get(key) is not False and install.get("installPath"):
                plugins.append(_plugin(key, install))
                break
    return plugins


def _plugin(key: str, install: Json) -> Plugin:
    folder = str(install["installPath"])
    manifest = peek(os.path.join(folder, ".claude-plugin", "plugin.json"))
    # A marketplace entry that lists skills limits the plugin to them; plugin.json adds more.
    listed = strings(table(install, "entryDeclarations").get("skills")) or ["skills"]
    places = [os.path.join(folder, place) for place in listed + strings(manifest.get("skills"))]
    name = str(manifest.get("name") or key.partition("@")[0])
    return Plugin(name, folder, manifest, list(map(os.path.normpath, places)))
