"""Find the skills, agents and workflows in a tree, following links that stay inside it."""

import os
import posixpath
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from agent_toolkit.catalog.layout import Layout, Place, is_scanned, is_skill_file, printable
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


def list_catalog(tree: Tree, settings: Settings) -> Listing:
    candidates = sorted(
        path for path in tree.files if path[-3:].lower() == ".md" and is_scanned(path, settings)
    )
    links = sorted(path for path in tree.links if is_scanned(path, settings))
    linked, broken = _follow(tree, links)
    found = [(path, path) for path in candidates]
    found += [pair for pair in linked if is_scanned(pair[0], settings)]
    layout = Layout(settings, (path for path, _ in found))
    listing = Listing({}, [], layout)
    taken: set[str] = set()
    for path, file in found:
        place = layout.place(path)
        if not place or file in listing.places:
            continue
        if fault := _fault_in_name(place.path, taken):
            listing.problems.append(Problem(printable(path), 1, ERROR, "path", fault, "rename it"))
        else:
            listing.places[file] = place
            taken.add(place.path)
    listing.problems.extend(_not_reached(tree, settings, listing, candidates, broken))
    return listing


def _fault_in_name(path: str, taken: set[str]) -> str | None:
    if path in taken:
        return "another file has the same name, spelled with other Unicode characters"
    return None if path == path.encode(errors="replace").decode() else "the path is not valid UTF-8"


def _not_reached(
    tree: Tree,
    settings: Settings,
    listing: Listing,
    candidates: list[str],
    broken: dict[str, UnreadableError],
) -> Iterator[Problem]:
    layout = listing.layout
    skill_folders = {posixpath.dirname(path) for path in candidates if is_skill_file(path)}
    for path, error in broken.items():
        is_bundled = posixpath.dirname(path) in skill_folders
        if layout.place(path) or (layout.is_where_skills_live(path) and not is_bundled):
            yield Problem(printable(path), 1, ERROR, "link", error.cause, error.fix)
    for path in tree.unlistable:
        if is_scanned(path, settings) and layout.is_where_skills_live(path):
            cause = "the folder cannot be listed"
            yield Problem(printable(path), 1, ERROR, "path", cause, "check its permissions")
    for path in candidates:
        is_stray = is_skill_file(path) and not layout.place(path) and path not in listing.places
        if is_stray and not layout.is_dependency(path) and not path.startswith("."):
            fix = "move it into a tier, or name its folder under [tiers] or `exclude`"
            cause = "a skill outside both tiers is not indexed"
            yield Problem(printable(path), 1, WARNING, "outside-tiers", cause, fix)


def _follow(
    tree: Tree, links: list[str]
) -> tuple[list[tuple[str, str]], dict[str, UnreadableError]]:
    """Each path that a link leads to with its real file, and the links that lead nowhere."""
    linked: list[tuple[str, str]] = []
    broken = {}
    everything = sorted([*tree.files, *tree.links]) if links else []
    for link in links:
        try:
            target = resolve(tree, link)
            if not target or link.startswith(f"{target}/"):
                raise UnreadableError("the link leads to a folder above itself", "remove it")
            if target in tree.files:
                linked.append((link, target))
                continue
            start = bisect_left(everything, f"{target}/")
            below = everything[start : bisect_left(everything, f"{target}0")]  # "0" follows "/".
            if not below:
                raise UnreadableError("the link leads nowhere", "mend or remove it")
            files = ((path, resolve(tree, path)) for path in below if path[-3:].lower() == ".md")
            linked += [(link + at[len(target) :], file) for at, file in files if file in tree.files]
        except UnreadableError as error:
            broken[link] = error
    return linked, broken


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
        return tree.read(file) if file in tree.files else None
    except UnreadableError as error:
        raise error.at(path) from None
