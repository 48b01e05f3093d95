"""The rows of the conversations that Claude Code saves."""

import re
from collections.abc import Iterator

from agent_toolkit.hosts import events
from agent_toolkit.hosts.events import Event
from agent_toolkit.records import Json

MARKERS = (
    b'"user"',
    b'"Skill"',
    b'"subagent_type"',
    b'"compact_boundary"',
    b'"skill_listing"',
    b'"invoked_skills"',
    *events.SKILL_MARKERS,
)


def events_in(row: Json) -> Iterator[Event]:
    if row["type"] == "user":
        yield from _user_events(row)
    elif row["type"] == "assistant":
        for part in row["message"]["content"]:
            if part["type"] == "tool_use":
                yield from _call_events(part["name"], part["input"])
    elif row["type"] == "attachment":
        yield from _attachment_events(row["attachment"])
    elif row.get("subtype") == "compact_boundary":
        yield Event(events.COMPACTED)


def _user_events(row: Json) -> Iterator[Event]:
    if row.get("isMeta") or row.get("isCompactSummary") or row.get("isSidechain"):
        return
    text = events.text_of(row["message"]["content"])
    if typed := re.search(r"<command-name>/?([^<\s]+)</command-name>", text):
        yield Event(events.TYPED, typed[1])
    elif row.get("promptSource") != "system" and not text.startswith("<local-command"):
        yield Event(events.PROMPT)


def _call_events(tool: str, arguments: Json) -> Iterator[Event]:
    if tool == "Skill":
        yield Event(events.LOADED, arguments["skill"].lstrip("/"))
    elif "subagent_type" in arguments:
        yield Event(events.LOADED, arguments["subagent_type"])
    elif tool == "Bash":
        yield from events.loads_in_command(arguments["command"])
    else:
        yield from events.loads_in_call(tool, arguments)


def _attachment_events(attachment: Json) -> Iterator[Event]:
    if attachment["type"] == "hook_additional_context":
        yield from events.suggestions_in(events.text_of(attachment["content"]))
    elif attachment["type"] == "skill_listing":
        for name in attachment["names"]:
            yield Event(events.LISTING, name)
    elif attachment["type"] == "invoked_skills":
        for skill in attachment["skills"]:
            yield Event(events.RESTORED, skill["name"])
