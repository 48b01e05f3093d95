"""Wire the hook and the server into an agent, or take them out."""

import os
import shutil
from typing import NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.registry import all_hosts
from agent_toolkit.hosts.wiring import HOOK, PARKING, PERMISSION, SERVER, SWITCH, Edit, Launch
from agent_toolkit.integrations.setup.access import library_folders, parked_folders
from agent_toolkit.integrations.setup.entries import (
    Found,
    add_entry,
    find_entries,
    remove_entry,
    update_entry,
)
from agent_toolkit.integrations.setup.ledger import Change
from agent_toolkit.integrations.setup.switches import switch_back, switch_on
from agent_toolkit.integrations.setup.transaction import Saved, Transaction
from agent_toolkit.library.parked import parked_skills
from agent_toolkit.system.editable import EditableFile, read_bytes
from agent_toolkit.system.jsonc import peek
from agent_toolkit.system.program import absolute_command
from agent_toolkit.system.user import home, settings_file
from agent_toolkit.text.display import plural, tilde

_DEFAULT_CATALOG = "default catalog"
_NO_AGENT = ""  # The owner of a change to our own settings.


class Outcome(NamedTuple):
    saved: list[Saved]
    notes: list[str]  # What was left as it is, and why.
    granted: list[str]


def owner_of(host: Host) -> str:
    return os.path.realpath(host.folder())


def default_catalog() -> str:
    stored = peek(settings_file()).get("catalog")
    if not stored or not isinstance(stored, str):
        return ""
    return os.path.realpath(home(stored))


def plan(host: Host, library: list[str]) -> list[Edit]:
    """All that setup puts into an agent's settings. `library` is from `library_folders`."""
    edits = _wiring(host, library + parked_folders(parked_skills(host.folder()).values()))
    if calls_hook_by_plugin(host):
        return [edit for edit in edits if edit.purpose != HOOK]
    return edits


def calls_hook_by_plugin(host: Host) -> bool:
    """The plugin's hook does nothing unless `toolkit` is on the PATH."""
    return host.has_plugin_hook() and bool(shutil.which("toolkit"))


def wired_entries(host: Host) -> dict[str, list[Found]]:
    """What the agent's settings now hold of ours, for the hook (if it has one) and the server."""
    entries = {}
    for edit in _wiring(host, []):
        if edit.purpose in (HOOK, SERVER):
            file = EditableFile(edit.file, read_bytes(edit.file))
            entries[edit.purpose] = find_entries(file, edit)
    return entries


def is_wired(host: Host) -> bool:
    try:
        return any(wired_entries(host).values())
    except (ToolkitError, OSError):
        return False  # The agent cannot read these settings either.


def has_record(host: Host) -> bool:
    """Whether a version later than 0.1 set the agent up."""
    return bool(Transaction().recorded(owner_of(host), SERVER))


def write(host: Host, library: list[str], catalog: str, old_catalog: str) -> Outcome:
    """Make `catalog`, if any, the default one in place of `old_catalog`, and wire the agent."""
    transaction = Transaction()
    if not has_record(host):  # Version 0.1 may have made the files.
        trial = Transaction()
        _remove_entries(trial, host)
        transaction.needs_no_backup = trial.emptied_files()
    notes = []
    for edit in _wiring(host, []):
        if edit.purpose == SWITCH:
            notes += switch_on(transaction, edit)
        elif edit.purpose in (HOOK, SERVER):
            notes += _write_entry(transaction, host, edit, {catalog, old_catalog})
    granted = grant(transaction, host, library)
    if catalog and catalog != default_catalog():
        transaction.undo(transaction.recorded(_NO_AGENT, _DEFAULT_CATALOG))
        transaction.apply([_catalog_change(catalog)])
    return Outcome(transaction.commit(), notes, granted)


def remove(host: Host) -> Outcome:
    transaction = Transaction()
    owner = owner_of(host)
    notes = _remove_entries(transaction, host)
    parked = transaction.recorded(owner, PARKING)
    if parked:
        notes.append(f"Brought back {plural(len(parked), 'parked skill')}.")
    transaction.undo(parked + transaction.recorded(owner, PERMISSION))
    is_used_elsewhere = any(change.purpose == SERVER for change in transaction.ledger) or any(
        is_wired(other) for other in all_hosts() if other is not host
    )
    if not is_used_elsewhere:
        transaction.undo(transaction.recorded(_NO_AGENT, _DEFAULT_CATALOG))
    return Outcome(transaction.commit(), notes, [])


def _remove_entries(transaction: Transaction, host: Host) -> list[str]:
    """Take out the hook and the server. Returns notes on what stays."""
    owner = owner_of(host)
    notes = []
    edits = _wiring(host, [])
    for change in transaction.recorded(owner, SERVER):
        if all(edit.file != change.file for edit in edits):  # The agent has a second such file.
            edits.append(Edit(SERVER, change.file, change.keys, None))
    emptied = set()
    for edit in edits:
        if edit.purpose not in (HOOK, SERVER):
            continue
        file = transaction.open(edit.file)
        for found in reversed(find_entries(file, edit)):
            if not found.is_only_ours:
                notes.append(_not_ours(edit))
                continue
            if _is_from_release(transaction, host, edit, found, {default_catalog()}):
                _adopt_default_catalog(transaction)
            remove_entry(file, found, transaction.original(edit.file))
            emptied.add(edit.file)
        transaction.forget(transaction.recorded(owner, edit.purpose))
    for edit in edits:
        if edit.purpose == SWITCH and edit.file in emptied:
            switch_back(transaction, edit)
    return notes


def grant(transaction: Transaction, host: Host, library: list[str]) -> list[str]:
    """Bring our permissions in line with what must be readable now. Returns the new rules."""
    owner = owner_of(host)
    parked = parked_folders(change.skill_file for change in transaction.recorded(owner, PARKING))
    wanted = {}
    for edit in _wiring(host, library + parked):
        if edit.purpose == PERMISSION:
            wanted[edit.value] = Change(owner, *edit)
    granted = transaction.apply(list(wanted.values()))
    recorded = transaction.recorded(owner, PERMISSION)
    transaction.undo([change for change in recorded if change.value not in wanted])
    return [change.value for change in granted]


def refresh_permissions() -> list[str]:
    """After the library has changed. Returns lines for the user; a failure is only one of them."""
    lines = []
    for host in all_hosts():
        try:
            transaction = Transaction()
            if not transaction.recorded(owner_of(host), PERMISSION):
                continue
            granted = grant(transaction, host, library_folders(default_catalog()))
            transaction.commit()
        except (ToolkitError, OSError) as error:
            lines.append(f"{host.title}'s permissions were not updated: {error}")
        else:
            lines += [f"{host.title} may now use {rule}" for rule in granted]
    return lines


def _wiring(host: Host, readable: list[str]) -> list[Edit]:
    program = absolute_command()
    for path in program + readable:
        check_storable(path)
    return host.wiring(Launch([*program, "hook"], [*program, "serve"], readable))


def check_storable(path: str) -> None:
    try:
        path.encode()
    except UnicodeEncodeError:
        cause = "a name that is not UTF-8 cannot go into a settings file"
        raise ToolkitError(f"{path}: {cause}; rename it") from None


def _write_entry(transaction: Transaction, host: Host, edit: Edit, catalogs: set[str]) -> list[str]:
    file = transaction.open(edit.file)
    entries = find_entries(file, edit)
    notes = []
    if not entries:
        if edit.purpose == HOOK and calls_hook_by_plugin(host):
            return ["The plugin already calls the hook, so no second one was added."]
        add_entry(file, edit)
    for found in entries:
        if not found.call or not found.is_only_ours:
            notes.append(_not_ours(edit))
            continue
        unpin = _is_from_release(transaction, host, edit, found, catalogs)
        if unpin and found.call.catalog == default_catalog():
            _adopt_default_catalog(transaction)
        update_entry(file, edit, found, unpin)
        if found.call.catalog and not unpin:
            notes.append(
                f"The {edit.purpose} keeps its `-C {tilde(found.call.catalog)}`, and so covers "
                f"that catalog alone. For all your skills, delete it in {tilde(edit.file)}."
            )
    if not transaction.recorded(owner_of(host), edit.purpose):
        transaction.ledger.append(Change(owner_of(host), edit.purpose, edit.file, edit.keys, None))
    return notes


def _not_ours(edit: Edit) -> str:
    return f"The {edit.purpose} in {tilde(edit.file)} is a command of your own, and stays as it is."


def _is_from_release(
    transaction: Transaction, host: Host, edit: Edit, found: Found, catalogs: set[str]
) -> bool:
    """Version 0.1 kept no record, and pinned both commands to the default catalog."""
    if transaction.recorded(owner_of(host), edit.purpose) or not found.call:
        return False
    return bool(found.call.catalog) and found.call.catalog in catalogs


def _catalog_change(catalog: str) -> Change:
    return Change(_NO_AGENT, _DEFAULT_CATALOG, settings_file(), ("catalog",), catalog)


def _adopt_default_catalog(transaction: Transaction) -> None:
    if not transaction.recorded(_NO_AGENT, _DEFAULT_CATALOG):
        transaction.ledger.append(_catalog_change(default_catalog()))
