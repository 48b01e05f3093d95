"""The commands that change the user's library."""

from typing import Annotated

import typer

from agent_toolkit.cli.commands.options import AsJson, option

group = typer.Typer()

_PANEL = "Use skills"


def _complete_name(incomplete: str) -> list[str]:
    from agent_toolkit.library.sources import load_sources

    return [source.name for source in load_sources() if source.name.startswith(incomplete)]


@group.command(rich_help_panel=_PANEL)
def add(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="owner/repo on GitHub, a git URL or a folder.")
    ],
    ref: Annotated[str, option("This branch, tag or commit.", "--ref", metavar="REF")] = "",
    only: Annotated[
        list[str] | None,
        option("Only the ids or folders that match; may be repeated.", metavar="PATTERN"),
    ] = None,
    name: Annotated[str, option("Another name for the source.", "--name", metavar="NAME")] = "",
    as_json: AsJson = False,
) -> None:
    """Add a repository or a folder of skills to your library."""
    from agent_toolkit.cli.library.sources import run_add

    raise typer.Exit(run_add(source, name, ref, tuple(only or ()), as_json))


@group.command(rich_help_panel=_PANEL)
def update(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME", help="A source; all by default.", autocompletion=_complete_name
        ),
    ] = None,
    force: Annotated[bool, option("Fetch anew, and discard edits to a clone.", "--force")] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch what is new in your sources."""
    from agent_toolkit.cli.library.sources import run_update

    raise typer.Exit(run_update(name, force, as_json))


@group.command(rich_help_panel=_PANEL)
def remove(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A source.", autocompletion=_complete_name)
    ],
    force: Annotated[bool, option("Delete its clone even if you edited it.", "--force")] = False,
    as_json: AsJson = False,
) -> None:
    """Take a source out of your library."""
    from agent_toolkit.cli.library.sources import run_remove

    raise typer.Exit(run_remove(name, force, as_json))
