"""Tokens written into an MCP declaration. Their values are never repeated."""

import re
from collections.abc import Iterator
from typing import Any

from agent_toolkit.records import ERROR, Problem

_SECRET_NAME = re.compile(
    r"(?i)(?:token|secret|password|passwd|api[_-]?key|access[_-]?key|[_-]key|authorization|_pat)$"
)
_KNOWN_TOKEN = re.compile(r"\b(?:gh[pousr]_|github_pat_|glpat-|sk-|xox[abp]-|AKIA)[\w-]{12,}")
_PLACEHOLDER = re.compile(r"(?i)\$\{?\w|%\w+%|\{env:|^<.*>$|your|example|xxx|changeme|^[/~]|\.\.\.")
_ASSIGNMENT = re.compile(r"(?<![\w-])([\w-]{1,60})(?:=|:(?!//) ?)((?:Bearer |Basic )?[^\s&]+)")
_PASSWORD_IN_URL = re.compile(r"://[^/:@\s]{1,200}:([^/@\s]{1,200})@")
_SHORTEST_SECRET = 6


def literal_tokens(declaration: Any, path: str, text: str) -> Iterator[Problem]:
    lines = {
        text.count("\n", 0, max(text.find(value), 0)) + 1 for value in _secrets(declaration, "")
    }
    for line in sorted(lines):
        cause = "a token is written into an MCP declaration"
        fix = "revoke it, and refer to an environment variable as ${NAME}"
        yield Problem(path, line, ERROR, "literal-token", cause, fix)


def _secrets(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _secrets(item, key)
    elif isinstance(value, list):
        for flag, item in zip(["", *value], value, strict=False):
            if not isinstance(flag, str) or not flag.startswith("-"):
                flag = ""
            yield from _secrets(item, flag)
    elif isinstance(value, str):
        named = [(name, value), *_ASSIGNMENT.findall(value)]
        named += [("password", password) for password in _PASSWORD_IN_URL.findall(value)]
        yield from _KNOWN_TOKEN.findall(value)
        for key, secret in named:
            is_literal = len(secret) >= _SHORTEST_SECRET and not _PLACEHOLDER.search(secret)
            if is_literal and _SECRET_NAME.search(key):
                yield secret
