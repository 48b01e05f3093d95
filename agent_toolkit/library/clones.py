"""Shallow clones of strangers' repositories, made so that nothing in them runs."""

import io
import os
import re
import shutil
from collections.abc import Callable
from typing import Any

from agent_toolkit.errors import ToolkitError
from agent_toolkit.library.addresses import shown
from agent_toolkit.library.sources import Source
from agent_toolkit.system.files import is_inside
from agent_toolkit.text.display import one_line, shorten

Report = Callable[[str], None]  # Is given each line of git's progress.

_FETCHED = "refs/fetched/latest"
_SETTINGS = (
    f"core.hooksPath={os.devnull}",  # The user's own may be relative, for a repository to fill.
    "core.fsmonitor=false",
    "core.logAllRefUpdates=false",  # A log would record the URL.
    "core.trustctime=false",  # A hard link changes it.
    "maintenance.auto=false",
)
# These outrank the repository's .gitattributes, which could call the user's filters.
_ATTRIBUTES = "* -filter -text -ident !working-tree-encoding\n"


def start_empty(folder: str) -> None:
    """`git clone` is of no use here, since it takes no commit id."""
    os.makedirs(folder)
    _git(folder, "init", "--quiet", "--template=")
    os.makedirs(os.path.join(folder, ".git", "info"), exist_ok=True)
    with open(os.path.join(folder, ".git", "info", "attributes"), "w") as file:
        file.write(_ATTRIBUTES)


def start_from(clone: str, folder: str) -> None:
    """A copy, so that only what changed is fetched. Git replaces files, and never edits them."""
    shutil.copytree(clone, folder, symlinks=True, copy_function=_link_or_copy)


def fetch(source: Source, report: Report) -> str:
    """Put the newest commit of the source's ref into its folder, and return the commit's id."""
    flags = "--depth=1", "--no-tags", "--no-recurse-submodules", "--progress"
    refspec = f"+{source.ref or 'HEAD'}:{_FETCHED}"
    try:
        _git(source.folder, "fetch", *flags, "--", source.url, refspec, report=report)
    except ToolkitError as error:
        raise _cannot_fetch(source.url, error) from None
    flags = "--quiet", "--force", "--detach", "--no-recurse-submodules"
    _git(source.folder, "checkout", *flags, _FETCHED, "--")
    return _git(source.folder, "rev-parse", "HEAD").strip()


def is_newest(source: Source) -> bool:
    """Whether the source's ref still names its commit. Nothing is downloaded."""
    if source.ref == source.commit:
        return True
    ref = source.ref or "HEAD"
    names = ref, f"{ref}^{{}}", f"refs/heads/{ref}", f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}"
    try:
        listed = _git(source.folder, "ls-remote", "--", source.url, *names).splitlines()
    except ToolkitError as error:
        raise _cannot_fetch(source.url, error) from None
    return any(f"{source.commit}\t{name}" in listed for name in names)


def edited_files(folder: str) -> list[str]:
    """Compared with what was fetched, so that edits which were committed count too."""
    flags = "--name-only", "-z", "--diff-filter=AM", "--no-renames", "--no-ext-diff"
    return _git(folder, "diff", *flags, _FETCHED, "--").split("\0")[:-1]


def new_skill_files(folder: str) -> list[str]:
    """Other new files are mostly what a skill's scripts left behind."""
    return _git(folder, "ls-files", "--others", "-z", "--", "*SKILL.md").split("\0")[:-1]


def object_ids(folder: str) -> dict[str, str]:
    """Git's id of each file and folder, by path. The top folder's path is empty."""
    ids = {"": _git(folder, "rev-parse", "HEAD^{tree}").strip()}
    for row in _git(folder, "ls-tree", "-r", "-t", "-z", "HEAD").split("\0")[:-1]:
        details, _, path = row.partition("\t")
        ids[path] = details.split()[2]
    return ids


def remove_outward_links(folder: str) -> list[str]:
    """Agents may read a clone unasked, so none of its links may lead to the user's other files."""
    outward = []
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            path = os.path.join(parent, name)
            if os.path.islink(path) and not is_inside(os.path.realpath(path), folder):
                outward.append(path)
    for path in outward:
        os.unlink(path)
    return sorted(os.path.relpath(path, folder) for path in outward)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _cannot_fetch(url: str, error: ToolkitError) -> ToolkitError:
    advice = "check the address, and that git can reach it"
    if "remote ref" in str(error) or "not our ref" in str(error):
        advice = "--ref takes a branch, a tag or a commit's whole id"
    if "remote ref HEAD" in str(error):
        advice = "it has no default branch, so name one with --ref"
    if "terminal prompts disabled" in str(error):
        return ToolkitError(f"{shown(url)} does not exist, or git has no credentials for it")
    return ToolkitError(f"cannot fetch {shown(url)}: {error}; {advice}")


def _git(folder: str, *arguments: str, report: Report | None = None) -> str:
    if not shutil.which("git"):
        raise ToolkitError("git is not installed; install it, or add a folder instead")
    import git  # Fails where git is missing.

    command = ["git"]
    for setting in _SETTINGS:
        command += ["-c", setting]
    runner: Any = git.Git(folder)
    running = runner.execute([*command, *arguments], as_process=True, env=_environment(folder))
    said = ""
    if report:
        # Git ends a line of progress with a carriage return, which text mode takes for a newline.
        progress = io.TextIOWrapper(running.stderr, "utf-8", "replace")
        for line in progress:
            report(shown(line))
            said += line
        progress.detach()
    output, rest = running.communicate()
    if running.returncode:
        raise ToolkitError(_cause(said + rest.decode(errors="replace")))
    return os.fsdecode(output)


def _environment(folder: str) -> dict[str, str]:
    """Each place is named, since a git hook that calls us passes on those of its repository."""
    git_dir = os.path.join(folder, ".git")
    return {
        "GIT_DIR": git_dir,
        "GIT_COMMON_DIR": git_dir,
        "GIT_WORK_TREE": folder,
        "GIT_INDEX_FILE": os.path.join(git_dir, "index"),
        "GIT_OBJECT_DIRECTORY": os.path.join(git_dir, "objects"),
        "GIT_TERMINAL_PROMPT": "0",  # A mistyped name would make GitHub ask for a password.
    }


def _cause(said: str) -> str:
    """Git's first complaint; those after it are its consequences."""
    complaint = re.search(r"(?m)^(?:fatal|error|ERROR|ssh): (.+)|.*Permission denied.*", said)
    if complaint:
        said = complaint[1] or complaint[0]
    return shorten(one_line(shown(said)), 300).rstrip(".")
