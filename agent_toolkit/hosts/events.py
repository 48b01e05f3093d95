"""What happened in a conversation, whichever agent saved it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_toolkit.hosts.wiring import NAME
from agent_toolkit.records import Json

PROMPT = "prompt"
SUGGESTED = "suggested"  # By our hook.
LOADED = "loaded"  # By the model.
TYPED = "typed"  # By the user, as /name or $name. The agent's own commands are among these.
COMPACTED = "compacted"
RESTORED = "restored"  # Brought back by the agent after a compaction.
LISTING = "listing"  # One for each name that the agent showed its model.

SUGGESTION = f"{NAME} suggests the"
# One of these is in every row that tells of a suggestion, or of a skill's file being read.
SKILL_MARKERS = (SUGGESTION.encode(), b"SKILL.md", b"skill.md", b"read_skill")


class Event(NamedTuple):
    """A skill is known by its name, its file, or both."""

    kind: str
    name: str = ""
    path: str = ""
    time: str = ""  # ISO 8601.
    row: str = ""  # The id that its row keeps when a forked conversation copies it.


def suggestions_in(text: str) -> Iterator[Event]:
    for name in re.findall(rf"{SUGGESTION} \w+ ([^\s(]+)", text):
        yield Event(SUGGESTED, name.rstrip(".,"))


def loads_in_call(tool: str, arguments: Json) -> Iterator[Event]:
    """What a tool call loads through our server, or by reading a file."""
    if tool.endswith("read_skill"):
        name = arguments["id"]
        if arguments.get("offset"):  # A later page of the same skill.
            return
        if "/" in name:
            yield Event(LOADED, path=name)
        else:
            yield Event(LOADED, name)
    elif tool in ("Read", "read_file", "view"):
        path = arguments.get("file_path") or arguments["path"]
        if path.lower().endswith("skill.md"):
            yield Event(LOADED, path=path)


def loads_in_command(command: str) -> Iterator[Event]:
    """The skills that a shell command prints. One that edits or lists them loads nothing."""
    readers = r"\b(?:cat|sed(?! -i)|head|tail|less|nl|bat|type|Get-Content)\s[^|;&>\n]*"
    files = r"""(?i)"([^"]*skill\.md)"|'([^']*skill\.md)'|([^\s"']*skill\.md)"""
    for reading in re.findall(readers, command):
        for spellings in re.findall(files, reading):
            yield Event(LOADED, path="".join(spellings))


def text_of(content: str | list[Json | str]) -> str:
    """A message's text, which agents save either whole or as a list of parts."""
    if isinstance(content, str):
        return content
    texts = []
    for part in content:
        texts.append(part if isinstance(part, str) else part.get("text", ""))
    return "\n".join(texts)
