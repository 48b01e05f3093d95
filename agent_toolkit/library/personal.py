"""The skills in the user's agents' folders, together with the default catalog."""

import os
from collections.abc import Iterator

from agent_toolkit.catalog.layout import NEVER_SCANNED, Place, is_skill_file, printable
from agent_toolkit.catalog.locate import Origin
from agent_toolkit.catalog.survey import Survey, survey_working_tree
from agent_toolkit.catalog.trees import Tree
from agent_toolkit.hosts.folders import PROJECT_SKILL_FOLDERS, skill_folders
from agent_toolkit.hosts.plugins import installed_plugins, plugin_settings_files
from agent_toolkit.records import ERROR, INSTALLED, SKILL, Problem
from agent_toolkit.settings import Settings
from agent_toolkit.system.files import is_inside

_DEEPEST_PERSONAL_SKILL = 4


def survey_personal(origin: Origin) -> Survey:
    """The default catalog and the skills in agents' folders, all under absolute paths."""
    survey = Survey(Tree(""), Settings(), {}, [], list(plugin_settings_files()))
    for folder in skill_folders():
        _add_skills(survey, folder, "", None)
    for folder in PROJECT_SKILL_FOLDERS if origin.project else ():
        _add_skills(survey, os.path.join(origin.project, folder), "", origin.project)
    for plugin in installed_plugins(origin.project):
        for folder in plugin.skill_folders:
            _add_skills(survey, folder, plugin.name, None)
    if not origin.root:
        return survey
    survey.landmarks.append(origin.root)
    if not os.path.isdir(origin.root):
        fix = "run `toolkit setup` again in the catalog's new place"
        survey.problems.append(Problem(origin.root, 1, ERROR, "path", "the catalog is gone", fix))
        return survey
    default = survey_working_tree(origin.root)
    for file, place in default.places.items():
        path = printable(os.path.join(origin.root, place.path))
        survey.places.setdefault(os.path.join(origin.root, file), place._replace(path=path))
    survey.problems.extend(p._replace(path=f"{origin.root}/{p.path}") for p in default.problems)
    survey.landmarks.extend(default.landmarks)
    return survey._replace(settings=default.settings)


def _add_skills(survey: Survey, folder: str, plugin: str, confined_to: str | None) -> None:
    for path in _skill_files(survey, folder, set(), _DEEPEST_PERSONAL_SKILL, confined_to):
        skill_id = printable(os.path.basename(os.path.dirname(path)))
        place = Place(SKILL, printable(path), skill_id, INSTALLED, plugin, plugin or None)
        survey.places.setdefault(os.path.realpath(path), place)
        survey.landmarks.append(path)


def _skill_files(
    survey: Survey, folder: str, seen: set[str], depth: int, confined_to: str | None
) -> Iterator[str]:
    survey.landmarks.append(folder)
    real = os.path.realpath(folder)
    if real in seen or not depth or not os.access(folder, os.R_OK) or not os.path.isdir(folder):
        return
    seen.add(real)
    names = sorted(os.listdir(folder))
    own = [name for name in names if is_skill_file(name)]
    for name in own[:1] or names:
        path = os.path.join(folder, name)
        if name in NEVER_SCANNED or name.startswith("."):
            continue
        if confined_to and not is_inside(os.path.realpath(path), confined_to):
            cause, fix = "the link leads outside the project", "copy the files in instead"
            survey.problems.append(Problem(printable(path), 1, ERROR, "link", cause, fix))
        elif not os.path.exists(path):
            survey.landmarks.append(path)
            cause, fix = "the link leads nowhere", "mend or remove it"
            survey.problems.append(Problem(printable(path), 1, ERROR, "link", cause, fix))
        elif own and os.path.isfile(path):
            yield path
        elif os.path.isdir(path):
            yield from _skill_files(survey, path, seen, depth - 1, confined_to)
