"""The entry point, and the one place where errors become messages.

A route runs on every prompt and a check on every commit, and importing typer takes longer than
either. So plain command lines go straight to the functions that the typer commands call too.
"""

import gc
import os
import sys

from agent_toolkit.cli.plain import recognize
from agent_toolkit.errors import ToolkitError

_ERROR, _INTERRUPTED = 2, 130


def main() -> None:
    gc.set_threshold(100_000)  # Looking for cycles among new objects would add a tenth to a route.
    arguments = _with_command_first(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        if stream and hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has what it wants.
        status = 0
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BaseException as error:  # Python would exit with 1, which means "nothing fits".
        _complain(error)
        status = _ERROR
    if arguments[:1] == ["hook"]:
        status = 0  # Any other could block the user's prompt.
    sys.stderr.flush()
    os._exit(status)  # Taking the interpreter down in order would add a tenth to a route.


def _with_command_first(arguments: list[str]) -> list[str]:
    """As with git, -C DIR may come before the command."""
    if arguments[:1] != ["-C"] or len(arguments) < 2:
        return arguments
    folder, rest = arguments[:2], arguments[2:]
    if not rest or rest[0].startswith("-"):
        return rest
    return [rest[0], *folder, *rest[1:]]


def _run(arguments: list[str]) -> int:
    if call := recognize(arguments):
        return call()
    from agent_toolkit.cli.app import run_app

    gc.set_threshold(10_000)  # Long jobs do better to free their garbage while it is recent.
    return run_app(arguments)


def _complain(error: BaseException) -> None:
    from agent_toolkit.cli.views.output import warn

    if isinstance(error, OSError) and error.filename:
        warn(f"{error.filename}: {error.strerror}")
    elif isinstance(error, ToolkitError | OSError):
        warn(str(error))
    elif os.environ.get("TOOLKIT_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)
    else:
        cause = f"{type(error).__name__}: {error!s:.300}"
        warn(f"a fault in agent-toolkit ({cause}); TOOLKIT_DEBUG=1 shows where")


if __name__ == "__main__":
    main()
