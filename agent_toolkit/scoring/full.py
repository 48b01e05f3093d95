"""The `full` scorer: weighs every word by what it tells, and reads the shape of the task."""

from typing import cast

from agent_toolkit.cache.keys import key, name_key
from agent_toolkit.records import WORKFLOW
from agent_toolkit.scoring.candidate import Candidate, Part, best_first
from agent_toolkit.scoring.clauses import steps_of
from agent_toolkit.scoring.gate import Gate
from agent_toolkit.scoring.lexicon import RELATED
from agent_toolkit.scoring.parts import find_parts
from agent_toolkit.scoring.query import PAIR, ends_of
from agent_toolkit.scoring.ranker import Ranker
from agent_toolkit.scoring.weighed import Contest, Weighed
from agent_toolkit.settings import Settings

# Too few labelled tasks turn on these to fit them, so they are round numbers.
_CATEGORY_LIFT = 0.05
_CLOSE = 0.7  # A reviewer with this share of the best score is about the task's subject.
_MANY_STEPS = 3
_WORKFLOW_LIFT, _MEMBER_LIFT = 0.5, 0.3


class FullScorer:
    def __init__(self, settings: Settings, ranker: Ranker, gate: Gate) -> None:
        self._settings = settings
        self._ranker = ranker
        self._gate = gate

    def rank(self, task: str) -> list[Candidate]:
        task = ends_of(task)
        has_many_steps = len(steps_of(task)) >= _MANY_STEPS
        also = [key("kind", WORKFLOW)] if has_many_steps else []
        if self.asks_for_review(task):
            also += map(name_key, self._settings.gate_reviewers)
        contest = self._ranker.rank(task, also)
        if has_many_steps:
            self._lift_workflows(contest)
        return best_first(each for each in contest.candidates if each.score > 0)

    def category_points(self, candidate: Candidate) -> float:
        return candidate.score * _CATEGORY_LIFT

    def asks_for_review(self, task: str) -> bool:
        return self._gate.is_the_request(ends_of(task))

    def reviewers(self, task: str, ranked: list[Candidate]) -> list[Candidate]:
        """First those that review the task's subject, then general ones that the task calls for."""
        gate = self._gate
        of_the_subject, general = [], []
        for candidate in cast(list[Weighed], ranked):
            entry, document = candidate.entry, candidate.document
            subject = {
                term.text
                for points, term, _ in candidate.hits.values()
                if points > 0 and term.kind not in (PAIR, RELATED)
            } - gate.terms
            is_close = subject and candidate.score >= _CLOSE * ranked[0].score
            reviews = gate.is_reviewer(entry) or not gate.terms.isdisjoint(document.summary)
            if reviews and is_close and candidate.fits:
                of_the_subject.append(candidate)
            elif gate.is_declared_reviewer(entry):
                if is_close or candidate.labels or not subject.isdisjoint(document.name):
                    general.append(candidate)
            elif gate.is_reviewer(entry) and not set(candidate.labels).isdisjoint(entry.triggers):
                general.append(candidate)
        return [*of_the_subject, *general]

    def parts(self, task: str, ranked: list[Candidate]) -> list[Part]:
        if len({each.entry.category for each in ranked}) < 2:
            return []
        return find_parts(task, cast(Weighed, ranked[0]), self._ranker, self._gate.terms)

    def _lift_workflows(self, contest: Contest) -> None:
        """Multi-step work goes to a workflow that covers it, the more so if its skills do."""
        for workflow in contest.candidates:
            entry = workflow.entry
            if entry.kind == WORKFLOW and entry.id != self._settings.multi_domain_workflow:
                members = [c.score for c in contest.candidates if c.entry.id in entry.skills]
                support = min(max(members, default=0), workflow.score)
                points = _WORKFLOW_LIFT * workflow.score + _MEMBER_LIFT * support
                workflow.move("workflow", points, "the task has several steps")
