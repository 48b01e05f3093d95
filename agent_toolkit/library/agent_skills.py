"""The skills, agents and commands that one agent has, each under the name that it knows."""

import os
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from agent_toolkit import __version__
from agent_toolkit.errors import UnreadableError
from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.inventory import LISTED, NAME_ONLY, OFF, UNLISTED, Inventory, Item, Walks
from agent_toolkit.library.parked import parked_names
from agent_toolkit.records import AGENT, COMMAND, SKILL, Entry, Json
from agent_toolkit.system.files import (
    StatSignature,
    changed_since,
    decode_prose,
    settled_time,
    stat_signature,
)
from agent_toolkit.system.state import read_state, write_state

_STATE_KEY = ("headers", __version__)
_SAVED_EVERY = 2000  # Files. A hook that runs out of time leaves its work to the next one.
_LONGEST_VALUE = 64


class AgentSkill(NamedTuple):
    name: str  # As the agent lists it, with its plugin's prefix.
    state: str  # LISTED, NAME_ONLY, UNLISTED or OFF. A skill that we parked shows its switch.
    item: Item
    entry: Entry  # Only its names, its description, and `manual`: only a person may invoke it.
    is_parked: bool = False  # The switch is ours, so the router may still offer it.

    @property
    def is_switched_off(self) -> bool:
        return self.state == OFF and not self.is_parked


class _Header(NamedTuple):
    """What agents go by in a file."""

    name: str  # Empty if it states none.
    description: str
    manual: bool
    fields: Json  # Those that have a value. True stands for a long one.


class SkillReader:
    """Reads the skills of any number of agents, at one moment.

    Agents share folders, and the hook needs their skills anew in every project. So each folder is
    walked once, and each file's header is kept in the cache until the file changes.
    """

    def __init__(self) -> None:
        self._started = settled_time()
        self._walks: Walks = {}
        self._headers: dict[str, _Header | None] = {}
        self._stored: dict[str, Any] = read_state(_STATE_KEY) or {}
        self._unsaved = 0

    def inventory(self, host: Host, workdir: str | None = None) -> Inventory:
        return host.inventory(workdir, self._walks)

    def skills_of(self, host: Host, workdir: str | None = None) -> list[AgentSkill]:
        return self.skills_in(host, self.inventory(host, workdir))

    def skills_in(self, host: Host, inventory: Inventory) -> list[AgentSkill]:
        """One for each file that can be read, however often it is linked."""
        skills = []
        parked = parked_names(host.folder())
        patterns = [pattern for pattern in reversed(inventory.switches) if "*" in pattern]
        files: set[str] = set()
        taken: set[tuple[bool, str]] = set()
        for item in inventory.items:
            file = item.real_file
            if file in files or not (header := self._header(file)):
                continue
            files.add(file)
            entry = _entry_of(item, header)
            name = host.name_of(item, entry.name if header.name else "")
            state = _switch_for(inventory.switches, patterns, name, file)
            key = (item.kind == AGENT, name)  # Skills and commands share their names.
            if OFF in (state, item.state):
                state = OFF
            elif item.state == UNLISTED or key in taken or not host.lists(item, header.fields):
                state = UNLISTED
            else:
                taken.add(key)
            is_forbidden = item.state == OFF or not inventory.forbidden.isdisjoint([name, file])
            is_parked = name in parked and state in (OFF, NAME_ONLY) and not is_forbidden
            skills.append(AgentSkill(name, state, item, entry, is_parked))
        if self._unsaved:
            self._save()
        return skills

    def _header(self, file: str) -> _Header | None:
        if file not in self._headers:
            signature = stat_signature(file)
            stored_signature, fields = self._stored.get(file, (None, None))
            if fields and signature == stored_signature:
                self._headers[file] = _Header(*fields)
            else:
                self._headers[file] = _read(file)
                self._keep(file, signature)
        return self._headers[file]

    def _keep(self, file: str, signature: StatSignature) -> None:
        header = self._headers[file]
        if header and not changed_since(signature, self._started):
            self._stored[file] = signature, tuple(header)
            self._unsaved += 1
            if self._unsaved == _SAVED_EVERY:
                self._save()

    def _save(self) -> None:
        for file in self._stored.keys() - self._headers.keys():
            if not os.path.exists(file):
                del self._stored[file]
        write_state(_STATE_KEY, self._stored)
        self._unsaved = 0


def _read(file: str) -> _Header | None:
    # YAML is slow to import, and is not needed while no file changes.
    from agent_toolkit.catalog.header import parse
    from agent_toolkit.catalog.layout import Place
    from agent_toolkit.catalog.normalize import normalize
    from agent_toolkit.catalog.trees import read_limited

    try:
        text, _ = decode_prose(read_limited(file))
        document = parse(text)
    except UnreadableError:
        return None
    entry = normalize(Place(SKILL, file, ""), document, "")
    fields: Json = {}
    for key, value in document.fields.items():
        if isinstance(value, str) and 0 < len(value) <= _LONGEST_VALUE:
            fields[key] = value
        elif value:
            fields[key] = True
    name = entry.name if "name" in fields else ""
    return _Header(name, entry.description, entry.manual, fields)


def _entry_of(item: Item, header: _Header) -> Entry:
    entry_id = item.id or header.name or SKILL
    name = header.name or entry_id
    if item.kind == COMMAND:
        name = entry_id
    return Entry(item.kind, entry_id, item.file, name, header.description, manual=header.manual)


def _switch_for(switches: dict[str, str], patterns: list[str], name: str, file: str) -> str:
    if state := switches.get(file) or switches.get(name):
        return state
    for pattern in patterns:
        if fnmatchcase(name, pattern):
            return switches[pattern]
    return LISTED
