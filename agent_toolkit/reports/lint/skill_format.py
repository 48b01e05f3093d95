"""The Agent Skills format, and the room that Claude Code gives to descriptions."""

import unicodedata
from collections.abc import Iterator

from agent_toolkit.catalog.header import ParsedFile
from agent_toolkit.catalog.normalize import Fields
from agent_toolkit.records import ERROR, INSTALLED, SKILL, WARNING, Entry, Problem
from agent_toolkit.reports.lint.source import Source

_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
_LONGEST_LISTED = 1536
_LISTING_CHARS = 8000  # 1% of a context of 200,000 tokens, at four characters each.


def format_problems(source: Source, document: ParsedFile) -> Iterator[Problem]:
    fields = Fields(document.fields)
    if not source.text.startswith("---"):
        cause = "the file does not start with frontmatter, so agents see no name or description"
        fix = "make --- the first line, followed by `name`, `description` and another ---"
        yield Problem(source.entry.path, 1, ERROR, "frontmatter", cause, fix)
        if not document.fields:
            return
    for key in ("name", "description"):
        if not fields.text(key):
            yield source.at_key(key, ERROR, key, f"`{key}` is missing or empty", "add it")
        elif not isinstance(document.fields.get(key), str):
            cause = f"`{key}` must be spelled in lower case, and its value must be text"
            yield source.at_key(key, ERROR, key, cause, f'write {key}: "…"')
    for key, most in _LONGEST.items():
        value = document.fields.get(key)
        if isinstance(value, str) and len(value.strip()) > most:
            cause = f"`{key}` has {len(value.strip()):,} characters, and the limit is {most:,}"
            yield source.at_key(key, ERROR, "too-long", cause, "shorten it")
    if name := fields.text("name"):
        yield from _name_problems(source, unicodedata.normalize("NFKC", name))
    if source.entry.tier == INSTALLED and len(source.entry.description) > _LONGEST_LISTED:
        cause = (
            f"Claude Code cuts `description` with `when_to_use` at {_LONGEST_LISTED:,} characters"
        )
        yield source.at_key("description", WARNING, "listing", cause, "shorten them")


def _name_problems(source: Source, name: str) -> Iterator[Problem]:
    if name != name.lower() or not all(part.isalnum() for part in name.split("-")):
        cause = f"the name “{name}” is not lower-case letters and digits with single hyphens"
        yield source.at_key("name", ERROR, "name", cause, "spell it so")
    elif name != unicodedata.normalize("NFKC", source.entry.id):
        cause = f"the name is {name}, but the folder is {source.entry.id}"
        yield source.at_key("name", ERROR, "name-folder", cause, "rename one to match the other")


def listing_problems(entries: list[Entry]) -> Iterator[Problem]:
    listed = [e for e in entries if e.kind == SKILL and e.tier == INSTALLED and not e.manual]
    size = sum(len(e.name) + min(len(e.description), _LONGEST_LISTED) for e in listed)
    if size > _LISTING_CHARS:
        longest = max(listed, key=lambda entry: len(entry.description))
        cause = (
            f"{len(listed)} installed skills take {size:,} characters to list, this one the most; "
            f"past about {_LISTING_CHARS:,} the agent drops descriptions"
        )
        fix = "move seldom used skills to the library; `toolkit stats` shows which"
        yield Problem(longest.path, 1, WARNING, "listing", cause, fix)
