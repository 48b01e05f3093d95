"""The entry point, and the one place where errors become messages.

A route runs on every prompt and a check on every commit, and importing typer takes longer than
either. So their plainest forms go straight to the functions that the typer commands call too.
"""

import gc
import os
import sys

from agent_toolkit.errors import ToolkitError

_PLAIN_FLAGS = {"route": "--json", "check": "--staged", "build-index": "--staged"}


def main() -> None:
    gc.set_threshold(100_000)  # Looking for cycles among new objects would add a tenth to a route.
    arguments = sys.argv[1:]
    if arguments[:1] == ["-C"]:  # As with git, it may come before the command.
        arguments = arguments[2:3] + arguments[:2] + arguments[3:]
    for stream in (sys.stdout, sys.stderr):
        if stream and hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has what it wants.
        status = 0
    except KeyboardInterrupt:
        status = 130
    except (ToolkitError, OSError) as error:
        from agent_toolkit.cli.views.output import warn

        named = isinstance(error, OSError) and error.filename
        warn(f"{named}: {getattr(error, 'strerror', '')}" if named else str(error))
        status = 2
    sys.stderr.flush()
    os._exit(status)  # Taking the interpreter down in order would add a tenth to a route.


def _run(arguments: list[str]) -> int:
    command, *rest = arguments or [""]
    folder = None
    if "-C" in rest[:-1]:
        at = rest.index("-C")
        folder, rest = rest[at + 1], rest[:at] + rest[at + 2 :]
    if command == "hook" and "--help" not in rest:
        from agent_toolkit.integrations.hook import run_hook

        return run_hook(folder, rest)
    flagged = _PLAIN_FLAGS.get(command) in rest
    rest = [argument for argument in rest if argument != _PLAIN_FLAGS.get(command)]
    if command == "route" and len(rest) == 1 and (rest[0] == "-" or rest[0][:1] != "-"):
        from agent_toolkit.cli.route import run_route

        return run_route(rest[0], folder, as_json=flagged)
    if command in ("check", "build-index") and not rest:
        from agent_toolkit.cli.build import run_build, run_check

        return (run_check if command == "check" else run_build)(folder, staged=flagged)
    from agent_toolkit.cli.app import run_app

    gc.set_threshold(10_000)  # Long jobs do better to free their garbage while it is recent.
    return run_app(arguments)


if __name__ == "__main__":
    main()
