"""Find entries by id, name, namespace or path."""

from agent_toolkit.cache.keys import key, name_key
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Entry
from agent_toolkit.text.words import slug

_MOST_NAMESAKES = 100


def _with_key(snapshot: Snapshot, wanted: str) -> list[Entry]:
    from agent_toolkit.cache.engine import KEYS  # Late, as in `snapshot`.

    engine = snapshot.engine
    if not engine.count(KEYS, wanted):
        return []
    serials = engine.search([(KEYS, wanted, 1)], _MOST_NAMESAKES)
    return [engine.profile(serial).entry for serial in serials]


def entries_named(snapshot: Snapshot, name: str) -> list[Entry]:
    """Exact ids, namespaces and paths if there are any; else names spelled loosely."""
    name = name.strip().encode(errors="replace").decode()
    if not slug(name):
        return []
    path = name.replace("\\", "/").removeprefix("./").rstrip("/")
    if "/" in path or "." in path:
        for spelling in (path, f"{path}/SKILL.md"):
            if found := _with_key(snapshot, key("path", spelling)):
                return [entry for entry in found if entry.path == spelling] or found
    found = _with_key(snapshot, name_key(name))
    exact = [entry for entry in found if name in (entry.id, entry.namespace)]
    if not exact:
        return found
    return [entry for entry in found if entry in exact or entry.name == name]


def one_entry(snapshot: Snapshot, name: str) -> Entry:
    found = entries_named(snapshot, name)
    found = [entry for entry in found if name in (entry.id, entry.namespace)] or found
    if len(found) == 1:
        return found[0]
    if found:
        paths = "".join(f"\n  {entry.path}" for entry in found)
        raise ToolkitError(f"{name} is ambiguous; give one of these paths:{paths}")
    hint = suggestion(name, [entry.id for entry in snapshot.entries])
    raise ToolkitError(f"nothing is named {name}; {hint}")


def suggestion(name: str, known: list[str]) -> str:
    import difflib  # Slow to import, and only for errors.

    close = difflib.get_close_matches(name[:200].lower(), sorted(set(known)), 3)
    close = close or sorted({each for each in known if name.lower() in each})[:3]
    if not close:
        return "`toolkit list` shows what there is"
    return f"did you mean {' or '.join(close)}?"
