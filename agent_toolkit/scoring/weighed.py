"""A candidate of the `full` scorer: its evidence, whether it fits, and how sure we are."""

from collections.abc import Iterator
from functools import cached_property
from math import exp, log

from agent_toolkit.scoring import constants, formula
from agent_toolkit.scoring.candidate import Candidate, Evidence
from agent_toolkit.scoring.document import Document
from agent_toolkit.scoring.lexicon import RELATED
from agent_toolkit.scoring.query import PAIR, WORD, Query, Term
from agent_toolkit.text.phrases import Haystack

# Speech that is aimed at the assistant or that answers it, and not a task.
_ADDRESS = ("you", "your", "youre", "yourself")
_POLITE = ("can you", "could you", "would you", "will you", "you to", "you help")
_ANSWERS = ("yes", "yeah", "yep", "no", "ok", "okay", "sure", "thanks", "thank", "sorry", "let's")
_MOST_MATCHED = 8


class Contest:
    """What the candidates for one task have in common."""

    def __init__(self, task: str, query: Query, catalog_size: int, is_semantic: bool) -> None:
        self.task = task
        self.haystack = Haystack(task)
        self.query = query
        self.catalog_size = catalog_size
        self.is_semantic = is_semantic
        self.unit = formula.score_unit(query.total_weight)
        self.candidates: list[Weighed] = []

    @cached_property
    def rarities(self) -> dict[str, float]:
        """How far each of the task's terms is from everyday English, whatever the catalog."""
        return {text: min(max(6.2 - t.facts[1], 0.1), 3.2) for text, t in self.query.own.items()}

    @cached_property
    def features(self) -> dict[str, float]:
        haystack, rarities = self.haystack, self.rarities
        is_polite = any(map(haystack.holds, _POLITE))
        known = {term.source for term in self.query.known.values() if term.kind != RELATED}
        unknown = sum(rarity for text, rarity in rarities.items() if text not in known)
        return {
            "catalog_size": log(self.catalog_size),
            "task_rarity": log(sum(rarities.values()) + 0.5),
            "rarest_word": max(rarities.values(), default=0),
            "content_share": len(self.query.sequence)
            / max(len(self.query.sequence), len(haystack.text.split())),
            "unknown_words": unknown / (sum(rarities.values()) + 0.5),
            "addresses_assistant": not is_polite and any(map(haystack.holds, _ADDRESS)),
            "answers_assistant": haystack.text.partition(" ")[0].strip(",.!") in _ANSWERS,
        }

    def odds_of(self, score: float) -> float:
        """The logarithm of a score's share among the candidates."""
        table = constants.SEMANTIC if self.is_semantic else constants.RANKING
        scale = table["sharpness"] / self.unit
        scores = [candidate.score for candidate in self.candidates]
        best = max([*scores, score])
        return (score - best) * scale - log(
            sum(exp((each - best) * scale) for each in scores) + 1e-9
        )


class Weighed(Candidate):
    def __init__(self, document: Document, contest: Contest) -> None:
        super().__init__(document.entry)
        self.document = document
        self.contest = contest
        self.hits: dict[str, tuple[float, Term, float]] = {}  # By source: points, term, impact.
        self.impacts: list[tuple[Term, float]] = []
        self.label_points: list[float] = []
        self.word_score = 0.0
        self.similarity = 0.0

    @cached_property
    def features(self) -> dict[str, float]:
        """Absolute evidence. The best of a bad list ranks first too, so rank is no evidence."""
        features = self.contest.features | self._strength() | self._coverage()
        return features | {"similarity": self.similarity} if self.contest.is_semantic else features

    def _strength(self) -> dict[str, float]:
        """How many points there are, and how many of them are of the kinds that come by chance."""
        pairs = only_in_body = by_synonym = 0.0
        for points, term, impact in self.hits.values():
            if term.kind == PAIR:
                pairs += max(impact, 0)
            elif points > 0:
                only_in_body += points * (term.text not in self.document.summary)
                by_synonym += points * (term.kind == RELATED)
        score = log(max(self.word_score, 0) + 0.2)
        return {
            "score": score,
            "score_by_catalog_size": score * self.contest.features["catalog_size"],
            "score_for_task_length": min(self.score / self.contest.unit, 3),
            "pairs": log(pairs + 0.2),
            "only_in_body": log(only_in_body + 0.2),
            "by_synonym": log(by_synonym + 0.2),
            "body_length": log(self.document.profile.lengths[-1] + 20),
        }

    def _coverage(self) -> dict[str, float]:
        """How much of the task the entry accounts for."""
        document, rarities = self.document, self.contest.rarities
        explained = in_summary = strongest = in_name = summary_words = 0.0
        for source, (_, term, impact) in self.hits.items():
            if term.kind != PAIR and impact > 0:
                rarity = rarities[source] * term.likeness**2
                explained += rarity
                in_name += rarity * (term.text in document.name)
                in_summary += rarity * (term.text in document.summary)
                summary_words += term.kind != RELATED and term.text in document.summary
                strongest = max(strongest, rarity * impact)
        total = sum(rarities.values()) + 0.5
        named = sum(term in self.contest.query.known for term in document.name)
        return {
            "unexplained": log(total - explained + 0.5),
            "in_summary": in_summary / total,
            "strongest_word": strongest,
            "name_covered": named / max(len(document.name), 1),
            "in_name": in_name / total,
            "summary_words": log(1 + summary_words),
        }

    @cached_property
    def fit(self) -> float:
        weights = constants.SEMANTIC_FIT if self.contest.is_semantic else constants.FIT
        return formula.logit(weights, self.features)

    @property
    def fits(self) -> bool:
        return self.settled > 0 or self.is_called_for or (self.score > 0 and self.fit > 0)

    @property
    def confidence_features(self) -> dict[str, float]:
        share = min(exp(self.contest.odds_of(self.score)), 0.99)
        return {
            "fit": log(formula.sigmoid(self.fit / 2)),
            "lead": log((share + 1e-4) / (1 - share)),
        }

    @property
    def confidence(self) -> float:
        if self.settled:
            return self.settled
        is_semantic = self.contest.is_semantic
        weights = constants.SEMANTIC_CONFIDENCE if is_semantic else constants.CONFIDENCE
        estimate = min(formula.sigmoid(formula.logit(weights, self.confidence_features)), 0.99)
        # The weights are fitted on choices, and so take for granted that the candidate fits.
        return estimate * (1 if self.fits else formula.sigmoid(min(self.fit, 0)))

    def matched(self) -> list[str]:
        hits = sorted(self.hits.values(), key=lambda hit: (-hit[0], hit[1].text))
        telling = [
            t.word for points, t, _ in hits if t.kind != PAIR and points > hits[0][0] / 6 > 0
        ]
        in_labels = {word for label in self.labels for word in label.split()}
        found = self.labels + [word for word in telling if word not in in_labels]
        return list(dict.fromkeys(found))[:_MOST_MATCHED]

    def evidence(self) -> list[Evidence]:
        found = [part for hit in self.hits.values() for part in self._split(*hit)]
        found += [
            Evidence(
                points, label, "tags" if label in self.entry.tags else "triggers", note="whole"
            )
            for label, points in zip(self.labels, self.label_points, strict=True)
        ]
        return sorted(found, key=lambda part: (-part.points, part[1:])) + self.moves

    def _split(self, points: float, term: Term, impact: float) -> Iterator[Evidence]:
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
