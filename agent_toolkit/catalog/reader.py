"""Read listed files into entries, skipping those whose content was read before."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from agent_toolkit.catalog.layout import Place
from agent_toolkit.catalog.trees import Tree, blob_id
from agent_toolkit.errors import UnreadableError
from agent_toolkit.records import ERROR, WARNING, Entry, Examples, Problem
from agent_toolkit.system.files import SAVE_AS_UTF8, decode_prose
from agent_toolkit.system.parallel import map_in_order
from agent_toolkit.system.progress import Progress, no_progress

_MOST_GUESSES_LISTED = 3

# Given an entry, its file, its body and its examples, makes what else the caller wants of it.
Prepare = Callable[[Entry, str, str, Examples | None], Any]


class Reading(NamedTuple):
    """What came of one file, and all that this depended on."""

    entry: Entry | None  # None if the file had to be left out.
    problems: tuple[Problem, ...]
    file: str
    place: tuple[Any, ...] = ()
    blob_id: str = ""
    known_id: str | None = None  # What the tree said of the file before it was read.
    examples_id: str = ""


class _Job(NamedTuple):
    file: str
    place: Place
    known_id: str | None
    examples: Examples | None
    earlier: Reading | None  # It stands if the content turns out to be the same.


def read_files(
    tree: Tree,
    places: Mapping[str, Place],
    known: Mapping[str, Reading],
    prepare: Prepare | None = None,
    examples: Mapping[str, Examples] = {},
    progress: Progress = no_progress,
) -> Iterator[tuple[Reading, Any]]:
    """Yield each file's reading, with what `prepare` made of it if it was read afresh."""
    jobs = []
    for file, place in places.items():
        earlier = known.get(file)
        own_examples = examples.get(place.path)
        if earlier and earlier.place != place:
            earlier = None
        if earlier and prepare and earlier.examples_id != _id_of(own_examples):
            earlier = None
        known_id = tree.known_id(file)
        if earlier and known_id and known_id in (earlier.known_id, earlier.blob_id):
            yield earlier, None
        else:
            jobs.append(_Job(file, place, known_id, own_examples, earlier))
    outcomes = map_in_order(lambda job: _read(tree, job, prepare), jobs)
    yield from progress(outcomes, len(jobs), "Reading skills")


def entries_of(readings: Iterable[Reading]) -> list[Entry]:
    return [reading.entry for reading in readings if reading.entry]


def problems_of(readings: Iterable[Reading]) -> list[Problem]:
    return [problem for reading in readings for problem in reading.problems]


def _read(tree: Tree, job: _Job, prepare: Prepare | None) -> tuple[Reading, Any]:
    try:
        data = tree.read(job.file)
    except UnreadableError as error:
        return Reading(None, (_left_out(job.place, error),), job.file), None
    content_id = blob_id(data)
    if job.earlier and job.earlier.blob_id == content_id:
        return job.earlier._replace(known_id=job.known_id), None
    entry, body, problems = _parse(data, job.place)
    prepared = None
    if entry and prepare:
        prepared = prepare(entry, job.file, body, job.examples)
    ids = content_id, job.known_id, _id_of(job.examples)
    return Reading(entry, tuple(problems), job.file, tuple(job.place), *ids), prepared


def _parse(data: bytes, place: Place) -> tuple[Entry | None, str, list[Problem]]:
    # YAML is slow to import, and a run that finds no change never needs it.
    from agent_toolkit.catalog.header import parse
    from agent_toolkit.catalog.normalize import normalize

    problems = []
    try:
        text, is_windows_1252 = decode_prose(data)
        parsed = parse(text)
    except UnreadableError as error:
        return None, "", [_left_out(place, error)]
    if is_windows_1252:
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        cause = "not valid UTF-8, so it was read as Windows-1252"
        problems.append(Problem(place.path, line, WARNING, "encoding", cause, SAVE_AS_UTF8))
    guesses = parsed.guesses[:_MOST_GUESSES_LISTED]
    if more := len(parsed.guesses) - len(guesses):
        guesses[-1] = guesses[-1]._replace(cause=f"{guesses[-1].cause} (and {more} more below)")
    for guess in guesses:
        problems.append(Problem(place.path, guess.line, WARNING, "guessed", guess.cause, guess.fix))
    digest = hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()[:10]
    return normalize(place, parsed, digest), parsed.body, problems


def _id_of(examples: Examples | None) -> str:
    if not examples:
        return ""
    return blob_id("\0".join([*examples.tasks, "", *examples.words]).encode())


def _left_out(place: Place, error: UnreadableError) -> Problem:
    return Problem(place.path, error.line, ERROR, "unreadable", error.cause, error.fix)
