"""Read the entries of an INDEX.json."""

import json
from typing import Any

from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import AGENT, COMMAND, INSTALLED, SKILL, WORKFLOW, Entry, Json
from agent_toolkit.system.files import read_text

SECTIONS = {"skills": SKILL, "agents": AGENT, "workflows": WORKFLOW, "commands": COMMAND}


def load_entries(path: str) -> list[Entry]:
    return parse_entries(read_text(path), path)


def listed_digests(data: bytes) -> dict[str, str] | None:
    """Each indexed path with its digest; None if the index is damaged."""
    try:
        index = json.loads(data)
        rows = list(index["skills"])
        for section in SECTIONS.keys() - {"skills"}:
            rows += index.get(section, [])
        return {str(row["path"]): row.get("digest", "") for row in rows}
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def salvaged_digests(data: bytes) -> dict[str, str]:
    """The same from each line that is a whole record, as on both sides of a merge conflict."""
    digests = {}
    for line in data.splitlines():
        digests.update(listed_digests(b'{"skills": [%b]}' % line.rstrip(b",")) or {})
    return digests


def parse_entries(text: str, path: str) -> list[Entry]:
    fix = "run `toolkit build-index` to write it again"
    try:
        document = json.loads(text)
        sections = {"agents": [], "workflows": [], "commands": []} | document
        entries = []
        for name, kind in SECTIONS.items():
            entries += [_entry(kind, row) for row in sections[name]]
    except json.JSONDecodeError as error:
        raise ToolkitError(f"{path}:{error.lineno}: not valid JSON: {error.msg}; {fix}") from None
    except (KeyError, TypeError, AttributeError, RecursionError, UnicodeError):
        raise ToolkitError(f"{path}: not an index of skills; {fix}") from None
    for entry in entries:
        parts = entry.path.replace("\\", "/").split("/")
        if ".." in parts or not parts[0] or parts[0].endswith(":"):
            raise ToolkitError(f"{path}: the path {entry.path} leads outside the catalog; {fix}")
    return list({entry.path: entry for entry in entries}.values())


def _entry(kind: str, row: Json) -> Entry:
    def text(key: str) -> str:
        return _checked(row.get(key) or "")

    def texts(key: str) -> tuple[str, ...]:
        return tuple(map(_checked, row.get(key) or ()))

    description, tier = text("description"), text("tier") or None
    if kind == WORKFLOW:
        description = text("when")
    if kind in (AGENT, COMMAND):
        tier = tier or INSTALLED
    plugin, is_in_a_plugin, _ = text("namespace").partition(":")
    phase = {"phase": "", "owner_agent": "", "skills": [], "exit_criteria": "", "failure_modes": ""}
    return Entry(
        kind=kind,
        id=_checked(row["id"]),
        path=_checked(row["path"]),
        name=text("name"),
        description=description,
        tier=tier,
        namespace=text("namespace") or None,
        category=text("category") or None,
        tags=tuple(tag.lower() for tag in texts("tags")),
        triggers=tuple(trigger.lower() for trigger in texts("triggers")),
        digest=text("digest"),
        manual=bool(row.get("disable_model_invocation")),
        servers=texts("mcp"),
        model=text("model") or None,
        skills=texts("skills"),
        agents=texts("agents"),
        phases=tuple(phase | each for each in row.get("phases") or ()),
        plugin=is_in_a_plugin and plugin,
    )


def _checked(value: Any) -> str:
    """Raises AttributeError or UnicodeError unless the value is valid text."""
    return str(value.encode().decode())
