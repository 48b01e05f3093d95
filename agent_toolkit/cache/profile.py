"""An entry as the ranker sees it: the terms of each field, in order."""

import re
from collections import Counter
from itertools import chain
from typing import NamedTuple

from agent_toolkit.records import NO_CATEGORY, Entry, Examples
from agent_toolkit.text.abbreviations import shortened_phrases
from agent_toolkit.text.vectors import packed_sum
from agent_toolkit.text.words import terms

MAX_BODY_CHARS = 16_000  # Reading further made no measurable difference.
_FIRST_LINES_CHARS = 600
_OPENING_TERMS = 800
_USAGE_CHARS = 1500
_MOST_EXAMPLES, _EXAMPLE_CHARS = 100, 1000
_ACRONYM_LETTERS = 3
_VOWELS = frozenset("aeiou")  # Initials with one of these may spell a word.
_BREAK = "|"  # Keeps the last term of one phrase from pairing with the first of the next.

# The clause runs to the end of its sentence. "Do not load" must open one, since after a subject
# it tells of a symptom.
_REFUSAL = (
    r"(?i)(?:(?<!whether or )\bnot (?:intended |meant |suitable |to be used |used )?(?:for|when)\b"
    r"|(?:^|(?<=[.!?;:,(—–*-])|(?<=[.!?;:,(—–*-] )|(?<=\bbut )|(?<=\band )|(?-i:(?=D|N)))"
    r"(?:do not|don['’]t|never) (?:use|trigger|invoke|activate|load)\b"
    r"(?: (?:this|it)(?: skill)?)?"
    r"|\bskip (?:for|when|if)\b|\bnicht (?:f(?:ü|ue)r|verwenden)\b|不适用|不要用于|不用于|不适合)"
    r"(.*?)(?:[.!](?=\s|$)|。|$)"
)
_REFUSAL_CUES = ("not ", "don't ", "never ", "skip ", "nicht ")  # One is in every ASCII refusal.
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
    examples: str  # Each example task, and then the example words.
    avoid: str  # Each thing that the description says the skill is not for.
    terms: dict[str, int]  # Every term but those only in `avoid`, with its count in the body.
    lengths: dict[str, int]  # Of each field, in terms.
    example_tasks: tuple[str, ...]  # As they were written, for --semantic.
    vector: bytes  # Of the name, description and labels.
    example_vector: bytes  # Of those and the examples; empty with no examples.


def analyze(entry: Entry, file: str, body: str, examples: Examples | None) -> Profile:
    wanted, refused = split_refusals(entry.description)
    name = terms(entry.id)
    name += [term for term in terms(entry.name) if term not in name]
    category = [entry.category] if entry.category and entry.category != NO_CATEGORY else []
    labels = list(map(terms, [*entry.tags, *entry.triggers, *category]))
    steps = " ".join(f"{phase['phase']} {phase['exit_criteria']}" for phase in entry.phases)
    body, sections = _sections(body[:MAX_BODY_CHARS])
    usage = terms(f"{steps} {body[:_FIRST_LINES_CHARS]} {sections[:_USAGE_CHARS]}")
    description, prose = terms(wanted), terms(body)
    description += _short_forms(name, description)
    in_labels = list(dict.fromkeys(chain(*labels)))
    summary = [*name, *description, *in_labels]
    tasks = _example_terms(examples)
    in_examples = list(chain(*tasks))
    counts = Counter(dict.fromkeys([*summary, *usage, *in_examples], 0))
    counts.update(prose)
    avoid = [terms(item) for clause in refused for item in re.split(_OR, clause)]
    return Profile(
        entry,
        file,
        name=_field(name),
        description=_field(description),
        labels=_BREAK.join(map(_field, labels)),
        usage=_field(usage),
        opening=_field(prose[:_OPENING_TERMS]),
        examples=_BREAK.join(map(_field, tasks)),
        avoid=_BREAK.join(map(_field, avoid)),
        terms=dict(counts),
        lengths={
            "name": len(name),
            "description": len(description),
            "labels": len(in_labels),
            "usage": len(usage),
            "body": len(prose),
            "examples": len(in_examples),
        },
        example_tasks=examples.tasks[:_MOST_EXAMPLES] if examples else (),
        vector=packed_sum(summary),
        example_vector=packed_sum([*in_examples, *summary]) if in_examples else b"",
    )


def _short_forms(name: list[str], description: list[str]) -> list[str]:
    """Abbreviations that a task may use where the entry spells things out."""
    forms = list(shortened_phrases([*name, *description]))
    if len(name) == _ACRONYM_LETTERS:
        initials = "".join(term[0] for term in name)
        if initials.isascii() and _VOWELS.isdisjoint(initials):
            forms.append(initials)
    return [form for form in forms if form not in description]


def _example_terms(examples: Examples | None) -> list[list[str]]:
    if not examples:
        return []
    texts = [*examples.tasks[:_MOST_EXAMPLES], " ".join(examples.words)]
    found = [terms(text[:_EXAMPLE_CHARS]) for text in texts]
    return [[*each, *shortened_phrases(each)] for each in found if each]


def split_refusals(description: str) -> tuple[str, list[str]]:
    """A description without its "not for ..." clauses, and what those clauses name."""
    lowered = description.lower()
    if description.isascii() and not any(map(lowered.__contains__, _REFUSAL_CUES)):
        return description, []  # Much quicker than the search.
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
