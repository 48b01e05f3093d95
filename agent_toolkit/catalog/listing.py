"""Find the skills, agents and workflows in a tree, following links that stay inside it."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from agent_toolkit.catalog.exclusions import Exclusions
from agent_toolkit.catalog.layout import Layout, Place, is_skill_file, parent, printable
from agent_toolkit.catalog.plugins import find_plugins, is_manifest
from agent_toolkit.catalog.trees import Tree
from agent_toolkit.errors import UnreadableError
from agent_toolkit.records import ERROR, WARNING, Problem
from agent_toolkit.settings import Settings
from agent_toolkit.system.files import is_inside

_MOST_HOPS = 40


class Listing(NamedTuple):
    places: dict[str, Place]  # By the real file, which is the place's own path unless linked.
    problems: list[Problem]
    layout: Layout
    exclusions: Exclusions
    manifests: list[str]
    plugin_folders: tuple[str, ...]


class _Found(NamedTuple):
    path: str
    file: str  # Where the path leads.


def list_catalog(tree: Tree, settings: Settings) -> Listing:
    exclusions = Exclusions(settings.exclude)
    markdown, manifests = [], []
    for path in tree.files:
        if _is_markdown(path):
            markdown.append(path)
        elif path.endswith(".json") and is_manifest(path) and exclusions.admit(path):
            manifests.append(path)
    found = [_Found(path, path) for path in sorted(markdown) if exclusions.admit(path)]
    linked, broken = _follow(tree, sorted(filter(exclusions.admit, tree.links)))
    found += [each for each in linked if exclusions.admit(each.path)]
    paths = [each.path for each in found]
    plugins, problems = find_plugins(tree, manifests, paths)
    layout = Layout(settings, paths, plugins)
    plugin_folders = tuple(plugin.folder for plugin in plugins)
    listing = Listing({}, problems, layout, exclusions, sorted(manifests), plugin_folders)
    _add_places(listing, found)
    listing.problems.extend(_not_reached(tree, listing, paths, broken))
    return listing


def _add_places(listing: Listing, found: list[_Found]) -> None:
    """A file with several paths counts once: by the first, unless a plugin loads it by another."""
    taken: set[str] = set()
    for path, file in found:
        place = listing.layout.place(path)
        if not place:
            continue
        earlier = listing.places.get(file)
        if earlier and (earlier.plugin or not place.plugin or listing.layout.has_tiers):
            continue
        if fault := _fault_in_name(place.path, taken):
            listing.problems.append(Problem(printable(path), 1, ERROR, "path", fault, "rename it"))
        else:
            listing.places[file] = place
            taken.add(place.path)


def _is_markdown(path: str) -> bool:
    return path[-3:].lower() == ".md"


def _fault_in_name(path: str, taken: set[str]) -> str | None:
    if path in taken:
        return "another file has the same name, spelled with other Unicode characters"
    if not path.isascii() and path != path.encode(errors="replace").decode():
        return "the path is not valid UTF-8"
    return None


def _not_reached(
    tree: Tree, listing: Listing, paths: list[str], broken: dict[str, UnreadableError]
) -> Iterator[Problem]:
    layout = listing.layout
    skill_folders = set()
    if broken:
        skill_folders = {parent(path) for path in paths if is_skill_file(path)}
    for path, error in broken.items():
        is_a_skill = layout.is_where_skills_live(path) and parent(path) not in skill_folders
        if is_a_skill or layout.place(path):
            yield Problem(printable(path), 1, ERROR, "link", error.cause, error.fix)
    for path in tree.unlistable:
        if listing.exclusions.admit(path) and layout.is_where_skills_live(path):
            cause = "the folder cannot be listed"
            yield Problem(printable(path), 1, ERROR, "path", cause, "check its permissions")
    for path in layout.strays:
        if path in tree.files and path not in listing.places:
            fix = "move it into a tier, or name its folder under [tiers] or `exclude`"
            cause = "a skill outside both tiers is not indexed"
            yield Problem(printable(path), 1, WARNING, "outside-tiers", cause, fix)


def _follow(tree: Tree, links: list[str]) -> tuple[list[_Found], dict[str, UnreadableError]]:
    """Each path that a link leads to, and the links that lead nowhere."""
    linked: list[_Found] = []
    broken = {}
    for link in links:
        try:
            linked += _behind(tree, link)
        except UnreadableError as error:
            broken[link] = error
    return linked, broken


def _behind(tree: Tree, link: str) -> list[_Found]:
    target = resolve(tree, link)
    if not target or link.startswith(f"{target}/"):
        raise UnreadableError("the link leads to a folder above itself", "remove it")
    if target in tree.files:
        return [_Found(link, target)]
    below = tree.below(target)
    if not below:
        raise UnreadableError("the link leads nowhere", "mend or remove it")
    found = []
    for path in filter(_is_markdown, below):
        file = resolve(tree, path)
        if file in tree.files:
            found.append(_Found(link + path[len(target) :], file))
    return found


def resolve(tree: Tree, path: str) -> str:
    """Where a path leads, judged from the tree alone so that a staged tree gives the same."""
    resolved: list[str] = []
    waiting = path.split("/")[::-1]
    hops = 0
    outside = UnreadableError("the link leads outside the catalog", "copy the files in instead")
    while waiting:
        part = waiting.pop()
        if part == "..":
            if not resolved:
                raise outside
            resolved.pop()
        elif (target := tree.links.get("/".join([*resolved, part]))) is not None:
            hops += 1
            if hops > _MOST_HOPS:
                raise UnreadableError("the links form a loop", "remove one")
            if os.path.isabs(target):
                if not is_inside(target, tree.root):
                    raise outside
                resolved, target = [], target[len(tree.root) :]
            waiting += target.replace(os.sep, "/").split("/")[::-1]
        elif part not in ("", "."):
            resolved.append(part)
    return "/".join(resolved)


def read_optional(tree: Tree, path: str) -> bytes | None:
    """A file that the catalog need not have, such as its settings."""
    try:
        file = resolve(tree, path)
        if file not in tree.files:
            return None
        return tree.read(file)
    except UnreadableError as error:
        raise error.at(path) from None
