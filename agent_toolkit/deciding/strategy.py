"""The three strategies in strict order, for catalogs and for skills declared in code."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from agent_toolkit.errors import ModelError

if TYPE_CHECKING:
    from agent_toolkit.deciding.model import Model

PREDICATE, LLM, FIRST_MATCH = "predicate", "llm", "first-match"


class Choice(str):
    """The chosen skill's name. It also tells by which strategy, and why."""

    strategy: str
    reason: str

    def __new__(cls, name: str, strategy: str = FIRST_MATCH, reason: str = "") -> "Choice":
        choice = super().__new__(cls, name)
        choice.strategy, choice.reason = strategy, reason
        return choice


class Outcome(NamedTuple):
    name: str | None
    strategy: str | None
    reason: str
    model_error: str | None = None


def choose(
    task: object,
    predicted: str | None,
    model: "Model | None",
    candidates: Callable[[], Mapping[str, str]],
    first: tuple[str | None, str],
    may_decline: bool = True,
) -> Outcome:
    """`predicted` is the predicate's answer, and None if it declined or there is none.

    `candidates` gives descriptions by name, and `first` is the first match with its reason.
    """
    if predicted is not None:
        return Outcome(predicted, PREDICATE, "the predicate named it")
    name, reason = first
    failure = None
    if model and len(offered := candidates()) > 1:
        try:
            name, reason = model.pick(str(task), offered, may_decline)
        except ModelError as error:
            failure = f"the model {model.name} failed: {error}"
            reason = f"{failure}; {reason}"
        else:
            if name is not None:
                return Outcome(name, LLM, reason)
    if name is None:
        return Outcome(None, None, reason, failure)
    return Outcome(name, FIRST_MATCH, reason, failure)


def contains_any(text: object, *words: str | list[str] | tuple[str, ...]) -> bool:
    """Whether the text holds any of the words, in any case and inside longer words too."""
    folded = str(text).casefold()
    for group in words:
        if isinstance(group, str):
            group = [group]
        if any(word.casefold() in folded for word in group):
            return True
    return False
