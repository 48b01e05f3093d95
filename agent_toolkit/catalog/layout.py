"""What a path in a catalog stands for. Pure: no file is touched."""

import os
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from agent_toolkit.catalog.exclusions import (
    Standing,
    is_backup,
    is_dependency,
    original_id,
    standing_of,
)
from agent_toolkit.catalog.locate import PROJECT_SKILL_FOLDERS
from agent_toolkit.catalog.plugins import Plugin
from agent_toolkit.records import AGENT, COMMAND, INSTALLED, LIBRARY, SKILL, WORKFLOW
from agent_toolkit.settings import Settings

_PROJECT_COMPONENTS = {".claude/agents": AGENT, ".claude/commands": COMMAND}


class Place(NamedTuple):
    """What a file's path says about it."""

    kind: str
    path: str
    id: str
    tier: str | None = None
    plugin: str | None = None  # Empty for an installed skill that belongs to no plugin.
    category: str | None = None
    source: str = ""


class _Tier(NamedTuple):
    name: str
    depth: int  # Of its folder.


def portable(path: str) -> str:
    """The same path whatever the locale, and however the file system spells accents."""
    if path.isascii():
        return path
    return unicodedata.normalize("NFC", os.fsencode(path).decode(errors="surrogateescape"))


def printable(path: str) -> str:
    return portable(path).replace(os.sep, "/").encode(errors="replace").decode()


def is_skill_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() == "skill.md"


def parent(path: str) -> str:
    return path.rpartition("/")[0]


class Layout:
    def __init__(self, settings: Settings, paths: Iterable[str], plugins: list[Plugin]) -> None:
        self.samples: list[str] = []  # Skill files that are fixtures, samples or backups.
        self.strays: list[str] = []  # Skill files outside the tiers of a catalog that has some.
        self._tier_folders = [(LIBRARY, _parts(folder)) for folder in settings.library]
        self._tier_folders[:0] = [(INSTALLED, _parts(folder)) for folder in settings.installed]
        self._tiers: dict[str, _Tier | None] = {}
        self._plugins = {plugin.folder: plugin for plugin in reversed(plugins)}
        self._owners = _owners(plugins)
        skill_files = [portable(path) for path in paths if is_skill_file(path)]
        self._skill_folders = set(map(parent, skill_files))
        self.has_tiers = any(map(self._tier_of, self._skill_folders))
        self._skills = self._live_skills(skill_files)
        self._is_a_project = False
        if self._skills and not self.has_tiers:
            self._is_a_project = all(map(_is_project_skill, self._skills.values()))
        if self._is_a_project:
            for path, place in self._skills.items():
                self._skills[path] = place._replace(tier=INSTALLED, plugin="")

    def place(self, path: str) -> Place | None:
        path = portable(path)
        if is_skill_file(path):
            return self._skills.get(path)
        folder, _, name = path.rpartition("/")
        if not name.endswith(".md") or name.lower() == "readme.md":
            return None
        if folder == "workflows":
            return Place(WORKFLOW, path, name.removesuffix(".md"))
        return self._agent_or_command(path)

    def is_where_skills_live(self, folder: str) -> bool:
        if self._tier_of(folder):
            return True
        if not self.has_tiers:
            return "skills" in folder.split("/")
        return folder in self._owners[SKILL] or parent(folder) in self._owners[SKILL]

    def _live_skills(self, paths: list[str]) -> dict[str, Place]:
        live, doubtful = {}, []
        for path in paths:
            place, standing = self._skill(path)
            if standing is not Standing.LIVE:
                doubtful.append((path, place, standing))
            elif place:
                live[path] = place
            elif not is_dependency(path) and not path.startswith("."):
                self.strays.append(path)
        ids = {place.id for place in live.values()}
        for path, place, standing in doubtful:
            is_alone = standing is Standing.IF_ALONE and not ids
            is_unique = (
                standing is Standing.IF_UNIQUE and place and original_id(place.id) not in ids
            )
            if place and (is_alone or is_unique):
                live[path] = place
            else:
                self.samples.append(path)
        return live

    def _skill(self, path: str) -> tuple[Place | None, Standing]:
        folder = parent(path)
        folders = _parts(folder)
        tier = self._tier_of(folder)
        owner, trusted = self._owner_of_skill(folder)
        plugin = owner or self._plugin_around(folder)
        if tier:
            trusted, categories_from = max(trusted, tier.depth), tier.depth
        else:
            trusted, categories_from = _skills_folder_of(folders, plugin, trusted)
        category = None
        if len(folders) - categories_from > 1:
            category = folders[categories_from]
        elif plugin and (plugin.folder or owner):
            category = plugin.category or None
        outside = categories_from
        if not tier and not owner and "skills" not in folders:
            outside = len(folders)
        standing = standing_of(folders, trusted, outside, self._skill_folders)
        place = Place(SKILL, path, folder.rpartition("/")[2], LIBRARY, None, category)
        if tier and tier.name == LIBRARY:
            return place, standing
        if owner:
            return place._replace(tier=INSTALLED, plugin=owner.name), standing
        if tier:
            name = ""
            if plugin and plugin.folder:
                name = plugin.name
            return place._replace(tier=INSTALLED, plugin=name), standing
        is_in_a_plugin = plugin and plugin.folder
        if not is_in_a_plugin and (self.has_tiers or is_dependency(path)):
            return None, standing
        return place, standing

    def _owner_of_skill(self, folder: str) -> tuple[Plugin | None, int]:
        """The plugin that loads a skill, and the depth of the folder by which it names it."""
        owners = self._owners[SKILL]
        if folder in owners:
            return owners[folder], len(_parts(folder))
        above = parent(folder)
        if above in owners and above not in self._skill_folders:
            return owners[above], len(_parts(above))
        plugin = self._plugins.get(folder)
        if plugin and not plugin.listed[SKILL]:  # A plugin may be just one skill.
            return plugin, len(_parts(folder))
        return None, 0

    def _plugin_around(self, folder: str) -> Plugin | None:
        if not self._plugins:
            return None
        while folder and folder not in self._plugins:
            folder = parent(folder)
        return self._plugins.get(folder)

    def _agent_or_command(self, path: str) -> Place | None:
        """One in a subfolder is invoked as `plugin:subfolder:name`."""
        stem = path.removesuffix(".md")
        named = path
        while True:
            entry_id = stem[len(named) + 1 :].replace("/", ":") or stem.rpartition("/")[2]
            for kind in (AGENT, COMMAND):
                if plugin := self._owners[kind].get(named):
                    return Place(kind, path, entry_id, INSTALLED, plugin.name)
            if self._is_a_project and named in _PROJECT_COMPONENTS:
                return Place(_PROJECT_COMPONENTS[named], path, entry_id, INSTALLED, "")
            if not named or named in self._skill_folders or is_backup(named.rpartition("/")[2]):
                return None
            named = parent(named)

    def _tier_of(self, folder: str) -> _Tier | None:
        """The tier that holds a folder, or that it is."""
        if folder not in self._tiers:
            above = None
            if folder:
                above = self._tier_of(parent(folder))
            self._tiers[folder] = self._tier_at(_parts(folder), above)
        return self._tiers[folder]

    def _tier_at(self, parts: list[str], above: _Tier | None) -> _Tier | None:
        if above and above.name == INSTALLED:
            return above
        for name, pattern in self._tier_folders:
            if len(parts) == len(pattern) and all(map(fnmatchcase, parts, pattern)):
                return _Tier(name, len(pattern))
        return above


def _owners(plugins: list[Plugin]) -> dict[str, dict[str, Plugin]]:
    """By kind, each path that a plugin loads. One that it lists outranks another's default."""
    owners: dict[str, dict[str, Plugin]] = {SKILL: {}, AGENT: {}, COMMAND: {}}
    for plugin in plugins:
        for kind, paths in plugin.listed.items():
            for path in paths:
                if kind == SKILL and is_skill_file(path):
                    path = parent(path)
                owners[kind].setdefault(path, plugin)
    for plugin in plugins:
        for kind, folder in plugin.defaults.items():
            owners[kind].setdefault(folder, plugin)
    return owners


def _skills_folder_of(folders: list[str], plugin: Plugin | None, trusted: int) -> tuple[int, int]:
    """Outside the tiers: how many folders are vouched for, and where categories start."""
    start = 0
    if plugin:
        start = len(_parts(plugin.folder))
    trusted = max(trusted, start)
    if "skills" in folders[start:]:
        return trusted, folders.index("skills", start) + 1
    return trusted, start


def _is_project_skill(place: Place) -> bool:
    """In a monorepo, each package may have an agent's folder of its own."""
    path = f"/{place.path}"
    return place.tier == LIBRARY and any(f"/{at}/" in path for at in PROJECT_SKILL_FOLDERS)


def _parts(folder: str) -> list[str]:
    if folder in ("", "."):
        return []
    return folder.split("/")
