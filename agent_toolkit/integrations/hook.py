"""The prompt hook. It never blocks or stalls a prompt: whatever happens, it exits 0, and soon."""

import json
import os
import signal
import sys

from agent_toolkit.errors import ToolkitError
from agent_toolkit.integrations.typed_text import typed_text
from agent_toolkit.records import Json
from agent_toolkit.text.replies import is_bare_reply

_DEADLINE_SECONDS = 4
_MAX_INPUT_BYTES = 8 * 1024 * 1024
_USAGE = "usage: toolkit hook [--agent NAME] [-C DIR], with the agent's JSON on stdin"


def run_hook(folder: str | None, arguments: list[str]) -> int:
    """`arguments` is empty, or `--agent` and the name of the agent that calls."""
    _set_deadline()
    try:
        if reply := _answer(_read_event(), folder, arguments):
            print(json.dumps(reply), flush=True)
    except Exception as error:  # Even a fault of ours must not cost the user a prompt.
        _report(error)
    return 0


def _set_deadline() -> None:
    if sys.platform == "win32":
        import threading

        threading.Timer(_DEADLINE_SECONDS, _give_up).start()
    else:  # A route forks, which does not go well with threads.
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(_DEADLINE_SECONDS)


def _give_up(*_: object) -> None:
    try:
        _report(ToolkitError(f"the hook gave up after {_DEADLINE_SECONDS} seconds"))
    finally:
        os._exit(0)


def _report(error: Exception) -> None:
    from agent_toolkit.integrations.last_error import describe, record_error

    # Gemini CLI shows stderr to the user on every prompt, so it is for people who ask.
    if sys.stderr.isatty() or os.environ.get("TOOLKIT_PROBE"):
        print(f"toolkit: {describe(error)}", file=sys.stderr, flush=True)
    else:
        record_error(error)


def _read_event() -> Json:
    if sys.stdin.isatty():
        raise ToolkitError(_USAGE)
    data = sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1)
    if len(data) > _MAX_INPUT_BYTES:
        raise ToolkitError("the agent's message is over the limit of 8 MiB")
    try:
        event = json.loads(data)
    except ValueError:
        raise ToolkitError(f"the input is not JSON; {_USAGE}") from None
    if not isinstance(event, dict) or not isinstance(event.get("prompt"), str):
        raise ToolkitError(f"the input has no `prompt`; {_USAGE}")
    return event


def _answer(event: Json, folder: str | None, arguments: list[str]) -> Json | None:
    if event.get("agent_id"):  # A subagent's brief, which a model wrote.
        return None
    prompt = typed_text(event["prompt"])
    if not prompt or is_bare_reply(prompt):
        return None
    from agent_toolkit.hosts.registry import name_for_event
    from agent_toolkit.integrations.suggestion import reply_to

    host_name = arguments[-1] if arguments else name_for_event(event)
    return reply_to(prompt, event, host_name, folder)
