"""What one agent has on disk, and what it has switched off."""

import os
from operator import attrgetter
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
    real_file: str
    id: str  # Empty where only the frontmatter can say.
    scope: str
    plugin: str = ""
    state: str = LISTED  # As far as its place decides. A switch may still turn it off.


# Several agents read the same folders. Inventories that share this walk each of them once.
Walks = dict[tuple[object, ...], "Inventory"]


class Inventory:
    """A host fills this in, with the items that win a clash of names first."""

    def __init__(self, projects: list[str], walks: Walks | None = None) -> None:
        self._walks = {} if walks is None else walks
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
        return [child.path for child in self._children(folder) if os.path.isdir(child)]

    def add_skills(
        self, folder: str, scope: str, plugin: str = "", state: str = LISTED, nests: bool = False
    ) -> None:
        """Add the skill that `folder` is, or those in it. Few agents look deeper: `nests`."""
        key = (folder, scope, plugin, state, nests)
        if key not in self._walks:
            walk = Inventory(self.projects)
            walk._walk_skills(folder, scope, plugin, state, nests)
            self._walks[key] = walk
        self.items += self._walks[key].items
        self.folders += self._walks[key].folders
        self.problems += self._walks[key].problems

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
            self.items.append(
                Item(kind, file, os.path.realpath(file), item_id, scope, plugin, state)
            )

    def _walk_skills(self, top: str, scope: str, plugin: str, state: str, nests: bool) -> None:
        seen = set()

        def add(folder: str, file: os.DirEntry[str], real_file: str, depth: int) -> None:
            is_found = nests or depth <= 1
            is_spelled_right = file.name == "SKILL.md" or os.path.exists(f"{folder}/SKILL.md")
            item = Item(SKILL, file.path, real_file, os.path.basename(folder), scope, plugin, state)
            if state == LISTED and not (is_found and is_spelled_right):
                item = item._replace(state=UNLISTED)
            self.items.append(item)

        def visit(folder: str, real_folder: str, depth: int) -> None:
            if real_folder in seen or depth == _DEEPEST:
                return
            seen.add(real_folder)
            children = self._children(folder)
            for child in children:
                if child.name.lower() == "skill.md" and not _is_folder(child):
                    real = self._resolve(child, real_folder, scope)
                    if real and child.is_file():
                        add(folder, child, real, depth)
                    return
            for child in children:
                real = self._resolve(child, real_folder, scope)
                if real and child.is_dir():
                    visit(child.path, real, depth + 1)

        visit(top, os.path.realpath(top), 0)

    def _resolve(self, child: os.DirEntry[str], real_folder: str, scope: str) -> str:
        """Its real path, or nothing if it may not be followed. Most need no system call."""
        if (child.is_symlink() or scope == PROJECT) and not self._may_follow(child.path, scope):
            return ""
        if child.is_symlink() or os.name == "nt":  # There a junction is no link.
            return os.path.realpath(child.path)
        return f"{real_folder}/{child.name}"

    def _markdown_files(self, path: str, scope: str, depth: int) -> list[str]:
        if os.path.isfile(path):
            is_entry = path.endswith(".md") and os.path.basename(path).lower() != "readme.md"
            return [path] if is_entry else []
        files = []
        if depth:
            for child in self._children(path):
                if self._may_follow(child.path, scope):
                    files += self._markdown_files(child.path, scope, depth - 1)
        return files

    def _children(self, folder: str) -> list[os.DirEntry[str]]:
        self.folders.append(folder)
        try:
            with os.scandir(folder) as found:
                children = [each for each in found if each.name[0] != "."]
        except OSError:
            return []
        children.sort(key=attrgetter("name"))
        return [child for child in children if child.name != "node_modules"]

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


def _is_folder(child: os.DirEntry[str]) -> bool:
    if child.is_symlink():
        return os.path.isdir(child)  # Unlike the entry's own test, it allows for a loop of links.
    return child.is_dir()
