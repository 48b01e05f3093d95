"""The records that every layer shares."""

from typing import Any, NamedTuple

Json = dict[str, Any]

SKILL, AGENT, WORKFLOW, COMMAND = KINDS = "skill", "agent", "workflow", "command"
INSTALLED, LIBRARY = "installed", "library"
ERROR, WARNING = "error", "warning"
NO_CATEGORY = "standalone"


class Entry(NamedTuple):
    """A skill, agent or workflow. Its key is its path: ids repeat."""

    kind: str
    id: str
    path: str
    name: str = ""
    description: str = ""
    tier: str | None = None
    namespace: str | None = None
    category: str | None = None
    tags: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    digest: str = ""
    manual: bool = False  # `disable-model-invocation`: never offered to a model.
    servers: tuple[str, ...] = ()
    server_note: str = ""
    model: str | None = None
    skills: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    phases: tuple[Json, ...] = ()
    plugin: str = ""
    source: str = ""  # The name of the added source that it came from.

    @property
    def tie_order(self) -> tuple[bool, str]:
        return self.tier != INSTALLED, self.path


class Examples(NamedTuple):
    """Tasks that should go to an entry, and words that its description lacks."""

    tasks: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


class Lesson(NamedTuple):
    """What the user taught: a task, and the path of its entry, or "" if nothing fits it."""

    task: str
    path: str


class Problem(NamedTuple):
    """Something wrong with a file. While reading, an error means that the file was left out."""

    path: str
    line: int
    severity: str
    rule: str
    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.severity}: {self.cause}; {self.fix}"
