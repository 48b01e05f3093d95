"""Everything that must be known about an origin before its files are read."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agent_toolkit.catalog.examples import (
    EXAMPLES_FILE,
    MAX_EXAMPLES_BYTES,
    TAUGHT_FILE,
    examples_by_path,
    parse_examples,
    parse_taught,
)
from agent_toolkit.catalog.exclusions import is_bundled
from agent_toolkit.catalog.git import Repository
from agent_toolkit.catalog.layout import Place, is_skill_file, parent, printable
from agent_toolkit.catalog.listing import Listing, list_catalog
from agent_toolkit.catalog.settings_file import load_settings
from agent_toolkit.catalog.trees import Tree, WorkingTree, read_limited
from agent_toolkit.errors import UnreadableError
from agent_toolkit.records import WARNING, Examples, Lesson, Problem
from agent_toolkit.settings import INDEX_FILE, SETTINGS_FILE, Settings
from agent_toolkit.system.files import is_inside

_MOST_OTHER_FOLDERS = 500  # The rest of a repository is watched only near its top.


class Survey(NamedTuple):
    tree: Tree
    settings: Settings
    places: dict[str, Place]  # By the real file.
    problems: list[Problem]
    watched: list[str]  # Absolute paths whose change calls for a new survey.
    examples: Mapping[str, Examples] = {}  # By the entry's path.
    taught: tuple[Lesson, ...] = ()  # Later ones win.
    samples: tuple[str, ...] = ()  # Skill files passed over as fixtures, samples or backups.
    plugin_folders: tuple[str, ...] = ()


def empty_survey() -> Survey:
    """A survey under absolute paths, for others to be joined to."""
    return Survey(Tree(""), Settings(), {}, [], [])


def survey_catalog(tree: Tree) -> Survey:
    """All that the generated files depend on."""
    survey, _ = _list(tree)
    return survey


def survey_working_tree(root: str) -> Survey:
    """All that a route depends on. The files in `routing/` count even where git ignores them."""
    tree = WorkingTree(root, Repository.around(root))
    survey, listing = _list(tree)
    paths = ["", INDEX_FILE, SETTINGS_FILE, survey.settings.server_table, *listing.manifests]
    survey.watched.extend(f"{root}/{path}" for path in paths)
    survey.watched.extend(_ignore_files(tree, listing))
    survey.watched.extend(f"{root}/{path}" for path in _entry_paths(tree, listing))
    return _with_examples(survey, root, EXAMPLES_FILE, TAUGHT_FILE)


def survey_folders(folders: Sequence[str]) -> Survey:
    return join_surveys([with_absolute_paths(survey_working_tree(folder)) for folder in folders])


def with_users_examples(survey: Survey, folder: str) -> Survey:
    """Adds the examples.jsonl and taught.jsonl in `folder`, which name absolute paths."""
    examples, taught = os.path.join(folder, "examples.jsonl"), os.path.join(folder, "taught.jsonl")
    return _with_examples(survey, "", examples, taught)


def with_absolute_paths(survey: Survey, source: str = "") -> Survey:
    """A catalog's survey, fit to be joined with others. Its entries get this `source`."""
    root = survey.tree.root
    prefix = printable(root).rstrip("/") + "/"
    places = {}
    for file, place in survey.places.items():
        places[os.path.join(root, file)] = place._replace(path=prefix + place.path, source=source)
    taught = []
    for lesson in survey.taught:
        if "/" in lesson.path:
            lesson = lesson._replace(path=prefix + lesson.path)
        taught.append(lesson)
    return survey._replace(
        tree=Tree(""),
        places=places,
        problems=[problem._replace(path=prefix + problem.path) for problem in survey.problems],
        examples={prefix + path: examples for path, examples in survey.examples.items()},
        taught=tuple(taught),
    )


def join_surveys(surveys: Sequence[Survey]) -> Survey:
    """Surveys under absolute paths, as one. The first gives the settings, and wins a dispute."""
    joined = empty_survey()
    for survey in surveys:
        for file, place in survey.places.items():
            joined.places.setdefault(file, place)
        joined.problems.extend(survey.problems)
        joined.watched.extend(survey.watched)
    examples: dict[str, Examples] = {}
    taught: list[Lesson] = []
    for survey in reversed(surveys):
        examples.update(survey.examples)
        taught.extend(survey.taught)
    return joined._replace(settings=surveys[0].settings, examples=examples, taught=tuple(taught))


def _with_examples(survey: Survey, root: str, examples_file: str, taught_file: str) -> Survey:
    problems = list(survey.problems)

    def read(path: str) -> bytes:
        try:
            file = os.path.realpath(os.path.join(root, path))
            if root and not is_inside(file, root):
                raise UnreadableError("the link leads outside the catalog", "copy the file in")
            if os.path.isfile(file):
                return read_limited(file, MAX_EXAMPLES_BYTES)
        except UnreadableError as error:
            problems.append(Problem(path, 1, WARNING, "examples", error.cause, error.fix))
        return b""

    lines, damaged_examples = parse_examples(read(examples_file), examples_file)
    lessons, damaged_lessons = parse_taught(read(taught_file), taught_file)
    files = [os.path.join(root, examples_file), os.path.join(root, taught_file)]
    return survey._replace(
        problems=problems + damaged_examples + damaged_lessons,
        watched=files + survey.watched,
        examples={**survey.examples, **examples_by_path(lines)},
        taught=(*survey.taught, *lessons),
    )


def _list(tree: Tree) -> tuple[Survey, Listing]:
    settings, problems = load_settings(tree)
    listing = list_catalog(tree, settings)
    problems += listing.problems
    samples = tuple(sorted(map(printable, listing.layout.samples)))
    survey = Survey(tree, settings, listing.places, problems, [])
    return survey._replace(samples=samples, plugin_folders=listing.plugin_folders), listing


def _ignore_files(tree: WorkingTree, listing: Listing) -> list[str]:
    """The paths that decide what git ignores."""
    if not tree.repository:
        return []
    files = tree.repository.ignore_files()
    for path in (*tree.files, *tree.ignored.untracked):
        if path.endswith(".gitignore"):
            files.append(f"{tree.root}/{path}")
    # Git also lists a folder that only happens to hold nothing but ignored files.
    with_ignored_files = set(map(parent, tree.ignored.untracked))
    for path in tree.ignored.untracked:
        may_count = path in with_ignored_files or listing.layout.is_where_skills_live(path)
        if may_count and listing.exclusions.admit(path) and os.path.isdir(f"{tree.root}/{path}"):
            files.append(f"{tree.root}/{path}")
    # Adding or removing a file that matches a rule changes git's index alone. That index changes
    # too often to be watched for nothing.
    for path in (*tree.ignored.tracked, *tree.ignored.untracked):
        may_count = path.lower().endswith(".md") or listing.layout.is_where_skills_live(path)
        is_hidden = os.path.basename(path).startswith(".")
        if may_count and listing.exclusions.admit(path) and not is_hidden:
            return [*files, tree.repository.own_file("index")]
    return files


def _entry_paths(tree: Tree, listing: Listing) -> list[str]:
    """The entries' files and each folder where another could appear, the most telling first."""
    skills = {parent(file) for file in listing.places if is_skill_file(file)}
    holders = set(map(parent, listing.places))
    holders = (holders - skills) | set(map(parent, holders))
    containers, in_skills, others = [], [], []
    inside, closed = set(), set()
    for folder in tree.folders:  # Each comes after its parent.
        above, _, name = folder.rpartition("/")
        if folder in holders:
            containers.append(folder)
        elif folder in skills:
            in_skills.append(folder)
        elif above in closed or not listing.exclusions.admit(folder):
            closed.add(folder)
        elif above in skills or above in inside:
            if is_bundled(name):
                closed.add(folder)
            else:
                inside.add(folder)
                in_skills.append(folder)
        elif listing.layout.is_where_skills_live(folder):
            containers.append(folder)
        else:
            others.append(folder)
    return [*containers, *others[:_MOST_OTHER_FOLDERS], *listing.places, *in_skills]
