"""The MCP server: routing, and reading what it points to."""

from collections.abc import Iterator
from contextlib import contextmanager

from agent_toolkit import __version__
from agent_toolkit.cache.contents import bundled_files, bundled_text, text_of
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.locate import Origin
from agent_toolkit.deciding.decision import Decision, Match
from agent_toolkit.deciding.options import Options, configure
from agent_toolkit.errors import ToolkitError, missing_extra
from agent_toolkit.records import Entry, Json
from agent_toolkit.reports.usage import record
from agent_toolkit.router import Router
from agent_toolkit.system.user import load_user_settings
from agent_toolkit.text.display import shorten

try:
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations
except ImportError as error:
    raise missing_extra("`toolkit serve`", "mcp") from error

# Claude Code warns at 10,000 tokens. Dense text has a token in about every 2.5 bytes.
PAGE_BYTES = 20_000
_MOST_MATCHES, _MOST_FILES_LISTED, _MOST_PHASES = 10, 50, 12
_INSTRUCTIONS = (
    "Before specialised work, call `route` with the user's task. If it has a choice, load it with "
    "`read_skill` and follow it. A null choice means that no skill fits: go on without one."
)


def serve_stdio(origin: Origin, semantic: bool) -> None:
    router, user = Router(origin), load_user_settings()
    options = configure(Options(for_agent=True), user, semantic)
    server = MCPServer("agent-toolkit", instructions=_INSTRUCTIONS, version=__version__)
    read_only = ToolAnnotations(read_only_hint=True, open_world_hint=False)

    @server.tool(annotations=read_only)
    def route(task: str, top: int = 5) -> Json:
        """Find the skill, agent or workflow for a task. `choice` is null if nothing fits."""
        with _as_tool_errors():
            decision = router.route(task, options._replace(top=min(top, _MOST_MATCHES)))
        if user.log:
            record(user.log, decision, origin)
        return _trimmed(decision).to_dict()

    @server.tool(annotations=read_only, structured_output=False)
    def read_skill(id: str, offset: int = 0) -> str:
        """Read a skill, agent or workflow by its id or `path`, and list the files it bundles."""
        with _as_tool_errors():
            snapshot, entry = _offered(router, id)
            text, files = text_of(snapshot, entry) or "", bundled_files(snapshot, entry)
        if files:
            listed = "".join(f"\n- {file}" for file in files[:_MOST_FILES_LISTED])
            text += f"\n\nBundled files ({len(files)}), for `read_skill_file`:{listed}"
        return _page(text, offset)

    @server.tool(annotations=read_only, structured_output=False)
    def read_skill_file(id: str, file: str, offset: int = 0) -> str:
        """Read a text file that a skill bundles. `file` is relative to the skill's folder."""
        with _as_tool_errors():
            return _page(bundled_text(*_offered(router, id), file), offset)

    server.run()


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except ToolkitError as error:
        raise ToolError(shorten(str(error), 2000)) from None


def _offered(router: Router, name: str) -> tuple[Snapshot, Entry]:
    snapshot, entry = router.find(name)
    if entry.manual:
        raise ToolkitError(f"{entry.id} may be invoked only by a person")
    return snapshot, entry


def _page(text: str, offset: int) -> str:
    offset = max(offset, 0)
    page = text[offset:].encode()[:PAGE_BYTES].decode(errors="ignore")
    end = offset + len(page)
    return page if end >= len(text) else f"{page}\n\n[There is more: call again with offset={end}.]"


def _trimmed(decision: Decision) -> Decision:
    def brief(match: Match) -> Match:
        phases = tuple(
            {key: shorten(v, 200) if isinstance(v, str) else v[:10] for key, v in phase.items()}
            for phase in match.phases[:_MOST_PHASES]
        )
        return match._replace(description=shorten(match.description, 500), phases=phases)

    return decision._replace(
        task=shorten(decision.task, 1000),
        choice=decision.choice and brief(decision.choice),
        matches=list(map(brief, decision.matches)),
        parts=list(map(brief, decision.parts)),
    )
