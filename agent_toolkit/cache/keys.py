"""Exact-match keys, for looking entries up and for filtering searches."""

from agent_toolkit.records import Entry
from agent_toolkit.text.words import slug, terms

MANUAL = "manual"


def key(kind: str, value: str) -> str:
    # Keys are stored between spaces, and the engine drops overlong terms.
    return f"{kind}:{'%20'.join(value.split())[-1000:]}"


def name_key(name: str) -> str:
    return key("name", slug(name))


def category_key(category: str) -> str:
    return key("category", slug(category))


def keys_of(entry: Entry) -> list[str]:
    keys = [key("kind", entry.kind), key("path", entry.path), key("tier", entry.tier or "")]
    keys.append(category_key(entry.category or ""))
    keys += map(name_key, {entry.id, entry.name, entry.namespace or entry.id})
    # A trigger made only of stop-words ("where were we") has no term to be found by.
    keys += [key("phrase", slug(trigger)) for trigger in entry.triggers if not terms(trigger)]
    return [*keys, MANUAL] if entry.manual else keys
