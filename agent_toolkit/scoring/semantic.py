"""How close a task is to each entry in meaning. Vectors are cached, and made only for new text."""

import hashlib
import io
import os
import zipfile
from contextlib import suppress
from functools import lru_cache

from agent_toolkit.cache.profile import split_refusals
from agent_toolkit.cache.snapshot import Snapshot, folder_for
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Entry
from agent_toolkit.scoring.embedding import Embedder, Vector
from agent_toolkit.system.files import replace_files, stat_signature
from agent_toolkit.system.progress import Progress

import numpy as np  # isort: skip - after the import that reports a missing extra


class Embeddings:
    def __init__(self, snapshot: Snapshot, model: str, progress: Progress) -> None:
        self._embedder = _embedder(model)
        self.paths = [entry.path for entry in snapshot.entries]
        self._rows = {path: row for row, path in enumerate(self.paths)}
        identity = _digest(f"{self._embedder.weights}{(stat_signature(self._embedder.weights) or ())[:2]}")
        cache = os.path.join(folder_for(snapshot.origin), f"vectors-{identity}.npz")
        known = _load(cache)
        texts = [_text(entry) for entry in snapshot.entries]
        keys = list(map(_digest, texts))
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        try:
            for key in progress(new, len(new), "Embedding skills"):
                known[key] = self._embedder.embed(new[key])
        finally:  # An interrupted run keeps what it has done.
            if new:
                _save(cache, {key: known[key] for key in keys if key in known})
        self._vectors = np.array([known[key] for key in keys])

    def similarities(self, task: str) -> "Similarities":
        scores = self._vectors @ self._embedder.embed(task)
        return Similarities(self.paths, self._rows, scores)


class Similarities:
    def __init__(self, paths: list[str], rows: dict[str, int], scores: Vector) -> None:
        self._paths, self._rows = paths, rows
        self._scores = scores.round(4)  # The last digits differ between processors.

    def of(self, path: str) -> float:
        return float(self._scores[self._rows[path]])

    def closest(self, most: int) -> list[str]:
        return [self._paths[row] for row in np.argsort(-self._scores, kind="stable")[:most]]


_embedder = lru_cache(maxsize=2)(Embedder)


def _text(entry: Entry) -> str:
    name = entry.name.replace("-", " ").replace("_", " ")
    return f"{name}: {split_refusals(entry.description)[0]}"


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=10).hexdigest()


def _load(path: str) -> dict[str, Vector]:
    try:
        with np.load(path) as stored:
            return dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return {}


def _save(path: str, vectors: dict[str, Vector]) -> None:
    packed = io.BytesIO()
    np.savez(packed, keys=np.array(list(vectors)), vectors=np.array(list(vectors.values())))
    with suppress(ToolkitError):  # Without a cache the work is only repeated.
        replace_files({path: packed.getvalue()})
