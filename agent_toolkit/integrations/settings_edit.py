"""One change to an agent's settings file: shown, or merged in with everything else kept."""

import json
import os
import re
from itertools import count
from typing import Any, NamedTuple

import tomlkit

from agent_toolkit.errors import ToolkitError
from agent_toolkit.system import jsonc
from agent_toolkit.system.files import read_text, replace_files
from agent_toolkit.system.jsonc_edit import Key, nest, put

HOOK, SERVER, SWITCH = "hook", "MCP server", "switch for hooks"

_OUR_HOOK = re.compile(r"(?:^|[/\\\s'\"])(?:toolkit(?:\.exe)?|agent_toolkit)['\"]? hook\b")


class Edit(NamedTuple):
    purpose: str
    file: str
    keys: tuple[str, ...]
    value: Any  # For a hook: its handler, which goes into one of the groups listed at `keys`.

    def snippet(self) -> str:
        value = [{"hooks": [self.value]}] if self.purpose == HOOK else self.value
        if self.file.endswith(".toml"):
            return tomlkit.dumps(nest(self.keys, value)).strip()
        return json.dumps(nest(self.keys, value), indent=2, ensure_ascii=False)

    def merged_into(self, text: str) -> str:
        is_toml = self.file.endswith(".toml")
        document = self._parse_toml(text) if is_toml else jsonc.parse(text, self.file)
        present = self._present(document)
        if self.purpose == HOOK:
            return self._with_hook(text, present or [])
        if self.purpose == SWITCH:
            return text if present is True else put(text, self.keys, self.value)
        # Key by key, so that what the user added to our entry stays.
        changes = {key: v for key, v in self.value.items() if (present or {}).get(key) != v}
        if is_toml and changes:
            servers = document.setdefault(self.keys[0], tomlkit.table(is_super_table=True))
            if present is None:
                servers[self.keys[1]] = changes
            else:
                present.update(changes)
            return str(tomlkit.dumps(document))
        for key, value in changes.items():
            text = put(text, (*self.keys, key), value)
        return text

    def _parse_toml(self, text: str) -> Any:
        try:
            return tomlkit.parse(text)
        except tomlkit.exceptions.TOMLKitError as error:
            line = getattr(error, "line", 1)
            raise ToolkitError(f"{self.file}:{line}: not valid TOML") from None

    def _present(self, document: Any) -> Any:
        last = {HOOK: list, SERVER: dict, SWITCH: bool}[self.purpose]
        for key in self.keys:
            if key not in document:
                return None
            document = document[key]
            if not isinstance(document, last if key == self.keys[-1] else dict):
                raise ToolkitError(f"{self.file}: `{key}` does not have the documented shape")
        return document

    def _with_hook(self, text: str, groups: list[Any]) -> str:
        for group_at, group in enumerate(groups):
            handlers = jsonc.table(group).get("hooks")
            for at, handler in enumerate(map(jsonc.table, handlers or ())):
                words = [
                    *jsonc.strings(handler.get("command")),
                    *jsonc.strings(handler.get("args")),
                ]
                if _OUR_HOOK.search(" ".join(words)):
                    keys: list[Key] = [*self.keys, group_at, "hooks", at]
                    return text if handler == self.value else put(text, keys, self.value)
        return put(text, [*self.keys, len(groups)], {"hooks": [self.value]})


def current_text(file: str) -> str:
    return read_text(file) if os.path.exists(file) else ""


def back_up(file: str) -> str | None:
    """An earlier backup is never overwritten."""
    if not os.path.exists(file):
        return None
    names = (f"{file}.toolkit-backup{f'-{number}' * (number > 1)}" for number in count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    with open(file, "rb") as original:
        replace_files({backup: original.read()}, new_mode=0o600)  # Settings hold secrets.
    return backup


def save(file: str, text: str) -> None:
    """Keeps the file's line ends, and the link that a dotfile manager may have made."""
    if os.path.exists(file):
        with open(file, "rb") as original:
            text = text.replace("\n", "\r\n") if b"\r\n" in original.read() else text
    replace_files({os.path.realpath(file): text.encode()}, new_mode=0o600)
