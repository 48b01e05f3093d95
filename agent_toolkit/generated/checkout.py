"""A partial checkout must not shrink the index, or the examples."""

import os
from collections.abc import Collection

from agent_toolkit.catalog.exclusions import Exclusions
from agent_toolkit.catalog.git import GitError, Repository
from agent_toolkit.catalog.layout import is_skill_file, portable
from agent_toolkit.catalog.plugins import is_manifest
from agent_toolkit.catalog.survey import Survey
from agent_toolkit.catalog.trees import StagedTree
from agent_toolkit.errors import ToolkitError
from agent_toolkit.text.display import plural


def refuse_partial_checkout(
    survey: Survey, repository: Repository, removed: Collection[str]
) -> None:
    """Raise if entries would be lost only because their files are not checked out.

    `removed` are the paths that the index lists and that were not found.
    """
    exclusions = Exclusions(survey.settings.exclude)
    absent = repository.absent()
    for path in filter(exclusions.admit, absent.submodules):
        if lost := [each for each in removed if each.startswith(f"{portable(path)}/")]:
            raise ToolkitError(
                f"the submodule {path} is not checked out, and the index lists "
                f"{plural(len(lost), 'file')} in it; run `git submodule update --init`"
            )
    sparse = []
    for path in filter(exclusions.admit, absent.sparse):
        if is_skill_file(path) or is_manifest(path) or portable(path) in removed:
            sparse.append(path)
    if sparse and not isinstance(survey.tree, StagedTree):
        raise ToolkitError(
            f"this sparse checkout lacks {plural(len(sparse), 'file')} of the catalog, such as "
            f"{sparse[0]}; add --staged to read them from git, or run `git sparse-checkout disable`"
        )


def not_checked_out(root: str, paths: Collection[str]) -> set[str]:
    """Those of a catalog's paths that are missing only from this checkout."""
    repository = Repository.around(root)
    if not paths or not repository:
        return set()
    try:
        absent = repository.absent()
    except GitError:
        return set()
    sparse = set(map(portable, absent.sparse))
    submodules = tuple(f"{portable(path)}/" for path in absent.submodules)
    return {path for path in paths if path in sparse or path.startswith(submodules)}


def refuse_if_not_checked_out(root: str, path: str) -> None:
    """A new file in its place would replace the committed one with the next commit."""
    if root and not os.path.lexists(f"{root}/{path}") and not_checked_out(root, [path]):
        folder = path.partition("/")[0]
        raise ToolkitError(
            f"this sparse checkout lacks {path}; run `git sparse-checkout add {folder}`"
        )
