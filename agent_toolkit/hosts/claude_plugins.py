"""The plugins that are installed in Claude Code."""

import os
from collections.abc import Callable
from typing import NamedTuple

from agent_toolkit.hosts.inventory import LISTED, OFF, PLUGIN, Inventory
from agent_toolkit.records import AGENT, COMMAND, Json
from agent_toolkit.system.files import is_inside
from agent_toolkit.system.jsonc import strings, table

_MARKETPLACE = os.path.join(".claude-plugin", "marketplace.json")

ReadSettings = Callable[[str], Json]


class Plugin(NamedTuple):
    name: str
    folder: str
    manifest: Json
    declared: Json  # What its marketplace says of it.
    is_enabled: bool


def installed_plugins(
    store: str, switches: Json, workdir: str | None, read: ReadSettings
) -> list[Plugin]:
    """The user's plugins, and those installed for the project that holds `workdir`."""
    installed = table(read(os.path.join(store, "installed_plugins.json")), "plugins")
    if not installed:
        return []
    marketplaces = read(os.path.join(store, "known_marketplaces.json"))
    plugins = []
    for key, installs in sorted(installed.items()):
        install = _install_for(installs, workdir)
        if not install:
            continue
        name, _, marketplace = key.partition("@")
        folder, declared = install["installPath"], table(install, "entryDeclarations")
        source = table(marketplaces, marketplace, "source")
        if source.get("source") == "directory":  # It loads from where it lies, not from the copy.
            root = str(source.get("path"))
            entry = _entry_named(name, read(os.path.join(root, _MARKETPLACE)))
            if isinstance(entry.get("source"), str):
                folder, declared = os.path.normpath(os.path.join(root, entry["source"])), entry
        manifest = read(os.path.join(folder, ".claude-plugin", "plugin.json"))
        name = str(manifest.get("name") or name)
        plugins.append(Plugin(name, folder, manifest, declared, switches.get(key) is not False))
    return plugins


def add_plugin(inventory: Inventory, plugin: Plugin) -> None:
    state = LISTED if plugin.is_enabled else OFF
    places = _declared(plugin, "skills")
    # A plugin that is its marketplace's root shares skills/ with others, and names its own part.
    is_root = os.path.exists(os.path.join(plugin.folder, _MARKETPLACE))
    if not (is_root and plugin.declared.get("skills")):
        places.insert(0, os.path.join(plugin.folder, "skills"))
    if not any(map(os.path.isdir, places)) and os.path.isfile(f"{plugin.folder}/SKILL.md"):
        places.append(plugin.folder)
    first = len(inventory.items)
    for place in dict.fromkeys(places):
        inventory.add_skills(place, PLUGIN, plugin.name, state)
    for index, item in enumerate(inventory.items[first:], first):
        if os.path.dirname(item.file) == plugin.folder:  # That folder is named for a version.
            inventory.items[index] = item._replace(id="")
    for kind, key in ((COMMAND, "commands"), (AGENT, "agents")):
        for place in _declared(plugin, key) or [os.path.join(plugin.folder, key)]:
            inventory.add_files(kind, place, PLUGIN, plugin.name, state)


def _declared(plugin: Plugin, key: str) -> list[str]:
    places = []
    for place in strings(plugin.declared.get(key)) + strings(plugin.manifest.get(key)):
        path = os.path.normpath(os.path.join(plugin.folder, place))
        if is_inside(path, plugin.folder):
            places.append(path)
    return places


def _install_for(installs: object, workdir: str | None) -> Json:
    if not isinstance(installs, list):
        installs = [installs]
    for install in map(table, installs):
        if not isinstance(install.get("installPath"), str):
            continue
        project = install.get("projectPath")
        if not project or (workdir and is_inside(workdir, os.path.realpath(str(project)))):
            return install | {"installPath": os.path.normpath(install["installPath"])}
    return {}


def _entry_named(name: str, marketplace: Json) -> Json:
    entries = marketplace.get("plugins")
    if isinstance(entries, list):
        for entry in map(table, entries):
            if entry.get("name") == name:
                return entry
    return {}
