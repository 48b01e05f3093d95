"""The search cache, as writers see it: drafting, publishing and sweeping generations."""

import marshal
import os
import shutil
import time
from contextlib import suppress

from agent_toolkit.cache.snapshot import (
    MANIFEST,
    READINGS,
    Manifest,
    file_stats_of,
    folder_for,
    pack,
    read_manifest,
    sound_generation,
)
from agent_toolkit.catalog.locate import Origin
from agent_toolkit.catalog.reader import Reading
from agent_toolkit.records import Entry, Problem
from agent_toolkit.system.files import replace_files
from agent_toolkit.system.user import cache_folder

_ABANDONED_AFTER = 15 * 60
_UNUSED_AFTER = 60 * 24 * 60 * 60


class Previous:
    """What the cache already holds for an origin; nothing if it is missing or damaged."""

    def __init__(self, origin: Origin | None) -> None:
        self.engine_files: list[str] = []
        self.readings: dict[str, Reading] = {}
        self.serials: dict[str, int] = {}
        if not origin or not (found := sound_generation(origin)):
            return
        manifest, generation = found
        try:
            with open(os.path.join(generation, READINGS), "rb") as file:
                rows, _ = marshal.loads(file.read())
        except OSError:
            return
        # From the manifest: a listing would not show what another writer has just swept away.
        self.engine_files = [
            os.path.join(generation, n) for n in manifest.file_stats if n != READINGS
        ]
        for path, version, entry, problems, serial, examples_id in rows:
            said = tuple(Problem(*problem) for problem in problems)
            self.readings[path] = Reading(path, version, entry and Entry(*entry), said, examples_id)
            if entry:
                self.serials[path] = serial


def pack_readings(
    readings: list[Reading], serials: dict[str, int], problems: list[Problem]
) -> bytes:
    rows = [
        (
            file,
            version,
            entry and tuple(entry),
            list(map(tuple, said)),
            serials.get(file),
            examples_id,
        )
        for file, version, entry, said, examples_id in readings
    ]
    return marshal.dumps((rows, list(map(tuple, problems))))


def draft_generation(origin: Origin, previous: Previous) -> str:
    os.makedirs(cache_folder(), mode=0o700, exist_ok=True)  # It holds the text of private skills.
    draft = os.path.join(folder_for(origin), f"generation-{os.urandom(6).hex()}")
    os.makedirs(draft)
    try:
        for file in previous.engine_files:
            shutil.copyfile(file, os.path.join(draft, os.path.basename(file)))
    except OSError:
        discard(draft)
        raise
    return draft


def publish(draft: str, manifest: Manifest, readings: bytes) -> None:
    folder, generation = os.path.split(draft)
    with open(os.path.join(draft, READINGS), "wb") as file:
        file.write(readings)
    manifest = manifest._replace(generation=generation, file_stats=file_stats_of(draft))
    superseded = read_manifest(folder)
    replace_files({os.path.join(folder, MANIFEST): pack(manifest)})
    if superseded:
        discard(os.path.join(folder, superseded.generation))
    with suppress(OSError):  # Another writer may be sweeping too.
        _sweep()


def discard(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def _sweep() -> None:
    """Remove caches whose catalog is gone, and generations that no manifest names."""
    for name in os.listdir(cache_folder()):
        folder = os.path.join(cache_folder(), name)
        manifest = read_manifest(folder)
        places = Origin(*manifest.origin).folders if manifest else []
        is_gone = not all(os.path.exists(place) for place in places if place)
        if is_gone or _age(folder) > (_UNUSED_AFTER if manifest else _ABANDONED_AFTER):
            discard(folder)
        elif manifest:
            for child in os.scandir(folder):
                is_spare = child.is_dir() and child.name != manifest.generation
                if is_spare and _age(child.path) > _ABANDONED_AFTER:
                    discard(child.path)


def _age(path: str) -> float:
    return time.time() - os.stat(path).st_mtime
