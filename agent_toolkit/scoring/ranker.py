"""The ranking of the scorer `full`: what to ask the engine for, and how to weigh what it finds."""

from operator import attrgetter

from agent_toolkit.cache.engine import ANYWHERE, FOCUS, KEYS, NAME, SUMMARY, TOPIC, Clause
from agent_toolkit.cache.keys import key
from agent_toolkit.scoring import formula
from agent_toolkit.scoring.candidate import Candidate
from agent_toolkit.scoring.constants import RANKING
from agent_toolkit.scoring.document import Document
from agent_toolkit.scoring.lexicon import RELATED
from agent_toolkit.scoring.query import Query, Term
from agent_toolkit.scoring.weighing import Hit, Label, Weighing
from agent_toolkit.text.words import slug

POOL = 16
_TERMS_PER_CANDIDATE = 3  # A long task is searched by its most telling terms only.
# A rough, additive stand-in for `formula.impact`, in whole numbers.
_FIELD_POINTS = (NAME, 4), (SUMMARY, 4), (FOCUS, 2), (TOPIC, 2), (ANYWHERE, 2)
_SUMMARY_POINTS = (NAME, 5), (SUMMARY, 5)


def clauses_for(query: Query, depth: int, summaries_only: bool) -> list[Clause]:
    heaviest = sorted(query.known.values(), key=attrgetter("weight"), reverse=True)
    clauses = []
    for term in heaviest[: _TERMS_PER_CANDIDATE * min(depth, POOL)]:
        fields: tuple[tuple[str, int], ...] = _FIELD_POINTS
        if summaries_only or term.kind == RELATED:
            fields = _SUMMARY_POINTS
        weight = round(term.weight * 8) or 1
        for field, points in fields:
            clauses.append((field, term.text, weight * points))
    clauses.append((KEYS, key("phrase", slug(query.task.text[:200])), 1000))
    return clauses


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
    terms += [term for term in query.related if term.text in summary]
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
