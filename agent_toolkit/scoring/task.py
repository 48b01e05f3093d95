"""A task, parsed once for the rules and the scorers."""

import re
from functools import cached_property

from agent_toolkit.text.phrases import Haystack
from agent_toolkit.text.request import ERROR, FILE_NAME, PATH, Span, read_request
from agent_toolkit.text.words import stem, terms

# A request stands before or after a pasted log, seldom in the middle of it.
_HEAD_CHARS, _TAIL_CHARS = 4000, 1500

_LINKS = r"and|then|also|plus|meanwhile|afterwards|after that|as well as|und|dann|danach"
_BOUNDARY = rf"(?i)(?:[,;:.!?]+(?:\s+|$)|\n|\b(?:{_LINKS})\s+)+"
_ASKING = (
    r"^(?:(?:ok|okay|yes|yeah|now|so|please|pls|let'?s|can we|could we|\d[.)]|-"
    r"|(?:i|we)(?: also)?(?: need| want|'d like)|(?:can|could) you) )+"
)
_STATEMENT_OPENERS = frozenset(
    """are because but did does each every he how i i'd i'm i've if is it it's its must my no
    not or
    our she should so that the their there these they this those was we we're we've what what's
    when where which who why""".split()
)
_STATEMENT_VERBS = frozenset("are asks had has have is says seems was were".split())
_FAILURES = frozenset(
    """broke broken bug bugs buggy crash crashed crashes crashing error errors exception fail failed
    failing fails failure failures flaky freezes hang hanging hangs panic regression segfault
    stuck traceback""".split()
)
_SYMPTOMS = (
    *(" doesn't ", " does not ", " isn't ", " is not ", " aren't ", " are not ", " won't "),
    *(" not working", " no longer ", " nothing happens", " still ", " why is ", " why does "),
    *(" is red ", " are red ", " went red ", " times out", " timed out", " timing out"),
)


class Task:
    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.request = read_request(ends_of(typed))
        self.text = _joined(self.request.spans)  # Without paths, and what the task rules out.
        self.haystack = Haystack(self.text)

    @cached_property
    def failure(self) -> float:
        """1.5 if the task holds an error message, 1 if it tells of a failure, 0.5 of a symptom."""
        plain = {word.strip('.,:;!?()"`') for word in self.text.split()}
        names_error = any(word[1:].endswith(("Error", "Exception")) for word in plain)
        if names_error or any(span.setting == ERROR for span in self.request.spans):
            return 1.5
        if not _FAILURES.isdisjoint(map(str.lower, plain)):
            return 1
        spaced = f" {self.haystack.text.rstrip('.!?')} "
        return 0.5 if any(symptom in spaced for symptom in _SYMPTOMS) else 0

    @cached_property
    def whole(self) -> Haystack:
        """With the middle of a long task too."""
        return Haystack(self.typed)

    @cached_property
    def clauses(self) -> list[str]:
        """Of what the user wrote, told from its punctuation and linking words."""
        pieces = re.split(_BOUNDARY, _with_western_stops("\n".join(self.request.lines)))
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


def _joined(spans: list[Span]) -> str:
    pieces = []
    for text, setting in spans:
        if setting == FILE_NAME and text.endswith("."):
            pieces.append(text)  # Its type follows with no space.
        elif text and setting != PATH:
            pieces.append(f"{text} ")
    return "".join(pieces).rstrip()


def _with_western_stops(text: str) -> str:
    """Kept out of `_BOUNDARY`, where these characters would double the time to compile it."""
    if text.isascii():
        return text
    return re.sub("[，；。！？]|然后|并且", "; ", text)
