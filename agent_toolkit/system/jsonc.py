"""JSON with comments, as agents' settings files hold it.

A JSON5 library would also accept what the agents refuse, and the editor needs `blank_comments`
anyway, to keep every position.
"""

import json
import os
import re

from agent_toolkit.errors import ToolkitError, UnreadableError
from agent_toolkit.records import Json
from agent_toolkit.system.files import read_text

_STRING = r'("(?:[^"\\]|\\.)*+")'


def blank_comments(text: str) -> str:
    """Replace comments with spaces, so that every position stays where it was."""
    return re.sub(
        _STRING + r"|//[^\n]*|/\*[\s\S]*?\*/",
        lambda found: found[1] or re.sub(r"\S", " ", found[0]),
        text,
    )


def _blank_trailing_commas(text: str) -> str:
    return re.sub(_STRING + r"|,(?=\s*[}\]])", lambda found: found[1] or " ", text)


def loads(text: str) -> Json:
    try:
        try:
            value = json.loads(text)  # Most files have no comments, and some are megabytes long.
        except json.JSONDecodeError:
            value = json.loads(_blank_trailing_commas(blank_comments(text)).rstrip() or "{}")
    except (ValueError, RecursionError) as error:
        cause = f"not valid JSON ({getattr(error, 'msg', 'too large')})"
        raise UnreadableError(cause, "mend it", getattr(error, "lineno", 1)) from None
    if not isinstance(value, dict):
        raise UnreadableError("not a JSON object", "mend it")
    return value


def parse(text: str, path: str) -> Json:
    try:
        return loads(text)
    except UnreadableError as error:
        raise error.at(path) from None


def peek(path: str) -> Json:
    """Another program's settings. What it cannot read itself configures nothing."""
    if not os.path.isfile(path):
        return {}
    try:
        text = read_text(path)
        if not path.endswith(".toml"):
            return loads(text)
        import tomllib  # Slow to import, and seldom needed.

        return tomllib.loads(text)
    except (OSError, ValueError, RecursionError, ToolkitError):
        return {}


def table(value: object, *keys: str) -> Json:
    """The mapping found by following `keys`, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """A setting that is one string or a list of them."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]
