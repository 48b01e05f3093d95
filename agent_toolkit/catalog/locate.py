"""Decide which skills a command works on."""

import os
from typing import NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.registry import profile, project_with_skills
from agent_toolkit.settings import INDEX_FILE, SETTINGS_FILE
from agent_toolkit.system.files import upward
from agent_toolkit.system.user import home, load_user_settings

CATALOG, INDEX_ALONE, PERSONAL, SEVERAL = "catalog", "index", "personal", "several"
_MOST_FOLDERS_PROBED = 2000


class Origin(NamedTuple):
    """Where entries come from.

    `root` is a catalog's folder, an index file, or for personal skills the default catalog.
    """

    kind: str
    root: str
    project: str = ""  # For personal skills: a project whose own skill folders count too.
    profile: str = (
        ""  # For personal skills: what tells one set of the agents' folders from another.
    )
    others: str = ""  # For several catalogs: the folders after `root`, one to a line.

    @property
    def folders(self) -> list[str]:
        """The places without which this origin is gone."""
        return list(filter(None, [self.root, self.project, *self.others.split("\n")]))

    @property
    def base(self) -> str:
        """The folder that entries' paths are relative to; personal paths are absolute."""
        return self.root if self.kind == CATALOG else ""


def origin_for_reading(folder: str | None = None, index: str | None = None) -> Origin:
    if index:
        if not os.path.isfile(index):
            raise ToolkitError(f"no index at {index}; `toolkit build-index` writes one")
        return Origin(INDEX_ALONE, os.path.realpath(index))
    if root := _named(folder) or _nearest():
        return Origin(CATALOG, root)
    return _personal(project_with_skills(os.path.realpath(os.curdir)))


def origin_for_folders(folders: list[str]) -> Origin:
    """Several catalogs as one, under absolute paths. The first gives the settings."""
    roots = list(dict.fromkeys(map(_existing, folders)))
    if not roots:
        raise ToolkitError("no folder was given; name at least one catalog")
    if len(roots) == 1:
        return Origin(CATALOG, roots[0])
    return Origin(SEVERAL, roots[0], others="\n".join(roots[1:]))


def origin_for_agents(folder: str | None = None) -> Origin:
    """Never looks at the working directory: a stranger's clone must not reach a prompt."""
    root = _named(folder)
    return Origin(CATALOG, root) if root else _personal("")


def catalog_root(folder: str | None = None) -> str:
    """The catalog to build or check."""
    here = os.path.realpath(os.curdir)
    root = _named(folder) or _nearest() or repository_top(here)
    if not root and not _holds_skills(here, "skills"):
        raise ToolkitError("no catalog here; go into one, or name its folder with -C DIR")
    return root or here


def repository_top(folder: str) -> str | None:
    return next((at for at in upward(folder) if os.path.exists(os.path.join(at, ".git"))), None)


def looks_like_index(head: bytes) -> bool:
    """Whether a builder wrote this, even if a merge has since left conflicts in it."""
    return b'"schemaVersion"' in head and (b'"how_to_use"' in head or b'"skills_total"' in head)


def _named(folder: str | None) -> str | None:
    folder = folder or os.environ.get("TOOLKIT_CATALOG")
    if not folder:
        return None
    return _existing(folder)


def _existing(folder: str) -> str:
    if not os.path.isdir(os.path.expanduser(folder)):
        raise ToolkitError(f"{folder} is not a folder; name a catalog with -C or TOOLKIT_CATALOG")
    return os.path.realpath(os.path.expanduser(folder))


def _personal(project: str) -> Origin:
    default = os.path.expanduser(load_user_settings().catalog)
    # A relative path would mean whichever folder the agent happens to work in.
    return Origin(PERSONAL, default and os.path.realpath(home(default)), project, profile())


def _nearest() -> str | None:
    return next(filter(_is_catalog, upward(os.path.realpath(os.curdir))), None)


def _is_catalog(folder: str) -> bool:
    index = os.path.join(folder, INDEX_FILE)
    if os.path.isfile(index):
        with open(index, "rb") as file:
            if looks_like_index(file.read(4096)):
                return True
    plugins = _subfolders(os.path.join(folder, "plugins"))
    return (
        os.path.isfile(os.path.join(folder, SETTINGS_FILE))
        or _holds_skills(folder, "library")
        or any(_holds_skills(plugin, "skills") for plugin in plugins)
        or (os.path.exists(os.path.join(folder, ".git")) and _holds_skills(folder, "skills"))
    )


def _holds_skills(parent: str, name: str) -> bool:
    tier = os.path.join(parent, name)
    # Listing the parent keeps macOS from taking ~/Library for a tier.
    if not os.path.isdir(tier) or tier not in _subfolders(parent):
        return False
    waiting = [tier]
    for _ in range(_MOST_FOLDERS_PROBED):
        if not waiting:
            break
        folder = waiting.pop()
        if any(os.path.isfile(os.path.join(folder, file)) for file in ("SKILL.md", "skill.md")):
            return True
        waiting.extend(_subfolders(folder))
    return False


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as children:
            return [child.path for child in children if child.is_dir()]
    except OSError:
        return []
