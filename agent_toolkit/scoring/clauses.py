"""The steps of a task, told from its punctuation and linking words."""

import re

from agent_toolkit.text.words import stem, terms

_LINKS = r"and|then|also|plus|meanwhile|afterwards|after that|as well as|und|dann|danach"
_BOUNDARY = rf"(?i)(?:[,;:.!?]+(?:\s+|$)|\n|\b(?:{_LINKS})\s+)+"
# Lines that a program wrote: a prompt, a quote, a time stamp, a level or an indented trace.
_PASTED_LINE = r"\s{2,}|\t|[$>\[{<#|]|\d{2,4}[-/:]\d|(?:ERROR|WARN\w*|INFO|DEBUG|FAIL\w*|FATAL)\b"
_ASKING = r"^(?:(?:i|we)(?: also)?(?: need| want|'d like)|(?:can|could) you|\d[.)]|-) "
_STATEMENT_OPENERS = frozenset(
    """are because but did does each every he how i i'd i'm i've if is it it's its must my no not or
    our she should so that the their there these they this those was we we're we've what what's
    when where which who why""".split()
)
_STATEMENT_VERBS = frozenset("are asks had has have is says seems was were".split())


def prose_of(task: str) -> str:
    """What the user wrote, less fenced blocks and lines that look pasted."""
    if "\n" not in task:
        return task
    lines = "\n".join(task.split("```")[::2]).split("\n")
    return "\n".join(line for line in lines if not re.match(_PASTED_LINE, line))


def clauses_of(text: str) -> list[str]:
    return [
        clause
        for piece in re.split(_BOUNDARY, _with_western_stops(text))
        if (clause := piece.strip())
    ]


def _with_western_stops(text: str) -> str:
    """Kept out of `_BOUNDARY`, where these characters would double the time to compile it."""
    return text if text.isascii() else re.sub("[，；。！？]|然后|并且", "; ", text)


def steps_of(task: str) -> list[str]:
    return [clause for clause in clauses_of(prose_of(task)) if terms(clause)]


def is_request(clause: str) -> bool:
    """Whether a clause asks for something, rather than telling how things stand."""
    text = re.sub(_ASKING, "", clause.lower().replace("’", "'"))
    first, *rest = text.split()[:4] or [""]
    tells = first in _STATEMENT_OPENERS or not _STATEMENT_VERBS.isdisjoint(rest)
    is_participle = first.endswith("ing") and stem(first) != first  # "Using", but not "bring".
    return first[:1].isalpha() and not tells and not is_participle
