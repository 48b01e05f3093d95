"""Changes to settings files and to our record of them, all checked before any is written."""

import json
import os
import stat
from collections import defaultdict
from typing import Any, NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.integrations.setup.ledger import Change, ledger_content, ledger_file, load_ledger
from agent_toolkit.library.parked import parked_file
from agent_toolkit.records import Json
from agent_toolkit.system.editable import EditableFile, read_bytes
from agent_toolkit.system.files import replace_files
from agent_toolkit.system.user import settings_file

BACKUP_SUFFIX = ".toolkit-backup"
_PRIVATE = 0o600  # Settings hold secrets.


class Saved(NamedTuple):
    file: str
    backup: str = ""  # If one was made now.
    is_deleted: bool = False


class _Place(NamedTuple):
    """A list or a table in a file."""

    file: str
    keys: tuple[str, ...]
    is_list: bool


class Transaction:
    def __init__(self) -> None:
        self.ledger = load_ledger()
        self._ledger_before = list(self.ledger)
        self._files: dict[str, EditableFile] = {}
        self.needs_no_backup: set[str] = set()  # Files that hold nothing of the user's.

    def open(self, path: str) -> EditableFile:
        if path not in self._files:
            self._files[path] = EditableFile(path, read_bytes(path))
        return self._files[path]

    def emptied_files(self) -> set[str]:
        """Those that had settings, and would now be left with none."""
        emptied = set()
        for path, file in self._files.items():
            if file.is_blank and file.content() != (file.original or b""):
                emptied.add(path)
        return emptied

    def recorded(self, owner: str, purpose: str) -> list[Change]:
        return [each for each in self.ledger if (each.owner, each.purpose) == (owner, purpose)]

    def original(self, path: str) -> Json:
        """What the file held before we first changed it, as far as its backup tells."""
        try:
            return EditableFile(path, read_bytes(path + BACKUP_SUFFIX)).data
        except ToolkitError:
            return {}

    def apply(self, changes: list[Change]) -> list[Change]:
        """Returns the changes that were needed. What is set already is not recorded as ours."""
        made = []
        for place, group in _by_place(changes).items():
            file = self.open(place.file)
            if place.is_list:
                present = set(map(_hashable, file.items(place.keys)))
                needed = [each for each in group if _hashable(each.value) not in present]
                file.extend(place.keys, [change.value for change in needed])
            else:
                table = file.table(place.keys)
                needed = []
                for change in group:
                    if table.get(change.keys[-1]) != change.value:
                        needed.append(change._replace(previous=table.get(change.keys[-1])))
                file.update(place.keys, {change.keys[-1]: change.value for change in needed})
            made += needed
        self.forget(made)
        self.ledger += made
        return made

    def undo(self, changes: list[Change]) -> None:
        """A value that the user has changed since is theirs, and stays."""
        for place, group in _by_place(changes).items():
            file = self.open(place.file)
            unwanted: list[Any] = []
            if place.is_list:
                positions = {_hashable(item): at for at, item in enumerate(file.items(place.keys))}
                for change in group:
                    if _hashable(change.value) in positions:
                        unwanted.append(positions.pop(_hashable(change.value)))
            else:
                for change in group:
                    key = change.keys[-1]
                    if file.table(place.keys).get(key) != change.value:
                        continue
                    if change.previous is None:
                        unwanted.append(key)
                    else:
                        file.update(place.keys, {key: change.previous})
            file.remove(place.keys, unwanted, self.original(place.file))
        self.forget(changes)

    def forget(self, changes: list[Change]) -> None:
        forgotten = set(map(_identity, changes))
        self.ledger = [change for change in self.ledger if _identity(change) not in forgotten]

    def commit(self) -> list[Saved]:
        # The record goes first: after a crash, it may name a change that was not made, which
        # is harmless, but it never lacks one that was.
        contents = self._records()
        saved = []
        for file in self._files.values():
            content = file.content()
            if content == (file.original or b""):
                continue
            if read_bytes(file.path) != file.original:
                raise ToolkitError(f"{file.path} changed meanwhile; run the command again")
            if _is_read_only(file.path):  # Replacing it would work, but someone meant to stop that.
                raise ToolkitError(f"{file.path} is read-only; make it writable")
            saved.append(self._plan_saving(file, content, contents))
        replace_files(contents, new_mode=_PRIVATE)
        for each in saved:
            self._tidy(each)
        if self._ledger_before and not self.ledger:
            os.unlink(ledger_file())
            os.unlink(parked_file())
        return saved

    def _plan_saving(self, file: EditableFile, content: bytes, contents: dict[str, bytes]) -> Saved:
        backup = file.path + BACKUP_SUFFIX
        has_backup = os.path.lexists(backup)
        if file.is_blank and not has_backup and not os.path.islink(file.path):
            contents[file.path] = content
            return Saved(file.path, is_deleted=True)  # With no backup, it is a file that we made.
        before = read_bytes(backup)
        if file.is_blank and before is not None and b"".join(before.split()) in (b"", b"{}"):
            content = before  # An empty file keeps no trace of its layout.
        saved = Saved(file.path)
        if file.original is not None and not has_backup and self._needs_backup(file.path):
            contents[backup] = file.original
            saved = Saved(file.path, backup)
        contents[os.path.realpath(file.path)] = content  # A dotfile manager's link stays.
        return saved

    def _needs_backup(self, path: str) -> bool:
        """Only an agent's file does, before our first change to it."""
        if path == settings_file() or path in self.needs_no_backup:
            return False
        return _names(self.ledger, path) and not _names(self._ledger_before, path)

    def _tidy(self, saved: Saved) -> None:
        backup = saved.file + BACKUP_SUFFIX
        if saved.is_deleted:
            os.unlink(saved.file)
        elif not _names(self.ledger, saved.file) and read_bytes(backup) == read_bytes(saved.file):
            os.unlink(backup)

    def _records(self) -> dict[str, bytes]:
        if self.ledger == self._ledger_before:
            return {}
        parked: dict[str, dict[str, str]] = defaultdict(dict)
        for change in self.ledger:
            if change.skill:
                parked[change.owner][change.skill] = change.skill_file
        return {
            os.path.realpath(ledger_file()): ledger_content(self.ledger),
            os.path.realpath(parked_file()): json.dumps(parked, indent=2).encode() + b"\n",
        }


def _is_read_only(path: str) -> bool:
    return os.path.exists(path) and not os.stat(path).st_mode & stat.S_IWUSR


def _by_place(changes: list[Change]) -> dict[_Place, list[Change]]:
    """Thousands of skills are parked in one edit of the text."""
    groups = defaultdict(list)
    for change in changes:
        keys = change.keys
        if not change.in_list:
            keys = keys[:-1]
        groups[_Place(change.file, keys, change.in_list)].append(change)
    return groups


def _identity(change: Change) -> tuple[object, ...]:
    if change.in_list:
        return change.file, change.keys, _hashable(change.value)
    return change.file, change.keys


def _hashable(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str)


def _names(ledger: list[Change], path: str) -> bool:
    return any(change.file == path for change in ledger)
