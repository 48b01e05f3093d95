"""Build the generated files, or check that they are current."""

import os
from typing import NamedTuple

from agent_toolkit.cache.store import Previous
from agent_toolkit.catalog.git import Repository
from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.catalog.reader import entries_of, problems_of, read_files
from agent_toolkit.catalog.survey import Survey, survey_catalog, survey_working_tree
from agent_toolkit.catalog.trees import StagedTree, WorkingTree
from agent_toolkit.errors import ToolkitError
from agent_toolkit.generated.advice import mending_command
from agent_toolkit.generated.index_file import MAX_INLINE_BYTES, count_entries
from agent_toolkit.generated.plan import Existing, Plan, kept_stamp, with_stamp
from agent_toolkit.records import ERROR, WARNING, Json, Problem
from agent_toolkit.settings import INDEX_FILE
from agent_toolkit.system.files import replace_files, settled_time
from agent_toolkit.system.progress import Progress, no_progress
from agent_toolkit.text.display import tilde


class Report(NamedTuple):
    """The outcome of a build or a check."""

    ok: bool  # No file was left out; and for a check, nothing is stale.
    catalog: str
    counts: Json
    files: list[str]  # Generated files that were written or removed, or that are stale.
    changes: dict[str, list[str]]
    problems: list[Problem]
    fix: str | None = None  # For a check that found stale files: the command that mends them.
    samples: tuple[str, ...] = ()  # Skill files passed over as fixtures, samples or backups.

    def to_dict(self) -> Json:
        return self._asdict() | {"problems": [problem._asdict() for problem in self.problems]}


def build(root: str, staged: bool, force: bool, progress: Progress = no_progress) -> Report:
    if staged:
        plan, repository = _plan_staged(root)
        return _write(plan, repository, force)
    from agent_toolkit.cache.refresh import Update  # A check writes no cache.

    started = settled_time()
    survey = _with_sound_rules(survey_working_tree(root))
    assert isinstance(survey.tree, WorkingTree)
    update = Update(Origin(CATALOG, root), survey, started, progress)
    try:
        report = _write(
            Plan(survey, update.entries, update.problems), survey.tree.repository, force
        )
        update.publish(written=_with_their_folders(root, report.files))
    finally:
        update.abandon()
    if survey.tree.git_failure:
        cause = f"{survey.tree.git_failure}, so files that it would ignore were read too"
        report.problems.append(Problem(".git", 1, WARNING, "git", cause, "mend the repository"))
    return report


def check(root: str, staged: bool) -> Report:
    on_disk = None
    repository: Repository | None
    if staged:
        plan, repository = _plan_staged(root)
        existing = Existing.in_tree(plan.survey.tree)
        repository.close()
    else:
        tree = WorkingTree(root, Repository.around(root))
        plan, repository = _plan(survey_catalog(tree)), tree.repository
        existing = on_disk = Existing.on_disk(root)
    report = _report(plan, existing)
    if not report.files:
        return report
    _refuse_losses(plan, repository, report)
    force = bool(plan.needs_force(on_disk or Existing.on_disk(root)))
    if not staged:
        repository = None
    return report._replace(ok=False, fix=mending_command(root, repository, report.files, force))


def _plan_staged(root: str) -> tuple[Plan, Repository]:
    repository = Repository.around(root)
    if not repository:
        raise ToolkitError(f"--staged needs git and a repository around {root}; leave it out")
    try:
        return _plan(survey_catalog(StagedTree(root, repository))), repository
    finally:
        repository.close()


def _plan(survey: Survey) -> Plan:
    """Uses what the search cache has read, and leaves the cache as it is."""
    known = Previous(Origin(CATALOG, _with_sound_rules(survey).tree.root)).readings
    readings = [reading for reading, _ in read_files(survey.tree, survey.places, known)]
    return Plan(survey, entries_of(readings), sorted(survey.problems + problems_of(readings)))


def _with_sound_rules(survey: Survey) -> Survey:
    for problem in survey.problems:
        if problem.rule == "rules":
            raise ToolkitError(f"{problem.path}:{problem.line}: {problem.cause}; {problem.fix}")
    return survey


def _with_their_folders(root: str, paths: list[str]) -> set[str]:
    written = set()
    for path in paths:
        parts = path.split("/")
        for depth in range(len(parts) + 1):
            written.add(f"{root}/{'/'.join(parts[:depth])}")
    return written


def _refuse_losses(plan: Plan, repository: Repository | None, report: Report) -> None:
    """Git is asked only where entries are about to go, or where there is no index to tell."""
    is_all_new = len(report.changes["added"]) == len(plan.entries)
    if repository and (report.changes["removed"] or is_all_new):
        from agent_toolkit.generated.checkout import refuse_partial_checkout

        refuse_partial_checkout(plan.survey, repository, set(report.changes["removed"]))


def _write(plan: Plan, repository: Repository | None, force: bool) -> Report:
    plan.refuse_links()
    existing = Existing.on_disk(plan.root)
    report = _report(plan, existing)
    if not force:
        _refuse_losses(plan, repository, report)
        if loss := plan.needs_force(existing):
            raise ToolkitError(f"{loss}; run `toolkit build-index --force` to replace it")
        if not (plan.entries or plan.problems or existing.is_generated(INDEX_FILE)):
            fix = "add skills/<id>/SKILL.md, or name a catalog with -C DIR"
            raise ToolkitError(f"no skills in {tilde(plan.root)}; {fix}")
    contents = {path: plan.wanted[path] for path in report.files if path in plan.wanted}
    if INDEX_FILE in contents:
        contents[INDEX_FILE] = _stamped(contents[INDEX_FILE], existing, repository)
    replace_files({os.path.join(plan.root, path): data for path, data in contents.items()})
    for path in set(report.files) - contents.keys():
        os.unlink(os.path.join(plan.root, path))
    if (size := len(contents.get(INDEX_FILE, b""))) >= MAX_INLINE_BYTES:
        cause = f"at {size:,} bytes it is past the 1 MiB that GitHub's MCP server returns at once"
        fix = "`toolkit route` is not affected, but agents must download it or search it"
        report.problems.append(Problem(INDEX_FILE, 1, WARNING, "index-size", cause, fix))
    return report


def _stamped(index: bytes, existing: Existing, repository: Repository | None) -> bytes:
    if kept := kept_stamp(existing.contents.get(INDEX_FILE, b""), index):
        return kept
    if repository:
        return with_stamp(index, repository.head_time())
    return index


def _report(plan: Plan, existing: Existing) -> Report:
    stale = plan.stale_files(existing)
    changes: dict[str, list[str]] = {"added": [], "changed": [], "removed": []}
    if INDEX_FILE in stale:
        changes = plan.changes(existing)
    return Report(
        ok=all(problem.severity != ERROR for problem in plan.problems),
        catalog=plan.root,
        counts=count_entries(plan.entries),
        files=stale,
        changes=changes,
        problems=list(plan.problems),
        samples=plan.survey.samples,
    )
