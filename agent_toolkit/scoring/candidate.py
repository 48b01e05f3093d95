"""What a scorer hands to the rules."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from agent_toolkit.cache.keys import MANUAL, category_key, key
from agent_toolkit.records import Entry
from agent_toolkit.scoring.task import Task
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
    muted: tuple[str, ...] = ()
    hidden: frozenset[str] = frozenset()

    def admits(self, entry: Entry) -> bool:
        if self.tier and entry.tier != self.tier:
            return False
        if self.category and slug(entry.category or "") != slug(self.category):
            return False
        if entry.path in self.hidden or (self.for_model and entry.manual):
            return False
        return not (self.muted and is_muted(entry, self.muted))

    @property
    def required(self) -> list[str]:
        keys = []
        if self.tier:
            keys.append(key("tier", self.tier))
        if self.category:
            keys.append(category_key(self.category))
        return keys

    @property
    def excluded(self) -> list[str]:
        keys = [key("path", path) for path in self.hidden]
        if self.for_model:
            keys.append(MANUAL)
        return keys


def is_muted(entry: Entry, patterns: tuple[str, ...]) -> bool:
    from fnmatch import fnmatchcase

    names = entry.id.lower(), (entry.namespace or entry.id).lower()
    return any(fnmatchcase(name, pattern.lower()) for name in names for pattern in patterns)


class Candidate(NamedTuple):
    """An entry with its score."""

    entry: Entry
    score: float = 0
    labels: tuple[str, ...] = ()  # The triggers and tags that the task holds.
    is_scattered: bool = False  # One of them matched only by rule 6.
    moves: tuple[Evidence, ...] = ()  # The points that `weighing` does not account for.
    weighing: Any = None  # The `Weighing` of the scorer `full`.
    fits: bool = False  # Rule 7: whether there is evidence enough to choose it.
    confidence: float = 0

    def moved(self, rule: str, points: float = 0, note: str = "") -> "Candidate":
        move = Evidence(points, rule=rule, note=note)
        return self._replace(score=self.score + points, moves=(*self.moves, move))

    def chosen(self, confidence: float) -> "Candidate":
        """Chosen by a rule, a predicate or a model, whatever its score."""
        return self._replace(fits=True, confidence=max(confidence, self.confidence))

    def matched(self) -> list[str]:
        if self.weighing:
            return list(self.weighing.matched())
        return list(self.labels)

    def evidence(self) -> list[Evidence]:
        if self.weighing:
            return [*self.weighing.evidence(), *self.moves]
        return list(self.moves)


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: (-round(each.score, 6), each.entry.tie_order))


def ahead(first: list[Candidate], rest: list[Candidate]) -> list[Candidate]:
    paths = {each.entry.path for each in first}
    return first + [each for each in rest if each.entry.path not in paths]


def candidate_for(entry: Entry, ranked: list[Candidate]) -> Candidate:
    for candidate in ranked:
        if candidate.entry == entry:
            return candidate
    return Candidate(entry)


class Part(NamedTuple):
    words: str
    candidate: Candidate


class Scorer(Protocol):
    """The judgements that the rules leave to a scorer."""

    is_by_hand: bool  # Only what an agent could work out from INDEX.json is applied.

    def rank(self, task: Task) -> list[Candidate]:
        """Rules 1, 2 and 6: the entries with any evidence, best first."""

    def also_ran(self, task: Task, ranked: list[Candidate], most: int) -> list[Candidate]:
        """Further candidates for a long list. They have no say in the choice."""

    def assess(self, task: Task, entry: Entry) -> Candidate:
        """One entry's score, however far behind it is."""

    def category_points(self, candidate: Candidate) -> float:
        """Rule 3: what a named category adds."""

    def judge(self, ranked: list[Candidate]) -> list[Candidate]:
        """Rule 7: in their final order, each with whether it fits and how sure that is."""

    def asks_for_review(self, task: Task) -> bool:
        """Rule 4: whether a gate word counts."""

    def reviewers(self, task: Task, ranked: list[Candidate]) -> list[Candidate]:
        """Rule 4: the reviewers with evidence of their own, best first."""

    def parts(self, task: Task, ranked: list[Candidate]) -> list[Part]:
        """Rule 5: strong matches that each rest on their own words."""
