"""What a caller can ask of a route, and the checks on it."""

from typing import TYPE_CHECKING, Any, NamedTuple

from agent_toolkit.cache.lookup import suggestion
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import INSTALLED, LIBRARY
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.system.user import UserSettings
from agent_toolkit.text.words import slug

if TYPE_CHECKING:
    from agent_toolkit.deciding.model import Model

MAX_TASK_BYTES = 1024 * 1024
FULL, TRIGGERS = "full", "triggers"


class Options(NamedTuple):
    top: int = 5
    scorer: str = FULL
    tier: str | None = None
    category: str | None = None
    explain: bool = False
    nearest: bool = False
    embedding_model: str | None = None  # Set for --semantic.
    model: Any = None  # A `Model`. Naming the type here would cost every route an import.
    for_agent: bool = False  # Skills that only a person may invoke are never offered.
    host: str | None = None  # The agent whose MCP servers count; any agent's if None.
    why: str | None = None  # An entry whose standing is wanted.
    unasked: bool = False  # The hook speaks unasked, and so needs more evidence.
    floor: float | None = None  # For `unasked`: the least confidence, in place of the default.
    muted: tuple[str, ...] = ()  # Patterns for ids and namespaces that may not be offered.
    hidden: frozenset[str] = frozenset()  # Paths that may not be offered.


def configure(
    options: Options,
    user: UserSettings,
    semantic: bool = False,
    model: "str | Model | None" = None,
    model_url: str | None = None,
) -> Options:
    """Add the models that were asked for, or that the user's settings name."""
    if semantic:
        options = options._replace(embedding_model=user.embedding_model)
    if model_url and not (model or user.model):
        raise ToolkitError("--model-url needs a model's name too; add --model NAME")
    return options._replace(model=as_model(model or user.model, user, model_url))


def as_model(
    model: "str | Model | None", user: UserSettings, url: str | None = None
) -> "Model | None":
    if not isinstance(model, str) or not model:
        return model or None
    from agent_toolkit.deciding.model import Model

    return Model(model, url or user.model_url, user.model_timeout)


def checked_task(task: str) -> str:
    data = task.encode(errors="replace")  # Also mends what a shell passed in another encoding.
    if len(data) > MAX_TASK_BYTES:
        raise ToolkitError("the task is over the limit of 1 MiB; pass only the part that matters")
    return data.decode()


def check_options(options: Options, snapshot: Snapshot) -> None:
    if options.scorer not in (FULL, TRIGGERS):
        raise ToolkitError(f"no scorer is named {options.scorer}; use full or triggers")
    if options.embedding_model and options.scorer == TRIGGERS:
        raise ToolkitError("--semantic adds to the scorer `full`; leave out --scorer triggers")
    if options.top < 1:
        raise ToolkitError("--top must be at least 1")
    check_scope(Scope(options.tier, options.category), snapshot)


def check_scope(scope: Scope, snapshot: Snapshot) -> None:
    if scope.tier not in (None, INSTALLED, LIBRARY):
        raise ToolkitError(f"no tier is named {scope.tier}; use installed or library")
    categories = list(snapshot.manifest.categories)
    if scope.category and slug(scope.category) not in map(slug, categories):
        hint = suggestion(scope.category, categories)
        raise ToolkitError(f"no category is named {scope.category}; {hint}")
