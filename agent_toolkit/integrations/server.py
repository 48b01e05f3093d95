"""The MCP server."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from agent_toolkit import __version__
from agent_toolkit.catalog.locate import Origin
from agent_toolkit.deciding.options import Options, configure
from agent_toolkit.errors import ToolkitError, missing_extra
from agent_toolkit.hosts.registry import name_for_client
from agent_toolkit.hosts.wiring import NAME
from agent_toolkit.integrations.server_tools import Tools
from agent_toolkit.records import Json
from agent_toolkit.system.user import home, load_user_settings
from agent_toolkit.text.display import shorten

try:
    from mcp.server import MCPServer
    from mcp.server.mcpserver import Context
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations
except ImportError as error:
    raise missing_extra("`toolkit serve`", "mcp") from error

_INSTRUCTIONS = (
    "Before specialised work, call `route` with a short English description of the need. If it "
    "has a choice, load it with `read_skill` and follow it. If no skill fits, go on without one."
)


def serve_stdio(origin: Origin, semantic: bool) -> None:
    user = load_user_settings()
    options = configure(Options(muted=user.mute), user, semantic or user.semantic)
    log = user.log and home(user.log)
    server = MCPServer(NAME, instructions=_INSTRUCTIONS, version=__version__)
    read_only = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    by_client: dict[str, Tools] = {}
    lock = threading.Lock()  # Calls run in threads, and share one view.

    @contextmanager
    def tools_for(context: Context) -> Iterator[Tools]:
        """The client's name tells whose skills and switches count."""
        parameters = context.session.client_params
        client = parameters.client_info.name if parameters else ""
        try:
            with lock:
                if client not in by_client:
                    by_client[client] = Tools(origin, name_for_client(client), options, log)
                yield by_client[client]
        except ToolkitError as error:
            raise ToolError(shorten(str(error), 2000)) from None

    @server.tool(annotations=read_only)
    def route(context: Context, task: str, top: int = 5) -> Json:
        """Find the skill, agent or workflow for a task, given as a short English description.

        If nothing fits, `choice` is null and `nearest` has the nearest misses.
        """
        with tools_for(context) as tools:
            return tools.route(task, top)

    @server.tool(annotations=read_only, structured_output=False)
    def list_skills(context: Context, category: str = "", offset: int = 0) -> str:
        """List the skills of a category. With no category, list the categories."""
        with tools_for(context) as tools:
            return tools.list_skills(category, offset)

    @server.tool(annotations=read_only, structured_output=False)
    def read_skill(context: Context, id: str, offset: int = 0) -> str:
        """Read a skill, agent or workflow by its id or `path`, and list the files it bundles."""
        with tools_for(context) as tools:
            return tools.read_skill(id, offset)

    @server.tool(annotations=read_only, structured_output=False)
    def read_skill_file(context: Context, id: str, file: str, offset: int = 0) -> str:
        """Read a text file that a skill bundles. `file` is relative to the skill's folder."""
        with tools_for(context) as tools:
            return tools.read_skill_file(id, file, offset)

    server.run()
