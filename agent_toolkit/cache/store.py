"""The search cache, as writers see it: drafting, publishing and sweeping generations."""

import marshal
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress

from agent_toolkit.cache.snapshot import (
    MANIFEST,
    READINGS,
    WATCHED,
    Manifest,
    checksum,
    folder_for,
    is_sound,
    pack,
    read_manifest,
)
from agent_toolkit.catalog.locate import PERSONAL, Origin
from agent_toolkit.catalog.reader import Reading
from agent_toolkit.records import Entry, Problem
from agent_toolkit.system.files import StatSignature, replace_files
from agent_toolkit.system.user import cache_folder

_ABANDONED_AFTER = 15 * 60
_UNUSED_AFTER = 60 * 24 * 60 * 60
_UNSHARED = 2  # The last version of marshal that tracks no references, and so the fastest.


class Previous:
    """What the cache already holds for an origin; nothing if it is missing or damaged."""

    def __init__(self, origin: Origin | None = None) -> None:
        self.generation = ""
        self.engine_files: dict[str, tuple[int, int]] = {}
        self.readings: dict[str, Reading] = {}
        self.serials: dict[str, int] = {}
        if not origin:
            return
        for folder, manifest in _starting_points(origin):
            # Whatever is wrong with a file, the cache is only a way to save work.
            with suppress(OSError, ValueError, EOFError, TypeError, IndexError):
                self._load(os.path.join(folder, manifest.generation), manifest)
                return

    def _load(self, generation: str, manifest: Manifest) -> None:
        with open(os.path.join(generation, READINGS), "rb") as file:
            data = file.read()
        entries, _, _ = marshal.loads(data)
        rows = marshal.loads(memoryview(data)[int.from_bytes(data[-8:]) :])
        readings, serials = {}, {}
        for number, (serial, problems, *fields) in enumerate(rows):
            entry = None
            if serial is not None:
                entry = Entry._make(entries[number])
            reading = Reading(entry, tuple(map(Problem._make, problems)), *fields)
            readings[reading.file] = reading
            if entry:
                serials[reading.file] = serial
        self.generation, self.readings, self.serials = generation, readings, serials
        # From the manifest: a listing would not show what another writer has just swept away.
        self.engine_files = dict(manifest.file_stats)
        del self.engine_files[READINGS], self.engine_files[WATCHED]


def _starting_points(origin: Origin) -> Iterator[tuple[str, Manifest]]:
    """The origin's own generation; then, for the user's skills, those of other projects."""
    own = folder_for(origin)
    manifest = read_manifest(own)
    if manifest and manifest.origin == origin and is_sound(own, manifest):
        yield own, manifest
    if origin.kind != PERSONAL:
        return
    siblings = []
    for folder in _cache_folders():
        manifest = read_manifest(folder)
        if manifest and Origin(*manifest.origin)._replace(project=origin.project) == origin:
            siblings.append((manifest.surveyed_at, folder, manifest))
    for _, folder, manifest in sorted(siblings, reverse=True):
        if is_sound(folder, manifest, thorough=True):
            yield folder, manifest


def pack_readings(
    readings: list[Reading], serials: dict[str, int], problems: list[Problem]
) -> bytes:
    """What readers need, then what only writers need, then where that starts.

    The readings that have an entry must come first.
    """
    entries, files, rows = [], [], []
    for reading in readings:
        entry, own_problems, *fields = reading
        if entry:
            entries.append(tuple(entry))
            files.append(reading.blob_id and reading.file)  # An index alone has no files.
        rows.append((serials.get(reading.file), list(map(tuple, own_problems)), *fields))
    for_readers = marshal.dumps((entries, list(map(tuple, problems)), files), _UNSHARED)
    return for_readers + marshal.dumps(rows, _UNSHARED) + len(for_readers).to_bytes(8)


def pack_watched(signatures: dict[str, StatSignature]) -> bytes:
    present, known, absent = [], [], []
    for path, signature in signatures.items():
        if signature:
            present.append(os.fsencode(path))
            known.append(signature)
        else:
            absent.append(os.fsencode(path))
    return marshal.dumps((present, known, absent), _UNSHARED)


def draft_generation(origin: Origin, previous: Previous) -> str:
    """The engine never changes a file, so a draft shares those of the previous generation."""
    os.makedirs(cache_folder(), mode=0o700, exist_ok=True)  # It holds the text of private skills.
    draft = os.path.join(folder_for(origin), f"generation-{os.urandom(6).hex()}")
    os.makedirs(draft)
    try:
        for name in previous.engine_files:
            _link(os.path.join(previous.generation, name), os.path.join(draft, name))
    except OSError:
        discard(draft)
        raise
    return draft


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # Not every file system has hard links.
        import shutil

        shutil.copyfile(source, target)


def publish(
    draft: str, manifest: Manifest, contents: dict[str, bytes], previous: Previous
) -> Manifest:
    folder, generation = os.path.split(draft)
    for name, data in contents.items():
        with open(os.path.join(draft, name), "wb") as file:
            file.write(data)
    file_stats = {}
    for name in os.listdir(draft):
        path = os.path.join(draft, name)
        if name in previous.engine_files and os.stat(path).st_nlink > 1:
            file_stats[name] = previous.engine_files[name]
        elif not name.endswith(".lock"):
            file_stats[name] = os.path.getsize(path), checksum(path)
    manifest = manifest._replace(generation=generation, file_stats=file_stats)
    superseded = read_manifest(folder)
    replace_files({os.path.join(folder, MANIFEST): pack(manifest)})
    with suppress(OSError):  # Another writer may be sweeping too.
        if superseded:
            discard(os.path.join(folder, superseded.generation))
        os.utime(os.path.join(folder, MANIFEST))  # Losing a link has touched the shared files.
        _sweep()
    return manifest


def forget(origin: Origin) -> None:
    """Make the next refresh start from the files alone."""
    with suppress(OSError):
        os.unlink(os.path.join(folder_for(origin), MANIFEST))


def discard(folder: str) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)


def _cache_folders() -> list[str]:
    """Other parts of the program keep files beside these."""
    try:
        names = os.listdir(cache_folder())
    except OSError:
        return []
    return [
        os.path.join(cache_folder(), name) for name in names if re.fullmatch("[0-9a-f]{16}", name)
    ]


def _sweep() -> None:
    """Remove caches whose catalog is gone, and generations that no manifest names."""
    for folder in _cache_folders():
        manifest = read_manifest(folder)
        if not manifest:
            if _age(folder) > _ABANDONED_AFTER:
                discard(folder)
        elif _is_gone(Origin(*manifest.origin)) or _age(folder) > _UNUSED_AFTER:
            discard(folder)
        else:
            for child in list(os.scandir(folder)):
                is_spare = child.is_dir() and child.name != manifest.generation
                if is_spare and _age(child.path) > _ABANDONED_AFTER:
                    discard(child.path)


def _is_gone(origin: Origin) -> bool:
    if origin.kind == PERSONAL:  # The user's skills outlive the default catalog.
        return bool(origin.project) and not os.path.exists(origin.project)
    return not all(map(os.path.exists, origin.folders))


def _age(path: str) -> float:
    return time.time() - os.stat(path).st_mtime
