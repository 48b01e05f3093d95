"""Run the hook and the server as an agent would, to see whether they answer."""

import json
import os
import subprocess
import threading
from typing import IO

from agent_toolkit.hosts.events import SUGGESTION
from agent_toolkit.integrations.setup.invocation import Invocation
from agent_toolkit.records import Json
from agent_toolkit.system.jsonc import table
from agent_toolkit.system.user import home
from agent_toolkit.text.display import one_line, shorten, tilde

_PATIENCE_SECONDS = 20
_HANDSHAKE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "toolkit status", "version": "1"},
}


def probe_hook(call: Invocation, event_name: str, prompts: list[str]) -> str:
    """What is wrong, if anything. One of the prompts should draw a suggestion."""
    command = call.unquoted(call.words)
    if call.is_line and os.name != "nt":
        command = ["sh", "-c", call.before + " ".join(call.words)]
    for prompt in prompts or ["hello"]:
        try:
            result = subprocess.run(
                command,
                input=json.dumps({"hook_event_name": event_name, "prompt": prompt}),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=home(),
                env=os.environ | {"TOOLKIT_PROBE": "1"},
                timeout=_PATIENCE_SECONDS,
            )
        except OSError as error:
            return f"{tilde(command[0])}: {error.strerror}"
        except subprocess.TimeoutExpired:
            return f"no answer in {_PATIENCE_SECONDS} seconds"
        if SUGGESTION in result.stdout:
            return ""
        if result.returncode or (result.stderr and prompts):
            return _last_line(result.stderr) or f"it exits with {result.returncode}"
    if prompts:
        return "it suggests nothing, even for a skill's own description"
    return ""


def probe_server(words: tuple[str, ...]) -> str:
    """What is wrong, if anything."""
    pipe = subprocess.PIPE
    try:
        server = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, cwd=home())
    except OSError as error:
        return f"{tilde(words[0])}: {error.strerror}"
    assert server.stdin
    assert server.stdout
    deadline = threading.Timer(_PATIENCE_SECONDS, server.kill)
    deadline.start()
    try:
        _send(server.stdin, {"id": 1, "method": "initialize", "params": _HANDSHAKE})
        server.stdout.readline()
        _send(server.stdin, {"method": "notifications/initialized"})
        _send(server.stdin, {"id": 2, "method": "tools/list"})
        tools = table(json.loads(server.stdout.readline()), "result").get("tools")
    except (OSError, ValueError):
        tools = None
    finally:
        deadline.cancel()
        server.kill()
        _, errors = server.communicate()
    if tools:
        return ""
    return _last_line(errors.decode(errors="replace")) or "it gives no list of tools"


def _send(stream: IO[bytes], message: Json) -> None:
    os.write(stream.fileno(), json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")


def _last_line(errors: str) -> str:
    line = errors.strip().rpartition("\n")[2]
    return shorten(one_line(line.removeprefix("toolkit: ")), 300)
