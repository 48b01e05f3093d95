"""Add, update and remove sources. A failure at any point leaves the library as it was."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.library import clones
from agent_toolkit.library.addresses import Address, is_same_repository, place_of, shown
from agent_toolkit.library.example_files import follow_moves
from agent_toolkit.library.locks import lock
from agent_toolkit.library.source_contents import Difference, compare, contents_of, former_contents
from agent_toolkit.library.sources import (
    Source,
    clones_folder,
    is_valid_name,
    load_sources,
    save_sources,
)
from agent_toolkit.system.files import is_inside
from agent_toolkit.system.user import home
from agent_toolkit.text.display import tilde


class Change(NamedTuple):
    source: Source
    previous: Source | None
    difference: Difference
    removed_links: tuple[str, ...] = ()


def add_source(
    address: Address, name: str, ref: str, only: tuple[str, ...], report: clones.Report
) -> Change:
    """Adding a source again replaces its `ref` and `only`."""
    with _sources() as sources:
        previous = _already_added(sources, address, name)
        if previous:
            name = previous.name
        wanted = _new_source(address, name or address.name(), ref, only)
        if not previous:
            _check_name_is_free(wanted.name, sources, address)
        elif wanted.ref == previous.ref and os.path.isdir(previous.folder):
            wanted = wanted._replace(commit=previous.commit)
        if wanted.url and not wanted.commit:
            return _fetch(sources, wanted, previous, report, force=False)
        difference = compare(former_contents(previous), contents_of(wanted, previous))
        _save(sources, wanted)
        return Change(wanted, previous, difference)


def update_source(name: str, report: clones.Report, force: bool) -> Change:
    with _sources() as sources:
        source = find_source(sources, name)
        is_there = os.path.isdir(source.folder)
        if source.url and (force or not is_there or not clones.is_newest(source)):
            return _fetch(sources, source, source, report, force)
        if not is_there:
            raise ToolkitError(f"{tilde(source.folder)} is gone; run `toolkit remove {name}`")
        return Change(source, source, compare({}, {}))


def remove_source(name: str, force: bool) -> Source:
    with _sources() as sources:
        source = find_source(sources, name)
        if source.url and not force:
            _refuse_to_discard(source, _users_files(source), "remove")
        sources.remove(source)
        save_sources(sources)
        if source.url and os.path.lexists(source.folder):
            os.makedirs(_scratch_folder(), exist_ok=True)
            os.rename(source.folder, os.path.join(_scratch_folder(), "removed"))
        return source


def find_source(sources: list[Source], name: str) -> Source:
    """By its name or, failing that, by what was typed to add it."""
    for source in sources:
        if source.name.lower() == name.lower():
            return source
    ending = "/" + name.lower().rstrip("/").removesuffix(".git").lstrip("/")
    for source in sources:
        if source.url and f"/{source.url}".lower().removesuffix(".git").endswith(ending):
            return source
        if source.folder == os.path.realpath(name):
            return source
    if not sources:
        raise ToolkitError("your library has no sources; add one with `toolkit add SOURCE`")
    names = ", ".join(source.name for source in sources)
    raise ToolkitError(f"no source is named {shown(name)}; the sources are {names}")


@contextmanager
def _sources() -> Iterator[list[Source]]:
    with lock("sources"):
        sources = load_sources()
        _tidy(sources)
        try:
            yield sources
        finally:
            _tidy(load_sources())


def _scratch_folder() -> str:
    """Beside the clones, so that moving one is a rename."""
    return clones_folder() + ".tmp"


def _set_aside(source: Source) -> str:
    return os.path.join(_scratch_folder(), f"previous-{source.name}")


def _tidy(sources: list[Source]) -> None:
    """Put back a clone that was set aside and never replaced, and delete what is left over."""
    for source in sources:
        if source.url and os.path.isdir(_set_aside(source)) and not os.path.isdir(source.folder):
            os.rename(_set_aside(source), source.folder)
    shutil.rmtree(_scratch_folder(), ignore_errors=True)
    # What remains is read-only, as git's objects are. Windows does not delete such files.
    for parent, _, files in os.walk(_scratch_folder()):
        for path in (os.path.join(parent, name) for name in files):
            if not os.path.islink(path):
                with suppress(OSError):
                    os.chmod(path, stat.S_IWRITE)
    shutil.rmtree(_scratch_folder(), ignore_errors=True)


def _already_added(sources: list[Source], address: Address, name: str) -> Source | None:
    for source in sources:
        if name not in ("", source.name):
            continue
        if source.url and is_same_repository(source.url, address.url):
            return source
        if source.folder == address.folder:
            return source
    return None


def _new_source(address: Address, name: str, ref: str, only: tuple[str, ...]) -> Source:
    if not is_valid_name(name):
        raise ToolkitError(f"{name!r} cannot name a source; give letters and digits with --name")
    if address.path and not only:
        only = (address.path,)
    if address.url:
        ref = ref or address.ref
        if ref.startswith(("-", "+")) or ":" in ref:
            raise ToolkitError(f"{ref} is not a branch, a tag or a commit")
        return Source(name, os.path.join(clones_folder(), name), address.url, ref, only=only)
    if ref:
        raise ToolkitError(f"a folder is used as it is; for --ref, add file://{address.folder}")
    if is_inside(os.path.realpath(home()), address.folder):
        raise ToolkitError("agents may read all of a source, so name the folder with the skills")
    if is_inside(address.folder, clones_folder()):
        raise ToolkitError(f"{address.folder} is already part of your library")
    return Source(name, address.folder, only=only)


def _check_name_is_free(name: str, sources: list[Source], address: Address) -> None:
    for source in sources:
        if source.name.lower() == name.lower():  # As some file systems compare them.
            raise ToolkitError(
                f"the name {name} is taken by {place_of(source)}; "
                f"give this source another, as in --name {address.name(parts=2)}"
            )


def _fetch(
    sources: list[Source],
    wanted: Source,
    previous: Source | None,
    report: clones.Report,
    force: bool,
) -> Change:
    os.makedirs(_scratch_folder(), exist_ok=True)
    # A skill at a repository's top takes its id from the folder, so the draft has the same name.
    draft = os.path.join(tempfile.mkdtemp(dir=_scratch_folder()), wanted.name)
    if previous and os.path.isdir(previous.folder) and not force:
        _check_not_edited(previous)
        clones.start_from(previous.folder, draft)
    else:
        clones.start_empty(draft)
    wanted = wanted._replace(commit=clones.fetch(wanted._replace(folder=draft), report))
    removed_links = clones.remove_outward_links(draft)
    contents = contents_of(wanted._replace(folder=draft), previous)
    difference = compare(former_contents(previous), contents)

    os.makedirs(clones_folder(), exist_ok=True)
    if os.path.lexists(wanted.folder):
        os.rename(wanted.folder, _set_aside(wanted))
    os.rename(draft, wanted.folder)
    try:
        _save(sources, wanted)
    except BaseException:
        os.rename(wanted.folder, draft)
        raise
    follow_moves(wanted.folder, difference.moved)
    return Change(wanted, previous, difference, tuple(removed_links))


def _save(sources: list[Source], source: Source) -> None:
    by_name = {each.name: each for each in sources}
    by_name[source.name] = source
    save_sources(list(by_name.values()))


def _check_not_edited(source: Source) -> None:
    try:
        edited = clones.edited_files(source.folder)
    except ToolkitError:
        fix = f"to fetch it anew, run `toolkit update {source.name} --force`"
        raise ToolkitError(f"the clone in {tilde(source.folder)} is damaged; {fix}") from None
    _refuse_to_discard(source, edited, "update")


def _users_files(source: Source) -> list[str]:
    """What the user wrote in a clone. One that is gone or damaged cannot tell."""
    if not os.path.isdir(source.folder):
        return []
    try:
        return clones.edited_files(source.folder) + clones.new_skill_files(source.folder)
    except ToolkitError:
        return []


def _refuse_to_discard(source: Source, edited: list[str], command: str) -> None:
    if edited:
        raise ToolkitError(
            f"{tilde(os.path.join(source.folder, edited[0]))} was edited; "
            f"to discard all edits to the clone, run `toolkit {command} {source.name} --force`"
        )
