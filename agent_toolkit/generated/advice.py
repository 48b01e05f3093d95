"""The one command that mends a stale index, right for the way that git was called."""

import os
import shlex

from agent_toolkit.catalog.git import Repository
from agent_toolkit.system.program import typed_command


def mending_command(root: str, staged_in: Repository | None, stale: list[str], force: bool) -> str:
    # Git runs a hook at the top of the repository, wherever the user is.
    is_here = root == os.path.realpath(os.curdir) and not os.environ.get("GIT_PREFIX")
    place = []
    if not is_here:
        place = ["-C", root]
    build = [*typed_command(), "build-index", *place]
    if force:
        build.append("--force")
    if not staged_in:
        return shlex.join(build)
    add = ["git", *place, "add"]
    add_stale = [*add, *stale]
    if not staged_in.ignored().untracked.isdisjoint(stale):
        add_stale = [*add, "-f", *stale]
    steps = [[*build, "--staged"], add_stale]
    afterwards = ""
    # `commit -a` and `commit PATH` stage into a file that is gone once the commit has failed.
    if staged_in.index_name == "index.lock":
        steps.insert(0, [*add, "-u", "."])
    elif staged_in.index_name.startswith("next-index"):
        named = staged_in.changed_paths()
        steps.insert(0, ["git", *place, "update-index", "--add", "--remove", "--", *named])
        afterwards = "  # then commit without naming paths"
    return " && ".join(map(shlex.join, steps)) + afterwards
