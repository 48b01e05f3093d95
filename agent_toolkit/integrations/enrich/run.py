"""Have the batches answered, and save each as it comes."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import NamedTuple

from agent_toolkit.deciding.options import Options
from agent_toolkit.errors import ModelError
from agent_toolkit.integrations.enrich.plan import ENGLISH, Job, Plan
from agent_toolkit.integrations.enrich.prompt import RIVALS, examples_in, message_for
from agent_toolkit.integrations.enrich.writers import Ask
from agent_toolkit.library.example_files import Line, LinesFile
from agent_toolkit.records import Entry, Examples, Json
from agent_toolkit.router import Router
from agent_toolkit.system.jsonc import strings
from agent_toolkit.text.display import shorten

_MOST_FAILURES_IN_A_ROW = 3
_QUERY_CHARS = 200


class Result(NamedTuple):
    batch: list[Job]
    written: int
    failure: str = ""


def write_examples(
    router: Router, batches: list[list[Job]], ask: Ask, parallel: int, file: LinesFile
) -> Iterator[Result]:
    """Gives up when one batch after another fails, as they do when a quota is spent."""
    waiting = deque(batches)
    running: dict[Future[str], list[Job]] = {}
    failures_in_a_row = 0
    pool = ThreadPoolExecutor(parallel)
    try:
        while running or waiting:
            while waiting and len(running) < parallel:
                batch = waiting.popleft()
                running[pool.submit(ask, message_for(batch, partial(rivals_of, router)))] = batch
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                result = _save(running.pop(future), future, file)
                failures_in_a_row += 1
                if not result.failure:
                    failures_in_a_row = 0
                if failures_in_a_row == _MOST_FAILURES_IN_A_ROW:
                    waiting.clear()
                yield result
    finally:
        pool.shutdown(wait=False)  # After Ctrl-C, the writer ends what still runs.


def rivals_of(router: Router, entry: Entry) -> list[str]:
    """The entries that the router itself finds nearest, each as its id and description."""
    task = shorten(f"{entry.name.replace('-', ' ')}: {entry.description}", _QUERY_CHARS)
    decision = router.route(task, Options(top=2 * RIVALS, nearest=True), look=False)
    rivals = []
    for match in decision.matches or decision.nearest or []:
        if match.id != entry.id and match.matched:
            rivals.append(f"{match.id}: {match.description}")
    return rivals[:RIVALS]


def tidy(plan: Plan, file: LinesFile) -> None:
    """Move the lines of entries that moved, and drop those of entries that are gone."""
    new_paths = {old: new for new, old in plan.moved.items()}
    if not new_paths and not plan.gone:
        return
    with file.editing() as lines:
        kept = []
        for line in lines:
            if not line.row.get("digest"):
                kept.append(line)
            elif line.path in new_paths:
                kept.append(Line.of(line.row | {"path": new_paths[line.path]}))
            elif line.path not in plan.gone:
                kept.append(line)
        lines[:] = _sorted(kept)


def _save(batch: list[Job], reply: Future[str], file: LinesFile) -> Result:
    try:
        found = examples_in(reply.result(), batch)
    except ModelError as error:
        return Result(batch, 0, str(error))
    with file.editing() as lines:
        kept = [line for line in lines if line.path not in found or not line.row.get("digest")]
        for job in batch:
            if job.entry.path in found:
                kept.append(Line.of(_row(job, found[job.entry.path])))
        lines[:] = _sorted(kept)
    return Result(batch, len(found))


def _row(job: Job, examples: Examples) -> Json:
    def extended(key: str, values: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys([*strings(job.kept.get(key)), *values]))

    row = job.kept | {"path": job.entry.path}
    row["tasks"] = extended("tasks", examples.tasks)
    row["words"] = extended("words", examples.words)
    row["digest"] = job.digest
    others = tuple(language for language in job.languages if language != ENGLISH)
    if others:
        row["languages"] = extended("languages", others)
    return row


def _sorted(lines: list[Line]) -> list[Line]:
    """Damaged lines have no path, and so come first, where they are seen."""
    return sorted(lines, key=lambda line: line.path)
