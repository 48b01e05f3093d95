"""Read and validate `toolkit.toml`."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from agent_toolkit.catalog.exclusions import Exclusions
from agent_toolkit.catalog.listing import read_optional
from agent_toolkit.catalog.trees import Tree
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import ERROR, Json, Problem
from agent_toolkit.settings import SETTINGS_FILE, Settings
from agent_toolkit.system.files import decode_named

# Each plain key, and the field of Settings that it sets.
_FIELDS = {
    "exclude": "exclude",
    "tiers.installed": "installed",
    "tiers.library": "library",
    "gate.words": "gate_words",
    "gate.reviewers": "gate_reviewers",
    "gate.agent": "gate_agent",
    "multi_domain.workflow": "multi_domain_workflow",
    "lint.disable": "lint_disable",
    "mcp.table": "server_table",
}
_SECTIONS = {key.partition(".")[0] for key in _FIELDS if "." in key}
_KEYS = [*_FIELDS, "rules", "mcp.skills"]

_Rule = tuple[tuple[str, ...], str]


class _InvalidError(Exception):
    """A key, and what is wrong with it."""

    def __init__(self, key: str, fault: str) -> None:
        super().__init__(f"`{key}` {fault}")
        self.key = key


def load_settings(tree: Tree) -> tuple[Settings, list[Problem]]:
    """A bad rule is skipped and reported, so that the hook can go on. Any other fault raises."""
    text = decode_named(read_optional(tree, SETTINGS_FILE) or b"", SETTINGS_FILE)
    if not text.strip():
        return Settings(), []
    document = _parse(text)
    try:
        settings = _settings(document)
    except _InvalidError as error:
        raise ToolkitError(f"{SETTINGS_FILE}:{_line_of(error.key, text)}: {error}") from None
    rules, problems = _rules(document.get("rules", []), text)
    servers = (*_table(tree, settings.server_table), *settings.servers)
    return settings._replace(rules=rules, servers=servers), problems


def _parse(text: str) -> Json:
    import tomllib  # Slow to import, and most catalogs have no settings.

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = text.count("\n") + 1
        if found := re.search(r"at line (\d+)", str(error)):
            line = int(found[1])
        message = f"{SETTINGS_FILE}:{line}: not valid TOML: {error}"
        if pasted := re.search("[\xa0“”‘’]", text.split("\n")[line - 1]):
            message += f"; retype the {unicodedata.name(pasted[0]).lower()}"
        raise ToolkitError(message) from None
    except RecursionError:
        raise ToolkitError(f"{SETTINGS_FILE}:1: values are nested too deeply") from None


def _line_of(key: str, text: str, start: int = 0, end: int | None = None) -> int:
    """Where a key is first given in a stretch of the text; else where the stretch starts."""
    name = re.escape(key.rpartition(".")[2])
    if found := re.search(rf"(?m)^[^#\n]*?(?<![\w-]){name}\W{{0,3}}[=\].]", text[start:end]):
        start += found.start()
    return text.count("\n", 0, start) + 1


def _settings(document: Json) -> Settings:
    values: Json = {}
    for key, value in _flatten(document):
        if key == "rules":
            continue
        if key == "mcp.skills":
            values["servers"] = tuple(_servers(_mapping(key, value)))
        elif key.startswith("tiers."):
            values[_FIELDS[key]] = _folders(key, value)
        elif key == "exclude":
            values[_FIELDS[key]] = _patterns(key, value)
        elif isinstance(Settings._field_defaults[_FIELDS[key]], str):
            values[_FIELDS[key]] = _text(key, value)
        else:
            values[_FIELDS[key]] = _texts(key, value)
    return Settings(**values)


def _flatten(document: Json) -> Iterator[tuple[str, Any]]:
    for name, value in document.items():
        items = {name: value}
        if name in _SECTIONS:
            items = {f"{name}.{key}": item for key, item in _mapping(name, value).items()}
        yield from _mapping("", items, _KEYS).items()


def _mapping(key: str, value: Any, known: list[str] | None = None) -> Json:
    if not isinstance(value, dict):
        raise _InvalidError(key, "must be a table")
    for name in value:
        if known and name not in known:
            hint = _hint(name, known, is_at_top=not key)
            raise _InvalidError(f"{key}.{name}".lstrip("."), f"is an unknown key; {hint}")
    return value


def _hint(name: str, known: list[str], is_at_top: bool) -> str:
    import difflib  # Only for errors.

    choices = list(known)
    if is_at_top:
        choices += _SECTIONS
    if close := difflib.get_close_matches(name, choices, 1):
        return f"did you mean `{close[0]}`?"
    return f"the keys are {', '.join(known)}"


def _text(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _InvalidError(key, "must be text, and not empty")
    return value


def _texts(key: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list):
        value = [value]
    return tuple(_text(key, item) for item in value)


def _patterns(key: str, value: Any) -> tuple[str, ...]:
    patterns = _texts(key, value)
    try:
        Exclusions(patterns)
    except (ValueError, re.error) as error:
        raise _InvalidError(key, f"holds a pattern that is not valid ({error})") from None
    return patterns


def _folders(key: str, value: Any) -> tuple[str, ...]:
    folders = [folder.replace("\\", "/") for folder in _texts(key, value)]
    if any(folder[0] in "/~" or ".." in folder.split("/") or ":" in folder for folder in folders):
        raise _InvalidError(key, "must name folders inside the catalog")
    return tuple(folder.removeprefix("./").rstrip("/") or "." for folder in folders)


def _rules(items: Any, text: str) -> tuple[tuple[_Rule, ...], list[Problem]]:
    if not isinstance(items, list):
        line = _line_of("rules", text)
        cause = "`rules` is not a list of tables"
        return (), [Problem(SETTINGS_FILE, line, ERROR, "rules", cause, "write [[rules]]")]
    starts = [found.start() for found in re.finditer(r"(?m)^[ \t]*\[\[ *rules *\]\]", text)]
    rules: list[_Rule] = []
    problems = []
    for number, item in enumerate(items):
        try:
            rules.append(_rule(item, rules))
        except _InvalidError as error:
            line = _line_of(error.key, text, *starts[number : number + 2])
            cause, _, fix = str(error).partition("; ")
            problems.append(Problem(SETTINGS_FILE, line, ERROR, "rules", cause, fix or "mend it"))
    return tuple(rules), problems


def _rule(item: Any, earlier: list[_Rule]) -> _Rule:
    rule = _mapping("rules", item, ["contains_any", "skill"])
    if not all(words for words, _ in earlier[-1:]):
        raise _InvalidError("rules", "go on after the catch-all; put the catch-all last")
    if rule.get("contains_any") == []:
        raise _InvalidError("rules.contains_any", "is empty; leave it out for a catch-all")
    words = _texts("rules.contains_any", rule.get("contains_any", []))
    return words, _text("rules.skill", rule.get("skill"))


def _servers(skills: Json) -> Iterator[tuple[str, str, str]]:
    for skill, value in skills.items():
        key = f"mcp.skills.{skill}"
        row = {"server": value}
        if isinstance(value, dict):
            row = _mapping(key, value, ["server", "note"])
        note = ""
        if "note" in row:
            note = _text(f"{key}.note", row["note"])
        for server in _texts(key, row.get("server")):
            yield skill, server, note


def _table(tree: Tree, path: str) -> Iterator[tuple[str, str, str]]:
    if not path:
        return
    data = read_optional(tree, path)
    if data is None:
        raise ToolkitError(
            f"{SETTINGS_FILE}: `mcp.table` names {path}, which is not in the catalog"
        )
    text = decode_named(data, path).lstrip("\n")
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        columns = [name.strip().lower() for name in next(rows, [])]
        if not {"skill_name", "mcp_server"} <= set(columns):
            raise csv.Error("the first line must name the columns skill_name and mcp_server")
        for cells in filter(lambda cells: "".join(cells).strip(), rows):
            row = dict(zip(columns, map(str.strip, cells), strict=False))
            if not row.get("skill_name") or not row.get("mcp_server"):
                raise csv.Error("each row needs a skill_name and an mcp_server")
            yield row["skill_name"], row["mcp_server"], row.get("note", "")
    except csv.Error as error:
        raise ToolkitError(f"{path}:{max(rows.line_num, 1)}: {error}") from None
