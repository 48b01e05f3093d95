"""The list of sources that the user has added to their library."""

import os
from typing import Any, NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Json
from agent_toolkit.system.files import read_text, replace_files
from agent_toolkit.system.user import data_folder

_VERSION = 1


class Source(NamedTuple):
    """A git repository that we cloned or, with no `url`, a folder that is used in place."""

    name: str
    folder: str  # Absolute, and the same after an update.
    url: str = ""
    ref: str = ""
    commit: str = ""
    only: tuple[str, ...] = ()

    def includes(self, entry_id: str, path: str) -> bool:
        """Whether `only` lets an entry in. `path` is relative to the source, with `/`."""
        if not self.only:
            return True
        from fnmatch import fnmatchcase  # It imports `re`, which a route can do without.

        for pattern in self.only:
            pattern = pattern.lower().removeprefix("./").strip("/")
            if fnmatchcase(entry_id.lower(), pattern):
                return True
            for folder in _folders_on(path.lower()):
                if fnmatchcase(folder, pattern):
                    return True
        return False


def _folders_on(path: str) -> list[str]:
    """The path, each folder above it, and each of those folders' own names."""
    parts = path.split("/")
    leading = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
    return leading + parts[:-1]


def sources_file() -> str:
    return os.path.join(data_folder(), "sources.json")


def clones_folder() -> str:
    return os.path.join(os.path.realpath(data_folder()), "sources")


def is_valid_name(name: str) -> bool:
    """A name becomes a folder's name, and is typed in commands."""
    if not name or len(name) > 100 or name[0] in ".-":
        return False
    return all(character.isalnum() or character in "._-" for character in name)


def load_sources() -> list[Source]:
    """The sources, in the order in which they were added."""
    path = sources_file()
    if not os.path.isfile(path):
        return []
    import json  # Slow to import, and many users have no sources.

    try:
        document = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise ToolkitError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    if not isinstance(document, dict) or not isinstance(document.get("sources"), list):
        raise ToolkitError(f'{path}:1: expected an object with a list of "sources"')
    if document.get("version", _VERSION) != _VERSION:
        raise ToolkitError(f"{path} was written by a later agent-toolkit; upgrade it")
    sources = []
    for number, row in enumerate(document["sources"], 1):
        if not _is_source(row):
            raise ToolkitError(f"{path}: source {number} needs a name, and a url or a folder")
        sources.append(_source(row))
    return sources


def save_sources(sources: list[Source]) -> None:
    import json

    rows = []
    for source in sources:
        row = {key: value for key, value in source._asdict().items() if value}
        if source.url:
            del row["folder"]  # So that the data folder can be moved.
        rows.append(row)
    text = json.dumps({"version": _VERSION, "sources": rows}, indent=2) + "\n"
    # Private, since a URL may hold a token.
    replace_files({os.path.realpath(sources_file()): text.encode()}, new_mode=0o600)


def _is_source(row: Any) -> bool:
    if not isinstance(row, dict) or not isinstance(row.get("only", []), list):
        return False
    texts = [row.get(key, "") for key in ("name", "folder", "url", "ref", "commit")]
    if not all(isinstance(text, str) for text in texts + row.get("only", [])):
        return False
    has_place = bool(row.get("url")) or os.path.isabs(row.get("folder", ""))
    return has_place and is_valid_name(row.get("name", ""))


def _source(row: Json) -> Source:
    folder = row.get("folder", "")
    if row.get("url"):
        folder = os.path.join(clones_folder(), row["name"])
    return Source(
        name=row["name"],
        folder=folder,
        url=row.get("url", ""),
        ref=row.get("ref", ""),
        commit=row.get("commit", ""),
        only=tuple(row.get("only", ())),
    )
