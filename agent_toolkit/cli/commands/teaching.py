"""The commands that give the router examples."""

import typer

group = typer.Typer()
