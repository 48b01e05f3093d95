"""A partial checkout must not shrink the index."""

import os
from collections.abc import Collection

from agent_toolkit.catalog.exclusions import Exclusions
from agent_toolkit.catalog.git import SUBMODULE, Repository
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
    root = survey.tree.root
    exclusions = Exclusions(survey.settings.exclude)
    sparse = []
    for path, file in repository.staged().items():
        if file.mode == SUBMODULE and not os.path.exists(f"{root}/{path}/.git"):
            lost = [each for each in removed if each.startswith(f"{portable(path)}/")]
            if lost and exclusions.admit(path):
                raise ToolkitError(
                    f"the submodule {path} is not checked out, and the index lists "
                    f"{plural(len(lost), 'file')} in it; run `git submodule update --init`"
                )
        elif file.is_sparse and not os.path.lexists(f"{root}/{path}"):
            counts = is_skill_file(path) or is_manifest(path) or portable(path) in removed
            if counts and exclusions.admit(path):
                sparse.append(path)
    if sparse and not isinstance(survey.tree, StagedTree):
        raise ToolkitError(
            f"this sparse checkout lacks {plural(len(sparse), 'file')} of the catalog, such as "
            f"{sparse[0]}; add --staged to read them from git, or run `git sparse-checkout disable`"
        )
