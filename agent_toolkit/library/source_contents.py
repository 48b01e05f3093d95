"""What a source holds, and how two versions of it differ."""

import os
import posixpath
from collections import Counter
from typing import NamedTuple

from agent_toolkit.catalog.layout import is_skill_file
from agent_toolkit.catalog.survey import survey_working_tree
from agent_toolkit.errors import ToolkitError
from agent_toolkit.library import clones
from agent_toolkit.library.addresses import place_of, shown
from agent_toolkit.library.sources import Source
from agent_toolkit.system.jsonc import peek, strings, table
from agent_toolkit.text.display import one_line, plural, shorten

_MOST_IDS_NAMED = 5


class Item(NamedTuple):
    id: str
    version: str  # Changes with the entry's file, and with the files that a skill bundles.


Contents = dict[str, Item]  # By the path inside the source.


class Difference(NamedTuple):
    added: list[str]  # These three hold ids.
    changed: list[str]
    removed: list[str]
    moved: dict[str, str]  # New paths by old ones. A moved entry counts as changed.


def contents_of(source: Source, previous: Source | None) -> Contents:
    """Raises if the source has nothing to offer, or a new pattern matches nothing."""
    everything = _everything(source)
    if not everything:
        cause = plugins_elsewhere(source) or "has no SKILL.md to read"
        raise ToolkitError(f"{place_of(source)} holds no skills: it {cause}")
    contents = _narrowed(everything, source)
    for pattern in source.only:
        if contents and previous and pattern in previous.only:
            continue  # What it matched may have been removed since, which an update then says.
        if not _narrowed(everything, source._replace(only=(pattern,))):
            ids = sorted({item.id for item in everything.values()})[:_MOST_IDS_NAMED]
            raise ToolkitError(
                f"--only {pattern} matches nothing in {place_of(source)}, "
                f"whose ids are such as {', '.join(ids)}"
            )
    return contents


def plugins_elsewhere(source: Source) -> str:
    """Says which plugins a marketplace only points to, if any. Those are never fetched."""
    plugins = peek(os.path.join(source.folder, ".claude-plugin", "marketplace.json")).get("plugins")
    if not isinstance(plugins, list):
        return ""
    places = []
    for plugin in plugins:
        origin = table(plugin, "source")
        places += strings(origin.get("repo") or origin.get("url"))
    if not places:
        return ""
    example = shorten(one_line(shown(places[0])), 100)
    return f"only points to {plural(len(places), 'plugin')}, such as {example}; add those yourself"


def former_contents(source: Source | None) -> Contents:
    """Nothing for a source that is new, or damaged and about to be replaced."""
    if not source:
        return {}
    try:
        return _narrowed(_everything(source), source)
    except (ToolkitError, OSError):
        return {}


def compare(before: Contents, after: Contents) -> Difference:
    gone = {path: item.id for path, item in before.items() if path not in after}
    new = {path: item.id for path, item in after.items() if path not in before}
    gone_ids, new_ids = Counter(gone.values()), Counter(new.values())
    new_paths = {entry_id: path for path, entry_id in new.items()}
    moved = {}
    for path, entry_id in list(gone.items()):
        if gone_ids[entry_id] == new_ids[entry_id] == 1:
            moved[path] = new_paths[entry_id]
            del gone[path], new[moved[path]]
    changed = [before[path].id for path in moved]
    for path, item in after.items():
        if path in before and before[path] != item:
            changed.append(item.id)
    return Difference(sorted(new.values()), sorted(changed), sorted(gone.values()), moved)


def _everything(source: Source) -> Contents:
    object_ids = {}
    if source.url:
        object_ids = clones.object_ids(source.folder)
    contents = {}
    for file, place in survey_working_tree(source.folder).places.items():
        if is_skill_file(file):
            file = posixpath.dirname(file)
        contents[place.path] = Item(place.id or source.name, object_ids.get(file, ""))
    return contents


def _narrowed(contents: Contents, source: Source) -> Contents:
    return {path: item for path, item in contents.items() if source.includes(item.id, path)}
