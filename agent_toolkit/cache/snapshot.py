"""The search cache, as readers see it.

Each origin has a folder in the user's cache. Its `manifest` names one generation: a subfolder
that is never changed once the manifest points at it. A writer makes a new generation and then
replaces the manifest, so readers take no lock and a killed writer harms nothing.
"""

import marshal
import mmap
import os
import zlib
from functools import cached_property
from typing import Any, NamedTuple

import tantivy

from agent_toolkit import __version__
from agent_toolkit.cache.engine import KEYS, Engine
from agent_toolkit.cache.keys import key
from agent_toolkit.catalog.locate import Origin
from agent_toolkit.records import Entry, Lesson, Problem
from agent_toolkit.settings import Settings
from agent_toolkit.system.files import StatSignature, changed_since, stat_signature
from agent_toolkit.system.user import cache_folder

# Raise the number whenever reading, normalizing or analyzing a file changes within a version.
FORMAT = f"{__version__}/2"
MANIFEST, READINGS = "manifest", "readings"


class Manifest(NamedTuple):
    format: str
    origin: tuple[str, ...]
    generation: str
    file_stats: dict[str, tuple[int, ...]]  # Damage to a file shows in its size or time.
    order: bytes
    settings: tuple[Any, ...]
    categories: tuple[str, ...]
    watched: dict[str, StatSignature]
    surveyed_at: int
    with_examples: int  # How many entries have examples.
    taught: tuple[tuple[str, str], ...]
    notice: str  # What users should hear while this snapshot is in use.


class Snapshot:
    """An origin's entries at one moment, ready to search."""

    def __init__(
        self, origin: Origin, manifest: Manifest, index: tantivy.Index, readings: Any
    ) -> None:
        self.origin = origin
        self.manifest = manifest
        self.settings = Settings(*manifest.settings)
        self.taught = tuple(Lesson(*lesson) for lesson in manifest.taught)
        self.engine = Engine(index, manifest.order)
        self._readings = readings

    @cached_property
    def _contents(self) -> Any:
        return marshal.loads(self._readings)

    @cached_property
    def entries(self) -> list[Entry]:
        """Every entry, in the order of ties."""
        rows, _ = self._contents
        return [Entry(*entry) for _, _, entry, *_ in rows if entry]

    @cached_property
    def problems(self) -> list[Problem]:
        return [Problem(*problem) for problem in self._contents[1]]

    def file_of(self, path: str) -> str:
        """Where an entry really lies; empty for an index without its files."""
        engine = self.engine
        if path not in engine.files:
            engine.profile(engine.search([(KEYS, key("path", path), 1)], 1)[0])
        return engine.files[path] and os.path.join(self.origin.base, engine.files[path])

    def is_current(self) -> bool:
        return all(stat_signature(path) == known for path, known in self.manifest.watched.items())

    def has_changed(self, file: str) -> bool:
        return bool(file) and changed_since(stat_signature(file), self.manifest.surveyed_at)


def folder_for(origin: Origin) -> str:
    name = repr((*origin, os.path.expanduser("~"))).encode()
    return os.path.join(cache_folder(), f"{zlib.crc32(name):08x}{zlib.adler32(name):08x}")


def file_stats_of(generation: str) -> dict[str, tuple[int, ...]]:
    with os.scandir(generation) as files:
        found = [(file.name, file.stat()) for file in files if not file.name.endswith(".lock")]
    return {name: (status.st_size, status.st_mtime_ns) for name, status in found}


def pack(manifest: Manifest) -> bytes:
    data = marshal.dumps(tuple(manifest))
    return zlib.crc32(data).to_bytes(4) + data


def read_manifest(folder: str) -> Manifest | None:
    try:
        with open(os.path.join(folder, MANIFEST), "rb") as file:
            checksum, data = file.read(4), file.read()
    except OSError:
        return None
    if not data or checksum != zlib.crc32(data).to_bytes(4):
        return None
    fields = marshal.loads(data)
    return Manifest(*fields) if fields[0] == FORMAT else None


def sound_generation(origin: Origin) -> tuple[Manifest, str] | None:
    """The origin's manifest and generation, unless they are missing or damaged."""
    folder = folder_for(origin)
    manifest = read_manifest(folder)
    if not manifest or manifest.origin != origin:
        return None
    generation = os.path.join(folder, manifest.generation)
    try:
        return (manifest, generation) if file_stats_of(generation) == manifest.file_stats else None
    except OSError:
        return None


def open_cached(origin: Origin) -> Snapshot | None:
    """The cached snapshot, however old, if it can be opened."""
    if not (found := sound_generation(origin)):
        return None
    manifest, generation = found
    try:
        # Mapped now, so that it can still be read after a writer has swept the generation away.
        with open(os.path.join(generation, READINGS), "rb") as file:
            readings = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return Snapshot(origin, manifest, tantivy.Index.open(generation), readings)
    except (OSError, ValueError):
        return None
