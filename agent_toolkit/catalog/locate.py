"""Decide which skills a command works on."""

import os
from typing import NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.registry import profile, project_with_skills
from agent_toolkit.settings import INDEX_FILE, SETTINGS_FILE
from agent_toolkit.system.files import is_inside, upward
from agent_toolkit.system.user import home, load_user_settings
from agent_toolkit.text.display import tilde

CATALOG, INDEX_ALONE, PERSONAL, SEVERAL = "catalog", "index", "personal", "several"
PROJECT_SKILL_FOLDERS = (
    ".claude/skills",
    ".agents/skills",
    ".codex/skills",
    ".cursor/skills",
    ".gemini/skills",
    ".github/skills",
    ".opencode/skills",
)
_PLUGIN_MARKERS = (".codex-plugin", ".cursor-plugin", ".agents/plugins")
_MOST_FOLDERS_PROBED = 2000


class Origin(NamedTuple):
    """Where entries come from.

    `root` is a catalog's folder, an index file, or for personal skills the default catalog.
    """

    kind: str
    root: str
    project: str = ""  # For personal skills: a project whose own skill folders count too.
    profile: str = ""  # For personal skills: tells one set of the agents' folders from another.
    others: str = ""  # For several catalogs: the folders after `root`, one to a line.

    @property
    def folders(self) -> list[str]:
        """The catalogs' folders, or the index file."""
        return list(filter(None, [self.root, *self.others.split("\n")]))

    @property
    def base(self) -> str:
        """The folder that entries' paths are relative to; personal paths are absolute."""
        if self.kind == CATALOG:
            return self.root
        return ""


def origin_for_reading(folder: str | None = None, index: str | None = None) -> Origin:
    if index:
        if not os.path.isfile(index):
            raise ToolkitError(f"no index at {index}; `toolkit build-index` writes one")
        return Origin(INDEX_ALONE, os.path.realpath(index))
    if root := _named(folder) or _nearest():
        return Origin(CATALOG, root)
    return personal_origin(project_with_skills(_here()))


def origin_for_reviewing(folder: str | None = None, index: str | None = None) -> Origin:
    """For `lint`, `list` and `eval`, a project's own skills are a catalog too."""
    origin = origin_for_reading(folder, index)
    if origin.kind == PERSONAL and (project := _project_with_own_skills()):
        return Origin(CATALOG, project)
    return origin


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
    if root := _named(folder):
        return Origin(CATALOG, root)
    return personal_origin()


def personal_origin(project: str = "") -> Origin:
    default = os.path.expanduser(load_user_settings().catalog)
    if default:  # A relative path would mean whichever folder the agent happens to work in.
        default = os.path.realpath(home(default))
    return Origin(PERSONAL, default, project, profile())


def catalog_root(folder: str | None = None) -> str:
    """The catalog to build or check."""
    here = _here()
    root = _named(folder) or _nearest() or _project_with_own_skills() or _project_top(here)
    if not root and not _holds_skills(here, "skills"):
        raise ToolkitError("no catalog here; go into one, or name its folder with -C DIR")
    return root or here


def origin_note(origin: Origin, folder: str | None) -> str:
    """Says which skills a command used, unless they were named or are where the user is."""
    if folder or origin.kind not in (CATALOG, PERSONAL):
        return ""
    if origin.kind == PERSONAL:
        return "no catalog here, so your own skills were used"
    here = _here()
    top = repository_top(here)
    is_beyond_repository = top and not is_inside(origin.root, top)
    if is_inside(here, origin.root) and not is_beyond_repository:
        return ""
    if os.environ.get("TOOLKIT_CATALOG"):
        return f"using the catalog {tilde(origin.root)}, which TOOLKIT_CATALOG names"
    return f"using the catalog {tilde(origin.root)}"


def repository_top(folder: str) -> str | None:
    return next(filter(_is_repository, upward(folder)), None)


def looks_like_index(head: bytes) -> bool:
    """Whether a builder wrote this, even if a merge has since left conflicts in it."""
    return b'"schemaVersion"' in head and (b'"how_to_use"' in head or b'"skills_total"' in head)


def _here() -> str:
    return os.path.realpath(os.curdir)


def _named(folder: str | None) -> str | None:
    folder = folder or os.environ.get("TOOLKIT_CATALOG")
    if not folder:
        return None
    return _existing(folder)


def _existing(folder: str) -> str:
    if not os.path.isdir(os.path.expanduser(folder)):
        raise ToolkitError(f"{folder} is not a folder; name a catalog with -C or TOOLKIT_CATALOG")
    return os.path.realpath(os.path.expanduser(folder))


def _nearest() -> str | None:
    """A plugin is its own catalog only where nothing around it in its repository is one."""
    outermost_plugin = None
    for folder in upward(_here()):
        if _is_catalog(folder):
            return folder
        if os.path.isdir(f"{folder}/.claude-plugin") and _holds_components(folder):
            outermost_plugin = folder
        if outermost_plugin and _is_repository(folder):
            break
    return outermost_plugin


def _project_top(folder: str) -> str | None:
    """The repository around a folder, unless it is one of dotfiles that spans the whole home."""
    top = repository_top(folder)
    if top and _is_home(top):
        return None
    return top


def _is_home(folder: str) -> bool:
    return folder == os.path.realpath(home())


def _project_with_own_skills() -> str | None:
    here = _here()
    top = _project_top(here)
    for folder in (top, here):
        if not folder or _is_home(folder):
            continue
        if any(_holds_skills(folder, at) for at in PROJECT_SKILL_FOLDERS):
            return folder
        if folder == top and _publishes_skills(folder):
            return folder
    # A hidden folder with skills is an agent's own, such as ~/.claude.
    if not os.path.basename(here).startswith(".") and _holds_skills(here, "skills"):
        return top or here
    return None


def _publishes_skills(top: str) -> bool:
    """Whether a repository is one skill, a folder of skills, or another agent's plugin."""
    if any(map(_is_skill, [top, *_subfolders(top)])):
        return True
    return any(os.path.isdir(f"{top}/{at}") for at in _PLUGIN_MARKERS) and _holds_components(top)


def _is_repository(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def _is_catalog(folder: str) -> bool:
    index = os.path.join(folder, INDEX_FILE)
    if os.path.isfile(index):
        with open(index, "rb") as file:
            if looks_like_index(file.read(4096)):
                return True
    if os.path.isfile(os.path.join(folder, SETTINGS_FILE)) or _holds_skills(folder, "library"):
        return True
    if any(_holds_skills(plugin, "skills") for plugin in _subfolders(f"{folder}/plugins")):
        return True
    return _is_repository(folder) and _holds_skills(folder, "skills")


def _holds_skills(folder: str, name: str) -> bool:
    tier = os.path.join(folder, *name.split("/"))
    # Listing the parent keeps macOS from taking ~/Library for a tier.
    if not os.path.isdir(tier) or tier not in _subfolders(os.path.dirname(tier)):
        return False
    waiting = [tier]
    for _ in range(_MOST_FOLDERS_PROBED):
        if not waiting:
            break
        folder = waiting.pop()
        if _is_skill(folder):
            return True
        waiting.extend(_subfolders(folder))
    return False


def _holds_components(plugin: str) -> bool:
    """A manifest alone is not enough: many projects ship a plugin of hooks or servers."""
    waiting = [plugin]
    for count, folder in enumerate(waiting):  # Grows as it goes: shallow folders come first.
        if count == _MOST_FOLDERS_PROBED:
            break
        if _is_skill(folder):
            return True
        for child in _subfolders(folder):
            name = os.path.basename(child)
            if name in ("agents", "commands") and _holds_markdown(child):
                return True
            if not name.startswith(".") and name != "node_modules":
                waiting.append(child)
    return False


def _is_skill(folder: str) -> bool:
    return os.path.isfile(f"{folder}/SKILL.md") or os.path.isfile(f"{folder}/skill.md")


def _holds_markdown(folder: str) -> bool:
    return os.access(folder, os.R_OK) and any(name.endswith(".md") for name in os.listdir(folder))


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as children:
            return [child.path for child in children if child.is_dir()]
    except OSError:
        return []
