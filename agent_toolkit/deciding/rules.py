"""The pipeline that applies the seven rules over either scorer."""

from typing import NamedTuple

from agent_toolkit.cache.lookup import entries_named
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.deciding.copies import merge_copies
from agent_toolkit.records import AGENT, NO_CATEGORY, WORKFLOW, Entry
from agent_toolkit.scoring.candidate import Candidate, Part, Scope, Scorer, best_first
from agent_toolkit.scoring.query import ends_of
from agent_toolkit.text.phrases import Haystack

CATEGORY, GATE, MULTI_DOMAIN, FALLBACK = "category", "gate", "multi-domain", "fallback"
_LONGEST_NAME = 200
_BY_DEFAULT = 0.5  # The confidence in the gate agent when no reviewer has evidence.


class Ranking(NamedTuple):
    candidates: list[Candidate]  # Best first, before rule 7.
    rules: list[str]
    parts: list[Part]

    @property
    def best(self) -> Candidate | None:
        """Rule 7."""
        return self.candidates[0] if self.candidates and self.candidates[0].fits else None


class Pipeline:
    def __init__(self, snapshot: Snapshot, scope: Scope, scorer: Scorer, by_hand: bool) -> None:
        """With `by_hand`, only what an agent could work out from INDEX.json is applied."""
        self._snapshot, self._scope, self._scorer, self._by_hand = snapshot, scope, scorer, by_hand

    def run(self, task: str) -> Ranking:
        ranked = self._lift_categories(task, self._scorer.rank(task))
        if not self._by_hand:
            ranked = merge_copies(ranked)
            if len(task) <= _LONGEST_NAME and (named := self._entries(task)):
                return _finish(_put_first(named[0], ranked, "name", 1.0), [], [])
        rules = []
        parts = self._scorer.parts(task, ranked)
        if self._scorer.asks_for_review(task) and (gated := self._reviewers_first(task, ranked)):
            ranked = gated
            rules.append(GATE)
        is_covered = bool(ranked) and ranked[0].entry.kind == WORKFLOW and ranked[0].fits
        if len(parts) < 2 or is_covered:
            return _finish(ranked, rules, [])
        return _finish(self._decompose(ranked, parts), [*rules, MULTI_DOMAIN], parts)

    def _lift_categories(self, task: str, ranked: list[Candidate]) -> list[Candidate]:
        haystack = Haystack(task if self._by_hand else ends_of(task))
        present = {each.entry.category for each in ranked} - {None, NO_CATEGORY}
        named = {category for category in present if haystack.names(str(category))}
        for candidate in ranked if named else ():
            if candidate.entry.category in named:
                points = self._scorer.category_points(candidate)
                candidate.move(CATEGORY, points, str(candidate.entry.category))
        return best_first(ranked) if named else ranked

    def _reviewers_first(self, task: str, ranked: list[Candidate]) -> list[Candidate]:
        """Nothing if the catalog has no reviewer to offer."""
        if reviewers := self._scorer.reviewers(task, ranked):
            paths = {reviewer.entry.path for reviewer in reviewers}
            for reviewer in reviewers:
                reviewer.move(GATE, note="reviewers come first")
                reviewer.is_called_for = True
            return reviewers + [each for each in ranked if each.entry.path not in paths]
        agents = self._entries(self._snapshot.settings.gate_agent, AGENT)
        return _put_first(agents[0], ranked, GATE, _BY_DEFAULT) if agents else []

    def _decompose(self, ranked: list[Candidate], parts: list[Part]) -> list[Candidate]:
        chosen = [part.candidate for part in parts]
        workflows = self._entries(self._snapshot.settings.multi_domain_workflow, WORKFLOW)
        if not workflows:
            return ranked if ranked[0].fits else ahead(best_first(chosen), ranked)
        confidence = sum(each.confidence for each in chosen) / len(chosen)
        workflow = Candidate(workflows[0], confidence=confidence)
        workflow.labels = [word for each in chosen for word in each.matched()[:2]]
        workflow.move(MULTI_DOMAIN, sum(each.score for each in chosen), "the sum of its parts")
        return ahead([workflow, *chosen], ranked)

    def _entries(self, name: str, kind: str | None = None) -> list[Entry]:
        named = entries_named(self._snapshot, name)
        return [e for e in named if self._scope.admits(e) and kind in (None, e.kind)]


def _put_first(entry: Entry, ranked: list[Candidate], rule: str, floor: float) -> list[Candidate]:
    candidate = next((each for each in ranked if each.entry == entry), None) or Candidate(entry)
    candidate.settled = max(floor, candidate.confidence)
    candidate.move(rule, note="the task is its name" if rule == "name" else "the default reviewer")
    return ahead([candidate], ranked)


def ahead(first: list[Candidate], rest: list[Candidate]) -> list[Candidate]:
    paths = {each.entry.path for each in first}
    return first + [each for each in rest if each.entry.path not in paths]


def _finish(ranked: list[Candidate], rules: list[str], parts: list[Part]) -> Ranking:
    shown = ranked[:5]
    if any(move.rule == CATEGORY for each in shown for move in each.moves):
        rules.insert(0, CATEGORY)
    if any(each.is_scattered for each in shown):
        rules.append(FALLBACK)
    return Ranking(ranked, rules, parts)
