"""Run the rules over a catalog."""

import os
from collections.abc import Iterator
from itertools import chain

from agent_toolkit.cache.contents import text_of
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.header import parse
from agent_toolkit.catalog.normalize import Fields
from agent_toolkit.catalog.survey import survey_working_tree
from agent_toolkit.errors import ToolkitError
from agent_toolkit.generated.registry import read_declarations
from agent_toolkit.records import ERROR, SKILL, WORKFLOW, Entry, Problem
from agent_toolkit.reports.lint import references, skill_format
from agent_toolkit.reports.lint.routability import Routability, drifted_copies, each_pair_once
from agent_toolkit.reports.lint.secrets import literal_tokens
from agent_toolkit.reports.lint.source import Source
from agent_toolkit.router import Router
from agent_toolkit.settings import SETTINGS_FILE
from agent_toolkit.system.files import read_text
from agent_toolkit.system.parallel import map_in_order
from agent_toolkit.system.progress import Progress

# Worst first.
RULES = (
    *("literal-token", "unreadable", "link", "path", "reference", "frontmatter", "description"),
    *(
        "name",
        "too-long",
        "name-folder",
        "guessed",
        "encoding",
        "rules",
        "manifest",
        "examples",
        "mcp-declaration",
        "outside-tiers",
        "listing",
    ),
    *("unreachable", "look-alike", "drifted-copy", "broad-trigger", "dead-link"),
)
_DECLARATIONS = (".mcp.json", "mcp.json", "mcp-template.json")


def lint(router: Router, only: list[str], progress: Progress) -> list[Problem]:
    snapshot = router.reread()
    if not snapshot.problems:
        router.snapshot()  # Says what to do if there are no skills at all.
    disabled = snapshot.settings.lint_disable
    if unknown := sorted({*only, *disabled} - set(RULES)):
        raise ToolkitError(f"no lint rule is named {unknown[0]}; the rules are {', '.join(RULES)}")
    wanted = set(only) or set(RULES) - set(disabled)
    found = {
        *snapshot.problems,
        *_of_the_catalog(snapshot),
        *_of_entries(snapshot, wanted, progress),
    }
    return sorted(
        (problem for problem in found if problem.rule in wanted),
        key=lambda problem: (problem.severity != ERROR, RULES.index(problem.rule), problem),
    )


def _of_the_catalog(snapshot: Snapshot) -> Iterator[Problem]:
    yield from skill_format.listing_problems(snapshot.entries)
    yield from drifted_copies(snapshot.entries)
    if base := snapshot.origin.base:
        settings_file = os.path.join(base, SETTINGS_FILE)
        if os.path.isfile(settings_file):
            yield from references.settings_problems(snapshot, read_text(settings_file))
        tree = survey_working_tree(base).tree
        files = sorted(path for path in tree.files if os.path.basename(path) in _DECLARATIONS)
        declarations, problems = read_declarations(tree, files)
        yield from problems
        for path, (text, declaration) in declarations.items():
            yield from literal_tokens(declaration, path, text)


def _of_entries(snapshot: Snapshot, wanted: set[str], progress: Progress) -> Iterator[Problem]:
    routability, entries = Routability(snapshot), snapshot.entries

    def problems_of(entry: Entry) -> Iterator[Problem]:
        source = Source(entry, snapshot.file_of(entry.path), text_of(snapshot, entry) or "")
        document = parse(source.text)
        inline_servers = Fields(document.fields).everywhere("mcpservers", "mcp_servers")
        yield from literal_tokens(inline_servers, entry.path, source.text)
        yield from references.dead_links(source, snapshot.origin.base)
        if entry.kind == WORKFLOW:
            yield from references.workflow_problems(source, snapshot)
        if entry.kind == SKILL:
            yield from skill_format.format_problems(source, document)
            yield from routability.trigger_problems(source)
            if not entry.manual and wanted & {"unreachable", "look-alike"}:
                yield from routability.description_problems(source)

    found = map_in_order(lambda entry: list(problems_of(entry)), entries)
    return each_pair_once(chain.from_iterable(progress(found, len(entries), "Checking skills")))
