"""A task as weighted search terms, with the repairs and near synonyms that the catalog knows."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, pairwise
from math import log
from typing import NamedTuple

from agent_toolkit.scoring import formula
from agent_toolkit.scoring.constants import RANKING
from agent_toolkit.scoring.lexicon import ABBREVIATION, RELATED, TYPO, Lexicon
from agent_toolkit.scoring.task import Task
from agent_toolkit.text.abbreviations import shortened_phrases
from agent_toolkit.text.english import commonness
from agent_toolkit.text.request import FILE_NAME, PASTED, PATH, PROSE, SETTINGS
from agent_toolkit.text.vectors import Vector, vector_of
from agent_toolkit.text.words import stem, words

WORD, PAIR, JOINED, SYMPTOM = "word", "pair", "joined", "symptom"
LOOSE = frozenset([RELATED, SYMPTOM])  # A body has such words by chance, so only summaries count.

_REMEDIES = (
    "debug",
    "troubleshoot",
    "diagnos",
    "bug",
    "failur",
)  # What a report of a failure asks for.
_LITERAL = (PATH, FILE_NAME)  # A name is what it is, and has no synonym or typo.
_FAILURE = "failure report"
_MOST_TERMS_IN_VECTOR = 60
_MOST_WORDS_EXPANDED = 40
# For terms that the table of English does not cover.
_NUMBER_COMMONNESS, _UNSPACED_COMMONNESS = 5.0, 3.5


class Facts(NamedTuple):
    """What a term's weight depends on."""

    idf: float
    commonness: float
    repeats: float
    position: float
    setting: str


class Term:
    """`word` is how the task spells it; `source` is the task's own term that it stands for."""

    __slots__ = ("facts", "key", "kind", "likeness", "source", "text", "weight", "word")

    def __init__(
        self, text: str, word: str, kind: str, source: str, facts: Facts, likeness: float = 1
    ) -> None:
        self.text, self.word, self.kind, self.source = text, word, kind, source
        self.facts, self.likeness = facts, likeness
        self.key = f"~{text}" if kind in LOOSE else text  # The same key has the same impact.
        weight = formula.term_weight(
            RANKING, facts.idf, facts.commonness, facts.repeats, facts.position
        )
        if kind != WORD:
            weight *= RANKING[kind] * likeness
        if facts.setting != PROSE:
            weight *= RANKING[f"in_{facts.setting}"]
        self.weight = weight


class Query:
    """`own` are the task's terms; `known` are those of them and their expansions in use."""

    def __init__(self, task: Task, lexicon: Lexicon, expand: bool = True) -> None:
        self.task = task
        self.catalog_size = lexicon.size
        self._lexicon = lexicon
        self._expanded = _MOST_WORDS_EXPANDED if expand else 0
        self.spellings: list[str] = []
        settings: list[str] = []
        for span in task.request.spans:
            self.spellings += self._words(span.text)
            settings += [span.setting] * (len(self.spellings) - len(settings))
        self.sequence = list(map(stem, self.spellings))
        self.own = self._own_terms(settings)
        self.unit = formula.score_unit(sum(term.weight for term in self.own.values()))
        self.known = {text: term for text, term in self.own.items() if lexicon.knows(text)}
        for term in self._expansions():
            rival = self.known.get(term.text)
            if not rival or (rival.kind != WORD and rival.weight < term.weight):
                self.known[term.text] = term
        self.direct = [term for term in self.known.values() if term.kind not in LOOSE]
        self.loose = [term for term in self.known.values() if term.kind in LOOSE]
        self.pairs = self._pairs()

    @cached_property
    def vector(self) -> Vector:
        meant = [term.text for term in self.direct if term.kind in (TYPO, ABBREVIATION)]
        for text, term in self.own.items():
            if term.facts.setting not in (PATH, PASTED):
                meant.append(text)
        return vector_of(meant[:_MOST_TERMS_IN_VECTOR])

    def rivals(self, text: str) -> int:
        """How many entries have a term in their summary."""
        return self._lexicon.in_summaries(text)

    def _words(self, text: str) -> list[str]:
        found = words(text)
        room = max(self._expanded - len(self.spellings), 0)
        halves = chain.from_iterable(map(self._lexicon.halves, found[:room]))
        return [*halves, *found[room:]]

    def _own_terms(self, settings: list[str]) -> dict[str, Term]:
        """A word that stands in several settings counts as in the most telling."""
        counts = Counter(self.sequence)
        own: dict[str, Term] = {}
        position = 0
        for text, word, setting in zip(self.sequence, self.spellings, settings, strict=True):
            if text not in own or SETTINGS.index(setting) < SETTINGS.index(own[text].facts.setting):
                facts = Facts(
                    self._lexicon.idf(text), _commonness(text), counts[text], position, setting
                )
                own[text] = Term(text, word, WORD, text, facts)
            position += setting == PROSE
        return own

    def _expansions(self) -> Iterator[Term]:
        if not self._expanded:
            return
        lexicon = self._lexicon
        sources = [term for term in self.own.values() if term.facts.setting not in _LITERAL]
        for source in sources[: self._expanded]:
            for text, kind, likeness in lexicon.expansions(source.text):
                yield self._expansion(text, source.word, kind, source, likeness)
        for at, (left, right) in enumerate(pairwise(self.spellings[: self._expanded])):
            if lexicon.in_summaries(text := stem(left + right)):
                yield self._expansion(text, f"{left} {right}", JOINED, self.own[self.sequence[at]])
        for text, first in shortened_phrases(self.sequence).items():
            if lexicon.in_summaries(text):
                yield self._expansion(text, self.own[first].word, ABBREVIATION, self.own[first])
        if self.task.failure:
            for text in filter(lexicon.in_summaries, _REMEDIES):
                facts = Facts(lexicon.idf(text), commonness(text), 1, 0, PROSE)
                yield Term(text, _FAILURE, SYMPTOM, _FAILURE, facts, self.task.failure)

    def _expansion(
        self, text: str, word: str, kind: str, source: Term, likeness: float = 1
    ) -> Term:
        """It tells no more than the commoner of itself and the word it stands for."""
        idf = min(source.facts.idf, self._lexicon.idf(text))
        common = max(source.facts.commonness, commonness(text))
        facts = Facts(idf, common, 1, source.facts.position, source.facts.setting)
        return Term(text, word, kind, source.text, facts, likeness)

    def _pairs(self) -> dict[tuple[str, str], Term]:
        pairs = {}
        for first, second in pairwise(self.sequence):
            if first != second and first in self.known and second in self.known:
                left, right = self.own[first].facts, self.own[second].facts
                idf = min(left.idf + right.idf, log(1 + self._lexicon.size))
                setting = max(left.setting, right.setting, key=SETTINGS.index)
                facts = Facts(
                    idf, (left.commonness + right.commonness) / 2, 1, left.position, setting
                )
                text, word = (
                    f" {first} {second} ",
                    f"{self.own[first].word} {self.own[second].word}",
                )
                pairs[first, second] = Term(text, word, PAIR, text, facts)
        return pairs


def _commonness(text: str) -> float:
    if text.isdigit():
        return _NUMBER_COMMONNESS
    return commonness(text) if text.isascii() else _UNSPACED_COMMONNESS
