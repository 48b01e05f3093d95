"""The commands that give the router examples."""

from typing import Annotated

import typer

from agent_toolkit.cli.commands.options import AsJson, Folder, ModelUrl, option
from agent_toolkit.errors import ToolkitError

group = typer.Typer()

_PANEL = "Tune the router"

Personal = Annotated[bool, option("Your own library, even inside a catalog.", "--personal")]


@group.command(rich_help_panel=_PANEL)
def teach(
    task: Annotated[
        str | None, typer.Argument(metavar="TASK", help="In quotes; - reads stdin.")
    ] = None,
    name: Annotated[
        str | None, typer.Argument(metavar="ID", help="Its skill: an id, namespace or path.")
    ] = None,
    none: Annotated[bool, option("Nothing fits this task.", "--none")] = False,
    show_list: Annotated[bool, option("List what was taught.", "--list")] = False,
    undo: Annotated[bool, option("Take back TASK, or the latest.", "--undo")] = False,
    folder: Folder = None,
    personal: Personal = False,
    as_json: AsJson = False,
) -> None:
    """Correct the answer for a task, and for ones like it."""
    from agent_toolkit.catalog.examples import TAUGHT_FILE
    from agent_toolkit.cli.library.places import router_for
    from agent_toolkit.cli.library.teach import run_list_taught, run_teach, run_undo
    from agent_toolkit.generated.checkout import refuse_if_not_checked_out

    if [name is not None, none, show_list, undo].count(True) != 1 or (show_list and task):
        raise ToolkitError('give one of: "TASK" ID, "TASK" --none, --list, or --undo ["TASK"]')
    router = router_for(folder, personal)
    refuse_if_not_checked_out(router.origin.base, TAUGHT_FILE)
    if show_list:
        raise typer.Exit(run_list_taught(router, as_json))
    if undo:
        raise typer.Exit(run_undo(router, task, as_json))
    raise typer.Exit(run_teach(router, task or "", name, as_json))


@group.command(rich_help_panel=_PANEL)
def enrich(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="ID", help="Only these; all by default.")
    ] = None,
    agent: Annotated[
        str | None, option("Ask claude, codex or gemini.", "--with", metavar="AGENT")
    ] = None,
    model: Annotated[
        str | None, option("Ask this model: the agent's, or a server's.", metavar="NAME")
    ] = None,
    model_url: ModelUrl = None,
    language: Annotated[
        list[str] | None, option("Also in this language; may be repeated.", metavar="NAME")
    ] = None,
    yes: Annotated[bool, option("Go ahead without asking.", "--yes", "-y")] = False,
    batch_size: Annotated[int | None, option("Skills in one request.", metavar="N")] = None,
    jobs: Annotated[int | None, option("Requests at a time.", metavar="N")] = None,
    folder: Folder = None,
    personal: Personal = False,
    as_json: AsJson = False,
) -> None:
    """Have a model write example tasks for each skill, once."""
    from agent_toolkit.catalog.examples import EXAMPLES_FILE
    from agent_toolkit.cli.library.enrich import Request, run_enrich
    from agent_toolkit.cli.library.places import router_for
    from agent_toolkit.generated.checkout import refuse_if_not_checked_out
    from agent_toolkit.integrations.enrich.plan import parse_languages
    from agent_toolkit.integrations.enrich.writers import choose_writer

    for flag, number in (("--batch-size", batch_size), ("--jobs", jobs)):
        if number is not None and not 1 <= number <= 100:
            raise ToolkitError(f"{flag} must be from 1 to 100")
    writer = choose_writer(agent, model, model_url)
    request = Request(
        names=names or [],
        languages=parse_languages(language or []),
        batch_size=batch_size or writer.batch_size,
        parallel=jobs or writer.parallel,
        is_confirmed=yes,
    )
    router = router_for(folder, personal)
    refuse_if_not_checked_out(router.origin.base, EXAMPLES_FILE)
    raise typer.Exit(run_enrich(router, writer, request, as_json))
