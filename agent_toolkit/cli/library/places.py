"""Whose examples a command works on: a catalog's, or the user's own."""

import os

from agent_toolkit.catalog.locate import origin_for_reading, personal_origin
from agent_toolkit.cli.views.output import progress
from agent_toolkit.errors import ToolkitError
from agent_toolkit.router import Router
from agent_toolkit.system.files import is_inside
from agent_toolkit.text.display import tilde


def router_for(folder: str | None, personal: bool) -> Router:
    if personal and folder:
        raise ToolkitError("give -C DIR or --personal, not both")
    if personal:
        return Router(personal_origin(), progress)
    return Router(origin_for_reading(folder), progress)


def shown_path(path: str) -> str:
    here = os.path.realpath(os.curdir)
    if is_inside(path, here) and tilde(here) != "~":
        return os.path.relpath(path, here)
    return tilde(path)
