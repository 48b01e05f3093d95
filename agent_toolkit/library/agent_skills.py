"""The skills, agents and commands that one agent has, each under the name that it knows."""

import os
from fnmatch import fnmatchcase
from typing import NamedTuple

from agent_toolkit.catalog.header import ParsedFile, parse
from agent_toolkit.catalog.layout import Place
from agent_toolkit.catalog.normalize import normalize
from agent_toolkit.catalog.trees import read_limited
from agent_toolkit.errors import UnreadableError
from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.inventory import LISTED, NAME_ONLY, OFF, UNLISTED, Inventory, Item
from agent_toolkit.library.parked import parked_names
from agent_toolkit.records import AGENT, Entry
from agent_toolkit.system.files import decode_prose


class AgentSkill(NamedTuple):
    name: str  # As the agent lists it, with its plugin's prefix.
    state: str  # LISTED, NAME_ONLY, UNLISTED or OFF. A skill that we parked shows its switch.
    item: Item
    entry: Entry  # Its `manual` says that only a person may invoke it.
    is_parked: bool = False  # The switch is ours, so the router may still offer it.

    @property
    def is_switched_off(self) -> bool:
        return self.state == OFF and not self.is_parked


def skills_of(host: Host, inventory: Inventory) -> list[AgentSkill]:
    """One for each file that can be read, however often it is linked."""
    skills = []
    parked = parked_names(host.folder())
    files: set[str] = set()
    taken: set[tuple[bool, str]] = set()
    for item in inventory.items:
        file = os.path.realpath(item.file)
        if file in files or not (document := _read(file)):
            continue
        files.add(file)
        entry = normalize(Place(item.kind, item.file, item.id), document, "")
        name = host.name_of(item, entry.name if document.fields.get("name") else "")
        state = _switch_for(inventory.switches, name, file)
        key = (item.kind == AGENT, name)  # Skills and commands share their names.
        if OFF in (state, item.state):
            state = OFF
        elif item.state == UNLISTED or key in taken or not host.lists(item, document.fields):
            state = UNLISTED
        else:
            taken.add(key)
        is_forbidden = item.state == OFF or not inventory.forbidden.isdisjoint([name, file])
        is_parked = name in parked and state in (OFF, NAME_ONLY) and not is_forbidden
        skills.append(AgentSkill(name, state, item, entry, is_parked))
    return skills


def _read(file: str) -> ParsedFile | None:
    try:
        text, _ = decode_prose(read_limited(file))
        return parse(text)
    except UnreadableError:
        return None


def _switch_for(switches: dict[str, str], name: str, file: str) -> str:
    if state := switches.get(file) or switches.get(name):
        return state
    for pattern in reversed(switches):
        if "*" in pattern and fnmatchcase(name, pattern):
            return switches[pattern]
    return LISTED
