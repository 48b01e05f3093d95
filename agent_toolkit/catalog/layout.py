"""What a path in a catalog stands for. Pure: no file is touched."""

import os
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from agent_toolkit.records import AGENT, INSTALLED, LIBRARY, SKILL, WORKFLOW
from agent_toolkit.settings import Settings

NEVER_SCANNED = frozenset(
    [".git", ".archive", "node_modules", "site-packages", "__pycache__", ".venv", ".tox"]
)
# Inside a tier or a `skills` folder these are ordinary names for a skill or a category.
_DEPENDENCIES_OUTSIDE_TIERS = frozenset(["vendor", "venv", "third_party"])
_AGENT_FILE = re.compile(r"plugins/([^/]+)/agents/([^/]+)\.md")
_WORKFLOW_FILE = re.compile(r"workflows/([^/]+)\.md")


class Place(NamedTuple):
    """What a file's path says about it."""

    kind: str
    path: str
    id: str
    tier: str | None = None
    plugin: str | None = None  # Empty for an installed skill that belongs to no plugin.
    category: str | None = None
    source: str = ""


def portable(path: str) -> str:
    """The same path whatever the locale, and however the file system spells accents."""
    if path.isascii():
        return path
    return unicodedata.normalize("NFC", os.fsencode(path).decode(errors="surrogateescape"))


def printable(path: str) -> str:
    return portable(path).replace(os.sep, "/").encode(errors="replace").decode()


def is_skill_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() == "skill.md"


def is_scanned(path: str, settings: Settings) -> bool:
    parts = path.split("/")
    if not NEVER_SCANNED.isdisjoint(parts):
        return False
    return not any(_excludes(pattern, parts) for pattern in settings.exclude)


def _excludes(pattern: str, parts: list[str]) -> bool:
    """As in .gitignore, a pattern with no slash matches a name at any depth."""
    pattern = pattern.rstrip("/").removeprefix("**/")
    if "/" not in pattern:
        return any(fnmatchcase(part, pattern) for part in parts)
    prefixes = ("/".join(parts[:end]) for end in range(1, len(parts) + 1))
    return any(fnmatchcase(prefix, pattern.lstrip("/")) for prefix in prefixes)


class Layout:
    def __init__(self, settings: Settings, paths: Iterable[str]) -> None:
        self._tiers = [
            (tier, [] if folder == "." else folder.split("/"))
            for tier, folders in ((INSTALLED, settings.installed), (LIBRARY, settings.library))
            for folder in folders
        ]
        self.has_tiers = any(is_skill_file(p) and self._tier_of(p.split("/")) for p in paths)

    def place(self, path: str) -> Place | None:
        path = portable(path)
        if is_skill_file(path):
            return self._skill(path)
        if path.lower().endswith("/readme.md"):
            return None
        if agent := _AGENT_FILE.fullmatch(path):
            return Place(AGENT, path, agent[2], INSTALLED, agent[1])
        if workflow := _WORKFLOW_FILE.fullmatch(path):
            return Place(WORKFLOW, path, workflow[1])
        return None

    def is_where_skills_live(self, path: str) -> bool:
        parts = path.split("/")
        return bool(self._tier_of([*parts, ""])) or (not self.has_tiers and "skills" in parts)

    def is_dependency(self, path: str) -> bool:
        above_skills = f"/{path}".partition("/skills/")[0].split("/")
        return not _DEPENDENCIES_OUTSIDE_TIERS.isdisjoint(above_skills)

    def _skill(self, path: str) -> Place | None:
        parts = path.split("/")
        found = self._tier_of(parts)
        if not found and (self.has_tiers or self.is_dependency(path)):
            return None
        tier, depth = found or (LIBRARY, parts.index("skills") + 1 if "skills" in parts else 0)
        plugin = None
        if tier == INSTALLED:
            plugin = parts[1] if parts[0] == "plugins" and depth > 1 else ""
        category = parts[depth] if len(parts) - depth > 2 else None
        return Place(SKILL, path, parts[-2] if len(parts) > 1 else "", tier, plugin, category)

    def _tier_of(self, parts: list[str]) -> tuple[str, int] | None:
        """The tier that holds a path, and how deep the tier's folder lies."""
        for tier, folder in self._tiers:
            if len(parts) > len(folder) and all(map(fnmatchcase, parts, folder)):
                return tier, len(folder)
        return None
