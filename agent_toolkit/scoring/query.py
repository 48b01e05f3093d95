"""A task as weighted search terms, with the repairs and near synonyms that the catalog knows."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import log

from agent_toolkit.scoring import formula
from agent_toolkit.scoring.constants import RANKING
from agent_toolkit.scoring.lexicon import RELATED, Lexicon
from agent_toolkit.text.english import commonness
from agent_toolkit.text.words import stem, words

WORD, PAIR, JOINED = "word", "pair", "joined"

# A request stands before or after a pasted log, seldom in the middle of it.
_HEAD_CHARS, _TAIL_CHARS = 4000, 1500
_MOST_WORDS_EXPANDED = 40
# For terms that the table of English does not cover.
_NUMBER_COMMONNESS, _UNSPACED_COMMONNESS = 5.0, 3.5

Facts = tuple[float, float, float, float]  # The arguments of `formula.term_weight`.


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


def ends_of(task: str) -> str:
    if len(task) <= _HEAD_CHARS + _TAIL_CHARS:
        return task
    return f"{task[:_HEAD_CHARS]}\n{task[-_TAIL_CHARS:]}"


class Query:
    """`own` are the task's terms, and `known` those of them and their stand-ins that are in use."""

    def __init__(self, task: str, lexicon: Lexicon, expand: bool = True) -> None:
        self._lexicon = lexicon
        self._expanded = _MOST_WORDS_EXPANDED if expand else 0
        typed = words(task)
        self.spellings = [half for word in typed[: self._expanded] for half in lexicon.halves(word)]
        self.spellings += typed[self._expanded :]
        self.sequence = list(map(stem, self.spellings))
        counts = Counter(self.sequence)
        self.own: dict[str, Term] = {}
        for position, (text, word) in enumerate(zip(self.sequence, self.spellings, strict=True)):
            if text not in self.own:
                facts = (lexicon.idf(text), _commonness(text), counts[text], position)
                self.own[text] = Term(text, word, WORD, text, facts)
        self.total_weight = sum(term.weight for term in self.own.values())
        self.known = {text: term for text, term in self.own.items() if lexicon.knows(text)}
        for term in self._stand_ins():
            rival = self.known.get(term.text)
            if not rival or (rival.kind != WORD and rival.weight < term.weight):
                self.known[term.text] = term
        self.pairs = self._pairs()

    def _stand_ins(self) -> Iterator[Term]:
        for source in list(self.own.values())[: self._expanded]:
            for text, kind, likeness in self._lexicon.stand_ins(source.text):
                yield Term(
                    text, source.word, kind, source.text, self._facts(text, source), likeness
                )
        for at, (left, right) in enumerate(pairwise(self.spellings[: self._expanded])):
            if self._lexicon.in_summaries(text := stem(left + right)):
                source = self.own[self.sequence[at]]
                yield Term(text, f"{left} {right}", JOINED, source.text, self._facts(text, source))

    def _facts(self, text: str, source: Term) -> Facts:
        """A stand-in tells no more than the commoner of itself and the word it stands for."""
        idf, common, _, position = source.facts
        return min(idf, self._lexicon.idf(text)), max(common, commonness(text)), 1, position

    def _pairs(self) -> dict[tuple[str, str], Term]:
        pairs = {}
        for first, second in pairwise(self.sequence):
            if first != second and first in self.known and second in self.known:
                left, right = self.own[first], self.own[second]
                idf = min(left.facts[0] + right.facts[0], log(1 + self._lexicon.size))
                facts = (idf, (left.facts[1] + right.facts[1]) / 2, 1, left.facts[3])
                text = f" {first} {second} "
                pairs[first, second] = Term(text, f"{left.word} {right.word}", PAIR, text, facts)
        return pairs


def _commonness(text: str) -> float:
    if text.isdigit():
        return _NUMBER_COMMONNESS
    return commonness(text) if text.isascii() else _UNSPACED_COMMONNESS
