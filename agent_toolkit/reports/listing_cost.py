"""What an agent's listing of skills takes of its model's context, as an estimate."""

from collections.abc import Iterable
from typing import NamedTuple

from agent_toolkit.hosts.host import Listing
from agent_toolkit.hosts.inventory import BUNDLED, LISTED, NAME_ONLY
from agent_toolkit.library.agent_skills import AgentSkill
from agent_toolkit.records import AGENT

_CHARACTERS_PER_TOKEN = 4
_PUNCTUATION = 3  # Around a name: "- " and the end of the line.


class Cost(NamedTuple):
    skills: int
    characters: int
    dropped: int  # Descriptions or whole skills, as `Listing.drops` says.

    @property
    def tokens(self) -> int:
        return self.characters // _CHARACTERS_PER_TOKEN


def listed(skills: Iterable[AgentSkill]) -> list[AgentSkill]:
    """The user's skills and commands that the model is told of."""
    found = []
    for skill in skills:
        is_the_users = skill.item.kind != AGENT and skill.item.scope != BUNDLED
        if is_the_users and skill.state in (LISTED, NAME_ONLY) and not skill.entry.manual:
            found.append(skill)
    return found


def cost_of(skills: list[AgentSkill], listing: Listing) -> Cost:
    """`skills` is from `listed`."""
    spent = 0
    droppable = []
    for skill in skills:
        name = len(skill.name) + _PUNCTUATION
        detail = _detail(skill, listing)
        if listing.drops == "skills":
            droppable.append(name + detail)
        else:
            spent += name
            droppable.append(detail)
    dropped = 0
    for size in filter(None, droppable):
        if listing.budget is not None and spent + size > listing.budget - listing.reserved:
            dropped += 1
        else:
            spent += size
    return Cost(len(skills), spent, dropped)


def _detail(skill: AgentSkill, listing: Listing) -> int:
    if skill.state == NAME_ONLY:
        return 0
    if not listing.shows_descriptions:
        return listing.markup + len(skill.item.id)  # Its path, from a short name for the folder.
    return listing.markup + min(len(skill.entry.description), listing.longest_description)
