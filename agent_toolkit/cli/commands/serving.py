"""The commands that agents run."""

from typing import Annotated

import typer

from agent_toolkit.catalog.locate import origin_for_agents
from agent_toolkit.cli.commands.options import Folder, Semantic

group = typer.Typer()

_PANEL = "Run by agents"
Agent = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The agent that calls, if its input does not tell."),
]


@group.command(rich_help_panel=_PANEL)
def hook(folder: Folder = None, agent: Agent = None) -> None:
    """Answer an agent's prompt hook on stdin. Always exits 0."""
    from agent_toolkit.integrations.hook import run_hook

    raise typer.Exit(run_hook(folder, ["--agent", agent] if agent else []))


@group.command(rich_help_panel=_PANEL)
def serve(folder: Folder = None, semantic: Semantic = False) -> None:
    """Serve routing over MCP on stdio. Needs the extra `mcp`."""
    from agent_toolkit.integrations.server import serve_stdio

    serve_stdio(origin_for_agents(folder), semantic)
