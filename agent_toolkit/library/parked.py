"""The record of the skills that `toolkit park` took out of the agents' listings.

The agent's settings say only that a skill is switched off. This record tells ours, which stay
routable, from those that the user switched off. It is keyed by each agent's settings folder, so
that two profiles of one agent are kept apart.
"""

import os

from agent_toolkit.system.jsonc import peek, table
from agent_toolkit.system.user import data_folder


def parked_file() -> str:
    return os.path.join(data_folder(), "parked.json")


def parked_skills(agent_folder: str) -> dict[str, str]:
    """Each parked skill's file, by the name that the agent knows it by."""
    return table(peek(parked_file()), os.path.realpath(agent_folder))


def parked_names(agent_folder: str) -> frozenset[str]:
    return frozenset(parked_skills(agent_folder))
