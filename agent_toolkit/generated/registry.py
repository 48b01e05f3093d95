"""The static table of which skill needs which MCP server."""

import csv
import io
import re

from agent_toolkit.catalog.survey import Survey
from agent_toolkit.catalog.trees import Tree
from agent_toolkit.errors import UnreadableError
from agent_toolkit.generated.index_file import render_lines
from agent_toolkit.hosts.servers import declared_servers
from agent_toolkit.records import WARNING, Entry, Json, Problem
from agent_toolkit.system import jsonc
from agent_toolkit.system.files import decode
from agent_toolkit.text.display import one_line

REGISTRY_FILE = "routing/registry/registry.json"
TABLE_FILE = "routing/registry/skill-to-mcp.csv"
MARKER = '"generated_by": "toolkit build-index"'

_COLUMNS = ("skill_name", "mcp_server", "note", "configured")


def render_registry(entries: list[Entry], survey: Survey) -> tuple[dict[str, str], list[Problem]]:
    """The two files by path, or none if nothing needs a server."""
    rows: list[Json] = []
    for entry in entries:
        for server, note in sorted(survey.settings.servers_for(entry).items()):
            row: Json = {"skill_name": entry.id, "mcp_server": server, "note": note}
            rows.append(row | {"configured": False, "kind": entry.kind, "path": entry.path})
    if not rows:
        return {}, []
    declared, problems = _declared_in(survey)
    for row in rows:
        row["configured"] = row["mcp_server"].lower() in declared
    servers = []
    for server in sorted({row["mcp_server"] for row in rows}):
        servers.append({"server": server, "configured": server.lower() in declared})
    head = {"generated_by": "toolkit build-index"}
    registry = render_lines(head, {"servers": servers, "skills": rows})
    return {REGISTRY_FILE: registry, TABLE_FILE: _as_csv(rows)}, problems


def _as_csv(rows: list[Json]) -> str:
    lines = set()
    for row in rows:
        lines.add(tuple(_cell(row[column]) for column in _COLUMNS))
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([_COLUMNS, *sorted(lines)])
    return table.getvalue()


def read_declarations(
    tree: Tree, paths: list[str]
) -> tuple[dict[str, tuple[str, Json]], list[Problem]]:
    """The text and the content of each MCP declaration that can be read."""
    declarations, problems = {}, []
    for path in paths:
        try:
            text = decode(tree.read(path))
            declarations[path] = text, jsonc.loads(text)
        except UnreadableError as error:
            cause = f"{error.cause}, so its servers count as not configured"
            problems.append(Problem(path, error.line, WARNING, "mcp-declaration", cause, error.fix))
    return declarations, problems


def _declared_in(survey: Survey) -> tuple[set[str], list[Problem]]:
    """The repository's own .mcp.json files are at its top, and at the top of each plugin."""
    paths = []
    for path in survey.tree.files:
        if path.endswith(".mcp.json") and _is_at_a_top(path, survey):
            paths.append(path)
    declarations, problems = read_declarations(survey.tree, sorted(paths))
    names = {name for _, each in declarations.values() for name in declared_servers(each)}
    return {name.lower() for name in names}, problems


def _is_at_a_top(path: str, survey: Survey) -> bool:
    folder, _, name = path.rpartition("/")
    if name != ".mcp.json":
        return False
    return folder in ("", *survey.plugin_folders) or bool(re.fullmatch("plugins/[^/]+", folder))


def _cell(value: object) -> str:
    """Spreadsheets run a cell that starts like a formula, unless a quote comes first."""
    text = one_line(str(value))
    if text.startswith(("=", "+", "-", "@")):
        return f"'{text}"
    return text
