"""Take the result of a user's function, which may be a coroutine."""

import inspect
import logging
from typing import Any

from agent_toolkit.errors import ToolkitError

logger = logging.getLogger("agent_toolkit")


def not_awaited(result: Any, function: str, instead: str) -> Any:
    """A synchronous call cannot run a coroutine, and must not drop it in silence."""
    if inspect.iscoroutine(result):
        result.close()
        raise ToolkitError(f"{function} is a coroutine; use `await {instead}`")
    return result


def skill_name(answer: object) -> str | None:
    """A predicate's answer. One that returns True or False has mistaken its job."""
    if answer is None or (isinstance(answer, str) and answer.strip()):
        return answer
    raise ToolkitError(f"the predicate must return a skill's name or None, not {answer!r:.60}")


async def awaited(result: Any) -> Any:
    if inspect.isawaitable(result):
        return await result
    return result
