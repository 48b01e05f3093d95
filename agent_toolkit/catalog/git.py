"""The few things we ask git. None of them runs a filter, a hook or a fetch."""

import os
import shutil
from datetime import UTC, datetime
from typing import Any

from agent_toolkit.catalog.locate import repository_top
from agent_toolkit.errors import ToolkitError
from agent_toolkit.system.files import is_inside

_EMPTY_BLOB = ("e69de29bb2d1", "473a0f4c3be8")  # Under SHA-1 and SHA-256.


class Repository:
    """The repository around a catalog. Paths go in and out relative to the catalog."""

    def __init__(self, root: str, top: str, git_dir: str, is_committing: bool) -> None:
        import git  # Slow to import, and not needed outside a repository.

        self._failure = git.GitCommandError
        self._prefix = "" if root == top else os.path.relpath(root, top).replace(os.sep, "/") + "/"
        self._git = git.Git(top)
        # A repository's own settings could name a program to run as its file monitor.
        self._git.set_persistent_git_options(c="core.fsmonitor=false", literal_pathspecs=True)
        self._git.update_environment(GIT_DIR=git_dir, GIT_WORK_TREE=top, GIT_NO_LAZY_FETCH="1")
        self.top = top
        self.index_name = "index"
        if inherited := os.environ.get("GIT_INDEX_FILE"):
            if not is_committing:  # It belongs to another repository, whose hook called us.
                folder = os.fsdecode(self._run("rev_parse", "--absolute-git-dir")).strip()
                inherited = os.path.join(folder, "index")
            self._git.update_environment(GIT_INDEX_FILE=os.path.abspath(inherited))
            self.index_name = os.path.basename(inherited)

    @classmethod
    def around(cls, root: str) -> "Repository | None":
        top = repository_top(root)
        here = os.path.realpath(os.environ.get("GIT_WORK_TREE") or os.curdir)
        named = os.environ.get("GIT_DIR")
        if not shutil.which("git"):
            return None
        if named and is_inside(root, here) and (not top or is_inside(here, top)):
            return cls(root, top or here, os.path.abspath(named), is_committing=True)
        if not top:
            return None
        return cls(root, top, os.path.join(top, ".git"), top == repository_top(here))

    def head_time(self) -> str | None:
        listed = self._run("rev_list", "--timestamp", "-1", "--ignore-missing", "HEAD", "--")
        return datetime.fromtimestamp(int(listed.split()[0]), UTC).isoformat() if listed else None

    def ignored(self) -> set[str]:
        """Untracked files and folders that git ignores."""
        flags = "--others", "--ignored", "--exclude-standard", "--directory"
        return {self._local(path).rstrip("/") for path in self._list("ls_files", *flags)}

    def staged(self) -> dict[str, tuple[str, str]]:
        """The mode and object id of each path that a commit would hold."""
        found = {}
        for row in self._list("ls_files", "--stage"):
            details, _, path = row.partition("\t")
            mode, object_id, _ = details.split()
            found[self._local(path)] = mode, object_id
        if any(object_id.startswith(_EMPTY_BLOB) for _, object_id in found.values()):
            for path in self._only_intended():
                found.pop(path, None)
        return found

    def changed_paths(self) -> list[str]:
        """What the commit under way changes."""
        if not self.head_time():
            return list(self.staged())
        return list(map(self._local, self._list("diff_index", "--cached", "--name-only", "HEAD")))

    def read(self, object_id: str, most: int) -> bytes:
        """An object's first `most` bytes."""
        try:
            stream = self._git.stream_object_data(object_id)[3]
        except ValueError:
            raise ToolkitError(f"git has no object {object_id}; run `git fsck`") from None
        data = stream.read(most)
        while stream.read(1 << 20):  # The next object follows in the same pipe.
            pass
        return data

    def _only_intended(self) -> set[str]:
        """Paths that `git add -N` lists, and that a commit leaves out."""
        nothing = self._run("hash_object", "-t", "tree", "--no-filters", os.devnull).decode()
        shown, committed = (
            self._list("diff_index", "--cached", "--name-only", flag, nothing)
            for flag in ("--ita-visible-in-index", "--ita-invisible-in-index")
        )
        return set(map(self._local, set(shown) - set(committed)))

    def _local(self, path: str) -> str:
        return path[len(self._prefix) :]

    def _list(self, command: str, *flags: str) -> list[str]:
        listed = self._run(command, "-z", *flags, "--", self._prefix or ".")
        return os.fsdecode(listed).split("\0")[:-1]

    def _run(self, command: str, *arguments: str) -> bytes:
        run: Any = getattr(self._git, command)
        try:
            output: bytes = run(*arguments, stdout_as_string=False)
        except self._failure as error:
            said = " ".join(error.stderr.split()).removeprefix("stderr: ")
            raise ToolkitError(f"git failed in {self.top}: {said}") from None
        return output
