"""The `triggers` scorer: arithmetic that an agent can do by hand from INDEX.json."""

from math import log

from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.records import NO_CATEGORY, SKILL, Entry
from agent_toolkit.scoring import formula
from agent_toolkit.scoring.candidate import Candidate, Evidence, Part, Scope, best_first
from agent_toolkit.scoring.constants import TRIGGERS_CONFIDENCE
from agent_toolkit.scoring.gate import Gate
from agent_toolkit.scoring.task import Task
from agent_toolkit.text.words import words

_STRONG = 2


def _counted(entry: Entry, labels: list[str], is_scattered: bool = False) -> Candidate:
    points = []
    for label in labels:
        field = "name"
        if label in entry.tags:
            field = "tags"
        elif label in entry.triggers:
            field = "triggers"
        points.append(Evidence(1, label, field))
    return Candidate(entry, len(labels), tuple(labels), is_scattered, tuple(points))


def _judged(candidate: Candidate) -> Candidate:
    odds = formula.logit(TRIGGERS_CONFIDENCE, {"points": log(max(candidate.score, 1))})
    return candidate._replace(fits=candidate.score > 0, confidence=formula.sigmoid(odds))


class TriggerScorer:
    is_by_hand = True

    def __init__(self, snapshot: Snapshot, scope: Scope) -> None:
        self._entries = [entry for entry in snapshot.entries if scope.admits(entry)]
        self._labels = {label for entry in self._entries for label in entry.tags + entry.triggers}
        self._categories = set(snapshot.manifest.categories) - {NO_CATEGORY}
        self._gate = Gate(snapshot.settings)

    def rank(self, task: Task) -> list[Candidate]:
        haystack = task.whole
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
                found.append(_counted(entry, labels, is_scattered))
        return best_first(found)

    def also_ran(self, task: Task, ranked: list[Candidate], most: int) -> list[Candidate]:
        return []

    def assess(self, task: Task, entry: Entry) -> Candidate:
        return Candidate(entry)  # All that have a point are ranked.

    def category_points(self, candidate: Candidate) -> float:
        return 1

    def judge(self, ranked: list[Candidate]) -> list[Candidate]:
        return list(map(_judged, ranked))

    def asks_for_review(self, task: Task) -> bool:
        return self._gate.is_in(task.whole)

    def reviewers(self, task: Task, ranked: list[Candidate]) -> list[Candidate]:
        found = {each.entry.path: each for each in ranked if self._gate.is_reviewer(each.entry)}
        haystack = task.whole
        for entry in self._entries:
            if entry.kind != SKILL and self._gate.is_declared_reviewer(entry):
                own = [word for word in words(entry.id) if len(word) > 2 and haystack.holds(word)]
                if own:
                    found.setdefault(entry.path, _judged(_counted(entry, own)))
        return best_first(found.values())

    def parts(self, task: Task, ranked: list[Candidate]) -> list[Part]:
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
