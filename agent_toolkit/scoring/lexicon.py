"""What a catalog knows of a word: how rare it is, and which of its terms may stand in for it."""

from functools import lru_cache
from math import log

from agent_toolkit.cache.engine import ANYWHERE, SUMMARY, Engine
from agent_toolkit.text.english import UNLISTED, commonness, related
from agent_toolkit.text.words import stem

TYPO, PREFIX, RELATED = "typo", "prefix", "related"

_SHORTEST_HALF = 4


class Lexicon:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.size = engine.size
        self.idf = lru_cache(maxsize=50_000)(self._idf)
        self.expansions = lru_cache(maxsize=50_000)(self._expansions)
        self.halves = lru_cache(maxsize=50_000)(self._halves)
        self._corrected = lru_cache(maxsize=5000)(self._correct)

    def knows(self, text: str) -> bool:
        return self._engine.count(ANYWHERE, text) > 0

    def in_summaries(self, text: str) -> int:
        return self._engine.count(SUMMARY, text)

    def _idf(self, text: str) -> float:
        holders = max(self._engine.count(ANYWHERE, text), 1)
        return log(1 + (self.size - holders + 0.5) / (holders + 0.5))

    def _expansions(self, text: str) -> list[tuple[str, str, float]]:
        """Each as a term, its kind and its likeness."""
        found = [(near, RELATED, like) for near, like in related(text) if self.in_summaries(near)]
        if len(text) < 4 or not text.isalpha() or self.in_summaries(text):
            return found
        if corrected := self._corrected(text):
            return [(corrected, TYPO, 1), *found]
        longer_or_shorter = self._most_used(
            [
                each
                for each in self._engine.vocabulary(text[:4])
                if each.startswith(text) or (len(each) > 4 and text.startswith(each))
            ]
        )
        return [(longer_or_shorter, PREFIX, 1), *found] if longer_or_shorter else found

    def _halves(self, word: str) -> tuple[str, ...]:
        """A compound that the catalog knows only in halves ("kubebench"), or else the word."""
        if word.isalpha() and self._is_unheard_of(stem(word)) and not self._corrected(stem(word)):
            for at in range(len(word) - _SHORTEST_HALF, _SHORTEST_HALF - 1, -1):
                if self.in_summaries(stem(word[:at])) and self.in_summaries(stem(word[at:])):
                    return word[:at], word[at:]
        return (word,)

    def _is_unheard_of(self, text: str) -> bool:
        return len(text) > 4 and not self.knows(text) and commonness(text) == UNLISTED

    def _correct(self, text: str) -> str | None:
        if not self._is_unheard_of(text):
            return None
        # One edit leaves the start or the end as it was, which is quicker to test.
        start, end = text[:3], text[-1]
        similar = [t for t in self._engine.vocabulary(text[0]) if t[-1] == end or t[:3] == start]
        return self._most_used([each for each in similar if one_edit_apart(each, text)])

    def _most_used(self, options: list[str]) -> str | None:
        uses, text = max(((self.in_summaries(each), each) for each in options), default=(0, ""))
        return text if uses else None


def one_edit_apart(first: str, second: str) -> bool:
    """One letter added, dropped or changed, or two swapped."""
    if abs(len(first) - len(second)) > 1:
        return False
    at = next((at for at, letter in enumerate(first) if letter != second[at : at + 1]), len(first))
    rest, other = first[at:], second[at:]
    swapped = rest[:2] == other[1::-1] and rest[2:] == other[2:]
    return swapped or rest[1:] in (other[1:], other) or rest == other[1:]
