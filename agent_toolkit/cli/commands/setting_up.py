"""The commands that wire the router into agents, and report on its use."""

from typing import Annotated

import typer

from agent_toolkit.catalog.locate import origin_for_reading
from agent_toolkit.cli.commands.options import (
    AsJson,
    Folder,
    option,
)
from agent_toolkit.cli.route import open_router
from agent_toolkit.system.user import load_user_settings

group = typer.Typer()


@group.command()
def setup(
    agent: Annotated[str, typer.Argument(help="claude, codex, gemini, cursor or zcode.")],
    folder: Folder = None,
    write: Annotated[bool, option("Merge them in, with a backup.", "--write")] = False,
    as_json: AsJson = False,
) -> None:
    """Print an agent's settings for the hook and the server."""
    from agent_toolkit.cli.setup import run_setup

    raise typer.Exit(run_setup(agent, origin_for_reading(folder), write, as_json))


@group.command()
def stats(
    log: Annotated[str | None, typer.Argument(help="The log; by default TOOLKIT_LOG.")] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Sum up the log of decisions."""
    from agent_toolkit.cli.stats import run_stats

    raise typer.Exit(run_stats(open_router(folder), log or load_user_settings().log, as_json))
