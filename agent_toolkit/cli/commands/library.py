"""The commands that change the user's library."""

import typer

group = typer.Typer()
