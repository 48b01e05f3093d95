"""All that lint needs from each file's text, kept in the cache until the file changes."""

from typing import Any, NamedTuple

from agent_toolkit.cache.contents import text_of
from agent_toolkit.cache.profile import split_refusals
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.examples import examples_digest
from agent_toolkit.records import SKILL, Entry, Problem
from agent_toolkit.reports.lint.memo import Memo
from agent_toolkit.reports.lint.references import relative_links
from agent_toolkit.reports.lint.source import Source
from agent_toolkit.system.parallel import map_in_order
from agent_toolkit.system.progress import Progress
from agent_toolkit.text.words import terms


class Facts(NamedTuple):
    made_from: tuple[Any, ...]
    findings: list[tuple[Any, ...]]  # Problems, as the plain tuples that marshal takes.
    links: list[tuple[str, int]]  # Each relative link's target and line.
    description_line: int
    triggers_line: int
    examples_digest: str
    description_terms: str
    label_terms: str  # Of its name, tags and triggers.

    @property
    def problems(self) -> list[Problem]:
        return list(map(Problem._make, self.findings))


def gather_facts(snapshot: Snapshot, progress: Progress) -> dict[str, Facts]:
    """By the entry's path."""
    memo = Memo(snapshot, "facts")
    known = memo.load() or {}
    facts, changed = {}, []
    for entry in snapshot.entries:
        row = known.get(entry.path)
        if row and (earlier := Facts._make(row)).made_from == _made_from(entry):
            facts[entry.path] = earlier
        else:
            changed.append(entry)
    found = map_in_order(lambda entry: _read(snapshot, entry), changed)
    for entry, each in zip(changed, progress(found, len(changed), "Checking skills"), strict=True):
        facts[entry.path] = each
    if changed:
        memo.save({path: tuple(each) for path, each in facts.items()})
    return facts


def _made_from(entry: Entry) -> tuple[Any, ...]:
    return entry.digest, entry.kind, entry.id, entry.tier


def _read(snapshot: Snapshot, entry: Entry) -> Facts:
    # These bring in YAML, which a run that finds no change never needs.
    from agent_toolkit.catalog.header import parse
    from agent_toolkit.catalog.normalize import Fields
    from agent_toolkit.reports.lint.secrets import literal_tokens
    from agent_toolkit.reports.lint.skill_format import format_problems

    source = Source(entry, text_of(snapshot, entry) or "")
    parsed = parse(source.text)
    fields = Fields(parsed.fields)
    inline_servers = fields.everywhere("mcpservers", "mcp_servers")
    problems = list(literal_tokens(inline_servers, entry.path, source.text))
    if entry.kind == SKILL:
        problems += format_problems(source, parsed, fields)
    triggers_line = 1
    if entry.triggers:
        triggers_line = source.line_of(r"^[ \t]*(?:trigger|keyword)")
    wanted, _ = split_refusals(entry.description)
    labels = " ".join([entry.id, entry.name, *entry.tags, *entry.triggers])
    return Facts(
        made_from=_made_from(entry),
        findings=list(map(tuple, problems)),
        links=relative_links(source.text),
        description_line=source.line_of("^description *:"),
        triggers_line=triggers_line,
        examples_digest=examples_digest(entry, parsed.body),
        description_terms=" ".join(terms(wanted)),
        label_terms=" ".join(terms(labels)),
    )
