"""The folders that an agent must be able to read, to load what the hook suggests."""

import os
from collections.abc import Iterable

from agent_toolkit.catalog.survey import survey_working_tree
from agent_toolkit.library.sources import clones_folder, load_sources
from agent_toolkit.system.files import is_inside
from agent_toolkit.system.user import home

_MOST_FOLDERS = 4  # With more skills than this right in a folder, it is granted whole.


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
    holds_only_skills = True
    for file in survey_working_tree(root).places:
        folders = file.split("/")[:-1]
        if file.startswith("."):  # Such as .claude, which holds settings too.
            tops.add("/".join(folders[:2]))
        else:
            tops.add("/".join(folders[:1]))
        if len(folders) != 1:
            holds_only_skills = False
    is_whole = "" in tops or (holds_only_skills and len(tops) > _MOST_FOLDERS)
    if is_whole and not is_inside(os.path.realpath(home()), root):
        return [root]
    return [os.path.join(root, *top.split("/")) for top in sorted(tops) if top]
