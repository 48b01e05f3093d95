"""`toolkit setup`."""

import importlib.util

from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.cli.views.blocks import COPYABLE, styled
from agent_toolkit.cli.views.output import show, show_json, warn
from agent_toolkit.errors import missing_extra
from agent_toolkit.integrations.setup import AFTERWARDS, plan_setup, write_setup
from agent_toolkit.system.user import settings_file


def run_setup(host: str, origin: Origin, write: bool, as_json: bool) -> int:
    catalog = origin.root if origin.kind == CATALOG else None
    edits = plan_setup(host, catalog)
    outcomes = write_setup(host, edits, catalog) if write else []
    if as_json:
        settings = [{"file": edit.file, "settings": edit.snippet()} for edit in edits]
        show_json({"agent": host, "catalog": catalog, "edits": settings, "done": outcomes})
    elif write:
        recorded = [f"Default catalog: {catalog}, recorded in {settings_file()}"] if catalog else []
        show([*outcomes, *recorded, styled(AFTERWARDS[host], "green")])
    else:
        for edit in edits:
            title = styled(f"The {edit.purpose}, in {edit.file}:", "bold")
            show([title, styled(edit.snippet(), COPYABLE), ""])
        show([styled("Add --write to merge these in.", "dim")], to_stderr=True)
    if not importlib.util.find_spec("mcp"):
        warn(str(missing_extra("The server", "mcp")))
    return 0
