"""How skills were really used, by the conversations that the agents saved. Nothing is stored."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import BinaryIO, NamedTuple

from agent_toolkit.hosts import events
from agent_toolkit.hosts.events import Event
from agent_toolkit.hosts.host import Host
from agent_toolkit.records import Entry
from agent_toolkit.system.progress import Progress

_MEGABYTE = 1024 * 1024
_LONGEST_ROW = 8 * _MEGABYTE  # A longer one holds an image or a file, and would fill the memory.
_OFTEN_IGNORED = 3
_LATEST = 2.0**32  # Seconds. Not every system can show a date outside 1970 to 2106.


@dataclass
class SkillUse:
    suggested: int = 0
    followed: int = 0  # Loaded after a suggestion in the same conversation.
    alone: int = 0  # Loaded by the agent with no suggestion.
    typed: int = 0
    last_used: float = 0

    @property
    def uses(self) -> int:
        return self.followed + self.alone + self.typed

    @property
    def is_ignored(self) -> bool:
        return self.suggested >= _OFTEN_IGNORED and not self.uses


@dataclass
class History:
    """One agent's conversations."""

    conversations: int = 0
    prompts: int = 0
    first: float = float("inf")
    last: float = 0


@dataclass
class Usage:
    skills: dict[str, SkillUse] = field(default_factory=lambda: defaultdict(SkillUse))
    histories: dict[str, History] = field(default_factory=lambda: defaultdict(History))
    unreadable: list[str] = field(default_factory=list)


class _Transcript(NamedTuple):
    host: Host
    path: str
    size: int
    modified: float


def ids_by_name(entries: Iterable[Entry]) -> dict[str, str]:
    """Agents call one skill by its folder or by its stated name. We count it under its id."""
    names: dict[str, str] = {}
    for entry in entries:
        names.setdefault(entry.name, entry.id)
        names[entry.id] = entry.id
    return names


def read_usage(
    hosts: list[Host], ids: Mapping[str, str], progress: Progress, since: float = 0
) -> Usage:
    """`ids` is from `ids_by_name`. Files that have not changed `since` are left unread."""
    transcripts = [each for each in _transcripts(hosts) if each.modified >= since]
    megabytes = sum(each.size for each in transcripts) // _MEGABYTE
    bar = _Bar(iter(progress(range(megabytes), megabytes, "Reading conversations")))
    tally = _Tally(ids)
    for transcript in transcripts:
        try:
            with open(transcript.path, "rb") as file:
                tally.add(transcript, transcript.host.events(_rows(file, bar)))
        except OSError:
            tally.usage.unreadable.append(transcript.path)
    bar.finish()
    return tally.result()


def _transcripts(hosts: list[Host]) -> Iterator[_Transcript]:
    for host in hosts:
        for path in host.transcripts():
            if os.path.isfile(path):
                status = os.stat(path)
                yield _Transcript(host, path, status.st_size, status.st_mtime)


class _Bar:
    """Moves a progress bar one step for each megabyte."""

    def __init__(self, steps: Iterator[int]) -> None:
        self._steps = steps
        self._pending = 0

    def advance(self, size: int) -> None:
        self._pending += size
        while self._pending >= _MEGABYTE:
            self._pending -= _MEGABYTE
            next(self._steps, None)

    def finish(self) -> None:
        for _ in self._steps:
            pass


def _rows(file: BinaryIO, bar: _Bar) -> Iterator[bytes]:
    is_rest_of_long_row = False
    while piece := file.readline(_LONGEST_ROW):
        bar.advance(len(piece))
        is_cut = len(piece) == _LONGEST_ROW and not piece.endswith(b"\n")
        if not is_cut and not is_rest_of_long_row:
            yield piece
        is_rest_of_long_row = is_cut


class _Tally:
    def __init__(self, ids: Mapping[str, str]) -> None:
        self.usage = Usage()
        self._ids = ids
        # An agent's own commands and subagents look like skills, so a name needs some proof.
        self._real = set(ids.values())
        self._counted: set[int] = set()  # Hashes, which take less memory than the events.

    def add(self, transcript: _Transcript, conversation: Iterable[Event]) -> None:
        history = self.usage.histories[transcript.host.name]
        suggested: set[str] = set()
        loaded_this_turn: set[str] = set()
        has_listing = has_user = False
        for event in conversation:
            if event.kind in (events.PROMPT, events.TYPED):
                has_user = True
                moment = _moment(event, transcript)
                history.first = min(history.first, moment)
                history.last = max(history.last, moment)
            if event.kind == events.PROMPT:
                history.prompts += self._count(event)
                loaded_this_turn.clear()
                continue
            skill = self._id_of(event)
            if not skill:
                continue
            if event.kind == events.LISTING:
                has_listing = True
                self._real.add(skill)
            elif event.kind == events.SUGGESTED:
                self._real.add(skill)
                self.usage.skills[skill].suggested += self._count(event)
                suggested.add(skill)
            elif event.kind == events.TYPED:
                self._used(skill, event, transcript).typed += self._count(event)
                loaded_this_turn.add(skill)
            elif event.kind == events.LOADED and skill not in loaded_this_turn:
                if not has_listing:
                    self._real.add(skill)
                use = self._used(skill, event, transcript)
                if skill in suggested:
                    use.followed += self._count(event)
                else:
                    use.alone += self._count(event)
                suggested.discard(skill)
                loaded_this_turn.add(skill)
        if has_user:  # A subagent's transcript has none.
            history.conversations += 1

    def result(self) -> Usage:
        for skill in self.usage.skills.keys() - self._real:
            del self.usage.skills[skill]
        return self.usage

    def _count(self, event: Event) -> int:
        """One, or none for the copy of an event in a forked conversation."""
        if event.row:
            if hash(event) in self._counted:
                return 0
            self._counted.add(hash(event))
        return 1

    def _used(self, skill: str, event: Event, transcript: _Transcript) -> SkillUse:
        use = self.usage.skills[skill]
        use.last_used = max(use.last_used, _moment(event, transcript))
        if event.path:
            self._real.add(skill)
        return use

    def _id_of(self, event: Event) -> str:
        if event.path:
            parts = re.split(r"[/\\]", event.path)
            if parts[-1].lower() == "skill.md":
                parts.pop()
            name = parts[-1].removesuffix(".md") if parts else ""
            if "*" in name or "$" in name or name in (".", ".."):
                return ""  # A shell's pattern names no one skill.
            return name
        if event.name in self._ids:
            return self._ids[event.name]
        name = event.name.rpartition(":")[2]
        return self._ids.get(name, name)


def _moment(event: Event, transcript: _Transcript) -> float:
    try:
        moment = datetime.fromisoformat(event.time).timestamp()
    except (ValueError, OverflowError, OSError):
        return transcript.modified
    return min(max(moment, 1), _LATEST)
