"""Have the batches answered, and save each as it comes."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import NamedTuple

from agent_toolkit.deciding.options import Options
from agent_toolkit.errors import ModelError
from agent_toolkit.integrations.enrich.plan import ENGLISH, Job, Plan
from agent_toolkit.integrations.enrich.prompt import RIVALS, examples_in, message_for, schema_for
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
                message = message_for(batch, partial(rivals_of, router))
                running[pool.submit(ask, message, schema_for(batch))] = batch
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                result = _save(running.pop(future), future, file)
                if result.failure:
                    failures_in_a_row += 1
                else:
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
    """Do the part of a plan that needs no model."""
    if plan.reused or plan.gone:
        _replace_lines(file, plan.reused.keys() | plan.gone, list(plan.reused.values()))


def _save(batch: list[Job], reply: Future[str], file: LinesFile) -> Result:
    try:
        found = examples_in(reply.result(), batch)
    except ModelError as error:
        return Result(batch, 0, str(error))
    rows = [_row(job, found[job.entry.path]) for job in batch if job.entry.path in found]
    _replace_lines(file, set(found), rows)
    return Result(batch, len(rows))


def _replace_lines(file: LinesFile, paths: set[str], rows: list[Json]) -> None:
    with file.editing() as lines:
        lines[:] = [line for line in lines if line.path not in paths or not line.row.get("digest")]
        lines += map(Line.of, rows)
        lines.sort(key=lambda line: line.path)  # Damaged lines have none, and so come first.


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
