"""Two sources of files with one shape: the working tree, and what git has staged."""

import hashlib
import os
from bisect import bisect_left
from functools import cached_property

from agent_toolkit.catalog.exclusions import NEVER_SCANNED
from agent_toolkit.catalog.git import LINK, SUBMODULE, GitError, Ignored, Repository
from agent_toolkit.errors import UnreadableError
from agent_toolkit.system.files import StatSignature, changed_since, settled_time, stat_signature

MAX_FILE_BYTES = 2 * 1024 * 1024


def blob_id(data: bytes) -> str:
    """Git's name for some content, so that both trees share what was already read."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def read_limited(path: str, most: int = MAX_FILE_BYTES) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            _refuse_past(os.fstat(file.fileno()).st_size, most)
            return file.read()
    except OSError as error:
        raise UnreadableError(
            f"cannot be read: {error.strerror}", "check its permissions"
        ) from None


def _refuse_past(size: int, most: int) -> None:
    if size > most:
        fix = "move the bulk into files beside it"
        raise UnreadableError(f"the file is over the limit of {most >> 20} MiB", fix)


class Tree:
    """Paths are relative and use `/`. Links are listed, not followed."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.files: set[str] = set()
        self.links: dict[str, str] = {}
        self.folders: list[str] = []
        self.unlistable: list[str] = []
        self._prefix = os.path.join(root, "")
        self._settled_at = settled_time()
        self._signatures: dict[str, StatSignature] = {}

    def read(self, path: str, most: int = MAX_FILE_BYTES) -> bytes:
        return read_limited(os.path.join(self.root, path), most)

    def known_id(self, path: str) -> str | None:
        """A token that changes when the file does, if one can be had without reading it."""
        signature = self.signature(self._prefix + path)
        if changed_since(signature, self._settled_at):
            return None  # A second change within the same tick of the clock would not show.
        return str(signature)

    def signature(self, absolute_path: str) -> StatSignature:
        """The path's stat signature when it was first asked for."""
        if absolute_path not in self._signatures:
            self._signatures[absolute_path] = stat_signature(absolute_path)
        return self._signatures[absolute_path]

    def below(self, folder: str) -> list[str]:
        """The files and links in a folder, at any depth."""
        start = bisect_left(self._sorted, f"{folder}/")
        return self._sorted[start : bisect_left(self._sorted, f"{folder}0")]  # "0" follows "/".

    def has_folder(self, path: str) -> bool:
        return path in self.links or bool(self.below(path))

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted([*self.files, *self.links])

    def walk(self, start: str, ignored: set[str]) -> None:
        waiting = [start]
        for folder in waiting:
            self.folders.append(folder)
            try:
                with os.scandir(f"{self.root}/{folder}") as listing:
                    children = list(listing)
            except OSError:
                self.unlistable.append(folder)
                continue
            prefix = folder and f"{folder}/"
            for child in children:
                path = prefix + child.name
                if path in ignored or child.name in NEVER_SCANNED:
                    continue
                if child.is_symlink():
                    self.links[path] = os.readlink(child.path)
                elif child.is_dir():
                    waiting.append(path)
                elif child.is_file():
                    self.files.add(path)


class WorkingTree(Tree):
    def __init__(self, root: str, repository: Repository | None) -> None:
        super().__init__(root)
        self.repository = repository  # None also where git cannot open it.
        self.git_failure = ""
        self.ignored = Ignored(set(), set())
        try:
            if repository:
                self.ignored = repository.ignored()
        except GitError as error:
            self.repository, self.git_failure = None, str(error)
        self.walk("", self.ignored.untracked)


class StagedTree(Tree):
    def __init__(self, root: str, repository: Repository) -> None:
        super().__init__(root)
        self._repository = repository
        self._ids: dict[str, str] = {}
        for path, (mode, object_id, _) in repository.staged().items():
            if mode == SUBMODULE:  # Its files are staged elsewhere, so its checkout stands in.
                if os.path.isdir(f"{root}/{path}") and not os.path.islink(f"{root}/{path}"):
                    self.walk(path, set())
            elif mode == LINK:
                self.links[path] = os.fsdecode(repository.read(object_id, 4096))
            else:
                self.files.add(path)
                self._ids[path] = object_id

    def read(self, path: str, most: int = MAX_FILE_BYTES) -> bytes:
        if path not in self._ids:
            return super().read(path, most)
        data = self._repository.read(self._ids[path], most + 1)
        _refuse_past(len(data), most)
        return data

    def known_id(self, path: str) -> str | None:
        return self._ids.get(path)
