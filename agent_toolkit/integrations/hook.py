"""The prompt hook. It never blocks or stalls a prompt: whatever happens, it exits 0, and soon."""

import json
import os
import sys
import time
from _thread import start_new_thread  # `threading` is slow to import.

_DEADLINE_SECONDS = 4
_MAX_INPUT_BYTES = 8 * 1024 * 1024
_GEMINI_EVENT, _EVENT = "BeforeAgent", "UserPromptSubmit"


def run_hook(folder: str | None, arguments: list[str]) -> int:
    start_new_thread(_give_up_later, ())
    try:
        if arguments[:1] and arguments[0].partition("=")[0] == "--catalog":
            folder, *arguments = arguments[0].split("=", 1)[1:] + arguments[1:]
        if arguments or sys.stdin.isatty():
            raise ValueError("usage: toolkit hook [-C DIR], with the agent's JSON on stdin")
        if reply := _answer(json.loads(sys.stdin.buffer.read(_MAX_INPUT_BYTES)), folder):
            print(json.dumps(reply), flush=True)
    except Exception as error:  # Even a fault of ours must not cost the user a prompt.
        # Gemini CLI shows stderr to the user on every prompt, so it is for people who ask.
        if sys.stderr.isatty():
            print(f"toolkit: {error!s:.300}", file=sys.stderr)
    return 0


def _give_up_later() -> None:
    time.sleep(_DEADLINE_SECONDS)
    os._exit(0)


def _answer(event: dict[str, str], folder: str | None) -> dict[str, object] | None:
    prompt = event["prompt"]
    if not prompt.strip() or _is_slash_command(prompt):
        return None
    from agent_toolkit.integrations.context import context_for

    host = _host_of(event)
    if not (context := context_for(prompt, host, folder, event.get("cwd"))):
        return None
    name = _GEMINI_EVENT if host == "gemini" else _EVENT
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}


def _is_slash_command(prompt: str) -> bool:
    """A prompt may start with a path instead, as in "/var/log is full"."""
    first = prompt.split(maxsplit=1)[0]
    return first.startswith("/") and "/" not in first[1:]


def _host_of(event: dict[str, str]) -> str:
    if event.get("hook_event_name") == _GEMINI_EVENT:
        return "gemini"
    if "turn_id" in event:
        return "codex"
    return "zcode" if "hookEventName" in event else "claude"
