"""An agent whose skills are Python functions."""

import inspect
import logging
import types
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, TypeVar

from agent_toolkit.deciding.model import Model
from agent_toolkit.deciding.options import as_model
from agent_toolkit.deciding.strategy import Choice, choose
from agent_toolkit.errors import ToolkitError
from agent_toolkit.system.user import load_user_settings

Function = TypeVar("Function", bound=Callable[..., Any])
Fits = Callable[[Any], bool]


class _Skill(NamedTuple):
    description: str
    function: Callable[[Any], Any]
    fits: Fits


class Agent:
    """Calling it selects one of its skills for the input, and runs that skill."""

    def __init__(
        self,
        name: str,
        *,
        predicate: Callable[[Any], str | None] | None = None,
        model: str | Model | None = None,
        on_skill_chosen: Callable[[Choice], object] | None = None,
    ) -> None:
        self.name = name
        self._predicate = predicate
        self._model = as_model(model, load_user_settings()) if isinstance(model, str) else model
        self._on_skill_chosen = on_skill_chosen
        self._skills: dict[str, _Skill] = {}

    def skill(self, name: str, description: str) -> Callable[[Function], Function]:
        """Declare a function as a skill. Its first parameter's annotation is the input type."""

        def declare(function: Function) -> Function:
            if name in self._skills:
                raise ToolkitError(f"{self.name} already has a skill named {name}")
            skill = _Skill(description, function, _fits(_input_type(name, function)))
            self._skills = self._skills | {name: skill}  # A call under way keeps the old table.
            return function

        return declare

    def select(self, value: object) -> Choice:
        """Choose the skill for an input, without running it."""
        fitting = {
            name: each.description for name, each in self._skills.items() if each.fits(value)
        }
        if not fitting:
            raise ToolkitError(f"no skill of {self.name} takes a {type(value).__name__}")
        predicted = self._predicate(value) if self._predicate else None
        if predicted is not None and predicted not in fitting:
            fault = "does not take this input" if predicted in self._skills else "is not declared"
            raise ToolkitError(
                f"the predicate of {self.name} named {predicted!r}, which {fault}; "
                f"for a {type(value).__name__} the skills are {', '.join(fitting)}"
            )
        first = next(iter(fitting)), "it is the first skill that takes this input"
        outcome = choose(value, predicted, self._model, lambda: fitting, first, may_decline=False)
        if outcome.model_error:
            logging.getLogger("agent_toolkit").warning(outcome.reason)
        choice = Choice(str(outcome.name), str(outcome.strategy), outcome.reason)
        if self._on_skill_chosen:
            self._on_skill_chosen(choice)
        return choice

    def __call__(self, value: object) -> Any:
        return self._skills[self.select(value)].function(value)


def _input_type(name: str, function: Callable[..., Any]) -> Any:
    try:
        signature = inspect.signature(function, eval_str=True)
        signature.bind(None)
    except (TypeError, ValueError):
        raise ToolkitError(f"the skill {name} must be callable with one argument") from None
    except NameError as error:
        raise ToolkitError(f"the annotations of the skill {name} cannot be read: {error}") from None
    return next(iter(signature.parameters.values())).annotation


def _fits(annotation: Any) -> Fits:
    """Worked out once, so that a choice takes microseconds."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation in (Any, inspect.Parameter.empty):
        return lambda _: True
    if isinstance(annotation, TypeVar):
        return _fits(annotation.__bound__ or Any)
    if inner := getattr(annotation, "__supertype__", None) or getattr(
        annotation, "__value__", None
    ):
        return _fits(inner)  # A NewType, or an alias made by the `type` statement.
    if origin is typing.Annotated:
        return _fits(arguments[0])
    if origin is typing.Literal:
        return lambda value: any(type(value) is type(each) and value == each for each in arguments)
    if origin in (typing.Union, types.UnionType):
        options = list(map(_fits, arguments))
        return lambda value: any(fits(value) for fits in options)
    if typing.is_typeddict(annotation):
        return lambda value: (
            isinstance(value, dict) and annotation.__required_keys__ <= value.keys()
        )
    if origin:
        return _fits_generic(origin, arguments)
    classes = (int, float) if annotation is float else annotation or type(None)
    try:
        isinstance(None, classes)
    except TypeError:
        raise ToolkitError(f"an input cannot be checked against {annotation!r}") from None
    return lambda value: isinstance(value, classes)


def _fits_generic(origin: Any, arguments: tuple[Any, ...]) -> Fits:
    if not arguments or not issubclass(origin, Collection):  # An iterator must not be used up.
        return _fits(origin)
    parts = [_fits(each) for each in arguments if each is not ...]

    def fits(value: Any) -> bool:
        if not isinstance(value, origin):
            return False
        if isinstance(value, Mapping) and len(parts) == 2:
            return all(map(parts[0], value)) and all(map(parts[1], value.values()))
        if origin is tuple and ... not in arguments:
            return len(value) == len(parts) and all(f(v) for f, v in zip(parts, value, strict=True))
        return all(map(parts[0], value))

    return fits
