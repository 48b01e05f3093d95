"""What a catalog knows of a word: how rare it is, and which of its terms may stand in for it."""

from functools import lru_cache
from math import log

from agent_toolkit.cache.engine import ANYWHERE, SUMMARY, Engine
from agent_toolkit.text.abbreviations import other_forms
from agent_toolkit.text.english import UNLISTED, commonness, related
from agent_toolkit.text.words import stem

TYPO, PREFIX, RELATED, ABBREVIATION = "typo", "prefix", "related", "abbreviation"

_SHORTEST_HALF = 4
_SHORTENED = 0.7
_AFFIXES = ("auto", "de", "mis", "multi", "pre", "re", "sub", "un")
_SHORTEST_TYPO, _SHORTEST_WITH_TWO_TYPOS = 4, 7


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
        forms = other_forms(text)
        unnumbered = text.rstrip("0123456789")  # As in "vue3".
        if unnumbered != text and len(unnumbered) > 2:
            forms = [*forms, stem(unnumbered)]
        for form in filter(self.in_summaries, forms):
            is_shortened = (
                len(form) < len(unnumbered) - 1
            )  # A short form may mean other things too.
            found.append((form, ABBREVIATION, _SHORTENED if is_shortened else 1))
        if len(text) < _SHORTEST_TYPO or not text.isalpha() or self.in_summaries(text):
            return found
        if corrected := self._corrected(text):
            return [(corrected, TYPO, 1), *found]
        if roots := self._roots(text):
            return [*((root, PREFIX, 1) for root in roots), *found]
        longer_or_shorter = self._most_used(
            [
                each
                for each in self._engine.vocabulary(text[:4])
                if each.startswith(text) or (len(each) > 4 and text.startswith(each))
            ]
        )
        return [(longer_or_shorter, PREFIX, 1), *found] if longer_or_shorter else found

    def _roots(self, text: str) -> list[str]:
        """What the catalog has for a coined word such as "deflake" or "undelete"."""
        if commonness(text) > UNLISTED:
            return []
        for affix in _AFFIXES:
            root = text.removeprefix(affix)
            if root != text and len(root) >= _SHORTEST_HALF:
                # The stemmer cuts a word's end by its length, so the root's may differ.
                forms = root, f"{root}e", f"{root}i"
                return list(filter(self.in_summaries, forms))
        return []

    def _halves(self, word: str) -> tuple[str, ...]:
        """A compound that the catalog knows only in halves ("kubebench"), or else the word."""
        if word.isalpha() and self._is_unheard_of(stem(word)) and not self._corrected(stem(word)):
            for at in range(len(word) - _SHORTEST_HALF, _SHORTEST_HALF - 1, -1):
                if self.in_summaries(stem(word[:at])) and self.in_summaries(stem(word[at:])):
                    return word[:at], word[at:]
        return (word,)

    def _is_unheard_of(self, text: str) -> bool:
        return len(text) >= _SHORTEST_TYPO and not self.knows(text) and commonness(text) == UNLISTED

    def _correct(self, text: str) -> str | None:
        if not self._is_unheard_of(text):
            return None
        letters = set(text)
        similar = [
            each
            for each in self._engine.vocabulary(text[0])
            if abs(len(each) - len(text)) <= 2 and len(letters.symmetric_difference(each)) <= 3
        ]
        close = self._most_used([each for each in similar if is_within(1, each, text)])
        if close or len(text) < _SHORTEST_WITH_TWO_TYPOS:
            return close
        return self._most_used([each for each in similar if is_within(2, each, text)])

    def _most_used(self, options: list[str]) -> str | None:
        uses, text = max(((self.in_summaries(each), each) for each in options), default=(0, ""))
        return text if uses else None


def is_within(edits: int, first: str, second: str) -> bool:
    """An edit adds, drops or changes a letter, or swaps two."""
    if first == second:
        return True
    if not edits or abs(len(first) - len(second)) > edits:
        return False
    while first[:1] == second[:1]:
        first, second = first[1:], second[1:]
    rests = [(first[1:], second[1:]), (first[1:], second), (first, second[1:])]
    if first[:2] == second[1::-1]:
        rests.append((first[2:], second[2:]))
    return any(is_within(edits - 1, *rest) for rest in rests)
