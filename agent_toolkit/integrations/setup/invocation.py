"""Tell our own hook and server in an agent's settings from other people's commands."""

import os
import re
import shutil
from typing import NamedTuple

from agent_toolkit.records import Json
from agent_toolkit.system.jsonc import strings
from agent_toolkit.system.program import absolute_command

_TOKEN = re.compile(r"""(?:'[^']*'|"[^"]*"|\d?[<>]&|[^\s'";&|])+|(?P<operator>[;&|\n]+)""")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_VARIABLE = re.compile(r"\w+=")
_REDIRECTION = re.compile(r"\d?[<>]")
_TAILS = ("|| true", "; exit 0")  # What `shell_line` ends with.
_MODULE_FORMS = (["-P", "-m", "agent_toolkit"], ["-m", "agent_toolkit"])
_WRAPPERS = ("env", "exec", "nice", "timeout", "uv", "uvx", "pipx", "poetry", "mise")
_CATALOG_OPTIONS = ("-C", "--catalog")
_OPTIONS = (*_CATALOG_OPTIONS, "--agent", "--semantic")


class Invocation(NamedTuple):
    """A call of `toolkit hook` or `toolkit serve`. In a shell line, words keep their quotes."""

    program: list[str]
    subcommand: str
    arguments: list[str]
    is_line: bool = False
    before: str = ""  # The rest of a shell line.
    after: str = ""
    is_alone: bool = True  # The line runs nothing else.

    @property
    def words(self) -> list[str]:
        return [*self.program, self.subcommand, *self.arguments]

    @property
    def catalog(self) -> str:
        """The folder that `-C` pins it to, if any."""
        for option, value in zip(self.arguments, self.arguments[1:], strict=False):
            if option in _CATALOG_OPTIONS:
                return self.unquoted([value])[0]
        return ""

    def unquoted(self, words: list[str]) -> list[str]:
        if not self.is_line:
            return words
        return [_QUOTED.sub(r"\1\2", word) for word in words]


def command_words(entry: Json) -> list[str]:
    """An entry has a `command` and its `args`, or a `command` that is a list."""
    return strings(entry.get("command")) + strings(entry.get("args"))


def our_hook(handler: Json) -> Invocation | None:
    command = handler.get("command")
    if isinstance(command, str) and "args" not in handler:
        return _in_line(command)
    found = _parse(command_words(handler), "hook")
    if found and _is_ours(found):
        return found
    return None


def our_server(entry: Json) -> Invocation | None:
    """`entry` bears our name. It is not ours only if it starts something else that works."""
    words = command_words(entry)
    found = _parse(words, "serve")
    if found:
        return found
    is_remote = "url" in entry or "httpUrl" in entry
    if is_remote or words[1:2] not in ([], ["serve"]) or (words and shutil.which(words[0])):
        return None
    return Invocation(words[:1], "serve", words[2:])


def _in_line(line: str) -> Invocation | None:
    commands: list[list[re.Match[str]]] = [[]]
    for token in _TOKEN.finditer(line):
        if token["operator"]:
            commands.append([])
        elif commands[-1] or not _VARIABLE.match(token[0]):
            commands[-1].append(token)
    commands = [tokens for tokens in commands if tokens]
    for tokens in commands:
        words = [token[0] for token in tokens]
        is_wrapped = _name_of(words[0]) in _WRAPPERS and "hook" in words[2:]
        if is_wrapped:
            words = words[words.index("hook", 2) - 1 :]
        found = _parse(words, "hook", is_line=True)
        if not found:
            continue
        before, after = line[: tokens[0].start()], line[tokens[-1].end() :]
        is_alone = tokens is commands[0] and after.strip() in ("", *_TAILS)
        found = found._replace(before=before, after=after, is_alone=is_alone and not is_wrapped)
        if _is_ours(found):
            return found
    return None


def _parse(words: list[str], subcommand: str, is_line: bool = False) -> Invocation | None:
    if subcommand not in words[1:]:
        return None
    at = words.index(subcommand, 1)
    found = Invocation(words[:at], subcommand, words[at + 1 :], is_line)
    first, *others = found.unquoted(found.program)
    if others in _MODULE_FORMS or (not others and _name_of(first) == "toolkit"):
        return found
    return None


def _name_of(program: str) -> str:
    return re.split(r"[/\\]", program)[-1].lower().removesuffix(".exe")


def _is_ours(hook: Invocation) -> bool:
    """Other programs are named `toolkit` too."""
    program = hook.unquoted(hook.program)
    if program == absolute_command() or len(program) > 1:
        return True
    if not _takes_our_options(hook.arguments):
        return False
    if program == ["toolkit"]:
        return True
    script = os.path.expandvars(os.path.expanduser(program[0]))
    if os.path.isfile(script):
        with open(script, "rb") as file:
            return b"agent_toolkit" in file.read(1024 * 1024)
    # An installation that is gone is known by the form in which we write it.
    return not hook.is_line or hook.after.strip() in _TAILS or os.name == "nt"


def _takes_our_options(arguments: list[str]) -> bool:
    previous = ""
    for word in arguments:
        is_value = previous in _OPTIONS or _REDIRECTION.match(previous)
        if not (is_value or word.partition("=")[0] in _OPTIONS or _REDIRECTION.match(word)):
            return False
        previous = word
    return True
