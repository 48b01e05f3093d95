"""The commands that wire the router into agents, and report on its use."""

from typing import Annotated

import typer

from agent_toolkit.catalog.locate import CATALOG, origin_for_reading
from agent_toolkit.cli.commands.options import (
    AsJson,
    Folder,
    option,
)
from agent_toolkit.cli.route import open_router
from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.registry import HOST_NAMES
from agent_toolkit.system.user import load_user_settings

group = typer.Typer()


@group.command(rich_help_panel="Use skills")
def setup(
    agent: Annotated[
        str | None,
        typer.Argument(help=f"{', '.join(HOST_NAMES)}. By default, all that are installed."),
    ] = None,
    folder: Folder = None,
    write: Annotated[bool, option("Merge the settings in, with a backup.", "--write")] = False,
    remove: Annotated[bool, option("Take out all that setup and park put in.", "--remove")] = False,
    as_json: AsJson = False,
) -> None:
    """Wire the hook and the server into your agents."""
    from agent_toolkit.cli.setup.wire import run_remove, run_setup

    if write and remove:
        raise ToolkitError("--write and --remove do not go together; give one")
    if remove:
        raise typer.Exit(run_remove(agent, as_json))
    origin = origin_for_reading(folder)
    catalog = origin.root if origin.kind == CATALOG else ""
    raise typer.Exit(run_setup(agent, catalog, write, as_json))


@group.command()
def stats(
    log: Annotated[str | None, typer.Argument(help="The log; by default TOOLKIT_LOG.")] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Sum up the log of decisions."""
    from agent_toolkit.cli.setup.log_stats import run_stats

    raise typer.Exit(run_stats(open_router(folder), log or load_user_settings().log, as_json))
