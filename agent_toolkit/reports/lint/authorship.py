"""Tell the user's own skills from other people's, on which advice for authors is wasted."""

import os

from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.locate import PERSONAL
from agent_toolkit.system.files import is_inside
from agent_toolkit.system.jsonc import peek, table
from agent_toolkit.system.user import home

# Where agents keep the skills that they bring, and those of their extensions.
_AGENTS_OWN = ("/skills/.system/", "/.gemini/extensions/", "/plugins/cache/")


def by_other_people(snapshot: Snapshot) -> set[str]:
    """The paths of entries that came with a plugin, a source, an agent or an installer."""
    origin = snapshot.origin
    if origin.kind != PERSONAL:
        return set()
    installed = _installed_by_name(origin.project)
    paths = set()
    for entry in snapshot.entries:
        if origin.root and is_inside(snapshot.files[entry.path], origin.root):
            continue
        is_brought = any(folder in entry.path for folder in _AGENTS_OWN)
        if entry.plugin or entry.source or is_brought or entry.id in installed:
            paths.add(entry.path)
    return paths


def _installed_by_name(project: str) -> set[str]:
    """What `npx skills add` has recorded."""
    locks = [home(".agents", ".skill-lock.json")]
    if state := os.environ.get("XDG_STATE_HOME"):
        locks.append(os.path.join(state, "skills", ".skill-lock.json"))
    if project:
        locks.append(os.path.join(project, "skills-lock.json"))
    return {name for lock in locks for name in table(peek(lock), "skills")}
