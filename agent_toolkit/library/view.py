"""What one agent, in one folder, may be offered of a snapshot, and how it loads each entry."""

import os
from typing import NamedTuple

from agent_toolkit.system.files import StatSignature, is_inside, stat_signature


class View(NamedTuple):
    """Plain values only, so that it can be kept between prompts. Entries go by their paths."""

    project: str  # The origin's.
    surveyed_at: int  # The snapshot's.
    watched: dict[str, StatSignature]
    hidden: frozenset[str]  # Switched off, another agent's, or a second copy.
    names: dict[str, str]  # For the entries that the agent had best load by name.
    from_project: frozenset[str]  # A stranger may have written these, so only names are shown.
    readable: tuple[str, ...]  # Folders that the agent reads with no question asked.
    reader: str  # The agent's name for our `read_skill`, if it may call that.

    def is_current(self) -> bool:
        return all(stat_signature(path) == known for path, known in self.watched.items())

    def needs_reader(self, file: str) -> bool:
        if not self.reader:
            return False
        return not any(is_inside(file, os.path.realpath(folder)) for folder in self.readable)
