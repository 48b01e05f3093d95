"""Route a task to the right skill, agent or workflow."""

__version__ = "0.2.0"
__all__ = [
    "Agent",
    "Catalog",
    "Choice",
    "Decision",
    "Entry",
    "Evidence",
    "Match",
    "Model",
    "Problem",
    "Report",
    "Server",
    "Standing",
    "ToolkitError",
    "build_index",
    "check",
    "contains_any",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_toolkit.api.exports import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Every command imports this package, so the API is loaded only when it is asked for.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from agent_toolkit.api import exports

        return getattr(exports, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
