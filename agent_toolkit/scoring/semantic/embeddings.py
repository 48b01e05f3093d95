"""How close a task is to each entry in meaning. Vectors are cached, and made only for new text."""

import hashlib
import io
import os
import zipfile
from contextlib import suppress
from functools import lru_cache
from itertools import chain

from agent_toolkit.cache.profile import split_refusals
from agent_toolkit.cache.snapshot import Snapshot, folder_for
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Entry
from agent_toolkit.scoring.semantic.embedder import Embedder, Vector
from agent_toolkit.system.files import replace_files
from agent_toolkit.system.progress import Progress

import numpy as np  # isort: skip - after the import that reports a missing extra


_MOST_EXAMPLES = 12
_EXAMPLES_WEIGHT = 1.5  # A mean of unlike vectors is short.


class Embeddings:
    def __init__(self, snapshot: Snapshot, model: str, progress: Progress) -> None:
        self._embedder = _embedder(model)
        weights = self._embedder.weights
        identity = _digest(f"{weights}{os.path.getsize(weights)}{os.path.getmtime(weights)}")
        # Projects share what was embedded, since most of their entries are the user's own.
        shared = folder_for(snapshot.origin._replace(project=""))
        of_texts = os.path.join(shared, f"texts-{identity}.npz")
        of_entries = os.path.join(folder_for(snapshot.origin), f"entries-{identity}.npz")
        moment = f"{snapshot.manifest.surveyed_at} "
        by_path = _load(of_entries)
        if not by_path or not next(iter(by_path)).startswith(moment):
            found = self._embed_entries(snapshot, of_texts, progress)
            by_path = {moment + path: vector for path, vector in found.items()}
            _save(of_entries, by_path)
        self.paths = [key.removeprefix(moment) for key in by_path]
        self._rows = {path: row for row, path in enumerate(self.paths)}
        self._vectors = np.array(list(by_path.values()))

    def _embed_entries(
        self, snapshot: Snapshot, store: str, progress: Progress
    ) -> dict[str, Vector]:
        """An entry's vector lies between its description's and the mean of its examples'."""
        texts = {}
        for profile in snapshot.engine.all_profiles():
            texts[profile.entry.path] = [
                _text(profile.entry),
                *profile.example_tasks[:_MOST_EXAMPLES],
            ]
        wanted = {_digest(text): text for text in chain(*texts.values())}
        known = _load(store)
        new = [digest for digest in wanted if digest not in known]
        try:
            for digest in progress(new, len(new), "Embedding skills"):
                known[digest] = self._embedder.embed(wanted[digest])
        finally:  # An interrupted run keeps what it has done.
            if new:
                _save(store, {digest: known[digest] for digest in wanted if digest in known})
        found = {}
        for path, own in texts.items():
            vector, *examples = [known[_digest(text)] for text in own]
            if examples:
                vector = vector + _EXAMPLES_WEIGHT * np.mean(examples, axis=0)
            found[path] = vector / np.linalg.norm(vector)
        return found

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
