"""The few things we ask git. None of them runs a filter, a hook or a fetch.

Git is called directly: importing gitpython would take as long as a whole check.
"""

import os
import shutil
import subprocess
import time
from typing import NamedTuple

from agent_toolkit.catalog.locate import repository_top
from agent_toolkit.errors import ToolkitError
from agent_toolkit.system.files import is_inside, upward
from agent_toolkit.system.user import config_folder

LINK, SUBMODULE = "120000", "160000"
_EMPTY_BLOB = ("e69de29bb2d1", "473a0f4c3be8")  # Under SHA-1 and SHA-256.


class GitError(ToolkitError):
    """Git cannot do what was asked, most often because it cannot open the repository."""


class StagedFile(NamedTuple):
    mode: str
    object_id: str
    is_sparse: bool  # A sparse checkout leaves it off the disk.


class Ignored(NamedTuple):
    """What matches git's ignore rules."""

    untracked: set[str]  # Files and folders.
    tracked: set[str]


class Absent(NamedTuple):
    """What git tracks, and this checkout leaves off the disk."""

    sparse: list[str]  # Files.
    submodules: list[str]


class Repository:
    """The repository around a catalog. Paths go in and out relative to the catalog."""

    def __init__(self, root: str, top: str, git_dir: str, is_committing: bool) -> None:
        self.top = top
        self.index_name = "index"
        self._root = root
        self._prefix = ""
        if root != top:
            self._prefix = os.path.relpath(root, top).replace(os.sep, "/") + "/"
        # A repository's own settings could name a program to run as its file monitor.
        self._command = [shutil.which("git") or "git", "-c", "core.fsmonitor=false"]
        ours = {"GIT_DIR": git_dir, "GIT_WORK_TREE": top, "GIT_NO_LAZY_FETCH": "1"}
        self._environment = os.environ | ours
        self._object_readers: dict[int, subprocess.Popen[bytes]] = {}
        # Where we are not committing, it belongs to another repository, whose hook called us.
        inherited = self._environment.pop("GIT_INDEX_FILE", "")
        if inherited and is_committing:
            self._environment["GIT_INDEX_FILE"] = os.path.abspath(inherited)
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
        listed = self._run("rev-list", "--timestamp", "-1", "--ignore-missing", "HEAD", "--")
        if not listed:
            return None
        return time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(int(listed.split()[0])))

    def ignored(self) -> Ignored:
        """Nothing if the catalog as a whole is ignored, as by a repository of dotfiles."""
        nothing = Ignored(set(), set())
        if self._prefix:
            folder = f"./{self._prefix.rstrip('/')}"
            if self._run("check-ignore", "--no-index", "--", folder, may_find_none=True):
                return nothing
        ignored = Ignored(set(), set())
        flags = "-t", "--cached", "--others", "--ignored", "--exclude-standard", "--directory"
        for row in self._list("ls-files", *flags):
            tag, _, path = row.partition(" ")
            if tag == "?":
                ignored.untracked.add(self._local(path).rstrip("/"))
            else:
                ignored.tracked.add(self._local(path))
        if self._prefix and "" in ignored.untracked:
            return nothing
        return ignored

    def ignore_files(self) -> list[str]:
        """The files of ignore rules that lie outside the catalog."""
        named = self._run("config", "--path", "core.excludesFile", may_find_none=True)
        users = named or os.path.join(config_folder("git"), "ignore")
        files = [os.path.join(self.top, users), self.own_file("info/exclude")]
        for folder in upward(self._root)[1:]:
            if is_inside(folder, self.top):
                files.append(os.path.join(folder, ".gitignore"))
        return files

    def own_file(self, name: str) -> str:
        """Where git keeps one of its files, which a linked worktree may share."""
        return os.path.join(self.top, self._run("rev-parse", "--git-path", name))

    def staged(self) -> dict[str, StagedFile]:
        """Each path that a commit would hold."""
        found = {}
        for row in self._list("ls-files", "--stage", "-t"):
            details, _, path = row.partition("\t")
            tag, mode, object_id, _ = details.split()
            found[self._local(path)] = StagedFile(mode, object_id, tag == "S")
        if any(file.object_id.startswith(_EMPTY_BLOB) for file in found.values()):
            for path in self._only_intended():
                found.pop(path, None)
        return found

    def absent(self) -> Absent:
        absent = Absent([], [])
        for path, file in self.staged().items():
            if file.mode == SUBMODULE and not os.path.exists(f"{self._root}/{path}/.git"):
                absent.submodules.append(path)
            elif file.is_sparse and not os.path.lexists(f"{self._root}/{path}"):
                absent.sparse.append(path)
        return absent

    def changed_paths(self) -> list[str]:
        """What the commit under way changes."""
        if not self.head_time():
            return list(self.staged())
        return list(map(self._local, self._list("diff-index", "--cached", "--name-only", "HEAD")))

    def read(self, object_id: str, most: int) -> bytes:
        """An object's first `most` bytes."""
        reader = self._object_reader()
        assert reader.stdin
        assert reader.stdout
        reader.stdin.write(f"{object_id}\n".encode())
        reader.stdin.flush()
        header = reader.stdout.readline().split()
        if len(header) != 3:
            raise GitError(
                f"git has no object {object_id}; in a partial or sparse clone run "
                "`git sparse-checkout disable`, and otherwise `git fsck`"
            )
        size = int(header[2])
        data = reader.stdout.read(min(size, most))
        left = size - len(data) + len("\n")  # The next object follows in the same pipe.
        while left and (skipped := reader.stdout.read(min(left, 1 << 20))):
            left -= len(skipped)
        return data

    def close(self) -> None:
        if reader := self._object_readers.pop(os.getpid(), None):
            reader.kill()
            reader.communicate()

    def _object_reader(self) -> "subprocess.Popen[bytes]":
        """Each forked worker needs one of its own."""
        if os.getpid() not in self._object_readers:
            self._object_readers[os.getpid()] = subprocess.Popen(
                [*self._command, "cat-file", "--batch"],
                cwd=self.top,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self._object_readers[os.getpid()]

    def _only_intended(self) -> set[str]:
        """Paths that `git add -N` lists, and that a commit leaves out."""
        nothing = self._run("hash-object", "-t", "tree", "--no-filters", os.devnull)
        flags = "--cached", "--name-only"
        shown = self._list("diff-index", *flags, "--ita-visible-in-index", nothing)
        committed = self._list("diff-index", *flags, "--ita-invisible-in-index", nothing)
        return set(map(self._local, set(shown) - set(committed)))

    def _local(self, path: str) -> str:
        return path[len(self._prefix) :]

    def _list(self, command: str, *flags: str) -> list[str]:
        listed = self._run("--literal-pathspecs", command, "-z", *flags, "--", self._prefix or ".")
        return listed.split("\0")[:-1]

    def _run(self, *arguments: str, may_find_none: bool = False) -> str:
        """Some commands exit with 1 where they find nothing."""
        result = subprocess.run(
            [*self._command, *arguments],
            cwd=self.top,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if result.returncode and not (may_find_none and result.returncode == 1):
            said = " ".join(result.stderr.decode(errors="replace").split())
            raise GitError(f"git failed in {self.top}: {said}")
        return os.fsdecode(result.stdout).removesuffix("\n")
