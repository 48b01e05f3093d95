"""What a scorer hands to the rules."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol, TypeVar

from agent_toolkit.cache.keys import MANUAL, category_key, key
from agent_toolkit.records import Entry
from agent_toolkit.text.words import slug


class Evidence(NamedTuple):
    """One part of a score: a word in a field, or a rule."""

    points: float
    word: str = ""
    field: str = ""
    rule: str = ""
    note: str = ""


class Scope(NamedTuple):
    """Which entries may be chosen."""

    tier: str | None = None
    category: str | None = None
    for_model: bool = False  # Leaves out skills that only a person may invoke.

    def admits(self, entry: Entry) -> bool:
        return (
            (not self.tier or entry.tier == self.tier)
            and (not self.category or slug(entry.category or "") == slug(self.category))
            and not (self.for_model and entry.manual)
        )

    @property
    def required(self) -> list[str]:
        tier = [key("tier", self.tier)] if self.tier else []
        return [*tier, category_key(self.category)] if self.category else tier

    @property
    def excluded(self) -> list[str]:
        return [MANUAL] if self.for_model else []


class Candidate:
    """An entry with its score. Scorers subclass it to say where the score came from."""

    def __init__(self, entry: Entry, score: float = 0, confidence: float = 0) -> None:
        self.entry = entry
        self.score = score
        self.moves: list[Evidence] = []
        self.settled = confidence  # Set when a rule, and not the score, makes the choice.
        self.labels: list[str] = []  # The triggers and tags that the task holds.
        self.is_scattered = False  # One of them matched only by rule 6.
        self.is_called_for = False  # A rule or a telling trigger vouches for it.

    def move(self, rule: str, points: float = 0, note: str = "") -> None:
        self.score += points
        self.moves.append(Evidence(points, rule=rule, note=note))

    def withdraw(self) -> None:
        """A copy that is not shown must not count as a rival of the one that is."""
        self.score = 0

    @property
    def fits(self) -> bool:
        """Rule 7: whether there is evidence enough to choose it."""
        return self.settled > 0

    @property
    def confidence(self) -> float:
        return self.settled

    def matched(self) -> list[str]:
        return self.labels

    def evidence(self) -> list[Evidence]:
        return self.moves


Some = TypeVar("Some", bound=Candidate)


def best_first(candidates: Iterable[Some]) -> list[Some]:
    return sorted(candidates, key=lambda each: (-round(each.score, 6), each.entry.tie_order))


class Part(NamedTuple):
    words: str
    candidate: Candidate


class Scorer(Protocol):
    """The judgements that the rules leave to a scorer."""

    def rank(self, task: str) -> list[Candidate]:
        """Rules 1, 2 and 6: the entries with any evidence, best first."""

    def category_points(self, candidate: Candidate) -> float:
        """Rule 3: what a named category adds."""

    def asks_for_review(self, task: str) -> bool:
        """Rule 4: whether a gate word counts."""

    def reviewers(self, task: str, ranked: list[Candidate]) -> list[Candidate]:
        """Rule 4: the reviewers with evidence of their own, best first."""

    def parts(self, task: str, ranked: list[Candidate]) -> list[Part]:
        """Rule 5: strong matches that each rest on their own words."""
