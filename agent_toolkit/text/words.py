"""The tokenizer.

Text is cut into chunks by one byte translation, which is several times faster than a regular
expression; the careful work is done once per distinct chunk.
"""

from __future__ import annotations

import re
from _thread import allocate_lock  # `threading` is slow to import.
from functools import lru_cache

from Stemmer import Stemmer

from agent_toolkit.text.stopwords import STOPWORDS

MAX_WORD = 40  # Longer runs are hashes and encoded data.
_MOST_REMEMBERED = 400_000

_BLANK_PUNCTUATION = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "+#" else 32 for byte in range(256)
)
_WORD = r"[^\W_]+(?:(?<=\b[A-Za-z])(?:\+\+|#))?"
# To Python, the vowel signs of Indic scripts, Tibetan, Burmese and Khmer are no letters.
_MARKS = "\u0900-\u0963\u0971-\u0df3\u0f71-\u0fbc\u102b-\u103e\u17b6-\u17d3"
_MARKED_WORD = rf"(?:[^\W_]|[{_MARKS}])+(?:(?<=\b[A-Za-z])(?:\+\+|#))?"
# Accents, the optional vowels of Hebrew and Arabic, and invisible joiners and breaks.
_IGNORED = dict.fromkeys(
    [*range(0x300, 0x370), *range(0x591, 0x5BE), 0x5C1, 0x5C2, *range(0x64B, 0x660), 0x670]
) | dict.fromkeys([0xAD, 0x200B, 0x200C, 0x200D])
_HUMP = r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+"
# Hiragana mostly spells grammar, so it separates words and makes none.
_HIRAGANA = "\u3041-\u309f"
_UNSPACED = "\u0e00-\u0e7f\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"

_stemmer = Stemmer("english", 0)
_stemmer_lock = allocate_lock()  # A stemmer keeps state while it works.


def fold(text: str) -> str:
    """Drop accents and unify compatibility forms, keeping letter case."""
    if text.isascii():
        return text
    import unicodedata

    bare = unicodedata.normalize("NFKD", text).translate(_IGNORED)
    return unicodedata.normalize("NFC", bare)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return stems([word])[0]


def stems(words: list[str]) -> list[str]:
    with _stemmer_lock:
        found: list[str] = _stemmer.stemWords(words)
    return found


def _spaced_words(word: str) -> list[str]:
    """The word, and its parts if it is camelCase."""
    if len(word) > MAX_WORD:
        return []
    if word.islower() or word.istitle() or word.isupper() or not word.isascii():
        return [word.casefold()]
    humps = [hump.lower() for hump in re.findall(_HUMP, word) if len(hump) > 2]
    if humps == [word.lower()]:
        return humps
    return [word.lower(), *humps]


def _words_of(chunk: str) -> list[str]:
    if chunk.isascii() and chunk.isalnum():
        return _spaced_words(chunk)
    chunk = fold(chunk)
    if max(chunk, default="") < "\u0900":
        return [part for word in re.findall(_WORD, chunk) for part in _spaced_words(word)]
    found: list[str] = []
    for position, run in enumerate(re.split(f"([{_UNSPACED}]+)|[{_HIRAGANA}]+", chunk)):
        if run and position % 2:
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        elif run:
            found += [
                part for word in re.findall(_MARKED_WORD, run) for part in _spaced_words(word)
            ]
    return found


def _content_words(chunk: bytes) -> list[str]:
    if chunk.isalpha() and len(chunk) <= MAX_WORD and (chunk.islower() or chunk.istitle()):
        word = chunk.decode().lower()  # Nearly every chunk is such a plain word.
        if word in STOPWORDS:
            return []
        return [word]
    return [
        word
        for word in _words_of(chunk.decode())
        if word not in STOPWORDS and not (word.isdigit() and len(word) < 3)
    ]


class _TermsByChunk(dict[bytes, tuple[str, ...]]):
    """A look-up here takes half as long as one in `lru_cache`, and a build makes millions."""

    def __init__(self) -> None:
        self._shared: dict[str, str] = {}  # Equal terms are one object, which is quicker to count.

    def __missing__(self, chunk: bytes) -> tuple[str, ...]:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
            self._shared.clear()
        is_word = chunk.isalnum() and len(chunk) <= MAX_WORD
        if is_word and chunk.islower():  # Most chunks are, so this way is kept short.
            found = self._term_of(chunk.decode())
        elif is_word and (chunk.istitle() or chunk.isupper()):
            found = self[chunk.lower()]
        else:
            found_stems = stems(_content_words(chunk))
            found = tuple(map(self._shared.setdefault, found_stems, found_stems))
        self[chunk] = found
        return found

    def _term_of(self, word: str) -> tuple[str, ...]:
        if word in STOPWORDS:
            return ()
        with _stemmer_lock:
            term = _stemmer.stemWord(word)
        return (self._shared.setdefault(term, term),)


_terms_of = _TermsByChunk().__getitem__


def _chunks(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_BLANK_PUNCTUATION).split()


def words(text: str) -> list[str]:
    """The content words of a text in order, folded and in lower case."""
    return [word for chunk in _chunks(text) for word in _content_words(chunk)]


def terms(text: str) -> list[str]:
    """The stem of each of `words(text)`."""
    found: list[str] = []
    for each in map(_terms_of, _chunks(text)):
        found += each
    return found


def slug(text: str) -> str:
    """A name with its case, accents and punctuation levelled, for comparing names."""
    return b"-".join(_chunks(fold(text).casefold())).decode()
