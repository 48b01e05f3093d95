"""Read listed files into entries, skipping those whose content was read before."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from agent_toolkit.catalog.layout import Place
from agent_toolkit.catalog.trees import Tree, blob_id
from agent_toolkit.errors import UnreadableError
from agent_toolkit.records import ERROR, WARNING, Entry, Examples, Problem
from agent_toolkit.system.files import decode
from agent_toolkit.system.parallel import map_in_order

_MOST_GUESSES_LISTED = 3

# Given an entry, its file, its body and its examples, makes what else the caller wants of it.
Prepare = Callable[[Entry, str, str, Examples | None], Any]


class Reading(NamedTuple):
    """What came of one file. `entry` is None if it had to be left out."""

    file: str
    version: tuple[Any, ...]  # All that the outcome depends on: the content and the place.
    entry: Entry | None
    problems: tuple[Problem, ...]
    examples_id: str = ""  # Of the examples that it was indexed with.


def read_files(
    tree: Tree,
    places: Mapping[str, Place],
    known: Mapping[str, Reading],
    prepare: Prepare | None = None,
    examples: Mapping[str, Examples] = {},
) -> Iterator[tuple[Reading, Any]]:
    """Yield each file's reading, with what `prepare` made of it if it was read afresh."""
    settled: list[Reading] = []

    def changed() -> Iterator[tuple[str, Place, bytes, str]]:
        for file, place in places.items():
            version = known[file].version if file in known else None
            if prepare and version and known[file].examples_id != _id_of(examples.get(place.path)):
                version = None
            content_id, data = tree.known_id(file), b""
            try:
                if version != (content_id, *place):
                    data = tree.read(file)
                    content_id = blob_id(data)
            except UnreadableError as error:
                settled.append(Reading(file, (), None, (_left_out(place, error),)))
                continue
            if version == (content_id, *place):
                settled.append(known[file])
            else:
                yield file, place, data, str(content_id)

    yield from map_in_order(partial(_read, prepare, examples), changed())
    yield from ((reading, None) for reading in settled)


def _read(
    prepare: Prepare | None, examples: Mapping[str, Examples], job: tuple[str, Place, bytes, str]
) -> tuple[Reading, Any]:
    # YAML is slow to import, and a run that finds no change never needs it.
    from agent_toolkit.catalog.header import parse
    from agent_toolkit.catalog.normalize import normalize

    file, place, data, content_id = job
    version = (content_id, *place)
    try:
        text = decode(data)
        document = parse(text)
    except UnreadableError as error:
        return Reading(file, version, None, (_left_out(place, error),)), None
    digest = hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()[:10]
    entry = normalize(place, document, digest)
    guesses = document.guesses[:_MOST_GUESSES_LISTED]
    if more := len(document.guesses) - len(guesses):
        guesses[-1] = guesses[-1]._replace(cause=f"{guesses[-1].cause} (and {more} more below)")
    problems = tuple(Problem(place.path, at, WARNING, "guessed", *said) for at, *said in guesses)
    own = examples.get(place.path)
    prepared = prepare(entry, file, document.body, own) if prepare else None
    return Reading(file, version, entry, problems, _id_of(own)), prepared


def _id_of(examples: Examples | None) -> str:
    if not examples:
        return ""
    return blob_id("\0".join([*examples.tasks, "", *examples.words]).encode())


def _left_out(place: Place, error: UnreadableError) -> Problem:
    return Problem(place.path, error.line, ERROR, "unreadable", error.cause, error.fix)
