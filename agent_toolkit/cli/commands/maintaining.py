"""The commands for a catalog's maintainer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from agent_toolkit.catalog.locate import origin_for_reviewing, origin_note
from agent_toolkit.cli.commands.options import (
    AsJson,
    Folder,
    Index,
    ModelName,
    ModelUrl,
    Scorer,
    Semantic,
    Staged,
    option,
)
from agent_toolkit.cli.views.output import progress, warn
from agent_toolkit.deciding.options import FULL, Options, configure
from agent_toolkit.errors import ToolkitError
from agent_toolkit.router import Router
from agent_toolkit.system.user import load_user_settings

_PANEL = "Maintain a catalog"

group = typer.Typer()


@group.command("build-index", rich_help_panel=_PANEL)
def build_index(
    folder: Folder = None,
    staged: Staged = False,
    force: Annotated[bool, option("Write even if something is lost.", "--force")] = False,
    as_json: AsJson = False,
) -> None:
    """Write INDEX.json and NAVIGATION.md. Exits 1 if a file was left out."""
    from agent_toolkit.cli.build import run_build

    raise typer.Exit(run_build(folder, staged, force, as_json))


@group.command(rich_help_panel=_PANEL)
def check(folder: Folder = None, staged: Staged = False, as_json: AsJson = False) -> None:
    """Say whether the generated files are current. Exits 1 if not."""
    from agent_toolkit.cli.build import run_check

    raise typer.Exit(run_check(folder, staged, as_json))


@group.command(rich_help_panel=_PANEL)
def lint(
    folder: Folder = None,
    rule: Annotated[list[str] | None, option("Only this rule, in full.", metavar="NAME")] = None,
    show_all: Annotated[bool, option("List every problem.", "--all")] = False,
    github: Annotated[bool, option("Print GitHub Actions annotations.", "--github")] = False,
    as_json: AsJson = False,
) -> None:
    """Find problems in the catalog, worst first. Exits 1 on errors."""
    from agent_toolkit.cli.lint import run_lint

    if github and as_json:
        raise ToolkitError("--github and --json are two formats; give one")
    with _reviewing(folder) as router:
        status = run_lint(router, rule or [], show_all, as_json, github)
    raise typer.Exit(status)


@group.command("eval", rich_help_panel=_PANEL)
def evaluate(
    tasks: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE", help="JSON lines; else what was taught, and each skill's evals/."
        ),
    ] = None,
    folder: Folder = None,
    min_right: Annotated[float, option("Exit 1 below this percentage.", metavar="N")] = 0,
    scorer: Scorer = FULL,
    semantic: Semantic = False,
    model: ModelName = None,
    model_url: ModelUrl = None,
    index: Index = None,
    as_json: AsJson = False,
) -> None:
    """Measure routing on labelled tasks."""
    from agent_toolkit.cli.evaluate import run_eval

    options = configure(Options(scorer=scorer), load_user_settings(), semantic, model, model_url)
    with _reviewing(folder, index) as router:
        status = run_eval(router, tasks, options, min_right, as_json)
    raise typer.Exit(status)


@contextmanager
def _reviewing(folder: str | None, index: str | None = None) -> Iterator[Router]:
    """Says afterwards which skills were used, unless that is obvious or an error has said it."""
    origin = origin_for_reviewing(folder, index)
    yield Router(origin, progress)
    if note := origin_note(origin, folder):
        warn(note)
