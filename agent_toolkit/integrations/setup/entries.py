"""Our hook and our server in one settings file: found, added, brought up to date, taken out."""

import shutil
from typing import NamedTuple

from agent_toolkit.hosts.wiring import HOOK, Edit
from agent_toolkit.integrations.setup.invocation import Invocation, our_hook, our_server
from agent_toolkit.records import Json
from agent_toolkit.system.editable import EditableFile, value_at
from agent_toolkit.system.jsonc import table
from agent_toolkit.system.jsonc_edit import Key

_COMMAND_KEYS = ("command", "args")


class Found(NamedTuple):
    keys: tuple[Key, ...]
    entry: Json
    call: Invocation | None  # None for a server that bears our name and starts something else.

    @property
    def is_only_ours(self) -> bool:
        return self.call is not None and self.call.is_alone


def find_entries(file: EditableFile, edit: Edit) -> list[Found]:
    if edit.purpose != HOOK:
        entry = file.table(edit.keys)
        if value_at(file.data, edit.keys) is None:
            return []
        return [Found(edit.keys, entry, our_server(entry))]
    found = []
    for position, item in enumerate(file.items(edit.keys)):
        for keys, handler in _handlers(item).items():
            if call := our_hook(handler):
                found.append(Found((*edit.keys, position, *keys), handler, call))
    return found


def add_entry(file: EditableFile, edit: Edit) -> None:
    if edit.in_list:
        file.extend(edit.keys, [edit.value])
    else:
        file.update(edit.keys[:-1], {edit.keys[-1]: edit.value})


def update_entry(file: EditableFile, edit: Edit, found: Found, unpin: bool) -> None:
    """Only the command changes, and what is missing is added: all else is the user's."""
    if edit.purpose == HOOK:
        [wanted] = _handlers(edit.value).values()
        new = our_hook(wanted)
    else:
        wanted = edit.value
        new = our_server(wanted)
    old = found.call
    if not old or not new or found.entry == wanted:
        return
    members = {}
    for key, value in wanted.items():
        if key not in found.entry and key not in _COMMAND_KEYS:
            members[key] = value
    if old.is_line and (new.is_line or old.before):
        if new.is_line:
            call = _merged(old, new, unpin)
            line = (old.before or new.before) + " ".join(call.words) + (old.after or new.after)
            members["command"] = line
    else:
        words = _merged(_without_quotes(old), _without_quotes(new), unpin).words
        if isinstance(wanted["command"], list):
            members["command"] = words
        else:
            members |= {"command": words[0], "args": words[1:]}
    file.update(found.keys, members)


def remove_entry(file: EditableFile, found: Found, original: Json) -> None:
    keys = found.keys
    is_in_group = isinstance(keys[-1], int) and keys[-2] == "hooks" and isinstance(keys[-3], int)
    if is_in_group and len(file.items(keys[:-1])) == 1:
        keys = keys[:-2]
    file.remove(keys[:-1], [keys[-1]], original)


def _handlers(item: object) -> dict[tuple[Key, ...], Json]:
    """An item of a list of hooks is a group of handlers, or in some agents a handler itself."""
    group = table(item).get("hooks")
    if not isinstance(group, list):
        return {(): table(item)}
    return {("hooks", position): table(handler) for position, handler in enumerate(group)}


def _merged(old: Invocation, new: Invocation, unpin: bool) -> Invocation:
    arguments = list(old.arguments)
    if unpin and "-C" in arguments:
        at = arguments.index("-C")
        del arguments[at : at + 2]
    if new.arguments and new.arguments[0] not in arguments:
        arguments = new.arguments + arguments
    program = new.program
    if old.program == ["toolkit"] and shutil.which("toolkit"):
        program = old.program  # Settings that are shared between machines name it so.
    return new._replace(program=program, arguments=arguments)


def _without_quotes(call: Invocation) -> Invocation:
    return Invocation(call.unquoted(call.program), call.subcommand, call.unquoted(call.arguments))
