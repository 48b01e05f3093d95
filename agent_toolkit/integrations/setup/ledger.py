"""The record of what we changed in the agents' settings, so that exactly that can be undone."""

import json
import os
from typing import Any, NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.system import jsonc
from agent_toolkit.system.files import read_text
from agent_toolkit.system.user import data_folder

_VERSION = 1


class Change(NamedTuple):
    owner: str  # The agent's settings folder, which tells its profiles apart.
    purpose: str
    file: str
    keys: tuple[str, ...]
    value: Any
    in_list: bool = False
    previous: Any = None  # The value that ours replaced.
    skill: str = ""  # For a parked skill: its name in the agent,
    skill_file: str = ""  # and its file.


def ledger_file() -> str:
    return os.path.join(data_folder(), "setup.json")


def load_ledger() -> list[Change]:
    path = ledger_file()
    if not os.path.isfile(path):
        return []
    document = jsonc.parse(read_text(path), path)
    if document.get("version", _VERSION) != _VERSION:
        raise ToolkitError(f"{path} was written by a later agent-toolkit; upgrade it")
    try:
        changes = [Change(**row) for row in document.get("changes", [])]
        return [change._replace(keys=tuple(change.keys)) for change in changes]
    except TypeError:
        raise ToolkitError(f"{path} is damaged; mend it, or delete it to start afresh") from None


def ledger_content(changes: list[Change]) -> bytes:
    rows = ",\n".join(json.dumps(change._asdict()) for change in changes)
    return f'{{"version": {_VERSION}, "changes": [\n{rows}\n]}}\n'.encode()
