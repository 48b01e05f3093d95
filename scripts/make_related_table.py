"""Regenerate agent_toolkit/text/related.txt: each common English stem's closest neighbours.

uv run --extra semantic --with wordfreq python scripts/make_related_table.py
"""

from pathlib import Path

import numpy as np
import wordfreq

from agent_toolkit.scoring.semantic.embedder import Embedder
from agent_toolkit.text import english
from agent_toolkit.text.words import terms

MODEL = "Xenova/all-MiniLM-L6-v2"
NEIGHBOURS = 8
LEAST_SIMILARITY = 0.5
CREDIT = (
    "Stems and their neighbours, with similarity in percent. Computed with all-MiniLM-L6-v2 "
    "(Sentence Transformers, Apache-2.0) over the words of english.txt, and under its licence."
)


def main() -> None:
    embedder = Embedder(MODEL)
    spellings: dict[str, str] = {}
    for word in wordfreq.top_n_list("en", 60_000):
        stems = terms(word) if word.isascii() and word.isalpha() and len(word) > 1 else []
        if stems and english.commonness(stems[0]) > english.UNLISTED:
            spellings.setdefault(stems[0], word)
    stems = sorted(spellings)
    vectors = np.array([embedder.embed(spellings[stem]) for stem in stems])
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    lines = []
    for stem, vector in zip(stems, vectors, strict=True):
        similarity = vectors @ vector
        closest = np.argsort(-similarity, kind="stable")[1 : NEIGHBOURS + 1]
        row = [
            f"{stems[at]} {similarity[at] * 100:.0f}"
            for at in closest
            if similarity[at] >= LEAST_SIMILARITY
        ]
        if row:
            lines.append(f"{stem} {' '.join(row)}")
    table = Path(english.__file__).with_name("related.txt")
    table.write_text("\n".join([CREDIT, *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
