"""The Agent Skills format. What keeps an agent from loading a skill is an error."""

import unicodedata
from collections.abc import Iterator

from agent_toolkit.catalog.header import ParsedFile
from agent_toolkit.catalog.normalize import Fields
from agent_toolkit.records import ERROR, INSTALLED, WARNING, Problem
from agent_toolkit.reports.lint.source import Source

_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
_IF_MISSING = {"name": WARNING, "description": ERROR}


def format_problems(source: Source, parsed: ParsedFile, fields: Fields) -> Iterator[Problem]:
    yield from _file_name_problems(source)
    if not source.text.startswith("---"):
        cause = "the file does not start with frontmatter, so agents see no name or description"
        fix = "make --- the first line, followed by `name`, `description` and another ---"
        yield Problem(source.entry.path, 1, ERROR, "frontmatter", cause, fix)
        if not parsed.fields:
            return
    for key, severity in _IF_MISSING.items():
        if not fields.text(key):
            yield source.at_key(key, severity, key, f"`{key}` is missing or empty", "add it")
        elif not isinstance(parsed.fields.get(key), str):
            cause = f"`{key}` must be spelled in lower case, and its value must be text"
            yield source.at_key(key, severity, key, cause, f'write {key}: "…"')
    for key, most in _LONGEST.items():
        value = parsed.fields.get(key)
        if isinstance(value, str) and len(value.strip()) > most:
            cause = f"`{key}` has {len(value.strip()):,} characters, and the limit is {most:,}"
            yield source.at_key(key, WARNING, "too-long", cause, "shorten it")
    if name := fields.text("name"):
        yield from _name_problems(source, unicodedata.normalize("NFKC", name))


def _file_name_problems(source: Source) -> Iterator[Problem]:
    entry = source.entry
    file_name = entry.path.rpartition("/")[2]
    if file_name == "SKILL.md":
        return
    severity = WARNING  # A library skill is read by its path, however that is spelled.
    if entry.tier == INSTALLED:
        severity = ERROR
    cause = f"agents on Linux do not load a file named {file_name}"
    yield Problem(entry.path, 1, severity, "file-name", cause, "rename it to SKILL.md")


def _name_problems(source: Source, name: str) -> Iterator[Problem]:
    if name != name.lower() or not all(part.isalnum() for part in name.split("-")):
        cause = f"the name “{name}” is not lower-case letters and digits with single hyphens"
        yield source.at_key("name", WARNING, "name", cause, "use a name like rotate-logs")
    elif name != unicodedata.normalize("NFKC", source.entry.id):
        cause = f"the name is {name}, but the folder is {source.entry.id}"
        yield source.at_key("name", WARNING, "name-folder", cause, "rename one to match the other")
