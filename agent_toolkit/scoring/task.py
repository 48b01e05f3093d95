"""A task, parsed once for the rules and the scorers."""

import re
from functools import cached_property

from agent_toolkit.text.phrases import Haystack
from agent_toolkit.text.words import stem, terms

# A request stands before or after a pasted log, seldom in the middle of it.
_HEAD_CHARS, _TAIL_CHARS = 4000, 1500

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


class Task:
    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.text = ends_of(typed)
        self.haystack = Haystack(self.text)

    @cached_property
    def whole(self) -> Haystack:
        """With the middle of a long task too."""
        return Haystack(self.typed)

    @cached_property
    def clauses(self) -> list[str]:
        """Of what the user wrote, told from its punctuation and linking words."""
        pieces = re.split(_BOUNDARY, _with_western_stops(_prose_of(self.text)))
        return list(filter(None, map(str.strip, pieces)))

    @cached_property
    def steps(self) -> list[str]:
        return list(filter(terms, self.clauses))


def ends_of(task: str) -> str:
    if len(task) <= _HEAD_CHARS + _TAIL_CHARS:
        return task
    return f"{task[:_HEAD_CHARS]}\n{task[-_TAIL_CHARS:]}"


def is_request(clause: str) -> bool:
    """Whether a clause asks for something, rather than telling how things stand."""
    text = re.sub(_ASKING, "", clause.lower().replace("’", "'"))
    first, *rest = text.split()[:4] or [""]
    tells = first in _STATEMENT_OPENERS or not _STATEMENT_VERBS.isdisjoint(rest)
    is_participle = first.endswith("ing") and stem(first) != first  # "Using", but not "bring".
    return first[:1].isalpha() and not tells and not is_participle


def _prose_of(text: str) -> str:
    """What the user wrote, less fenced blocks and lines that look pasted."""
    if "\n" not in text:
        return text
    lines = "\n".join(text.split("```")[::2]).split("\n")
    return "\n".join(line for line in lines if not re.match(_PASTED_LINE, line))


def _with_western_stops(text: str) -> str:
    """Kept out of `_BOUNDARY`, where these characters would double the time to compile it."""
    if text.isascii():
        return text
    return re.sub("[，；。！？]|然后|并且", "; ", text)
