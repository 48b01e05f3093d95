"""What the scorer `full` found for one entry, and how that reads as an explanation."""

from collections.abc import Iterator
from typing import NamedTuple

from agent_toolkit.scoring import formula
from agent_toolkit.scoring.candidate import Evidence
from agent_toolkit.scoring.document import Document
from agent_toolkit.scoring.query import PAIR, WORD, Query, Term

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
    similarity: float | None = None  # With --semantic.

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
