"""The commands that find and show skills."""

import sys
from typing import Annotated

import typer

from agent_toolkit.cli.commands.options import (
    AsJson,
    Category,
    Folder,
    Index,
    ModelName,
    ModelUrl,
    Scorer,
    Semantic,
    Tier,
    option,
)
from agent_toolkit.cli.route import open_for_listing, open_router, run_route
from agent_toolkit.deciding.options import FULL, Options, configure
from agent_toolkit.errors import ToolkitError
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.system.user import load_user_settings

group = typer.Typer()
_PANEL = "Use skills"


def _complete_id(incomplete: str) -> list[str]:
    try:
        entries = open_router(None).snapshot().entries
    except ToolkitError:
        return []
    # The shell sees these, so a stranger's folder name must be a plain word.
    plain = (e.id for e in entries if e.id.replace("-", "").replace("_", "").isalnum())
    return sorted({name for name in plain if name.startswith(incomplete)})


@group.command(rich_help_panel=_PANEL)
def route(
    task: Annotated[
        list[str] | None, typer.Argument(metavar="TASK", help="What to do; - reads stdin.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
    explain: Annotated[bool, option("Show what each word and rule gave.", "--explain")] = False,
    nearest: Annotated[bool, option("If nothing fits, show the nearest.", "--nearest")] = False,
    why: Annotated[str | None, option("Show where this entry stands.", metavar="ID")] = None,
    top: Annotated[int, option("How many matches; 5 by default.", metavar="N")] = 5,
    scorer: Scorer = FULL,
    semantic: Semantic = False,
    model: ModelName = None,
    model_url: ModelUrl = None,
    tier: Tier = None,
    category: Category = None,
    index: Index = None,
    batch: Annotated[str | None, option("Decide JSON lines; - is stdin.", metavar="FILE")] = None,
    log: Annotated[str | None, option("Append decisions to this file.", metavar="FILE")] = None,
) -> None:
    """Name the skill, agent or workflow for a task. Exits 1 if nothing fits."""
    if batch and task:
        raise ToolkitError("give a task or --batch, not both")
    if batch:
        from agent_toolkit.cli.batch import run_batch

        user = load_user_settings()
        options = Options(top, scorer, tier, category, explain, nearest or explain, why=why)
        options = configure(options, user, semantic, model, model_url)
        raise typer.Exit(run_batch(batch, open_router(folder, index), options, log or user.log))
    if not task and not sys.stdin.isatty():
        task = ["-"]
    status = run_route(
        " ".join(task or []),
        folder,
        as_json=as_json,
        explain=explain,
        nearest=nearest,
        top=top,
        scorer=scorer,
        semantic=semantic,
        model=model,
        model_url=model_url,
        tier=tier,
        category=category,
        why=why,
        index=index,
        log=log,
    )
    raise typer.Exit(status)


@group.command("list", rich_help_panel=_PANEL)
def list_entries(
    folder: Folder = None,
    kind: Annotated[
        str | None, option("skill, agent, command or workflow.", metavar="NAME")
    ] = None,
    tier: Tier = None,
    category: Category = None,
    source: Annotated[str | None, option("Only this added source.", metavar="NAME")] = None,
    index: Index = None,
    as_json: AsJson = False,
) -> None:
    """List the skills, agents and workflows."""
    from agent_toolkit.cli.browse import run_list

    raise typer.Exit(
        run_list(open_for_listing(folder, index), Scope(tier, category), kind, as_json, source)
    )


@group.command(rich_help_panel=_PANEL)
def show(
    name: Annotated[
        str,
        typer.Argument(metavar="ID", help="An id, namespace or path.", autocompletion=_complete_id),
    ],
    folder: Folder = None,
    index: Index = None,
    as_json: AsJson = False,
) -> None:
    """Print a skill, agent or workflow."""
    from agent_toolkit.cli.browse import run_show

    raise typer.Exit(run_show(open_router(folder, index), name, as_json))
