"""What the generated files should hold, beside what they do hold."""

import os
import re

from agent_toolkit.catalog.index_reader import listed_digests, salvaged_digests
from agent_toolkit.catalog.locate import looks_like_index
from agent_toolkit.catalog.survey import Survey
from agent_toolkit.catalog.trees import Tree
from agent_toolkit.errors import ToolkitError, UnreadableError
from agent_toolkit.generated import navigation, registry
from agent_toolkit.generated.index_file import encode, render_index
from agent_toolkit.generated.registry import REGISTRY_FILE, TABLE_FILE
from agent_toolkit.records import Entry, Problem
from agent_toolkit.settings import INDEX_FILE

NAVIGATION_FILE = "NAVIGATION.md"
GENERATED_FILES = (INDEX_FILE, NAVIGATION_FILE, REGISTRY_FILE, TABLE_FILE)

_MAX_GENERATED_BYTES = 256 * 1024 * 1024
_DIGEST = re.compile(rb',"digest":"\w*"\}')
_STAMP = re.compile(rb'(?m)^"generated_at": (?:null|"[^"\n]*"),$')


def with_stamp(index: bytes, stamp: str | None) -> bytes:
    return _STAMP.sub(b'"generated_at": %b,' % encode(stamp).encode(), index, count=1)


def kept_stamp(old: bytes, new: bytes) -> bytes | None:
    """The new index under the old one's stamp, if they differ only in their digests."""
    stamp = _STAMP.search(old)
    if not stamp or _DIGEST.sub(b"", with_stamp(old, None)) != _DIGEST.sub(b"", new):
        return None
    return _STAMP.sub(lambda _: stamp[0], new, count=1)


class Existing:
    """The generated files as a tree has them, with plain line ends."""

    def __init__(self, tree: Tree, paths: list[str]) -> None:
        self.contents: dict[str, bytes] = {}
        for path in paths:
            try:
                data = tree.read(path, _MAX_GENERATED_BYTES)
            except UnreadableError as error:
                raise error.at(path) from None
            self.contents[path] = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")

    @classmethod
    def in_tree(cls, tree: Tree) -> "Existing":
        return cls(tree, [path for path in GENERATED_FILES if path in tree.files])

    @classmethod
    def on_disk(cls, root: str) -> "Existing":
        """Also finds those that git ignores."""
        paths = [path for path in GENERATED_FILES if not is_linked(root, path)]
        return cls(Tree(root), [path for path in paths if os.path.isfile(f"{root}/{path}")])

    def is_generated(self, path: str) -> bool:
        head = self.contents.get(path, b"")[:4096]
        if path == INDEX_FILE:
            return looks_like_index(head)
        if path == TABLE_FILE:  # A CSV file has no room for a marker.
            return self.is_generated(REGISTRY_FILE)
        if path == NAVIGATION_FILE:
            return navigation.MARKER.encode() in head
        return registry.MARKER.encode() in head

    def digests(self) -> dict[str, str]:
        """Each indexed path with its digest."""
        index = self.contents.get(INDEX_FILE, b"")
        return listed_digests(index) or salvaged_digests(index)


class Plan:
    def __init__(self, survey: Survey, entries: list[Entry], problems: list[Problem]) -> None:
        self.survey = survey
        self.root = survey.tree.root
        self.entries = sorted(entries, key=lambda entry: entry.tie_order)
        texts, registry_problems = registry.render_registry(self.entries, survey)
        texts[INDEX_FILE] = render_index(self.entries, survey.settings)
        texts[NAVIGATION_FILE] = navigation.render_navigation(self.entries)
        self.wanted = {path: text.encode() for path, text in texts.items()}
        self.problems = problems + registry_problems

    def stale_files(self, existing: Existing) -> list[str]:
        """Generated files that are missing, different, or no longer needed."""
        return [path for path in GENERATED_FILES if self._is_stale(path, existing)]

    def _is_stale(self, path: str, existing: Existing) -> bool:
        content = existing.contents.get(path)
        if path not in self.wanted:
            return content is not None and existing.is_generated(path)
        if content and path == INDEX_FILE:
            content = with_stamp(content, None)
        return content != self.wanted[path]

    def changes(self, existing: Existing) -> dict[str, list[str]]:
        """The entries' paths that were added, changed or removed since `existing`."""
        before = existing.digests()
        now = {entry.path: entry.digest for entry in self.entries}
        return {
            "added": sorted(now.keys() - before.keys()),
            "changed": sorted(at for at in now if before.get(at, now[at]) != now[at]),
            "removed": sorted(before.keys() - now.keys()),
        }

    def needs_force(self, on_disk: Existing) -> str | None:
        """Why writing would lose something, if it would."""
        for path in self.stale_files(on_disk):
            if on_disk.contents.get(path, b"").strip() and not on_disk.is_generated(path):
                return f"{path} is damaged, or was not written by `toolkit build-index`"
        if not self.entries and b'"path"' in on_disk.contents.get(INDEX_FILE, b""):
            return f"no skills were found, but {INDEX_FILE} lists some"
        return None

    def refuse_links(self) -> None:
        for path in self.wanted:
            if is_linked(self.root, path):
                raise ToolkitError(
                    f"{path} is behind a link, and is never written so; remove the link"
                )


def is_linked(root: str, path: str) -> bool:
    full = os.path.join(root, *path.split("/"))
    return os.path.realpath(full) != full
