"""The search cache, as readers see it.

Each origin has a folder in the user's cache. Its `manifest` names one generation: a subfolder
that is never changed once the manifest points at it. A writer makes a new generation and then
replaces the manifest, so readers take no lock and a killed writer harms nothing.

The engine is imported late, so that a route can start comparing files first.
"""

import marshal
import mmap
import os
import zlib
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from agent_toolkit import __version__
from agent_toolkit.cache.keys import key
from agent_toolkit.catalog.locate import Origin
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Entry, Lesson, Problem
from agent_toolkit.settings import Settings
from agent_toolkit.system.files import changed_since, stat_signature, time_of_change
from agent_toolkit.system.user import cache_folder

if TYPE_CHECKING:
    import tantivy

# Raise the number whenever reading, normalizing or analyzing a file changes within a version.
FORMAT = f"{__version__}/6"
MANIFEST, READINGS, WATCHED = "manifest", "readings", "watched"


class Manifest(NamedTuple):
    format: str
    origin: tuple[str, ...]
    generation: str  # Empty for a snapshot that is only in memory.
    file_stats: dict[str, tuple[int, int]]  # The size and checksum of each file of the generation.
    order: bytes
    settings: tuple[Any, ...]
    categories: tuple[str, ...]
    deferred_at: int  # Where the watched paths that can wait start in their file; 0 if none can.
    surveyed_at: int
    with_examples: int  # How many entries have examples.
    taught: tuple[tuple[str, str], ...]
    notice: str  # What users should hear while this snapshot is in use.
    bad_rule: str  # The complaint about a rule of the settings that had to be skipped.


class Stored(NamedTuple):
    """All of a snapshot but its engine."""

    origin: Origin
    manifest: Manifest
    readings: Any  # Bytes, or a mapped file.
    watched: Any

    @property
    def folder(self) -> str:
        return os.path.join(folder_for(self.origin), self.manifest.generation)


class Snapshot:
    """An origin's entries at one moment, ready to search."""

    def __init__(self, stored: Stored, index: "tantivy.Index") -> None:
        from agent_toolkit.cache.engine import Engine

        self.stored = stored
        self.origin = stored.origin
        self.manifest = stored.manifest
        self.settings = Settings(*self.manifest.settings)
        self.taught = tuple(Lesson(*lesson) for lesson in self.manifest.taught)
        self.engine = Engine(index, self.manifest.order)

    @cached_property
    def _contents(self) -> Any:
        return marshal.loads(self.stored.readings)

    @cached_property
    def entries(self) -> list[Entry]:
        """Every entry, in the order of ties."""
        entries, _, _ = self._contents
        return list(map(Entry._make, entries))

    @cached_property
    def problems(self) -> list[Problem]:
        _, problems, _ = self._contents
        return list(map(Problem._make, problems))

    @cached_property
    def files(self) -> dict[str, str]:
        """`file_of` for every entry, by its path."""
        _, _, files = self._contents
        base = os.path.join(self.origin.base, "")
        return {
            entry.path: file and base + file
            for entry, file in zip(self.entries, files, strict=True)
        }

    def file_of(self, path: str) -> str:
        """Where an entry really lies; empty for an index without its files."""
        if "entries" in self.__dict__:  # Once all are at hand, no search is needed.
            return self.files[path]
        from agent_toolkit.cache.engine import KEYS

        engine = self.engine
        if path not in engine.files:
            for serial in engine.search([(KEYS, key("path", path), 1)], 10):
                engine.profile(serial)  # Two paths may share a key.
        return engine.files[path] and os.path.join(self.origin.base, engine.files[path])

    def is_intact(self) -> bool:
        """Whether its files are still the cache's, and whole."""
        if not self.manifest.generation:
            return True
        folder = folder_for(self.origin)
        return read_manifest(folder) == self.manifest and is_sound(folder, self.manifest)

    def has_changed(self, file: str) -> bool:
        return bool(file) and changed_since(stat_signature(file), self.manifest.surveyed_at)


def folder_for(origin: Origin) -> str:
    name = repr((*origin, os.path.expanduser("~"))).encode()
    return os.path.join(cache_folder(), f"{zlib.crc32(name):08x}{zlib.adler32(name):08x}")


def checksum(path: str) -> int:
    total = 0
    with open(path, "rb") as file:
        while block := file.read(1 << 18):
            total = zlib.crc32(block, total)
    return total


def pack(manifest: Manifest) -> bytes:
    data = marshal.dumps(tuple(manifest))
    return zlib.crc32(data).to_bytes(4) + data


def read_manifest(folder: str) -> Manifest | None:
    try:
        with open(os.path.join(folder, MANIFEST), "rb") as file:
            stated, data = file.read(4), file.read()
    except OSError:
        return None
    if not data or stated != zlib.crc32(data).to_bytes(4):
        return None
    fields = marshal.loads(data)
    if fields[0] != FORMAT or len(fields) != len(Manifest._fields):
        return None
    return Manifest(*fields)


def is_sound(folder: str, manifest: Manifest, thorough: bool = False) -> bool:
    """Whether a generation is whole.

    The manifest's time says when it last was, so only files touched since then are read through.
    """
    manifest_file = os.path.join(folder, MANIFEST)
    was_read = False
    try:
        verified_at = os.stat(manifest_file).st_mtime_ns
        for name, (size, stated) in manifest.file_stats.items():
            path = os.path.join(folder, manifest.generation, name)
            status = os.stat(path)
            if status.st_size != size:
                return False
            if thorough or time_of_change(status) > verified_at:
                if checksum(path) != stated:
                    return False
                was_read = True
    except OSError:
        return False
    if was_read and os.access(manifest_file, os.W_OK):
        os.utime(manifest_file)
    return True


def find_stored(origin: Origin) -> Stored | None:
    folder = folder_for(origin)
    manifest = read_manifest(folder)
    if not manifest or manifest.origin != origin or not is_sound(folder, manifest):
        return None
    generation = os.path.join(folder, manifest.generation)
    try:
        # Mapped now, so that they can still be read after a writer has swept the generation away.
        return Stored(origin, manifest, _mapped(generation, READINGS), _mapped(generation, WATCHED))
    except (OSError, ValueError):
        return None


def open_stored(stored: Stored) -> Snapshot | None:
    import tantivy

    try:
        return Snapshot(stored, tantivy.Index.open(stored.folder))
    except (OSError, ValueError):
        return None


def open_cached(origin: Origin) -> Snapshot | None:
    """The cached snapshot, however old, if it can be opened."""
    if stored := find_stored(origin):
        return open_stored(stored)
    return None


def may_be_damage(error: BaseException) -> bool:
    """Whether a damaged cache could explain an error. The engine's panics are no `Exception`."""
    if isinstance(error, Exception):
        return not isinstance(error, ToolkitError)
    return type(error).__name__ == "PanicException"


def _mapped(generation: str, name: str) -> mmap.mmap:
    with open(os.path.join(generation, name), "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
