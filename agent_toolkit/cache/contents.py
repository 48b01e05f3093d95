"""The text of an entry, and of the files that a skill bundles. Nothing else can be read here."""

import os

from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.layout import is_skill_file
from agent_toolkit.catalog.trees import WorkingTree, read_limited
from agent_toolkit.errors import ToolkitError, UnreadableError
from agent_toolkit.records import Entry
from agent_toolkit.system.files import decode_prose


def text_of(snapshot: Snapshot, entry: Entry) -> str | None:
    """None for an index without its files."""
    file = _real_file(snapshot, entry)
    if not file:
        return None
    return _read(file, entry.path)


def bundled_files(snapshot: Snapshot, entry: Entry) -> list[str]:
    """What lies in a skill's folder, less links, hidden and ignored files, and other skills."""
    from agent_toolkit.catalog.git import Repository

    folder, name = os.path.split(_real_file(snapshot, entry))
    if not is_skill_file(name):
        return []
    files = WorkingTree(folder, Repository.around(folder)).files - {name}
    nested = tuple(path[: -len("SKILL.md")] for path in files if is_skill_file(path))
    return sorted(path for path in files if "/." not in f"/{path}" and not path.startswith(nested))


def bundled_text(snapshot: Snapshot, entry: Entry, path: str) -> str:
    path = path.removeprefix("./")
    if path not in bundled_files(snapshot, entry):
        raise ToolkitError(f"refused: {path} is not one of the files that {entry.id} bundles")
    return _read(os.path.join(os.path.dirname(_real_file(snapshot, entry)), path), path)


def _real_file(snapshot: Snapshot, entry: Entry) -> str:
    """The index holds paths with their links resolved, so a link on the way is a new one."""
    file = snapshot.file_of(entry.path)
    if file and os.path.realpath(file) != os.path.normpath(file):
        raise ToolkitError(f"{entry.path} has become a link; run `toolkit build-index`")
    return file


def _read(file: str, name: str) -> str:
    try:
        text, _ = decode_prose(read_limited(file))
        return text
    except UnreadableError as error:
        raise error.at(name) from None
