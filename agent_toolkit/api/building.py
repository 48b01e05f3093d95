"""Build and check a catalog's generated files, from Python."""

import os

from agent_toolkit.catalog.locate import catalog_root
from agent_toolkit.generated import build
from agent_toolkit.generated.build import Report

Path = str | os.PathLike[str]


def build_index(path: Path | None = None, *, staged: bool = False, force: bool = False) -> Report:
    """Write the generated files. `ok` is false if a file had to be left out."""
    return build.build(catalog_root(os.fspath(path or "")), staged, force)


def check(path: Path | None = None, *, staged: bool = False) -> Report:
    """`ok` is true if the generated files are current; else `fix` is the command to run."""
    return build.check(catalog_root(os.fspath(path or "")), staged)
