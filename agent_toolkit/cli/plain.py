"""Recognise plain command lines. Anything else, and so every mistake, is left to typer."""

from collections.abc import Callable
from functools import partial

Call = Callable[[], int]

# For each command, its options as they are spelled in full, and the parameters that they set.
_FOLDER = {"-C": "folder"}
_SWITCHES = {
    "route": {
        "--json": "as_json",
        "--explain": "explain",
        "--nearest": "nearest",
        "--semantic": "semantic",
    },
    "build-index": {"--staged": "staged"},
    "check": {"--staged": "staged"},
    "hook": {},
    "list": {"--json": "as_json"},
    "show": {"--json": "as_json"},
}
_VALUES = {
    "route": {
        "-C": "folder",
        "--top": "top",
        "--scorer": "scorer",
        "--tier": "tier",
        "--category": "category",
        "--why": "why",
        "--log": "log",
    },
    "hook": {"-C": "folder", "--agent": "agent"},
}
_OPERAND = {"route": "task", "show": "name"}


def recognize(arguments: list[str]) -> Call | None:
    if not arguments or arguments[0] not in _SWITCHES:
        return None
    command, words = arguments[0], iter(arguments[1:])
    switches, values = _SWITCHES[command], _VALUES.get(command, _FOLDER)
    operand = _OPERAND.get(command)
    given: dict[str, object] = {"folder": None}
    for word in words:
        if word in switches:
            given[switches[word]] = True
        elif word in values:
            value = next(words, "-")
            if value.startswith("-") or (word == "--top" and not _is_small_number(value)):
                return None
            given[values[word]] = int(value) if word == "--top" else value
        elif operand and operand not in given and (word == "-" or not word.startswith("-")):
            given[operand] = word
        else:
            return None
    if operand and operand not in given:
        return None
    return partial(_function_for(command), **given)


def _is_small_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 6


def _function_for(command: str) -> Callable[..., int]:
    if command == "hook":
        return _hook
    if command in ("list", "show"):
        return _browse
    if command == "route":
        from agent_toolkit.cli.route import run_route

        return run_route
    from agent_toolkit.cli.build import run_build, run_check

    return partial(run_check if command == "check" else run_build, staged=False)


def _hook(folder: str | None, agent: str | None = None) -> int:
    from agent_toolkit.integrations.hook import run_hook

    return run_hook(folder, ["--agent", agent] if agent else [])


def _browse(folder: str | None, name: str | None = None, as_json: bool = False) -> int:
    from agent_toolkit.cli.browse import run_list, run_show
    from agent_toolkit.cli.route import open_for_listing, open_router
    from agent_toolkit.scoring.candidate import Scope

    if name is None:
        return run_list(open_for_listing(folder), Scope(), None, as_json)
    return run_show(open_router(folder), name, as_json)
