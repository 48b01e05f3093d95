"""An agent whose skills are Python functions."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from agent_toolkit.api.calls import awaited, logger, not_awaited, skill_name
from agent_toolkit.deciding.model import Model
from agent_toolkit.deciding.options import as_model
from agent_toolkit.deciding.strategy import Choice, choose
from agent_toolkit.errors import ToolkitError
from agent_toolkit.system.user import load_user_settings

if TYPE_CHECKING:
    from agent_toolkit.api.input_types import InputType

Function = TypeVar("Function", bound=Callable[..., Any])

_INSTEAD = "agent.acall(…)` or `await agent.aselect(…)"


class _Skill(NamedTuple):
    description: str
    function: Callable[..., Any]
    input_type: "InputType"


class Agent:
    """Calling it selects one of its skills for the input, and runs that skill."""

    def __init__(
        self,
        name: str,
        *,
        predicate: Callable[[Any], str | Awaitable[str | None] | None] | None = None,
        model: str | Model | None = None,
        on_skill_chosen: Callable[[Choice], object] | None = None,
    ) -> None:
        if isinstance(model, str):
            model = as_model(model, load_user_settings())
        self.name = name
        self._model = model
        self._predicate = predicate or (lambda value: None)
        self._on_skill_chosen = on_skill_chosen or (lambda choice: None)
        self._skills: dict[str, _Skill] = {}

    def skill(self, name: str, description: str) -> Callable[[Function], Function]:
        """Declare a function as a skill. Its first parameter's annotation is the input type."""
        from agent_toolkit.api.input_types import InputType  # A Catalog needs no typeguard.

        def declare(function: Function) -> Function:
            if name in self._skills:
                raise ToolkitError(f"{self.name} already has a skill named {name}")
            skill = _Skill(description, function, InputType(name, function))
            self._skills = self._skills | {name: skill}  # A call under way keeps the old table.
            return function

        return declare

    def select(self, value: object) -> Choice:
        """Choose the skill for an input, without running it."""
        fitting = self._fitting(value)
        predicted = not_awaited(self._predicate(value), "the predicate", _INSTEAD)
        choice = self._choose(value, fitting, predicted)
        not_awaited(self._on_skill_chosen(choice), "on_skill_chosen", _INSTEAD)
        return choice

    async def aselect(self, value: object) -> Choice:
        """Like `select`. It awaits coroutines, and the loop runs on while a model is asked."""
        import asyncio  # Slow to import, and already there in a program that awaits.

        fitting = self._fitting(value)
        predicted = await awaited(self._predicate(value))
        if self._model:
            choice = await asyncio.to_thread(self._choose, value, fitting, predicted)
        else:
            choice = self._choose(value, fitting, predicted)
        await awaited(self._on_skill_chosen(choice))
        return choice

    def __call__(self, value: object, /, *args: Any, **kwargs: Any) -> Any:
        """Further arguments go to the skill, and have no part in choosing it."""
        name = self.select(value)
        result = self._skills[name].function(value, *args, **kwargs)
        return not_awaited(result, f"the skill {name}", "agent.acall(…)")

    async def acall(self, value: object, /, *args: Any, **kwargs: Any) -> Any:
        """Like a call, for a skill that may be a coroutine."""
        name = await self.aselect(value)
        return await awaited(self._skills[name].function(value, *args, **kwargs))

    def _fitting(self, value: object) -> dict[str, str]:
        """The descriptions of the skills that take this input, by name."""
        fitting = {}
        for name, skill in self._skills.items():
            if skill.input_type.fits(value):
                fitting[name] = skill.description
        if not fitting:
            raise ToolkitError(f"no skill of {self.name} takes this {type(value).__name__}")
        return fitting

    def _choose(self, value: object, fitting: dict[str, str], answer: object) -> Choice:
        predicted = skill_name(answer)
        if predicted is not None and predicted not in fitting:
            fault = "is not declared"
            if predicted in self._skills:
                fault = "does not take this input"
            raise ToolkitError(
                f"the predicate of {self.name} named {predicted!r}, which {fault}; "
                f"for this {type(value).__name__} the skills are {', '.join(fitting)}"
            )
        first = next(iter(fitting)), "it is the first skill that takes this input"
        outcome = choose(value, predicted, self._model, lambda: fitting, first, may_decline=False)
        if outcome.model_error:
            logger.warning(outcome.reason)
        return Choice(str(outcome.name), str(outcome.strategy), outcome.reason)
