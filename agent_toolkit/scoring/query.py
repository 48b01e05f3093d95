"""A task as weighted search terms, with the repairs and near synonyms that the catalog knows."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import log
from typing import NamedTuple

from agent_toolkit.scoring import formula
from agent_toolkit.scoring.constants import RANKING
from agent_toolkit.scoring.lexicon import RELATED, Lexicon
from agent_toolkit.scoring.task import Task
from agent_toolkit.text.english import commonness
from agent_toolkit.text.words import stem, words

WORD, PAIR, JOINED = "word", "pair", "joined"

_MOST_WORDS_EXPANDED = 40
# For terms that the table of English does not cover.
_NUMBER_COMMONNESS, _UNSPACED_COMMONNESS = 5.0, 3.5


class Facts(NamedTuple):
    """The arguments of `formula.term_weight`."""

    idf: float
    commonness: float
    repeats: float
    position: float


class Term:
    """`word` is how the task spells it; `source` is the task's own term that it stands for."""

    __slots__ = ("facts", "key", "kind", "likeness", "source", "text", "weight", "word")

    def __init__(
        self, text: str, word: str, kind: str, source: str, facts: Facts, likeness: float = 1
    ) -> None:
        self.text, self.word, self.kind, self.source = text, word, kind, source
        self.facts, self.likeness = facts, likeness
        self.key = f"~{text}" if kind == RELATED else text  # The same key has the same impact.
        self.weight = formula.term_weight(RANKING, *facts) * RANKING.get(kind, 1) * likeness


class Query:
    """`own` are the task's terms; `known` are those of them and their expansions in use."""

    def __init__(self, task: Task, lexicon: Lexicon, expand: bool = True) -> None:
        self.task = task
        self.catalog_size = lexicon.size
        self._lexicon = lexicon
        self._expanded = _MOST_WORDS_EXPANDED if expand else 0
        typed = words(task.text)
        self.spellings = [half for word in typed[: self._expanded] for half in lexicon.halves(word)]
        self.spellings += typed[self._expanded :]
        self.sequence = list(map(stem, self.spellings))
        counts = Counter(self.sequence)
        self.own: dict[str, Term] = {}
        for position, (text, word) in enumerate(zip(self.sequence, self.spellings, strict=True)):
            if text not in self.own:
                facts = Facts(lexicon.idf(text), _commonness(text), counts[text], position)
                self.own[text] = Term(text, word, WORD, text, facts)
        self.unit = formula.score_unit(sum(term.weight for term in self.own.values()))
        self.known = {text: term for text, term in self.own.items() if lexicon.knows(text)}
        for term in self._expansions():
            rival = self.known.get(term.text)
            if not rival or (rival.kind != WORD and rival.weight < term.weight):
                self.known[term.text] = term
        self.direct = [term for term in self.known.values() if term.kind != RELATED]
        self.related = [term for term in self.known.values() if term.kind == RELATED]
        self.pairs = self._pairs()

    def _expansions(self) -> Iterator[Term]:
        for source in list(self.own.values())[: self._expanded]:
            for text, kind, likeness in self._lexicon.expansions(source.text):
                yield Term(
                    text, source.word, kind, source.text, self._facts(text, source), likeness
                )
        for at, (left, right) in enumerate(pairwise(self.spellings[: self._expanded])):
            if self._lexicon.in_summaries(text := stem(left + right)):
                source = self.own[self.sequence[at]]
                yield Term(text, f"{left} {right}", JOINED, source.text, self._facts(text, source))

    def _facts(self, text: str, source: Term) -> Facts:
        """An expansion tells no more than the commoner of itself and the word it stands for."""
        idf, common, _, position = source.facts
        return Facts(min(idf, self._lexicon.idf(text)), max(common, commonness(text)), 1, position)

    def _pairs(self) -> dict[tuple[str, str], Term]:
        pairs = {}
        for first, second in pairwise(self.sequence):
            if first != second and first in self.known and second in self.known:
                left, right = self.own[first], self.own[second]
                idf = min(left.facts.idf + right.facts.idf, log(1 + self._lexicon.size))
                common = (left.facts.commonness + right.facts.commonness) / 2
                facts = Facts(idf, common, 1, left.facts.position)
                text = f" {first} {second} "
                pairs[first, second] = Term(text, f"{left.word} {right.word}", PAIR, text, facts)
        return pairs


def _commonness(text: str) -> float:
    if text.isdigit():
        return _NUMBER_COMMONNESS
    return commonness(text) if text.isascii() else _UNSPACED_COMMONNESS
