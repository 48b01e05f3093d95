"""What a conversation has already been told. Only ids are kept, never prompts."""

import os
from collections.abc import Iterator
from typing import BinaryIO

from agent_toolkit.hosts import events
from agent_toolkit.hosts.host import Host
from agent_toolkit.system.state import read_state, write_state

_MOST_BYTES_READ = 32 * 1024 * 1024  # What lies further back has long been compacted away.


class Conversation:
    """With no `session_id` there is nothing to remember it by, and it starts afresh each time."""

    def __init__(self, host: Host, session_id: str) -> None:
        self._host = host
        self._key = ("conversation", host.name, session_id) if session_id else None
        stored = read_state(self._key) if self._key else None
        self._known: set[str]  # Suggested by us, or loaded by the agent or the user.
        self._mentioned: set[str]  # Named as a runner-up. Such a skill may still be suggested.
        self._offset: int  # How far the transcript has been read.
        self._known, self._mentioned, self._offset = stored or (set(), set(), 0)

    def knows(self, *names: str) -> bool:
        return any(_id_in(name) in self._known for name in names)

    def has_heard_of(self, *names: str) -> bool:
        return self.knows(*names) or any(_id_in(name) in self._mentioned for name in names)

    def add_suggestion(self, name: str) -> None:
        self._known.add(_id_in(name))

    def add_mention(self, name: str) -> None:
        self._mentioned.add(_id_in(name))

    def save(self) -> None:
        if self._key:
            write_state(self._key, (self._known, self._mentioned, self._offset))

    def catch_up(self, transcript: str) -> None:
        """Read what the agent has added to its transcript since we last looked."""
        if not os.path.isfile(transcript) or not os.access(transcript, os.R_OK):
            return
        size = os.path.getsize(transcript)
        if size < self._offset:  # It was written anew.
            self._offset = 0
        self._offset = max(self._offset, size - _MOST_BYTES_READ)
        with open(transcript, "rb") as file:
            for event in self._host.events(self._new_lines(file)):
                if event.kind == events.COMPACTED:
                    self._known.clear()
                    self._mentioned.clear()
                elif event.kind not in (events.PROMPT, events.LISTING):
                    self._known.add(_id_in(event.name) or _id_at(event.path))

    def _new_lines(self, file: BinaryIO) -> Iterator[bytes]:
        file.seek(self._offset)
        for line in file:
            if line.endswith(b"\n"):  # Else the agent may still be writing it.
                self._offset += len(line)
            yield line


def _id_in(name: str) -> str:
    return name.rpartition(":")[2]


def _id_at(path: str) -> str:
    *folders, name = path.replace("\\", "/").split("/")
    if name.lower() == "skill.md" and folders:
        return folders[-1]
    return name.removesuffix(".md")
