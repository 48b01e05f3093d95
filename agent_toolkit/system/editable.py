"""Another program's settings file, edited in memory so that nothing else in it changes.

Each edit is made twice: to the text, and to the data that the text should then hold. The text is
read back before it is given out, and any difference between the two is a refusal.
"""

import copy
import os
import tomllib
from collections.abc import Collection, Sequence
from typing import Any

from tomlkit.exceptions import TOMLKitError

from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Json
from agent_toolkit.system import jsonc, jsonc_edit, toml_edit
from agent_toolkit.system.jsonc_edit import Key

_BYTE_ORDER_MARK = "\ufeff"


def read_bytes(path: str) -> bytes | None:
    if not os.path.exists(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def value_at(data: Any, keys: Sequence[Key]) -> Any:
    """None if there is no such value."""
    for key in keys:
        try:
            data = data[key]
        except (LookupError, TypeError):
            return None
    return data


class EditableFile:
    """JSON with comments, or TOML if `path` ends so. `content` is None for a missing file."""

    def __init__(self, path: str, content: bytes | None) -> None:
        self.path = path
        self.original = content
        self._is_toml = path.endswith(".toml")
        self._editor = toml_edit if self._is_toml else jsonc_edit
        try:
            text = (content or b"").decode()
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise ToolkitError(f"{path}:{line}: not valid UTF-8; save the file as UTF-8") from None
        self._has_mark = text.startswith(_BYTE_ORDER_MARK)
        self._has_crlf = 0 < text.count("\r\n") == text.count("\n")
        self._text = text.removeprefix(_BYTE_ORDER_MARK)
        if self._has_crlf:
            self._text = self._text.replace("\r\n", "\n")
        self.data = self._parse()

    @property
    def is_blank(self) -> bool:
        return self._text.strip() in ("", "{}")

    def table(self, keys: Sequence[Key]) -> Json:
        return self._container(keys, {})  # type: ignore[no-any-return]

    def items(self, keys: Sequence[Key]) -> list[Any]:
        return self._container(keys, [])  # type: ignore[no-any-return]

    def update(self, keys: Sequence[Key], members: Json) -> None:
        """Set members of the table at `keys`, which is made if it is missing."""
        present = self.table(keys)
        new = {}
        for key, value in members.items():
            if key not in present:
                new[key] = value
            elif present[key] != value:
                self._edit(self._editor.replace, [*keys, key], value)
                present[key] = copy.deepcopy(value)
        if new:
            self._add(keys, new)

    def extend(self, keys: Sequence[Key], items: list[Any]) -> None:
        self.items(keys)
        if items:
            self._add(keys, items)

    def remove(self, keys: Sequence[Key], unwanted: Collection[Key], original: Json) -> None:
        """Containers left empty go too, unless they hold a comment or were empty in `original`."""
        if not unwanted:
            return
        container = value_at(self.data, keys)
        self._edit(self._editor.remove, keys, set(unwanted))
        for key in sorted(unwanted, reverse=True):
            del container[key]
        self._drop_if_empty(keys, original)

    def content(self) -> bytes:
        try:
            is_as_expected = self._parse() == self.data
        except ToolkitError:
            is_as_expected = False
        if not is_as_expected:
            raise self._refusal()
        text = self._text
        if self._has_crlf:
            text = text.replace("\n", "\r\n")
        if self._has_mark:
            text = _BYTE_ORDER_MARK + text
        return text.encode()

    def _drop_if_empty(self, keys: Sequence[Key], original: Json) -> None:
        if not keys or value_at(self.data, keys):
            return
        if value_at(self._parse(), keys) is None:  # In TOML, a table may exist only by its keys.
            del value_at(self.data, keys[:-1])[keys[-1]]
            self._drop_if_empty(keys[:-1], original)
            return
        was_empty = value_at(original, keys) in ({}, [])
        if not was_empty and not self._editor.has_comments(self._text, keys):
            self.remove(keys[:-1], [keys[-1]], original)

    def _container(self, keys: Sequence[Key], empty: Any) -> Any:
        """The table or list at `keys`, or `empty`. Any other shape on the way is an error."""
        value: Any = self.data
        for depth, key in enumerate(keys):
            if isinstance(key, str) and key not in value:
                return empty
            value = value[key]
            shape = type(empty)
            if depth + 1 < len(keys):
                shape = list if isinstance(keys[depth + 1], int) else dict
            if not isinstance(value, shape):
                name = ".".join(map(str, keys[: depth + 1]))
                wanted = "a list" if shape is list else "a table of names and values"
                raise ToolkitError(f"{self.path}: `{name}` is not {wanted}; mend it")
        return value

    def _add(self, keys: Sequence[Key], members: Any) -> None:
        while value_at(self.data, keys) is None:
            members = {keys[-1]: members}
            keys = keys[:-1]
        self._edit(self._editor.add, keys, members)
        container = value_at(self.data, keys)
        if isinstance(container, list):
            container.extend(copy.deepcopy(members))
        else:
            container.update(copy.deepcopy(members))

    def _edit(self, operation: Any, keys: Sequence[Key], argument: Any) -> None:
        try:
            self._text = operation(self._text, keys, argument)
        except (LookupError, ValueError, TOMLKitError):
            raise self._refusal() from None

    def _refusal(self) -> ToolkitError:
        return ToolkitError(
            f"{self.path}: cannot edit this file without changing other settings; "
            "make the change by hand (`toolkit setup` shows it)"
        )

    def _parse(self) -> Json:
        if not self._is_toml:
            return jsonc.parse(self._text, self.path)
        try:
            return tomllib.loads(self._text, parse_float=str)  # As text, `nan` equals itself.
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ToolkitError(f"{self.path}: not valid TOML: {error}; mend it") from None
