"""The ranking of the scorer `full`: what to ask the engine for, and how to weigh what it finds."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from agent_toolkit.cache.engine import ANYWHERE, EXAMPLES, FOCUS, KEYS, NAME, SUMMARY, TOPIC, Clause
from agent_toolkit.cache.keys import key
from agent_toolkit.scoring import formula
from agent_toolkit.scoring.candidate import Candidate, Evidence
from agent_toolkit.scoring.constants import RANKING
from agent_toolkit.scoring.document import Document
from agent_toolkit.scoring.lexicon import RELATED
from agent_toolkit.scoring.query import LOOSE, PAIR, WORD, Query, Term
from agent_toolkit.text.request import PROSE
from agent_toolkit.text.words import slug

POOL = 16
_TERMS_PER_CANDIDATE = 3  # A long task is searched by its most telling terms only.
_MOST_REQUEST_CLAUSES = 80
# A rough, additive stand-in for `formula.impact`, in whole numbers.
_FIELD_POINTS = (NAME, 4), (SUMMARY, 4), (EXAMPLES, 4), (FOCUS, 2), (TOPIC, 2), (ANYWHERE, 2)
_SUMMARY_POINTS = (NAME, 5), (SUMMARY, 5)
_MOST_MATCHED = 8
_TELLING_SHARE = 1 / 6  # Of the strongest word's points.


class Hit(NamedTuple):
    points: float
    term: Term
    impact: float


class Label(NamedTuple):
    """A trigger or tag that the task holds."""

    text: str
    points: float
    is_whole: bool


class Weighing(NamedTuple):
    document: Document
    query: Query
    hits: dict[str, Hit]  # By the task's own term.
    labels: list[Label]
    word_score: float
    closeness: float = 0  # The cosine of the word vectors.
    similarity: float | None = None  # The cosine of the embeddings, with --semantic.
    features: dict[str, float] | None = None  # For a finalist: what the fitted models saw.

    def name_points(self) -> float:
        """The points of the terms in the name, the more as they make up all of it."""
        name = self.document.name
        points = [hit.points for hit in self.hits.values() if hit.term.text in name]
        return sum(points) * (0.5 + len(points) / (len(name) or 1))

    def matched(self) -> list[str]:
        hits = sorted(self.hits.values(), key=lambda hit: (-hit.points, hit.term.text))
        found = [label.text for label in self.labels]
        in_labels = set(" ".join(found).split())
        for points, term, _ in hits:
            is_telling = points > hits[0].points * _TELLING_SHARE > 0
            if is_telling and term.kind != PAIR and term.word not in in_labels:
                found.append(term.word)
        return list(dict.fromkeys(found))[:_MOST_MATCHED]

    def evidence(self) -> list[Evidence]:
        found: list[Evidence] = []
        for hit in self.hits.values():
            found += self._split(hit.points, hit.term)
        for label in self.labels:
            field = "tags" if label.text in self.document.entry.tags else "triggers"
            found.append(Evidence(label.points, label.text, field, note="whole"))
        return sorted(found, key=lambda part: (-part.points, part.word, part.field, part.note))

    def _split(self, points: float, term: Term) -> Iterator[Evidence]:
        """Share a term's points among the fields, by what each put in."""
        note = "" if term.kind == WORD else term.kind
        if term.kind not in (WORD, PAIR):
            note = f"{term.kind}: {term.text}"
        if self.document.avoids(term.text):
            yield Evidence(points, term.word, "not for", note=note)
            return
        strengths = self.document.strengths(term)
        for field, strength in zip(formula.FIELDS, strengths, strict=True):
            if strength:
                yield Evidence(points * strength / sum(strengths), term.word, field, note=note)


def clauses_for(query: Query, depth: int, summaries_only: bool) -> list[Clause]:
    heaviest = sorted(query.known.values(), key=attrgetter("weight"), reverse=True)
    clauses = []
    for term in heaviest[: _TERMS_PER_CANDIDATE * min(depth, POOL)]:
        fields: tuple[tuple[str, int], ...] = _FIELD_POINTS
        if summaries_only or term.kind in LOOSE:
            fields = _SUMMARY_POINTS
        weight = round(term.weight * 8) or 1
        for field, points in fields:
            clauses.append((field, term.text, weight * points))
    clauses.append((KEYS, key("phrase", slug(query.task.text[:200])), 1000))
    return clauses


def request_clauses(query: Query) -> list[Clause]:
    """Long bodies match anything, so names and summaries are also searched on their own."""
    clauses = []
    for term in query.known.values():
        if term.facts.setting == PROSE and term.kind != RELATED:
            weight = round(term.weight * 8) or 1
            clauses += [(NAME, term.text, weight * 3), (SUMMARY, term.text, weight)]
    half = _MOST_REQUEST_CLAUSES // 2
    return list(dict.fromkeys([*clauses[:half], *clauses[-half:]]))


def weigh(documents: list[Document], query: Query, found: int, pool: int) -> list[Candidate]:
    """What the first `pool` documents have in common counts less; words `found` that many."""
    impacts = [impacts_on(document, query) for document in documents]
    totals: dict[Term, float] = {}
    for row in impacts[: min(found, pool)]:
        for term, impact in row:
            if impact > 0:
                totals[term] = totals.get(term, 0) + impact
    weights = {}
    for term, total in totals.items():
        weights[term] = term.weight * formula.shared_discount(RANKING, total / pool)
    return [
        _add_up(document, query, row, weights)
        for document, row in zip(documents, impacts, strict=True)
    ]


def impacts_on(document: Document, query: Query) -> list[tuple[Term, float]]:
    present, summary = document.profile.terms, document.summary
    terms = [term for term in query.direct if term.text in present]
    terms += [term for term in query.loose if term.text in summary]
    if document.avoided:
        for text, term in query.own.items():
            if text in document.avoided and text not in present:
                terms.append(term)
    for (first, second), term in query.pairs.items():
        if first in present and second in present and document.has_pair(term.text):
            terms.append(term)
    return [(term, document.impact(term)) for term in terms]


def _add_up(
    document: Document, query: Query, impacts: list[tuple[Term, float]], weights: dict[Term, float]
) -> Candidate:
    hits: dict[str, Hit] = {}
    for term, impact in impacts:
        points = weights.get(term, term.weight) * impact
        if term.text in document.summary and document.has_other_form(term):
            points *= RANKING["other_form"]
        # A word counts once, by itself or by its best expansion; "not for" has the last say.
        rival = hits.get(term.source)
        if not rival or impact < 0 or 0 <= rival.points < points:
            hits[term.source] = Hit(points, term, impact)
    labels = _held_labels(document, query)
    score = sum([hit.points for hit in hits.values()]) + sum([label.points for label in labels])
    return Candidate(
        document.entry,
        score,
        labels=tuple([label.text for label in labels]),
        is_scattered=not all(label.is_whole for label in labels),
        weighing=Weighing(document, query, hits, labels, score),
    )


def _held_labels(document: Document, query: Query) -> list[Label]:
    """Rules 1, 2 and 6: each trigger or tag that the task holds whole adds a little more."""
    haystack, own = query.task.haystack, query.own
    if document.in_labels.isdisjoint(own) and not document.has_wordless_label:
        return []
    held = []
    for label, longest, terms in document.label_terms:
        if longest and longest not in own:
            continue
        is_whole = haystack.holds(label)
        if is_whole or (len(terms) > 1 and haystack.holds_scattered(label)):
            weight = sum([own[term].weight for term in terms if term in own]) or 1
            held.append(Label(label, RANKING["held_label"] * weight / document.crowding, is_whole))
    return held
