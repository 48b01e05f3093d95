"""Whether a task holds a trigger: rules 1 and 6."""

from functools import lru_cache

from agent_toolkit.text.stopwords import FILLER
from agent_toolkit.text.words import fold


def _joins(character: str) -> bool:
    """Whether a word goes on at this character. Chinese and Japanese have no word boundaries."""
    is_vowel_sign = "\u0900" <= character <= "\u0df3" and character not in "।॥"
    return (character.isalnum() or character == "_" or is_vowel_sign) and character < "\u2e80"


def normalize(text: str) -> str:
    return " ".join(fold(text).casefold().replace("’", "'").split())


@lru_cache(maxsize=100_000)
def _phrase(label: str) -> tuple[str, tuple[str, ...]]:
    """A label normalized, and its content words if it has several words."""
    phrase = normalize(label)
    pieces = [piece.strip(",;:!?\"'()") for piece in phrase.split()]
    content = tuple(piece for piece in pieces if len(piece) > 2 and piece not in FILLER)
    return phrase, content if len(pieces) > 1 else ()


class Haystack:
    """A task's text, ready to be asked for phrases."""

    def __init__(self, text: str) -> None:
        self.text = normalize(text)
        self._found: dict[str, int] = {}

    def find(self, phrase: str) -> int:
        """Where a normalized phrase first stands as whole words, or -1."""
        if phrase not in self._found:
            self._found[phrase] = self._search(phrase) if phrase else -1
        return self._found[phrase]

    def _search(self, phrase: str) -> int:
        text = self.text
        at = text.find(phrase)
        while at >= 0:
            end = at + len(phrase)
            runs_in = at > 0 and _joins(text[at - 1]) and _joins(phrase[0])
            after = text[end : end + 1]
            is_language = len(phrase) == 1 and after in ("+", "#")  # "c" is not in "c++".
            if not (runs_in or is_language or (after and _joins(after) and _joins(phrase[-1]))):
                return at
            at = text.find(phrase, at + 1)
        return -1

    def holds(self, label: str) -> bool:
        """Rule 1: the label is there as a whole word or phrase."""
        phrase = _phrase(label)[0]
        return phrase in self.text and self.find(phrase) >= 0

    def holds_scattered(self, label: str) -> bool:
        """Rule 6: the label has several words, and all its content words are there."""
        content = _phrase(label)[1]
        return bool(content) and all(self.find(word) >= 0 for word in content)

    def names(self, identifier: str) -> bool:
        """Whether an id such as `software-development` is there, with hyphens or with spaces."""
        return self.holds(identifier) or self.holds(identifier.replace("-", " ").replace("_", " "))
