"""All that the user has: their agents' skills, their default catalog and their sources.

One survey, and so one search cache, serves every agent. What a single agent may be offered is a
view of it.
"""

import os

from agent_toolkit.catalog.layout import Place, printable
from agent_toolkit.catalog.locate import Origin
from agent_toolkit.catalog.survey import (
    Survey,
    empty_survey,
    join_surveys,
    survey_working_tree,
    with_absolute_paths,
    with_users_examples,
)
from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.inventory import OFF, PROJECT, Item, Walks
from agent_toolkit.hosts.registry import all_hosts
from agent_toolkit.library.sources import Source, load_sources, sources_file
from agent_toolkit.records import ERROR, INSTALLED, LIBRARY, Problem
from agent_toolkit.system.user import data_folder


def survey_personal(origin: Origin) -> Survey:
    """Under absolute paths. A file that is in several places is indexed once."""
    catalog = _survey_default_catalog(origin.root)
    users, projects = _survey_agents(origin.project)
    surveys = [users._replace(settings=catalog.settings), catalog, *_survey_sources(), projects]
    joined = with_users_examples(join_surveys(surveys), data_folder())
    return _with_one_path_per_file(joined, surveys)


def _survey_agents(project: str) -> tuple[Survey, Survey]:
    """The user's own skills, agents and commands, and the project's."""
    users, projects = empty_survey(), empty_survey()
    watched: list[str] = []
    problems: set[Problem] = set()
    walks: Walks = {}
    for host in all_hosts():
        inventory = host.inventory(project, walks)
        watched += inventory.settings_files + inventory.folders
        problems.update(inventory.problems)
        for item in inventory.items:
            if item.state != OFF:
                survey = projects if item.scope == PROJECT else users
                if item.real_file not in survey.places:
                    survey.places[item.real_file] = _place_of(item)
                watched.append(item.file)
    users.watched.extend(dict.fromkeys(watched))
    users.problems.extend(problem._replace(path=printable(problem.path)) for problem in problems)
    return users, projects


def _place_of(item: Item) -> Place:
    path, entry_id = printable(item.file), printable(item.id)
    return Place(item.kind, path, entry_id, INSTALLED, item.plugin, item.plugin or None)


def _survey_default_catalog(root: str) -> Survey:
    if not root:
        return empty_survey()
    if not os.path.isdir(root):
        fix = "run `toolkit setup` again in the catalog's new place"
        return _unreadable(root, "the catalog is gone", fix)
    try:
        return with_absolute_paths(survey_working_tree(root))
    except ToolkitError as error:
        return _unreadable(root, str(error), "the catalog is left out until then")


def _survey_sources() -> list[Survey]:
    listed = empty_survey()._replace(watched=[sources_file()])
    try:
        return [listed, *map(_survey_source, load_sources())]
    except ToolkitError as error:
        return [_unreadable(sources_file(), str(error), "the sources are left out until then")]


def _survey_source(source: Source) -> Survey:
    if not os.path.isdir(source.folder):
        command = "update" if source.url else "remove"
        fix = f"run `toolkit {command} {source.name}`"
        return _unreadable(source.folder, f"the source {source.name} is gone", fix)
    try:
        survey = survey_working_tree(source.folder)
    except ToolkitError as error:
        return _unreadable(source.folder, str(error), "the source is left out until then")
    places = {}
    for file, place in survey.places.items():
        if source.includes(place.id or source.name, place.path):
            # No agent has loaded it, so no name invokes it.
            places[file] = place._replace(tier=LIBRARY, plugin=None)
    # A source may teach what goes to its own entries, and nothing about the rest.
    paths = {place.path for place in places.values()}
    taught = tuple(lesson for lesson in survey.taught if lesson.path in paths)
    survey = survey._replace(places=places, taught=taught)
    if source.url:  # Only `toolkit update` changes a clone, and that rewrites the list of sources.
        survey = survey._replace(watched=[source.folder])
    return with_absolute_paths(survey, source.name)


def _unreadable(path: str, cause: str, fix: str) -> Survey:
    problem = Problem(printable(path), 1, ERROR, "path", cause, fix)
    watched = [path, os.path.join(path, "toolkit.toml")]
    return empty_survey()._replace(problems=[problem], watched=watched)


def _with_one_path_per_file(joined: Survey, surveys: list[Survey]) -> Survey:
    """Where an agent links to a library's skill, the skill keeps its examples and lessons."""
    renamed = {}
    for survey in surveys:
        for file, place in survey.places.items():
            if joined.places[file].path != place.path:
                renamed[place.path] = joined.places[file].path
    examples = {renamed.get(path, path): each for path, each in joined.examples.items()}
    taught = [each._replace(path=renamed.get(each.path, each.path)) for each in joined.taught]
    return joined._replace(examples=examples, taught=tuple(taught))
