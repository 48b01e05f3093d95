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
from agent_toolkit.hosts.inventory import LISTED, OFF, UNLISTED, Inventory, Item
from agent_toolkit.records import AGENT, Entry
from agent_toolkit.system.files import decode


class AgentSkill(NamedTuple):
    name: str  # As the agent lists it, with its plugin's prefix.
    state: str  # LISTED, NAME_ONLY, UNLISTED or OFF. A skill that we parked shows its switch.
    item: Item
    entry: Entry  # Its `manual` says that only a person may invoke it.


def skills_of(host: Host, inventory: Inventory) -> list[AgentSkill]:
    """One for each file that can be read, however often it is linked."""
    skills = []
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
        skills.append(AgentSkill(name, state, item, entry))
    return skills


def _read(file: str) -> ParsedFile | None:
    try:
        return parse(decode(read_limited(file)))
    except UnreadableError:
        return None


def _switch_for(switches: dict[str, str], name: str, file: str) -> str:
    if state := switches.get(file) or switches.get(name):
        return state
    for pattern in reversed(switches):
        if "*" in pattern and fnmatchcase(name, pattern):
            return switches[pattern]
    return LISTED
