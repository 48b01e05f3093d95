"""Build the generated files, or check that they are current."""

import os
from typing import NamedTuple

from agent_toolkit.cache.refresh import Update
from agent_toolkit.cache.store import Previous
from agent_toolkit.catalog.git import Repository
from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.catalog.reader import entries_of, problems_of, read_files
from agent_toolkit.catalog.survey import Survey, survey_catalog, with_own_examples
from agent_toolkit.catalog.trees import StagedTree, WorkingTree
from agent_toolkit.errors import ToolkitError
from agent_toolkit.generated.advice import mending_command
from agent_toolkit.generated.index_file import MAX_INLINE_BYTES, count_entries
from agent_toolkit.generated.plan import Existing, Plan, with_stamp
from agent_toolkit.records import ERROR, WARNING, Json, Problem
from agent_toolkit.settings import INDEX_FILE
from agent_toolkit.system.files import replace_files, settled_time
from agent_toolkit.system.progress import Progress, no_progress


class Report(NamedTuple):
    """The outcome of a build or a check."""

    ok: bool  # No file was left out; and for a check, nothing is stale.
    catalog: str
    counts: Json
    files: list[str]  # Generated files that were written or removed, or that are stale.
    changes: dict[str, list[str]]
    problems: list[Problem]
    fix: str | None = None  # For a check that found stale files: the command that mends them.

    def to_dict(self) -> Json:
        return self._asdict() | {"problems": [problem._asdict() for problem in self.problems]}


def build(root: str, staged: bool, force: bool, progress: Progress = no_progress) -> Report:
    started = settled_time()
    repository = Repository.around(root)
    survey = _survey(root, repository, staged)
    if staged:
        return _write(_plan(survey), repository, force)
    update = Update(Origin(CATALOG, root), with_own_examples(survey), started, progress)
    try:
        report = _write(Plan(survey, update.entries, update.problems), repository, force)
        update.publish("", [f"{root}/{path}" for path in ("", *report.files)])
    finally:
        update.abandon()
    return report


def check(root: str, staged: bool) -> Report:
    repository = Repository.around(root)
    survey = _survey(root, repository, staged)
    plan = _plan(survey)
    existing = Existing.in_tree(survey.tree) if staged else Existing.on_disk(root)
    report = _report(plan, existing)
    if not report.files:
        return report
    on_disk = Existing.on_disk(root)
    fix = mending_command(
        root, repository if staged else None, report.files, bool(plan.needs_force(on_disk))
    )
    return report._replace(ok=False, fix=fix)


def _survey(root: str, repository: Repository | None, staged: bool) -> Survey:
    if not staged:
        return survey_catalog(WorkingTree(root, repository))
    if not repository:
        raise ToolkitError(f"--staged needs git and a repository around {root}; leave it out")
    return survey_catalog(StagedTree(root, repository))


def _plan(survey: Survey) -> Plan:
    """Uses what the search cache has read, and leaves the cache as it is."""
    known = Previous(Origin(CATALOG, survey.tree.root)).readings
    readings = [reading for reading, _ in read_files(survey.tree, survey.places, known)]
    return Plan(survey, entries_of(readings), sorted(survey.problems + problems_of(readings)))


def _write(plan: Plan, repository: Repository | None, force: bool) -> Report:
    plan.refuse_links()
    existing = Existing.on_disk(plan.root)
    if not force and (loss := plan.needs_force(existing)):
        raise ToolkitError(f"{loss}; run `toolkit build-index --force` to replace it")
    if not force and not (plan.entries or plan.problems or existing.is_generated(INDEX_FILE)):
        raise ToolkitError(
            f"no skills in {plan.root}; add skills/<id>/SKILL.md, or name a catalog with -C DIR"
        )
    report = _report(plan, existing)
    contents = {path: plan.wanted[path] for path in report.files if path in plan.wanted}
    if INDEX_FILE in contents and repository:
        contents[INDEX_FILE] = with_stamp(contents[INDEX_FILE], repository.head_time())
    replace_files({os.path.join(plan.root, path): data for path, data in contents.items()})
    for path in set(report.files) - contents.keys():
        os.unlink(os.path.join(plan.root, path))
    if (size := len(contents.get(INDEX_FILE, b""))) >= MAX_INLINE_BYTES:
        cause = f"at {size:,} bytes it is past the 1 MiB that GitHub's MCP server returns at once"
        fix = "`toolkit route` is not affected, but agents that fetch it need a smaller catalog"
        report.problems.append(Problem(INDEX_FILE, 1, WARNING, "index-size", cause, fix))
    return report


def _report(plan: Plan, existing: Existing) -> Report:
    stale = plan.stale_files(existing)
    unchanged: dict[str, list[str]] = {"added": [], "changed": [], "removed": []}
    return Report(
        ok=all(problem.severity != ERROR for problem in plan.problems),
        catalog=plan.root,
        counts=count_entries(plan.entries),
        files=stale,
        changes=plan.changes(existing) if INDEX_FILE in stale else unchanged,
        problems=list(plan.problems),
    )
