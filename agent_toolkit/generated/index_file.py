"""The format of INDEX.json."""

import json
from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

from agent_toolkit.catalog.index_reader import SECTIONS
from agent_toolkit.records import AGENT, COMMAND, INSTALLED, LIBRARY, SKILL, WORKFLOW, Entry, Json
from agent_toolkit.settings import Settings
from agent_toolkit.text.display import shorten

SCHEMA_VERSION = "2.0"
MAX_INLINE_BYTES = 1_048_576  # GitHub's MCP server returns a file in one call only below this.
HOW_TO_USE = (
    "For multi-step work, read `workflows` first. Otherwise give each skill a point per trigger "
    "or tag in the task and one for a named category. Invoke an installed skill by `namespace`; "
    "fetch a library skill by `path`. Regenerate with `toolkit build-index`."
)
# Descriptions are cut to share the size limit: whole in a small catalog, short in a big one.
_SMALL_CATALOG, _LONG_DESCRIPTION, _SHORT_DESCRIPTION = 500, 1024, 200

encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def count_entries(entries: list[Entry]) -> Json:
    kinds = Counter(entry.kind for entry in entries)
    tiers = Counter(entry.tier for entry in entries if entry.kind == SKILL)
    counts = {
        "installed": tiers[INSTALLED],
        "library": tiers[LIBRARY],
        "skills_total": kinds[SKILL],
        "agents": kinds[AGENT],
        "workflows": kinds[WORKFLOW],
        "categories": len({entry.category for entry in entries if entry.kind == SKILL}),
    }
    if kinds[COMMAND]:
        counts["commands"] = kinds[COMMAND]
    return counts


def render_index(entries: list[Entry], settings: Settings) -> str:
    """The index, with a null stamp."""
    most = _LONG_DESCRIPTION
    if len(entries) > _SMALL_CATALOG:
        most = _SHORT_DESCRIPTION
    skills = [entry for entry in entries if entry.kind == SKILL]
    lists: dict[str, Iterable[Any]] = {
        "tag_vocabulary": sorted({tag for skill in skills for tag in skill.tags}),
        "categories": _categories(skills),
    }
    for section, kind in SECTIONS.items():
        records = [_record(entry, most, settings) for entry in entries if entry.kind == kind]
        if records or kind != COMMAND:
            lists[section] = records
    head = {
        "schemaVersion": SCHEMA_VERSION,
        "generated_at": None,
        "how_to_use": HOW_TO_USE,
        "counts": count_entries(entries),
    }
    return render_lines(head, lists, spaced=SECTIONS)


def render_lines(head: Json, lists: dict[str, Iterable[Any]], spaced: Container[str] = ()) -> str:
    """A JSON object with one item of each list on a line, so that diffs are small.

    The lists in `spaced` get blank lines, without which git cannot merge edits to neighbours.
    """
    parts = [f"{encode(key)}: {encode(value)}" for key, value in head.items()]
    for key, items in lists.items():
        separator = ",\n"
        if key in spaced:
            separator = ",\n\n"
        if lines := separator.join(map(encode, items)):
            parts.append(f"{encode(key)}: [\n{lines}\n]")
        else:
            parts.append(f"{encode(key)}: []")
    text = "{\n" + ",\n".join(parts) + "\n}\n"
    # Some editors and `splitlines` take these for line ends.
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def _categories(skills: list[Entry]) -> list[Json]:
    counts = Counter((skill.category, skill.tier) for skill in skills)
    return [
        {
            "id": category,
            "count": counts[category, INSTALLED] + counts[category, LIBRARY],
            "installed": counts[category, INSTALLED],
            "library": counts[category, LIBRARY],
        }
        for category in sorted({str(skill.category) for skill in skills})
    ]


def _record(entry: Entry, most: int, settings: Settings) -> Json:
    record: Json = {"id": entry.id, "name": entry.name}
    if entry.kind == WORKFLOW:
        record["when"] = entry.description
        record["skills"] = entry.skills
        record["agents"] = entry.agents
        record["phases"] = entry.phases
    else:
        record["description"] = shorten(entry.description, most)
    if entry.kind == AGENT:
        record["model"] = entry.model
    if entry.kind == SKILL:
        record["tier"] = entry.tier
        record["category"] = entry.category
    if entry.namespace:
        record["namespace"] = entry.namespace
    record["path"] = entry.path
    if entry.kind == SKILL or entry.tags or entry.triggers:
        record["tags"] = entry.tags
        record["triggers"] = entry.triggers
    if servers := settings.servers_for(entry):
        record["mcp"] = sorted(servers)
    if entry.manual:
        record["disable_model_invocation"] = True
    record["digest"] = entry.digest
    return record
