"""Edit TOML, leaving every other statement as it is.

tomlkit edits a value well, but in a whole document it can put a new table's header above dotted
keys, which then belong to that table. So statements are placed here, and tomlkit sees one at a
time. The text must be valid, and `keys` must lead to a value that is there.
"""

import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import tomlkit

from agent_toolkit.system.jsonc_edit import Key

Keys = tuple[Key, ...]


class _Statement(NamedTuple):
    """A header, a key with its value, or a line with neither."""

    text: str
    table: Keys  # The table that it lies in, or opens.
    key: tuple[str, ...] = ()
    is_header: bool = False

    @property
    def path(self) -> Keys:
        return self.table + self.key

    @property
    def is_blank(self) -> bool:
        return not self.key and not self.is_header


def add(text: str, keys: Sequence[Key], members: dict[str, Any] | list[Any]) -> str:
    """Append members to the table, or items to the array, at `keys`."""
    if text and not text.endswith("\n"):
        return add(text + "\n", keys, members).removesuffix("\n")
    statements = _split(text)
    keys = tuple(keys)
    holder = _holder(statements, keys)
    if holder is not None:
        document, container = _open(statements[holder], keys)
        if isinstance(members, list):
            container.extend(map(_inline, members))
        else:
            container.update({key: _inline(value) for key, value in members.items()})
        return _join(statements, {holder: document.as_string()})
    if isinstance(members, list):
        return text + "".join(_sections(keys, members))
    for key, value in members.items():
        if _needs_header(value):
            text += "".join(_sections((*keys, key), value))
        else:
            text = _add_key(text, keys, key, value)
    return text


def replace(text: str, keys: Sequence[Key], value: Any) -> str:
    """For a value that is written after a key, and not as a table with a header."""
    statements = _split(text)
    holder = _holder(statements, tuple(keys))
    if holder is None:
        raise KeyError(keys)
    document, container = _open(statements[holder], tuple(keys[:-1]))
    container[keys[-1]] = _inline(value)
    return _join(statements, {holder: document.as_string()})


def remove(text: str, keys: Sequence[Key], unwanted: Collection[Key]) -> str:
    """Take members or items out of the container at `keys`. Lines of comment stay."""
    if not text.endswith("\n"):
        return remove(text + "\n", keys, unwanted).removesuffix("\n")
    statements = _split(text)
    keys = tuple(keys)
    holder = _holder(statements, keys)
    if holder is not None:
        document, container = _open(statements[holder], keys)
        for key in sorted(unwanted, reverse=True):
            del container[key]
        return _join(statements, {holder: document.as_string()})
    changed = {}
    for at, statement in enumerate(statements):
        is_within = statement.path[: len(keys)] == keys and len(statement.path) > len(keys)
        if statement.is_blank or not is_within or statement.path[len(keys)] not in unwanted:
            continue
        changed[at] = ""
        if statement.is_header and at and statements[at - 1].text.isspace():
            changed[at - 1] = ""
    return _join(statements, changed)


def has_comments(text: str, keys: Sequence[Key]) -> bool:
    """For an empty container: whether removing it could take a comment along."""
    for statement in _split(text):
        if statement.path[: len(keys)] == tuple(keys) and "#" in statement.text:
            return True
    return False


def _split(text: str) -> list[_Statement]:
    statements = []
    table: Keys = ()
    lengths: Counter[Keys] = Counter()  # Of the arrays of tables so far.
    for source in _sources(text):
        start = source.lstrip()
        if not start or start.startswith("#"):
            statements.append(_Statement(source, table))
        elif start.startswith("["):
            table = _table_of(source, lengths)
            statements.append(_Statement(source, table, is_header=True))
        else:
            statements.append(_Statement(source, table, _key_of(source)))
    return statements


def _sources(text: str) -> Iterator[str]:
    """A statement ends with the first line at which it is valid by itself."""
    pending = ""
    for line in text.removesuffix("\n").split("\n"):
        pending += line + "\n"
        if text and _is_valid(pending):
            yield pending
            pending = ""


def _is_valid(source: str) -> bool:
    try:
        tomllib.loads(source)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _names_in(source: str) -> tuple[str, ...]:
    names = []
    value = tomllib.loads(source)
    while isinstance(value, dict) and value:
        [(name, value)] = value.items()
        names.append(name)
    return tuple(names)


def _key_of(source: str) -> tuple[str, ...]:
    equals = source.index("=")
    while not _is_valid(source[:equals] + "= 0"):  # A quoted key may hold the sign itself.
        equals = source.index("=", equals + 1)
    return _names_in(source[:equals] + "= 0")


def _table_of(header: str, lengths: Counter[Keys]) -> Keys:
    *parents, name = _names_in(header)
    table: Keys = ()
    for parent in parents:
        table += (parent,)
        if table in lengths:
            table += (lengths[table] - 1,)
    table += (name,)
    if header.lstrip().startswith("[["):
        lengths[table] += 1
        table += (lengths[table] - 1,)
    return table


def _holder(statements: list[_Statement], keys: Keys) -> int | None:
    """The statement whose value is, or holds, the one at `keys`."""
    for at, statement in enumerate(statements):
        if statement.key and keys[: len(statement.path)] == statement.path:
            return at
    return None


def _open(statement: _Statement, keys: Keys) -> tuple[tomlkit.TOMLDocument, Any]:
    document = tomlkit.parse(statement.text)
    value: Any = document
    for key in keys[len(statement.table) :]:
        value = value[key]
    return document, value


def _join(statements: list[_Statement], changed: dict[int, str]) -> str:
    return "".join(changed.get(at, statement.text) for at, statement in enumerate(statements))


def _add_key(text: str, keys: Keys, key: str, value: Any) -> str:
    """After the table's last key, in the same form: under its header, or dotted."""
    statements = _split(text)
    for at, statement in reversed(list(enumerate(statements))):
        is_within = statement.path[: len(keys)] == keys and len(statement.table) <= len(keys)
        if is_within and not statement.is_blank:
            line = _assignment((*keys[len(statement.table) :], key), value)
            return _join(statements, {at: statement.text + line})
    if not keys:
        return _assignment((key,), value) + text
    return text + "".join(_sections(keys, {key: value}))


def _needs_header(value: Any) -> bool:
    if isinstance(value, list) and value:
        return isinstance(value[0], dict)
    return isinstance(value, dict)


def _sections(keys: Keys, value: dict[str, Any] | list[Any]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield f"\n[[{_dotted(keys)}]]\n"
            yield from (_assignment((key,), member) for key, member in item.items())
    elif all(map(_needs_header, value.values())):
        for key, member in value.items():
            yield from _sections((*keys, key), member)
    else:
        yield f"\n[{_dotted(keys)}]\n"
        yield from (_assignment((key,), member) for key, member in value.items())


def _dotted(keys: Keys) -> str:
    return ".".join(tomlkit.key(str(key)).as_string() for key in keys)


def _assignment(keys: Keys, value: Any) -> str:
    return f"{_dotted(keys)} = {_inline(value).as_string()}\n"


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(member) for key, member in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return tomlkit.item(value)
