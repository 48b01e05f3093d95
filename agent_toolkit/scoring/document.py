"""A profile, opened for scoring."""

from collections import Counter
from collections.abc import Set
from functools import cached_property
from itertools import chain
from operator import mul

from agent_toolkit.cache.profile import Profile
from agent_toolkit.scoring import formula
from agent_toolkit.scoring.constants import RANKING
from agent_toolkit.scoring.query import LOOSE, PAIR, WORD, Term
from agent_toolkit.text.english import commonness, rarity_of
from agent_toolkit.text.vectors import Vector, unpack, vector_of
from agent_toolkit.text.words import fold

_USUAL_LABELS = 8  # Past this many, each trigger is worth less.
_OPENING_TERMS = 5  # A description starts with what the entry does.


class Document:
    """What it has worked out is kept, which is what makes a batch fast."""

    def __init__(self, profile: Profile, share_with_examples: float) -> None:
        self.profile = profile
        self.entry = profile.entry
        self.name = profile.name.split()
        self.in_labels = set(profile.labels.split())
        self.summary = self.in_labels.union(self.name, profile.description.split())
        self.opening = set(profile.description.split()[:_OPENING_TERMS])
        self.avoided = set(profile.avoid.split()) - self.summary - {"|"}
        self.labels = self.entry.tags + self.entry.triggers
        self.crowding = max(len(self.labels) / _USUAL_LABELS, 1)
        self.has_wordless_label = "|  |" in f"|{profile.labels}|"
        self.handicap = 0 if profile.examples else share_with_examples
        self._scales = formula.field_scales(RANKING, profile.lengths)
        self._impacts: dict[str, float] = {}

    @cached_property
    def label_terms(self) -> list[tuple[str, str, list[str]]]:
        """Each trigger and tag, with its longest term and all its terms."""
        pairs = zip(self.labels, map(str.split, self.profile.labels.split("|")), strict=False)
        return [(label, max(terms, key=len, default=""), terms) for label, terms in pairs]

    @cached_property
    def in_examples(self) -> Counter[str]:
        """How many of the examples hold each term."""
        return Counter(chain(*self.examples))

    @cached_property
    def examples(self) -> list[set[str]]:
        found = [set(example.split()) for example in self.profile.examples.split("|")]
        return list(filter(None, found))

    @cached_property
    def name_rarities(self) -> dict[str, float]:
        return {text: rarity_of(commonness(text)) for text in self.name}

    @cached_property
    def vector(self) -> Vector:
        return unpack(self.profile.vector)

    @cached_property
    def example_vector(self) -> Vector:
        return unpack(self.profile.example_vector or self.profile.vector)

    @cached_property
    def name_vector(self) -> Vector:
        return vector_of(self.name)

    @cached_property
    def spelling(self) -> str:
        entry = self.entry
        return fold(" ".join((entry.id, entry.name, entry.description, *self.labels))).casefold()

    def counts(self, term: Term) -> tuple[int, ...]:
        """How often a term stands in each of `formula.FIELDS`."""
        profile, text, is_pair = self.profile, term.text, term.kind == PAIR
        name = description = labels = usage = body = examples = 0
        padded = text if is_pair else f" {text} "
        if is_pair or text in self.summary:
            name, labels = padded in profile.name, padded in profile.labels
            description = profile.description.count(padded)
        # A body also explains what the skill is not for, and has a synonym of nearly anything.
        if term.kind not in LOOSE and not self.avoids(text):
            examples = profile.examples.count(padded)
            usage = profile.usage.count(padded)
            body = profile.opening.count(text) if is_pair else profile.terms.get(text, 0)
        return name, description, labels, usage, body, examples

    def strengths(self, term: Term) -> list[float]:
        name, description, labels, usage, body, examples = map(mul, self.counts(term), self._scales)
        prose = RANKING["pair_in_body"] if term.kind == PAIR else 1
        return [name, description, labels, usage * prose, body * prose, examples]

    def impact(self, term: Term) -> float:
        """From about 0 to 1.5, or below 0 for what the entry says it is not for."""
        impact = self._impacts.get(term.key)
        if impact is None:
            name, description, labels, usage, body, examples = self.strengths(term)
            impact = formula.impact(
                RANKING, name, description + labels, usage + body, examples, self.handicap
            )
            impact -= RANKING["avoid"] * self.avoids(term.text)
            if term.kind != PAIR:  # There is no end to the pairs that tasks can bring.
                self._impacts[term.key] = impact
        return impact

    def has_summary_pair(self, text: str) -> bool:
        profile = self.profile
        return text in profile.name or text in profile.description or text in profile.labels

    def has_pair(self, text: str) -> bool:
        return text in self._phrases

    @cached_property
    def _phrases(self) -> str:
        profile = self.profile
        fields = profile.name, profile.description, profile.labels, profile.avoid
        return "|".join((*fields, profile.usage, profile.opening, profile.examples))

    def has_other_form(self, term: Term) -> bool:
        """The stemmer also joins words that differ in sense, as "access" and "accessibility" do."""
        return term.kind == WORD and term.text in self.summary and term.word not in self.spelling

    def avoids(self, text: str) -> bool:
        if text[0] != " ":
            return text in self.avoided
        return text in self.profile.avoid and text not in self.profile.description

    def is_not_for(self, task_terms: Set[str]) -> bool:
        """Whether the task holds the whole of something that the description rules out."""
        if self.avoided.isdisjoint(task_terms):
            return False
        items = (set(item.split()) for item in self.profile.avoid.split("|"))
        return any(item <= task_terms and not self.avoided.isdisjoint(item) for item in items)
