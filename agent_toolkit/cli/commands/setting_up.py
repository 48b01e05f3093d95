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
        typer.Argument(metavar="AGENT", help=f"{', '.join(HOST_NAMES)}; or all installed."),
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


@group.command(rich_help_panel="Use skills")
def status(as_json: AsJson = False) -> None:
    """Show what is wired, and what it costs. Exits 1 on a problem."""
    from agent_toolkit.cli.setup.status import run_status

    raise typer.Exit(run_status(as_json))


@group.command(rich_help_panel="Tune the router")
def park(
    ids: Annotated[
        list[str] | None,
        typer.Argument(help="The skills. With none, show what is parked.", metavar="ID"),
    ] = None,
    unused: Annotated[bool, option("Park those not used in 30 days.", "--unused")] = False,
    yes: Annotated[bool, option("With --unused: do not ask.", "--yes", "-y")] = False,
    undo: Annotated[bool, option("Bring these skills back, or all.", "--undo")] = False,
    agent: Annotated[str | None, option("Only in this agent.", metavar="NAME")] = None,
    as_json: AsJson = False,
) -> None:
    """Take skills out of the agents' listings, and leave them to the router."""
    from agent_toolkit.cli.setup import park as runners

    if unused and (ids or undo):
        raise ToolkitError("--unused picks the skills itself; give it with no ID and no --undo")
    if unused:
        raise typer.Exit(runners.run_park_unused(agent, yes, as_json))
    if undo:
        raise typer.Exit(runners.run_unpark(ids or [], agent, as_json))
    if ids:
        raise typer.Exit(runners.run_park(ids, agent, as_json))
    raise typer.Exit(runners.run_show_parked(agent, as_json))


@group.command(rich_help_panel="Tune the router")
def stats(
    log: Annotated[
        str | None,
        typer.Argument(metavar="LOG", help="A log to sum up instead."),
    ] = None,
    folder: Folder = None,
    conversations: Annotated[
        bool, option("Read the conversations even if a log is kept.", "--conversations")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show which skills your agents were offered, and which they used."""
    if log and conversations:
        raise ToolkitError("a log and --conversations do not go together; give one")
    log = log or load_user_settings().log
    if log and not conversations:
        from agent_toolkit.cli.setup.log_stats import run_log_stats

        raise typer.Exit(run_log_stats(open_router(folder), log, as_json))
    from agent_toolkit.cli.setup.stats import run_stats

    raise typer.Exit(run_stats(origin_for_reading(folder), as_json))
