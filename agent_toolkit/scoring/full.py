"""The scorer `full`: weighs every word by what it tells, and reads the shape of the task."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from agent_toolkit.cache.engine import KEYS, Clause
from agent_toolkit.cache.keys import key, name_key
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.records import WORKFLOW, Entry
from agent_toolkit.scoring import confidence, formula
from agent_toolkit.scoring.candidate import Candidate, Part, Scope, best_first, candidate_for
from agent_toolkit.scoring.constants import MEANING, SEMANTIC
from agent_toolkit.scoring.document import Document
from agent_toolkit.scoring.gate import Gate
from agent_toolkit.scoring.labels import weigh_labels
from agent_toolkit.scoring.lexicon import Lexicon
from agent_toolkit.scoring.parts import find_parts
from agent_toolkit.scoring.query import LOOSE, PAIR, Query
from agent_toolkit.scoring.ranker import POOL, clauses_for, request_clauses, weigh
from agent_toolkit.scoring.task import Task

if TYPE_CHECKING:
    from agent_toolkit.scoring.semantic.embeddings import Embeddings, Similarities

# Too few labelled tasks turn on these to fit them, so they are round numbers.
_CATEGORY_LIFT = 0.05
_CLOSE = 0.7  # A reviewer with this share of the best score is about the task's subject.
_MANY_STEPS = 3
_WORKFLOW_LIFT, _MEMBER_LIFT = 0.5, 0.3
# How many candidates each further search adds to those that all the words find.
_FEW, _BY_SUMMARY, _BY_EMBEDDING = 3, 6, 12
_PART_DEPTH = 6  # Only the winner matters for a part, so few candidates are weighed.


class FullScorer:
    is_by_hand = False

    def __init__(
        self,
        snapshot: Snapshot,
        scope: Scope,
        embeddings: "Embeddings | None" = None,
        unasked: bool = False,
    ) -> None:
        self._engine = snapshot.engine
        self._settings = snapshot.settings
        self._share_with_examples = snapshot.manifest.with_examples / max(snapshot.engine.size, 1)
        self._scope = scope
        self._embeddings = embeddings
        self._unasked = unasked
        self._gate = Gate(snapshot.settings)
        self._lexicon = Lexicon(snapshot.engine)
        self._document = lru_cache(maxsize=2000)(self._open)

    def rank(self, task: Task) -> list[Candidate]:
        has_many_steps = len(task.steps) >= _MANY_STEPS
        also = []
        if has_many_steps:
            also.append(key("kind", WORKFLOW))
        if self.asks_for_review(task):
            also += map(name_key, self._settings.gate_reviewers)
        candidates = weigh_labels(self.weigh(task, POOL, also), self._engine)
        if has_many_steps:
            candidates = [self._lifted_if_workflow(each, candidates) for each in candidates]
        return best_first(each for each in candidates if each.score > 0)

    def also_ran(self, task: Task, ranked: list[Candidate], most: int) -> list[Candidate]:
        shown = {candidate.entry.path for candidate in ranked}
        lowest = min((candidate.score for candidate in ranked), default=0)
        found = []
        for candidate in best_first(self.weigh(task, most * 3 // 2)):
            if candidate.entry.path in shown or candidate.score <= 0:
                continue
            if candidate.score > lowest:
                candidate = candidate.moved("also-ran", lowest - candidate.score, "not a finalist")
            found.append(candidate)
        return found

    def assess(self, task: Task, entry: Entry) -> Candidate:
        candidates = weigh_labels(self.weigh(task, paths=[entry.path]), self._engine)
        return candidate_for(entry, candidates)._replace(fits=False)

    def rivals(self, description: str, most: int) -> list[Candidate]:
        """The entries whose summaries are closest to a description, taken word for word."""
        query = Query(Task(description), self._lexicon, expand=False)
        serials = self._search(clauses_for(query, most, summaries_only=True), most)
        return best_first(weigh(list(map(self._document, serials)), query, len(serials), most))

    def weigh(
        self, task: Task, depth: int = POOL, also: Sequence[str] = (), paths: Sequence[str] = ()
    ) -> list[Candidate]:
        """Score the best `depth` by words, the best few with each key in `also`, and `paths`."""
        query = Query(task, self._lexicon)
        clauses = clauses_for(query, depth, summaries_only=False)
        serials = self._search(clauses, depth)
        found_by_words = len(serials)
        for wanted in also:
            serials += self._search(clauses, _FEW, wanted)
        if depth >= POOL:
            serials += self._search(request_clauses(query), _BY_SUMMARY)
        similarities = None
        if self._embeddings:
            similarities = self._embeddings.similarities(task.text)
            paths = [*paths, *similarities.closest(_BY_EMBEDDING)]
        if paths:
            serials += self._search([(KEYS, key("path", path), 1) for path in paths], len(paths))
        documents = list(map(self._document, dict.fromkeys(serials)))
        documents = [each for each in documents if self._scope.admits(each.entry)]
        candidates = weigh(documents, query, found_by_words, min(depth, POOL))
        return _with_meaning(candidates, query, similarities)

    def category_points(self, candidate: Candidate) -> float:
        return candidate.score * _CATEGORY_LIFT

    def judge(self, ranked: list[Candidate]) -> list[Candidate]:
        return confidence.judge(ranked, self._unasked)

    def asks_for_review(self, task: Task) -> bool:
        return self._gate.is_the_request(task)

    def reviewers(self, task: Task, ranked: list[Candidate]) -> list[Candidate]:
        """First those that review the task's subject, then general ones that the task calls for."""
        gate = self._gate
        of_the_subject, general = [], []
        for candidate in ranked:
            entry, document = candidate.entry, candidate.weighing.document
            subject = {
                term.text
                for points, term, _ in candidate.weighing.hits.values()
                if points > 0 and term.kind != PAIR and term.kind not in LOOSE
            } - gate.terms
            is_close = subject and candidate.score >= _CLOSE * ranked[0].score
            reviews = gate.is_reviewer(entry) or not gate.terms.isdisjoint(document.summary)
            if reviews and is_close and confidence.fits(candidate):
                of_the_subject.append(candidate)
            elif gate.is_declared_reviewer(entry):
                if is_close or candidate.labels or not subject.isdisjoint(document.name):
                    general.append(candidate)
            elif gate.is_reviewer(entry) and not set(candidate.labels).isdisjoint(entry.triggers):
                general.append(candidate)
        return [*of_the_subject, *general]

    def parts(self, task: Task, ranked: list[Candidate]) -> list[Part]:
        if len({each.entry.category for each in ranked}) < 2:
            return []
        return find_parts(task, ranked[0], self._rank_part, self.judge, self._gate.terms)

    def _rank_part(self, request: str) -> list[Candidate]:
        candidates = weigh_labels(self.weigh(Task(request), _PART_DEPTH), self._engine)
        return best_first(each for each in candidates if each.score > 0)

    def _open(self, serial: int) -> Document:
        return Document(self._engine.profile(serial), self._share_with_examples)

    def _search(self, clauses: list[Clause], most: int, *keys: str) -> list[int]:
        scope = self._scope
        return self._engine.search(clauses, most, [*scope.required, *keys], scope.excluded)

    def _lifted_if_workflow(self, candidate: Candidate, others: list[Candidate]) -> Candidate:
        """Multi-step work goes to a workflow that covers it, the more so if its skills do."""
        entry = candidate.entry
        if entry.kind != WORKFLOW or entry.id == self._settings.multi_domain_workflow:
            return candidate
        members = [each.score for each in others if each.entry.id in entry.skills]
        support = min(max(members, default=0), candidate.score)
        points = _WORKFLOW_LIFT * candidate.score + _MEMBER_LIFT * support
        return candidate.moved("workflow", points, "the task has several steps")


def _with_meaning(
    candidates: list[Candidate], query: Query, similarities: "Similarities | None"
) -> list[Candidate]:
    """Add how close each is in meaning, which counts the more the weaker the words' evidence is."""
    best = max([0, *(candidate.score for candidate in candidates)])
    by_vectors = formula.meaning_weight(MEANING, query.unit, best)
    by_embeddings = formula.meaning_weight(SEMANTIC, query.unit, best)
    moved = []
    for candidate in candidates:
        weighing = candidate.weighing
        weighing = weighing._replace(closeness=query.vector.cosine(weighing.document.vector))
        if similarities:
            weighing = weighing._replace(similarity=similarities.of(candidate.entry.path))
            candidate = candidate.moved("semantic", by_embeddings * weighing.similarity)
        else:
            candidate = candidate.moved("meaning", by_vectors * weighing.closeness)
        moved.append(candidate._replace(weighing=weighing))
    return moved
