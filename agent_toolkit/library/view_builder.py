"""Work out an agent's view from its folders and settings."""

import importlib.util
import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from agent_toolkit.catalog.locate import PERSONAL, Origin
from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.inventory import LISTED, NAME_ONLY, OFF, PROJECT, USER, Inventory
from agent_toolkit.hosts.registry import all_hosts
from agent_toolkit.library.agent_skills import AgentSkill, SkillReader
from agent_toolkit.library.parked import parked_file
from agent_toolkit.library.sources import load_sources
from agent_toolkit.library.view import View
from agent_toolkit.records import AGENT, SKILL, Entry
from agent_toolkit.system.files import changed_since, is_inside, stat_signature

_PLAIN_NAME = r"\w[\w.:-]{0,63}"  # Too little room for a stranger to write a sentence in.
_SAME_WORDING = 0.5  # The share of words in common from which two namesakes are one skill.


def build_view(
    host: Host | None,
    workdir: str,
    origin: Origin,
    files: dict[str, str],
    entries: list[Entry],
    surveyed_at: int,
    started: int,
) -> View:
    """`files` has each entry's real file. With no host, the view is that of any agent."""
    reader = SkillReader()
    inventory, skills = Inventory([]), []
    if host:
        inventory = reader.inventory(host, workdir)
        skills = reader.skills_in(host, inventory)
    if not importlib.util.find_spec("mcp"):
        inventory.reader = ""  # Without that extra, the server is wired but cannot start.
    own = OwnSkills(skills, origin.kind == PERSONAL)
    others = OtherSkills(origin, host, reader)
    prefers_names = bool(host and host.verb and not (host.asks_before_loading and inventory.reader))
    hidden, names, from_project = set(), {}, set()
    for entry in entries:
        file = files[entry.path]
        skill = own.behind(entry, file)
        if not skill:
            if own.makes_needless(entry) or not others.may_offer(entry, file):
                hidden.add(entry.path)
            continue
        has_name = skill.state in (LISTED, NAME_ONLY) and not skill.entry.manual
        if has_name and (prefers_names or entry.kind == AGENT or skill.item.scope == PROJECT):
            names[entry.path] = skill.name
        if skill.is_switched_off:
            hidden.add(entry.path)
        elif skill.item.scope == PROJECT and not others.may_offer(entry, file):
            from_project.add(entry.path)
            if not has_name or not re.fullmatch(_PLAIN_NAME, skill.name):
                hidden.add(entry.path)
    watched = {}
    for path in _paths_to_watch(inventory, origin):
        signature = stat_signature(path)
        if signature and changed_since(signature, started):
            signature = (0, 0, 0)  # It changed while we read, so look again next time.
        watched[path] = signature
    return View(
        project=origin.project,
        surveyed_at=surveyed_at,
        watched=watched,
        hidden=frozenset(hidden),
        names=names,
        from_project=frozenset(from_project),
        readable=tuple(inventory.readable),
        reader=inventory.reader,
    )


class OwnSkills:
    """What the calling agent has. With `are_indexed`, each has its own entry in the snapshot."""

    def __init__(self, skills: list[AgentSkill], are_indexed: bool) -> None:
        self._are_indexed = are_indexed
        self._by_file = {skill.item.real_file: skill for skill in skills}
        self._by_id: dict[str, list[AgentSkill]] = defaultdict(list)
        for skill in skills:
            self._by_id[skill.entry.id].append(skill)

    def behind(self, entry: Entry, file: str) -> AgentSkill | None:
        """The agent's skill that an entry stands for."""
        skill = self._by_file.get(file)
        if skill and not (entry.source and skill.item.state == OFF):
            return skill
        if not self._are_indexed:
            for skill in self._namesakes(entry):
                if _is_from_same_plugin(skill, entry):
                    return skill
        return None

    def makes_needless(self, entry: Entry) -> bool:
        """Whether the agent has a copy of it that is offered instead, or is switched off."""
        for skill in self._namesakes(entry):
            if skill.item.state == OFF and entry.source:
                continue  # To disable a plugin and add its repository is the way to park it.
            if not (skill.is_switched_off or skill.entry.manual or self._are_indexed):
                continue
            if _is_from_same_plugin(skill, entry) or _reads_alike(skill.entry, entry):
                return True
        return False

    def _namesakes(self, entry: Entry) -> list[AgentSkill]:
        skills = self._by_id.get(entry.id, [])
        return [skill for skill in skills if (skill.item.kind == AGENT) == (entry.kind == AGENT)]


class OtherSkills:
    """What may be offered though the calling agent lacks it.

    That is the library, and the skills in other agents' personal folders. Their plugins, agents
    and commands work only there.
    """

    def __init__(self, origin: Origin, host: Host | None, reader: SkillReader) -> None:
        self._host = host
        self._reader = reader
        self._is_one_catalog = origin.kind != PERSONAL
        folders = [origin.root] if origin.root else []
        with suppress(ToolkitError):  # The survey reports it.
            folders += [source.folder for source in load_sources()]
        self._library = tuple(os.path.join(folder, "") for folder in folders)

    def may_offer(self, entry: Entry, file: str) -> bool:
        if self._is_one_catalog or entry.source or file.startswith(self._library):
            return True
        return file in self._lent

    @cached_property
    def _lent(self) -> set[str]:
        lent, off = set(), set()
        for other in all_hosts():
            for skill in self._reader.skills_of(other):
                if skill.is_switched_off:
                    off.add(skill.item.real_file)
                elif not self._host or (skill.item.scope == USER and skill.item.kind == SKILL):
                    lent.add(skill.item.real_file)
        return lent - off


def _is_from_same_plugin(skill: AgentSkill, entry: Entry) -> bool:
    return bool(entry.plugin) and skill.item.plugin == entry.plugin


def _reads_alike(first: Entry, second: Entry) -> bool:
    words = set(first.description.lower().split())
    other_words = set(second.description.lower().split())
    return len(words & other_words) >= _SAME_WORDING * min(len(words), len(other_words))


def _paths_to_watch(inventory: Inventory, origin: Origin) -> list[str]:
    paths = [*inventory.settings_files, parked_file()]
    # A snapshot of all the user's skills watches their folders itself, and its project's.
    own_folders = {os.path.dirname(item.file) for item in inventory.items if item.kind == SKILL}
    for folder in inventory.folders:
        if folder in own_folders:
            continue
        is_in_project = any(is_inside(folder, project) for project in inventory.projects)
        if is_in_project or origin.kind != PERSONAL:
            paths.append(folder)
    return paths
