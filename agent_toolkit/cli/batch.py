"""`toolkit route --batch`: JSON lines in, one decision a line out, as they come."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import webencodings

from agent_toolkit.cli.route import report, say_notice
from agent_toolkit.cli.views.output import warn
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.deciding.options import MAX_TASK_BYTES, Options
from agent_toolkit.errors import ToolkitError
from agent_toolkit.reports.task_files import parse_task_line
from agent_toolkit.router import Router
from agent_toolkit.system.parallel import map_in_order

_LONGEST_LINE = 7 * MAX_TASK_BYTES  # JSON may spell a byte with six characters.


def run_batch(file: str, router: Router, options: Options, log: str) -> int:
    router.prepare(options)  # A fault in the catalog or the options is not one of a line.
    say_notice(router)

    def decide(numbered: tuple[int, str]) -> tuple[Decision | str, str]:
        """The decision or a complaint, and the line to print."""
        number, line = numbered
        try:
            row = parse_task_line(_checked(line))
            decision = router.route(row["task"], options, look=False)
        except ToolkitError as error:
            complaint = f"{'stdin' if file == '-' else file}:{number}: {error}"
            return complaint, json.dumps({"error": str(error), "line": number})
        return decision, json.dumps(decision.to_dict() | ({"id": row["id"]} if "id" in row else {}))

    status = 0
    with nullcontext(sys.stdin.buffer) if file == "-" else open(file, "rb") as stream:
        lines = (each for each in enumerate(_lines(stream), 1) if each[1].strip())
        # The writer of a pipe may wait for each answer, and a model's threads survive no fork.
        may_spread = stream.seekable() and not (options.model or options.embedding_model)
        for outcome, answer in (map_in_order if may_spread else map)(decide, lines):
            if isinstance(outcome, Decision):
                report(outcome, router, log)
            else:
                warn(outcome)
                status = 2
            print(answer, flush=not may_spread)
    return status


def _lines(stream: Any) -> Iterator[str]:
    encoding = webencodings.decode(stream.peek(3)[:3], webencodings.UTF8)[1].codec_info.name
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = io.TextIOWrapper(stream, encoding, errors)
    while line := text.readline(_LONGEST_LINE):
        rest = line
        while len(rest) == _LONGEST_LINE and rest[-1] != "\n":
            rest = text.readline(_LONGEST_LINE)
        yield line.removeprefix("\ufeff")


def _checked(line: str) -> str:
    if len(line) >= _LONGEST_LINE:
        raise ToolkitError("the line is too long; a task may have 1 MiB")
    if line.encode(errors="replace").decode() != line:
        raise ToolkitError("not valid UTF-8; save the file as UTF-8")
    return line
