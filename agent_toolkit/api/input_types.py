"""Whether a value fits the annotation of a function's first parameter."""

import inspect
import sys
import typing
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import typeguard

from agent_toolkit.errors import ToolkitError

_CONFIG = typeguard.TypeCheckConfiguration(
    collection_check_strategy=typeguard.CollectionCheckStrategy.ALL_ITEMS
)


class InputType:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        names = _global_names(function)
        try:
            signature = inspect.signature(function)
            signature.bind_partial(None)
            first = next(iter(signature.parameters.values()))
            # Only this one is resolved: the others may name what only a type checker imports.
            holder = SimpleNamespace(__annotations__={"input": first.annotation})
            self._annotation = typing.get_type_hints(holder, names)["input"]
        except (TypeError, ValueError):
            raise ToolkitError(f"the skill {name} must take its input as one argument") from None
        except NameError as error:
            message = f"the input type of the skill {name} cannot be read: {error}"
            raise ToolkitError(message) from None
        self._memo = typeguard.TypeCheckMemo(names, {}, config=_CONFIG)

    def fits(self, value: object) -> bool:
        if self._annotation is inspect.Parameter.empty:
            return True
        try:
            typeguard.check_type_internal(value, self._annotation, self._memo)
        except typeguard.TypeCheckError:
            return False
        return True


def _global_names(function: Callable[..., Any]) -> dict[str, Any]:
    """Those of the module in which the function's annotations were written."""
    function = inspect.unwrap(function)
    if isinstance(function, partial):
        return _global_names(function.func)
    if inspect.isclass(function):
        return vars(sys.modules[function.__module__])
    if not inspect.isroutine(function):
        function = inspect.unwrap(type(function).__call__)
    return getattr(function, "__globals__", {})


def _open_typed_dicts(origin: Any, arguments: Any, extras: Any) -> Any:
    """A TypedDict may have further keys, which typeguard refuses. Others' checks stay strict."""
    if not typing.is_typeddict(origin):
        return None
    strict: Any = typeguard.checker_lookup_functions[-1](origin, arguments, extras)

    def check(value: Any, origin: Any, arguments: Any, memo: typeguard.TypeCheckMemo) -> None:
        if memo.config is _CONFIG and isinstance(value, dict):
            value = {key: value[key] for key in origin.__annotations__ if key in value}
        strict(value, origin, arguments, memo)

    return check


typeguard.checker_lookup_functions.insert(0, _open_typed_dicts)
