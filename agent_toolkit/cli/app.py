"""The typer application. Each command imports its work only when it runs."""

from copy import copy
from typing import Annotated, Any

import typer

from agent_toolkit import __version__
from agent_toolkit.cli.commands import finding, library, maintaining, serving, setting_up, teaching

app = typer.Typer(
    name="toolkit",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (library, setting_up, finding, teaching, maintaining, serving):
    app.add_typer(module.group)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"toolkit {__version__}")
        raise typer.Exit


@app.callback()
def toolkit(
    version: Annotated[
        bool,
        typer.Option("--version", help="Print the version.", metavar="", callback=_show_version),
    ] = False,
) -> None:
    """Route a task to the right skill, agent or workflow."""


def _hide_argument_types(command: Any) -> None:
    """Help would show `<str>` beside each argument, and typer has no setting against it."""
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            parameter.type = copy(parameter.type)
            parameter.type.get_metavar = lambda *_, **__: ""


def run_app(arguments: list[str]) -> int:
    group: Any = typer.main.get_command(app)
    for command in group.commands.values():
        _hide_argument_types(command)
    try:
        group(arguments, prog_name="toolkit")
    except SystemExit as done:
        return int(done.code or 0)
    return 0
