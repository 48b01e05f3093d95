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


async def awaited(result: Any) -> Any:
    if inspect.isawaitable(result):
        return await result
    return result
