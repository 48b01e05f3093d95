"""All that we know of one coding agent. Each agent's module overrides what is special to it."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from agent_toolkit.hosts.registry import FOLDER_VARIABLES, project_folders
from agent_toolkit.records import AGENT, Json
from agent_toolkit.system.user import home

if TYPE_CHECKING:
    from agent_toolkit.hosts.events import Event
    from agent_toolkit.hosts.inventory import Inventory, Item, Walks
    from agent_toolkit.hosts.wiring import Edit, Headless, Launch, Output


class Listing(NamedTuple):
    """How an agent lists skills for its model. Sizes are in characters."""

    budget: int | None = None
    reserved: int = 0  # What the skills that come with the agent take of the budget.
    shows_descriptions: bool = True
    longest_description: int = 1024
    drops: str = "descriptions"  # What goes when the budget is spent: these, or "skills".
    markup: int = 2  # What surrounds each skill's description, or its path.


class Host:
    name: str  # Its module's, and the one that users type.
    title: str
    program: str
    afterwards: str  # What is left for the user to do after `toolkit setup --write`.
    cannot_park = "Move the skill out of the agent's folder, and `toolkit add` its new place."

    # Folders and skills

    project_places: tuple[str, ...] = ()  # Where a project keeps skills, agents and commands.
    verb = "invoke"  # What its model does with a skill's name. Empty if it reads the file instead.
    asks_before_loading = False  # Whether loading by name needs the user's consent.

    def folder(self, *parts: str) -> str:
        moved = os.environ.get(FOLDER_VARIABLES[self.name])
        return os.path.join(home(moved or f".{self.name}"), *parts)

    def is_installed(self) -> bool:
        import shutil

        return os.path.isdir(self.folder()) or bool(shutil.which(self.program))

    def inventory(self, workdir: str | None = None, walks: "Walks | None" = None) -> "Inventory":
        """What the agent has when it works in `workdir`, a real path; or in no project."""
        from agent_toolkit.hosts.inventory import Inventory

        inventory = Inventory(project_folders(workdir), walks)
        self.fill(inventory)
        return inventory

    def fill(self, inventory: "Inventory") -> None:
        raise NotImplementedError

    def gains_skills_in(self, folder: str) -> bool:
        return any(os.path.isdir(os.path.join(folder, place)) for place in self.project_places)

    def project_with_skills(self, workdir: str) -> str:
        """The nearest folder of the project that gives it more skills; empty if none does."""
        return next(filter(self.gains_skills_in, project_folders(workdir)), "")

    def by_name(self, kind: str, name: str) -> str:
        """Tells its model to load something that it lists."""
        if kind == AGENT:
            return f"hand the task to the agent {name}"
        return f"{self.verb or 'use'} the skill {name}"

    def name_of(self, item: "Item", stated_name: str) -> str:
        """The name that the agent lists an item under, given the one in its frontmatter."""
        return stated_name or item.id

    def lists(self, item: "Item", frontmatter: Json) -> bool:
        """Whether the agent accepts a file with this frontmatter."""
        return bool(frontmatter.get("description"))

    def listing(self) -> Listing:
        return Listing()

    # The hook and MCP servers

    hook_event = "UserPromptSubmit"

    def reply(self, context: str) -> Json:
        output = {"hookEventName": self.hook_event, "additionalContext": context}
        return {"hookSpecificOutput": output}

    def is_client(self, client: str) -> bool:
        """Whether an MCP client's name, in lower case, is this agent's."""
        return self.name in client

    def servers(self, workdir: str) -> set[str]:
        """The names of the MCP servers that it has in `workdir`, less those switched off."""
        raise NotImplementedError

    # Settings

    def wiring(self, launch: "Launch") -> "list[Edit]":
        """The hook, the server and the narrowest permissions that loading a skill needs."""
        raise NotImplementedError

    def hook_command(self, launch: "Launch") -> list[str]:
        return [*launch.hook, "--agent", self.name]

    def has_plugin_hook(self) -> bool:
        """Whether our plugin already calls the hook, so that a second one would say all twice."""
        return False

    def hook_obstacle(self) -> str:
        """What in the user's settings keeps our hook from running, and the fix. Often nothing."""
        return ""

    def park(self, name: str, item: "Item", keep_name: bool = True) -> "Edit | None":
        """The switch that takes a skill out of the listing. With none, see `cannot_park`."""
        return None

    # Without a person

    runs_headless = False

    def headless(self, folder: str, instructions: str, output: "Output") -> "Headless":
        """How to run it in `folder`, with the system prompt that is in the file `instructions`."""
        raise NotImplementedError

    # Saved conversations

    transcript_pattern = ""  # A glob in the agent's folder.
    row_markers: tuple[bytes, ...] = ()  # Every row that tells of an event holds one of these.

    def transcripts(self) -> list[str]:
        import glob

        if not self.transcript_pattern:
            return []
        found = glob.glob(self.transcript_pattern, root_dir=self.folder(), recursive=True)
        return [self.folder(path) for path in sorted(found)]

    def transcript_of(self, event: Json) -> str:
        """The file of the conversation that a hook was called for."""
        return str(event.get("transcript_path") or "")

    def events(self, lines: Iterable[bytes]) -> "Iterator[Event]":
        """The events in a transcript's lines. The formats are private, so odd rows are skipped."""
        import json

        seen = set()
        for line in lines:
            if not self.may_matter(line):
                continue
            try:
                row = json.loads(line)
                events = list(self.events_in(row))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                continue
            for event in events:
                if not all(isinstance(field, str) for field in event):
                    continue
                if isinstance(row.get("id"), str):  # A row with an id may be saved again.
                    if (row["id"], event) in seen:
                        continue
                    seen.add((row["id"], event))
                time, row_id = row.get("timestamp") or "", row.get("uuid") or ""
                yield event._replace(time=str(time), row=str(row_id))

    def may_matter(self, line: bytes) -> bool:
        """A quick test, so that most rows are never parsed."""
        return any(marker in line for marker in self.row_markers)

    def events_in(self, row: Json) -> "Iterable[Event]":
        return ()
