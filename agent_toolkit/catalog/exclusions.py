"""What is not part of a catalog: excluded paths, fixtures, samples and backups."""

import re
from collections.abc import Container, Sequence
from enum import Enum, auto
from itertools import product

NEVER_SCANNED = frozenset(
    ".git .archive .worktrees node_modules site-packages __pycache__ .venv .tox".split()
)
# Inside a tier or a `skills` folder these are ordinary names for a skill or a category.
_DEPENDENCIES = frozenset("vendor venv third_party".split())
_FIXTURES = frozenset(
    "fixtures fixture __fixtures__ test-fixtures test_fixtures testdata test-data test_data "
    "__tests__ __mocks__ __snapshots__".split()
)
_SAMPLES = frozenset("example examples sample samples template templates".split())
_TESTS = frozenset("test tests e2e evals demo demos".split())
_BUNDLED = _FIXTURES | _SAMPLES | frozenset("assets references resources scripts".split())
_SHELVED = frozenset("archive archived backup backups deprecated old".split())
_DATE = r"(?:[._ -]?\d[\w.:-]*)?"
_BACKUP = re.compile(
    rf"(?:(?:^|[._ -])bak|\.(?:orig|old|backup)"
    rf"|^[._](?:backups?|old|archived?|trash|history)){_DATE}$|^backups?[._ -]?\d{{4}}|~$"
)
_COPY_SUFFIX = re.compile(
    r"(?:[_-]old|[_-]backup[_-]?\d[\w-]*|(?: -)? copy(?: \d+)?| \(\d+\))$", re.I
)
_MOST_STARS_WIDENED = 4


class Standing(Enum):
    """Whether a SKILL.md counts, as far as its path tells."""

    LIVE = auto()
    NEVER = auto()
    IF_ALONE = auto()  # It counts only in a catalog with no live skill, such as a cookbook.
    IF_UNIQUE = auto()  # It counts unless a live skill has its id.


class Exclusions:
    """The folders that are never scanned, and the `exclude` patterns of the settings."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._spec = None
        if patterns:
            import pathspec  # Slow to import, and most catalogs exclude nothing.

            lines = [line for pattern in patterns for line in _as_ignore_lines(pattern)]
            self._spec = pathspec.GitIgnoreSpec.from_lines(lines)

    def admit(self, path: str) -> bool:
        if not NEVER_SCANNED.isdisjoint(path.split("/")) or ".claude/worktrees/" in path:
            return False
        return not (self._spec and self._spec.match_file(path))


def _as_ignore_lines(pattern: str) -> list[str]:
    """Unlike in .gitignore, a `*` in a pattern with a slash also stands for several folders."""
    pattern = pattern.rstrip("/")
    if pattern.startswith("#"):
        pattern = "\\" + pattern
    if "/" not in pattern.removeprefix("**/"):
        return [pattern]
    first, *pieces = re.split(r"(?<!\*)\*(?!\*|$)", pattern, maxsplit=_MOST_STARS_WIDENED)
    lines = []
    for stars in product(["*", "*/**/*"], repeat=len(pieces)):
        lines.append(
            first + "".join(star + piece for star, piece in zip(stars, pieces, strict=True))
        )
    return lines


def is_dependency(path: str) -> bool:
    above_skills = f"/{path}".partition("/skills/")[0].split("/")
    return not _DEPENDENCIES.isdisjoint(above_skills)


def is_backup(folder_name: str) -> bool:
    return bool(_BACKUP.search(folder_name.lower()))


def is_bundled(folder_name: str) -> bool:
    """Whether a folder inside a skill holds that skill's own files."""
    return folder_name.lower() in _BUNDLED


def is_aside(folders: list[str]) -> bool:
    """Whether a plugin in the last of these folders is a fixture, a sample or a backup."""
    for name in map(str.lower, folders[:-1]):
        if name in _FIXTURES or name in _SAMPLES or name in _TESTS or name in _DEPENDENCIES:
            return True
    return any(map(is_backup, folders))


def original_id(folder_name: str) -> str:
    """The id of the skill that this folder would be a copy of."""
    return _COPY_SUFFIX.sub("", folder_name)


def standing_of(
    folders: list[str], trusted: int, categories_from: int, skill_folders: Container[str]
) -> Standing:
    """Judge the folders of a SKILL.md, the last of which is the skill's own.

    The first `trusted` were named by the settings or a manifest. Those before `categories_from`
    lie outside any folder of skills.
    """
    standing = Standing.LIVE
    is_in_a_skill = False
    for depth in range(trusted, len(folders)):
        name = folders[depth].lower()
        is_own = depth == len(folders) - 1
        is_in_a_skill = is_in_a_skill or "/".join(folders[:depth]) in skill_folders
        if _BACKUP.search(name) or (is_in_a_skill and name in _BUNDLED):
            return Standing.NEVER
        if is_own:
            is_marked = name.startswith(("_", "."))
            if name.lstrip("_.") in _SAMPLES and (is_marked or depth < categories_from):
                return Standing.IF_ALONE
        elif name in _FIXTURES or (is_in_a_skill and name in _TESTS):
            return Standing.NEVER
        elif depth < categories_from and (name in _SAMPLES or name in _TESTS):
            return Standing.IF_ALONE
        elif name in _SAMPLES or name in _TESTS or name in _SHELVED:
            standing = Standing.IF_UNIQUE
    if folders and trusted < len(folders) and _COPY_SUFFIX.search(folders[-1]):
        return Standing.IF_UNIQUE
    return standing
