"""Read and validate `toolkit.toml`."""

import csv
import difflib
import io
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from typing import Any

from agent_toolkit.catalog.listing import read_optional
from agent_toolkit.catalog.trees import Tree
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Json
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


class _InvalidError(Exception):
    """A key, and what is wrong with it."""


def load_settings(tree: Tree) -> Settings:
    text = decode_named(read_optional(tree, SETTINGS_FILE) or b"", SETTINGS_FILE)
    try:
        settings = _settings(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = int(found[1]) if found else text.count("\n") + 1
        pasted = re.search("[\xa0“”‘’]", text.split("\n")[line - 1])
        hint = f"; retype the {unicodedata.name(pasted[0]).lower()}" if pasted else ""
        raise ToolkitError(f"{SETTINGS_FILE}:{line}: not valid TOML: {error}{hint}") from None
    except RecursionError:
        raise ToolkitError(f"{SETTINGS_FILE}:1: values are nested too deeply") from None
    except _InvalidError as error:
        key, fault = error.args
        name = re.escape(key.rpartition(".")[2])
        found = re.search(rf"(?m)^[^#\n]*?(?<![\w-]){name}\W{{0,3}}[=\].]", text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        raise ToolkitError(f"{SETTINGS_FILE}:{line}: `{key}` {fault}") from None
    return settings._replace(servers=(*_table(tree, settings.server_table), *settings.servers))


def _settings(document: Json) -> Settings:
    values: Json = {}
    for key, value in _flatten(document):
        if key == "rules":
            values["rules"] = _rules(value)
        elif key == "mcp.skills":
            values["servers"] = tuple(_servers(_mapping(key, value)))
        elif isinstance(Settings._field_defaults[_FIELDS[key]], str):
            values[_FIELDS[key]] = _text(key, value)
        else:
            read = _folders if key.startswith("tiers.") else _texts
            values[_FIELDS[key]] = read(key, value)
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
    for name in value if known else ():
        if known and name not in known:
            close = difflib.get_close_matches(name, [*known, *_SECTIONS] if not key else known, 1)
            hint = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(known)}"
            raise _InvalidError(f"{key}.{name}".lstrip("."), f"is an unknown key; {hint}")
    return value


def _text(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _InvalidError(key, "must be text, and not empty")
    return value


def _texts(key: str, value: Any) -> tuple[str, ...]:
    return tuple(_text(key, item) for item in (value if isinstance(value, list) else [value]))


def _folders(key: str, value: Any) -> tuple[str, ...]:
    folders = [folder.replace("\\", "/") for folder in _texts(key, value)]
    if any(folder[0] in "/~" or ".." in folder.split("/") or ":" in folder for folder in folders):
        raise _InvalidError(key, "must name folders inside the catalog")
    return tuple(folder.removeprefix("./").rstrip("/") or "." for folder in folders)


def _rules(value: Any) -> tuple[tuple[tuple[str, ...], str], ...]:
    if not isinstance(value, list):
        raise _InvalidError("rules", "must be written as [[rules]]")
    rules: list[tuple[tuple[str, ...], str]] = []
    for item in value:
        rule = _mapping("rules", item, ["contains_any", "skill"])
        if rules and not rules[-1][0]:
            raise _InvalidError("rules", "go on after the catch-all; put the catch-all last")
        if rule.get("contains_any") == []:
            raise _InvalidError("rules.contains_any", "is empty; leave it out for a catch-all")
        words = _texts("rules.contains_any", rule.get("contains_any", []))
        rules.append((words, _text("rules.skill", rule.get("skill"))))
    return tuple(rules)


def _servers(skills: Json) -> Iterator[tuple[str, str, str]]:
    for skill, value in skills.items():
        key = f"mcp.skills.{skill}"
        row = _mapping(key, value, ["server", "note"]) if isinstance(value, dict) else None
        note = _text(f"{key}.note", row["note"]) if row and "note" in row else ""
        for server in _texts(key, row.get("server") if row else value):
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
