"""What one agent has on disk, and what it has switched off."""

import os
from typing import NamedTuple

from agent_toolkit.records import ERROR, SKILL, Json, Problem
from agent_toolkit.system.files import is_inside

# Where a file comes from.
USER, PROJECT, PLUGIN, BUNDLED = "user", "project", "plugin", "bundled"
# What the agent makes of it. An unlisted file is not switched off, but has no name that works.
LISTED, NAME_ONLY, UNLISTED, OFF = "listed", "name-only", "unlisted", "off"

_DEEPEST = 4


class Item(NamedTuple):
    """The file of a skill, agent or command."""

    kind: str
    file: str  # As the agent finds it, which may be through a link.
    id: str  # Empty where only the frontmatter can say.
    scope: str
    plugin: str = ""
    state: str = LISTED  # As far as its place decides. A switch may still turn it off.


class Inventory:
    """A host fills this in, with the items that win a clash of names first."""

    def __init__(self, projects: list[str]) -> None:
        self.projects = projects  # The project's folders, nearest first.
        self.items: list[Item] = []
        self.switches: dict[str, str] = {}  # A state for a skill's name, or for its real file.
        self.forbidden: set[str] = set()  # Those turned off in a way that `park` never uses.
        self.readable: list[str] = []  # Folders that the agent reads with no question asked.
        self.reader = ""  # The agent's name for our `read_skill`, if it may call that.
        self.problems: list[Problem] = []
        # A change to one of these paths, or to an item's file, calls for a new inventory.
        self.folders: list[str] = []
        self.settings_files: list[str] = []

    def settings(self, file: str) -> Json:
        from agent_toolkit.system.jsonc import peek

        self.settings_files.append(file)
        return peek(file)

    def forbid(self, name_or_file: str) -> None:
        self.switches[name_or_file] = OFF
        self.forbidden.add(name_or_file)

    def subfolders(self, folder: str) -> list[str]:
        paths = [os.path.join(folder, name) for name in self._names_in(folder)]
        return [path for path in paths if os.path.isdir(path)]

    def add_skills(
        self, folder: str, scope: str, plugin: str = "", state: str = LISTED, nests: bool = False
    ) -> None:
        """Add the skill that `folder` is, or those in it. Few agents look deeper: `nests`."""
        for file in self._skill_files(folder, scope, set(), _DEEPEST):
            own_folder, name = os.path.split(file)
            is_found = nests or folder in (own_folder, os.path.dirname(own_folder))
            is_spelled_right = name == "SKILL.md" or os.path.exists(f"{own_folder}/SKILL.md")
            item = Item(SKILL, file, os.path.basename(own_folder), scope, plugin, state)
            if state == LISTED and not (is_found and is_spelled_right):
                item = item._replace(state=UNLISTED)
            self.items.append(item)

    def add_project_skills(self, *places: str, nests: bool = False) -> None:
        for project in self.projects:
            for place in places:
                self.add_skills(os.path.join(project, place), PROJECT, nests=nests)

    def add_files(
        self, kind: str, place: str, scope: str, plugin: str = "", state: str = LISTED
    ) -> None:
        """Add the agent or command that `place` is, or those in it."""
        if os.path.lexists(place) and not self._may_follow(place, scope):
            return
        for file in self._markdown_files(place, scope, _DEEPEST):
            name = os.path.basename(file) if file == place else os.path.relpath(file, place)
            item_id = name.removesuffix(".md").removesuffix(".agent").replace(os.sep, ":")
            self.items.append(Item(kind, file, item_id, scope, plugin, state))

    def _skill_files(self, folder: str, scope: str, seen: set[str], depth: int) -> list[str]:
        real = os.path.realpath(folder)
        if real in seen or not depth:
            return []
        seen.add(real)
        names = self._names_in(folder)
        for name in names:
            path = os.path.join(folder, name)
            if name.lower() == "skill.md" and not os.path.isdir(path):
                return [path] if self._may_follow(path, scope) and os.path.isfile(path) else []
        files = []
        for name in names:
            path = os.path.join(folder, name)
            if self._may_follow(path, scope) and os.path.isdir(path):
                files += self._skill_files(path, scope, seen, depth - 1)
        return files

    def _markdown_files(self, path: str, scope: str, depth: int) -> list[str]:
        if os.path.isfile(path):
            is_entry = path.endswith(".md") and os.path.basename(path).lower() != "readme.md"
            return [path] if is_entry else []
        files = []
        if depth:
            for name in self._names_in(path):
                child = os.path.join(path, name)
                if self._may_follow(child, scope):
                    files += self._markdown_files(child, scope, depth - 1)
        return files

    def _names_in(self, folder: str) -> list[str]:
        self.folders.append(folder)
        try:
            names = os.listdir(folder)
        except OSError:
            return []
        return sorted(name for name in names if name[0] != "." and name != "node_modules")

    def _may_follow(self, path: str, scope: str) -> bool:
        """Links lead anywhere from the user's folders. A project may be a stranger's."""
        if scope == PROJECT and not is_inside(os.path.realpath(path), self.projects[-1]):
            cause, fix = "the link leads outside the project", "copy the files in instead"
        elif not os.path.exists(path):
            self.folders.append(path)
            cause, fix = "the link leads nowhere", "mend or remove it"
        else:
            return True
        self.problems.append(Problem(path, 1, ERROR, "link", cause, fix))
        return False
