"""The `triggers` scorer: arithmetic that an agent can do by hand from INDEX.json."""

from math import log

from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.records import NO_CATEGORY, SKILL, Entry
from agent_toolkit.scoring import formula
from agent_toolkit.scoring.candidate import Candidate, Evidence, Part, Scope, best_first
from agent_toolkit.scoring.constants import TRIGGERS_CONFIDENCE
from agent_toolkit.scoring.gate import Gate
from agent_toolkit.text.phrases import Haystack
from agent_toolkit.text.words import words

_STRONG = 2


class Counted(Candidate):
    def __init__(self, entry: Entry, labels: list[str], is_scattered: bool = False) -> None:
        super().__init__(entry, len(labels))
        self.labels, self.is_scattered = labels, is_scattered

    @property
    def fits(self) -> bool:
        return self.score > 0 or self.settled > 0

    @property
    def confidence(self) -> float:
        features = {"points": log(max(self.score, 1))}
        return self.settled or formula.sigmoid(formula.logit(TRIGGERS_CONFIDENCE, features))

    def evidence(self) -> list[Evidence]:
        return [Evidence(1, label, self._field_of(label)) for label in self.labels] + self.moves

    def _field_of(self, label: str) -> str:
        if label in self.entry.tags:
            return "tags"
        return "triggers" if label in self.entry.triggers else "name"


class TriggerScorer:
    def __init__(self, snapshot: Snapshot, scope: Scope, gate: Gate) -> None:
        self._entries = [entry for entry in snapshot.entries if scope.admits(entry)]
        self._labels = {label for entry in self._entries for label in entry.tags + entry.triggers}
        self._categories = set(snapshot.manifest.categories) - {NO_CATEGORY}
        self._gate = gate

    def rank(self, task: str) -> list[Candidate]:
        haystack = Haystack(task)
        whole = set(filter(haystack.holds, self._labels))
        held = whole | set(filter(haystack.holds_scattered, self._labels))
        named = set(filter(haystack.names, self._categories))
        found = []
        for entry in self._entries:
            labels = [label for label in entry.triggers + entry.tags if label in held]
            is_scattered = not whole.issuperset(labels)
            if entry.kind != SKILL and not labels and "-" in entry.id and haystack.names(entry.id):
                labels = [entry.id]  # Agents and workflows seldom have triggers.
            if labels or entry.category in named:
                found.append(Counted(entry, labels, is_scattered))
        return best_first(found)

    def category_points(self, candidate: Candidate) -> float:
        return 1

    def asks_for_review(self, task: str) -> bool:
        return self._gate.is_in(task)

    def reviewers(self, task: str, ranked: list[Candidate]) -> list[Candidate]:
        found = {each.entry.path: each for each in ranked if self._gate.is_reviewer(each.entry)}
        haystack = Haystack(task)
        for entry in self._entries:
            if entry.kind != SKILL and self._gate.is_declared_reviewer(entry):
                own = [word for word in words(entry.id) if len(word) > 2 and haystack.holds(word)]
                if own:
                    found.setdefault(entry.path, Counted(entry, own))
        return best_first(found.values())

    def parts(self, task: str, ranked: list[Candidate]) -> list[Part]:
        parts: list[Part] = []
        taken: set[str] = set()
        for candidate in ranked:
            category = candidate.entry.category
            if not category or any(part.candidate.entry.category == category for part in parts):
                continue
            own = [
                label
                for label in candidate.labels
                if label not in self._gate.words and taken.isdisjoint(words(label))
            ]
            if own and candidate.score - len(candidate.labels) + len(own) >= _STRONG:
                parts.append(Part(", ".join(own), candidate))
                taken.update(words(" ".join(own)))
        return parts
