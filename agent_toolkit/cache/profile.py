"""An entry as the ranker sees it: the terms of each field, in order."""

import re
from collections import Counter
from typing import NamedTuple

from agent_toolkit.records import NO_CATEGORY, Entry
from agent_toolkit.text.words import terms

MAX_BODY_CHARS = 16_000  # Reading further made no measurable difference.
_FIRST_LINES_CHARS = 600
_OPENING_TERMS = 800
_USAGE_CHARS = 1500
_BREAK = "|"  # Keeps the last term of one phrase from pairing with the first of the next.

# The clause runs to the end of its sentence.
_REFUSAL = (
    r"(?i)(?:(?<!whether or )\bnot (?:intended |meant |suitable |to be used |used )?(?:for|when)\b"
    r"|\b(?:do not|don['’]t|never) (?:use|trigger|invoke|activate|load)\b"
    r"(?: (?:this|it)(?: skill)?)?"
    r"|\bskip (?:for|when|if)\b|\bnicht (?:f(?:ü|ue)r|verwenden)\b|不适用|不要用于|不用于|不适合)"
    r"(.*?)(?:[.!](?=\s|$)|。|$)"
)
_OR = r"[,;，、；()—]| (?:or|and|nor|oder|und) |或|和"
_USAGE_HEADING = r"\b(?:when to|use when|use this|use cases?|triggers?|activat\w+)\b"
_REFUSAL_HEADING = r"\b(?:not|don['’]t|never) (?:to )?(?:use|for|trigger|invoke)\b"


class Profile(NamedTuple):
    """Each text is a field's terms in order, joined and surrounded by spaces."""

    entry: Entry
    file: str  # Where the entry really lies; empty for an index without its files.
    name: str
    description: str
    labels: str
    usage: str  # The body's first lines and its "When to use" sections.
    opening: str  # The part of the body in which pairs of terms are looked for.
    avoid: str  # Each thing that the description says the skill is not for.
    terms: dict[str, int]  # Every term but those only in `avoid`, with its count in the body.
    lengths: tuple[int, ...]  # Of the name, description, labels, usage and body.


def analyze(entry: Entry, file: str, body: str) -> Profile:
    wanted, refused = split_refusals(entry.description)
    name = terms(entry.id)
    name += [term for term in terms(entry.name) if term not in name]
    category = [entry.category] if entry.category and entry.category != NO_CATEGORY else []
    labels = list(map(terms, [*entry.tags, *entry.triggers, *category]))
    steps = " ".join(f"{phase['phase']} {phase['exit_criteria']}" for phase in entry.phases)
    body, sections = _sections(body[:MAX_BODY_CHARS])
    usage = terms(f"{steps} {body[:_FIRST_LINES_CHARS]} {sections[:_USAGE_CHARS]}")
    description, in_labels, prose = terms(wanted), set().union(*labels), terms(body)
    counts = dict.fromkeys([*name, *description, *in_labels, *usage], 0)
    counts.update(Counter(prose))
    avoid = [terms(item) for clause in refused for item in re.split(_OR, clause)]
    return Profile(
        entry,
        file,
        name=_field(name),
        description=_field(description),
        labels=_BREAK.join(map(_field, labels)),
        usage=_field(usage),
        opening=_field(prose[:_OPENING_TERMS]),
        avoid=_BREAK.join(map(_field, avoid)),
        terms=counts,
        lengths=tuple(map(len, (name, description, in_labels, usage, prose))),
    )


def split_refusals(description: str) -> tuple[str, list[str]]:
    """A description without its "not for ..." clauses, and what those clauses name."""
    pieces = re.split(_REFUSAL, description)
    return " ".join(pieces[::2]), pieces[1::2]


def _sections(body: str) -> tuple[str, str]:
    """The body less its "When not to use" sections, and its "When to use" sections."""
    kept, usage = [], []
    for section in body.split("\n#"):
        heading = section[: section.find("\n")].lower() if section[:1] in "# " else ""
        if "use" in heading or "when" in heading or "trigger" in heading or "activat" in heading:
            if re.search(_REFUSAL_HEADING, heading):
                continue
            if re.search(_USAGE_HEADING, heading):
                usage.append(section[len(heading) :])
        kept.append(section)
    return "\n".join(kept), " ".join(usage)


def _field(sequence: list[str]) -> str:
    return f" {' '.join(sequence)} "
