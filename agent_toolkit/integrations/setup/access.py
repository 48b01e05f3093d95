"""The folders that an agent must be able to read, to load what the hook suggests."""

import os
from collections.abc import Iterable

from agent_toolkit.catalog.survey import survey_working_tree
from agent_toolkit.library.sources import clones_folder, load_sources
from agent_toolkit.system.files import is_inside
from agent_toolkit.system.user import home

_MOST_FOLDERS = 4  # With more, a catalog is a folder of skills, and is granted whole.


def library_folders(catalog: str) -> list[str]:
    """The clones' folder is granted before it exists, so that a later `add` needs nothing."""
    roots = [source.folder for source in load_sources() if not source.url]
    if catalog:
        roots.insert(0, catalog)
    folders = [clones_folder()]
    for root in roots:
        if os.path.isdir(root):
            folders += _folders_with_entries(root)
    return folders


def parked_folders(skill_files: Iterable[str]) -> list[str]:
    """A folder named `skills` stands for all that are in it; others are granted one by one."""
    folders = set()
    for file in skill_files:
        own = os.path.dirname(os.path.realpath(file))
        if os.path.basename(os.path.dirname(own)) == "skills":
            own = os.path.dirname(own)
        folders.add(own)
    return sorted(folders)


def _folders_with_entries(root: str) -> list[str]:
    """A catalog is often part of a repository, whose other files are none of our business."""
    tops = set()
    for file in survey_working_tree(root).places:
        top, separator, _ = file.partition("/")
        tops.add(top if separator else "")
    holds_home = is_inside(os.path.realpath(home()), root)
    if not holds_home and (not tops or "" in tops or len(tops) > _MOST_FOLDERS):
        return [root]
    return [os.path.join(root, top) for top in sorted(tops) if top]
