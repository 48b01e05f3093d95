"""The ranking of the `full` scorer: the engine proposes candidates, and each is then weighed."""

from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING

from agent_toolkit.cache.engine import ANYWHERE, FOCUS, KEYS, NAME, SUMMARY, TOPIC, Clause, Engine
from agent_toolkit.cache.keys import key
from agent_toolkit.scoring import formula
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.scoring.constants import RANKING, SEMANTIC
from agent_toolkit.scoring.document import Document
from agent_toolkit.scoring.labels import weigh_labels
from agent_toolkit.scoring.lexicon import RELATED, Lexicon
from agent_toolkit.scoring.query import Query, Term
from agent_toolkit.scoring.weighed import Contest, Weighed
from agent_toolkit.text.words import slug

if TYPE_CHECKING:
    from agent_toolkit.scoring.semantic import Meanings

POOL = 16
_TERMS_PER_CANDIDATE = 3  # A long task is searched by its most telling terms only.
_CLOSEST = 12  # Candidates that meaning adds to those that words find.
# A rough, additive stand-in for `formula.impact`, in whole numbers.
_FIELD_POINTS = (NAME, 4), (SUMMARY, 4), (FOCUS, 2), (TOPIC, 2), (ANYWHERE, 2)
_SUMMARY_POINTS = (NAME, 5), (SUMMARY, 5)


class Ranker:
    def __init__(
        self,
        engine: Engine,
        scope: Scope,
        meanings: "Meanings | None" = None,
        depth: int = POOL,
        literal: bool = False,
    ) -> None:
        """A `literal` ranker repairs no word, and finds candidates by their summaries alone."""
        self._engine = engine
        self._lexicon = Lexicon(engine)
        self._scope = scope
        self._depth = depth
        self._literal = literal
        self._meanings = meanings
        self._document = lru_cache(maxsize=2000)(lambda serial: Document(engine.profile(serial)))

    def rank(self, task: str, also: Sequence[str] = (), depth: int = 0) -> Contest:
        contest = self.weigh(task, also, depth)
        weigh_labels(contest, self._engine)
        return contest

    def weigh(self, task: str, also: Sequence[str] = (), depth: int = 0) -> Contest:
        """Score the best `depth` candidates, and the best few that have each key in `also`."""
        query = Query(task, self._lexicon, expand=not self._literal)
        contest = Contest(task, query, self._engine.size, bool(self._meanings))
        depth = depth or self._depth
        clauses = _clauses(query, _TERMS_PER_CANDIDATE * min(depth, POOL), self._literal)
        clauses.append((KEYS, key("phrase", slug(task[:200])), 1000))
        serials = self._search(clauses, depth)
        found_by_words = len(serials)
        for wanted in also:
            serials += self._search(clauses, 3, wanted)
        similarities = self._meanings and self._meanings.similarities(task)
        if similarities:
            closest = [(KEYS, key("path", path), 1) for path in similarities.closest(_CLOSEST)]
            serials += self._search(closest, POOL)
        candidates = [Weighed(self._document(each), contest) for each in dict.fromkeys(serials)]
        _score_words(candidates, query, found_by_words, min(depth, POOL))
        if similarities and candidates:
            best = max(0, *(candidate.score for candidate in candidates))
            weight = formula.meaning_weight(SEMANTIC, contest.unit, best)
            for candidate in candidates:
                candidate.similarity = similarities.of(candidate.entry.path)
                candidate.move("semantic", weight * candidate.similarity)
        contest.candidates = candidates
        return contest

    def _search(self, clauses: list[Clause], most: int, *keys: str) -> list[int]:
        scope = self._scope
        return self._engine.search(clauses, most, [*scope.required, *keys], scope.excluded)


def _clauses(query: Query, most_terms: int, literal: bool) -> list[Clause]:
    heaviest = sorted(query.known.values(), key=attrgetter("weight"), reverse=True)[:most_terms]
    return [
        (field, term.text, (round(term.weight * 8) or 1) * points)
        for term in heaviest
        for field, points in (_SUMMARY_POINTS if literal or term.kind == RELATED else _FIELD_POINTS)
    ]


def _score_words(candidates: list[Weighed], query: Query, found: int, pool: int) -> None:
    """What the first `pool` candidates have in common counts less; words `found` that many."""
    direct = [term for term in query.known.values() if term.kind != RELATED]
    related = [term for term in query.known.values() if term.kind == RELATED]
    totals = dict.fromkeys([*query.known.values(), *query.pairs.values()], 0.0)
    for place, candidate in enumerate(candidates):
        document = candidate.document
        present, summary = document.profile.terms, document.summary
        terms = [term for term in direct if term.text in present]
        terms += [term for term in related if term.text in summary]
        if document.avoided:
            terms += [query.own[t] for t in query.own if t in document.avoided and t not in present]
        terms += [
            term
            for (first, second), term in query.pairs.items()
            if first in present and second in present and document.has_pair(term.text)
        ]
        candidate.impacts = [(term, document.impact(term)) for term in terms]
        for term, impact in candidate.impacts if place < min(found, pool) else ():
            if impact > 0:
                totals[term] += impact
    weights = {
        term: term.weight * formula.shared_discount(RANKING, total / pool)
        for term, total in totals.items()
    }
    for candidate in candidates:
        _add_up(candidate, weights)


def _add_up(candidate: Weighed, weights: dict[Term, float]) -> None:
    hits, document = candidate.hits, candidate.document
    for term, impact in candidate.impacts:
        points = weights.get(term, term.weight) * impact
        if term.text in document.summary and document.has_other_form(term):
            points *= RANKING["other_form"]
        # A word counts once, by itself or by its best stand-in; "not for" has the last say.
        rival = hits.get(term.source)
        if not rival or impact < 0 or 0 <= rival[0] < points:
            hits[term.source] = points, term, impact
    _find_labels(candidate)
    candidate.word_score = sum([hit[0] for hit in hits.values()]) + sum(candidate.label_points)
    candidate.score = candidate.word_score


def _find_labels(candidate: Weighed) -> None:
    """Rules 1, 2 and 6: each trigger or tag that the task holds whole adds a little more."""
    document, haystack, own = (
        candidate.document,
        candidate.contest.haystack,
        candidate.contest.query.own,
    )
    if document.in_labels.isdisjoint(own) and not document.has_wordless_label:
        return
    for label, longest, terms in document.label_terms:
        if longest and longest not in own:
            continue
        is_whole = haystack.holds(label)
        if is_whole or (len(terms) > 1 and haystack.holds_scattered(label)):
            candidate.labels.append(label)
            candidate.is_scattered |= not is_whole
            weight = sum([own[term].weight for term in terms if term in own]) or 1
            candidate.label_points.append(RANKING["held_label"] * weight / document.crowding)
