"""`toolkit route`. This is the fast path, so mind what it imports."""

import os
import sys

from agent_toolkit.catalog.locate import (
    CATALOG,
    origin_for_reading,
    origin_for_reviewing,
    origin_note,
)
from agent_toolkit.cli.views.blocks import styled
from agent_toolkit.cli.views.output import progress, show, show_json, warn
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.deciding.options import FULL, MAX_TASK_BYTES, Options, configure
from agent_toolkit.errors import ToolkitError
from agent_toolkit.router import Router
from agent_toolkit.system.files import decode
from agent_toolkit.system.user import load_user_settings


def open_router(folder: str | None, index: str | None = None) -> Router:
    return Router(origin_for_reading(folder, index), progress)


def open_for_listing(folder: str | None, index: str | None = None) -> Router:
    router = Router(origin_for_reviewing(folder, index), progress)
    say_origin(router, folder)
    return router


def run_route(
    task: str,
    folder: str | None,
    *,
    as_json: bool = False,
    explain: bool = False,
    nearest: bool = False,
    top: int = 5,
    scorer: str = FULL,
    semantic: bool = False,
    model: str | None = None,
    model_url: str | None = None,
    tier: str | None = None,
    category: str | None = None,
    why: str | None = None,
    index: str | None = None,
    log: str | None = None,
) -> int:
    task = task_text(task)
    user = load_user_settings()
    options = Options(top, scorer, tier, category, explain, nearest or explain, why=why)
    router = Router(origin_for_reading(folder, index), progress, forks=True)
    decision = router.route(task, configure(options, user, semantic, model, model_url))
    say_origin(router, folder)
    say_notice(router)
    report(decision, router, log or user.log)
    if as_json:
        show_json(decision.to_dict())
    else:
        from agent_toolkit.cli.views.decision import decision_view

        show(decision_view(decision, router.origin.base))
        if not decision.choice and decision.nearest is None and sys.stdout.isatty():
            show([styled("Add --nearest to see the nearest misses.", "dim")], to_stderr=True)
    return 0 if decision.choice else 1


def task_text(task: str) -> str:
    if task == "-":
        # A pasted log may hold any bytes. The limit is doubled for UTF-16, and checked later.
        task = decode(sys.stdin.buffer.read(2 * MAX_TASK_BYTES + 3), errors="replace")
    elif not task.isascii() and sys.getfilesystemencoding() == "ascii":
        task = os.fsencode(task).decode(errors="replace")  # The C locale passes UTF-8 as bytes.
    if not task.strip():
        raise ToolkitError('the task is empty; say what you want done: toolkit route "…"')
    return task


def say_origin(router: Router, folder: str | None) -> None:
    """That they are the user's own skills is news only to a person."""
    is_wanted = router.origin.kind == CATALOG or sys.stderr.isatty()
    if is_wanted and (note := origin_note(router.origin, folder)):
        warn(note)


def say_notice(router: Router) -> None:
    if router.notice:
        warn(router.notice)


def report(decision: Decision, router: Router, log: str) -> None:
    """What follows a decision, apart from showing it."""
    if decision.model_error:
        warn(f"{decision.model_error}; the first match was taken instead")
    if log:
        from agent_toolkit.integrations.decision_log import record

        if failure := record(log, decision, router.origin):
            warn(failure)
