"""Run the rules over a catalog."""

import os
from collections.abc import Iterator

from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.exclusions import Exclusions, is_aside
from agent_toolkit.catalog.git import Repository
from agent_toolkit.catalog.trees import WorkingTree
from agent_toolkit.errors import ToolkitError
from agent_toolkit.generated.registry import read_declarations
from agent_toolkit.records import ERROR, WORKFLOW, Problem
from agent_toolkit.reports.lint import references, routability
from agent_toolkit.reports.lint.authorship import by_other_people
from agent_toolkit.reports.lint.examples import stale_examples
from agent_toolkit.reports.lint.facts import gather_facts
from agent_toolkit.reports.lint.listing import listing_problems
from agent_toolkit.reports.lint.secrets import literal_tokens
from agent_toolkit.router import Router
from agent_toolkit.settings import SETTINGS_FILE
from agent_toolkit.system.files import read_text
from agent_toolkit.system.progress import Progress

# Worst first.
RULES = (
    "literal-token unreadable link path rules reference frontmatter description file-name "
    "name name-folder too-long encoding guessed manifest mcp-declaration examples outside-tiers "
    "listing unreachable look-alike drifted-copy broad-trigger dead-link stale-examples"
).split()
_DECLARATIONS = (".mcp.json", "mcp.json", "mcp-template.json")


def lint(router: Router, only: list[str], progress: Progress) -> list[Problem]:
    snapshot = _snapshot(router)
    disabled = snapshot.settings.lint_disable
    if unknown := sorted({*only, *disabled} - set(RULES)):
        raise ToolkitError(f"no lint rule is named {unknown[0]}; the rules are {', '.join(RULES)}")
    wanted = set(only) or set(RULES) - set(disabled)
    found = {
        *snapshot.problems,
        *_of_the_catalog(snapshot),
        *_of_entries(snapshot, wanted, progress),
    }
    others = by_other_people(snapshot)
    problems = [each for each in found if each.rule in wanted and each.path not in others]
    return sorted(problems, key=_worst_first)


def _snapshot(router: Router) -> Snapshot:
    try:
        return router.snapshot()
    except ToolkitError:
        snapshot = router.reread()
        if not snapshot.problems:  # Otherwise they say why there is nothing to route to.
            raise
        return snapshot


def _worst_first(problem: Problem) -> tuple[bool, int, Problem]:
    return problem.severity != ERROR, RULES.index(problem.rule), problem


def _of_the_catalog(snapshot: Snapshot) -> Iterator[Problem]:
    base = snapshot.origin.base
    if not base:
        return
    settings_file = os.path.join(base, SETTINGS_FILE)
    if os.path.isfile(settings_file):
        yield from references.settings_problems(snapshot, read_text(settings_file))
    tree = WorkingTree(base, Repository.around(base))
    exclusions = Exclusions(snapshot.settings.exclude)
    files = []
    for path in sorted(path for path in tree.files if path.endswith(".json")):
        *folders, name = path.split("/")
        if name in _DECLARATIONS and exclusions.admit(path) and not is_aside(folders):
            files.append(path)
    declarations, problems = read_declarations(tree, files)
    yield from problems
    for path, (text, declaration) in declarations.items():
        yield from literal_tokens(declaration, path, text)


def _of_entries(snapshot: Snapshot, wanted: set[str], progress: Progress) -> Iterator[Problem]:
    facts = gather_facts(snapshot, progress)
    for entry in snapshot.entries:
        yield from facts[entry.path].problems
        yield from references.dead_links(snapshot, entry, facts[entry.path].links)
        if entry.kind == WORKFLOW:
            yield from references.workflow_problems(snapshot, entry)
    yield from listing_problems(snapshot.entries, facts)
    yield from stale_examples(snapshot, facts)
    yield from routability.drifted_copies(snapshot.entries, facts)
    yield from routability.trigger_problems(snapshot, facts)
    if wanted & {"unreachable", "look-alike"}:
        yield from routability.description_problems(snapshot, facts, progress)
