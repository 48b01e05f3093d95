"""Regenerate agent_toolkit/text/vectors.bin: one small vector for each stem.

uv run --extra bench --with wordfreq python scripts/make_word_vectors.py TEXTS...

Each file holds short English texts, one a line. The vectors are fitted so that their sum over a
text comes close to what all-MiniLM-L6-v2 (Apache-2.0) makes of that text. Only numbers are kept.
The table in this project came from 45,000 WordNet glosses and 105,000 one-line descriptions of
software packages.
"""

import sys
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import onnxruntime
import wordfreq
from scipy import sparse
from scipy.sparse.linalg import lsqr

from agent_toolkit.scoring.semantic.embedder import Embedder
from agent_toolkit.text import vectors
from agent_toolkit.text.english import commonness
from agent_toolkit.text.words import stem, terms, words

MODEL = "Xenova/all-MiniLM-L6-v2"
COMMONEST_WORDS, FEWEST_USES = 40_000, 5
PULL = 0.15  # Towards the model's vector for the word alone, which is all that a rare word has.
WHITENING = 0.25  # Evens out the dimensions, which tells topics apart better.
BATCH = 128


def embed_all(texts):
    embedder = Embedder(MODEL)
    session = onnxruntime.InferenceSession(embedder.weights)
    by_length = {}
    for row, text in enumerate(texts):
        ids = embedder.tokenize(text)
        by_length.setdefault(len(ids), []).append((row, ids))
    found = np.zeros((len(texts), 384), np.float32)
    for group in by_length.values():
        for start in range(0, len(group), BATCH):
            rows, ids = zip(*group[start : start + BATCH], strict=True)
            ids = np.array(ids)
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            found[list(rows)] = session.run(None, feed)[0].mean(axis=1)
    return unit(found)


def unit(rows):
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


def vocabulary(texts):
    """Each stem with its commonest spelling."""
    uses = Counter(word for text in texts for word in set(words(text)))
    technical = [word for word, count in uses.most_common() if count >= FEWEST_USES]
    spellings = {}
    for word in [*wordfreq.top_n_list("en", COMMONEST_WORDS), *technical]:
        if word.isascii() and not word.isdigit() and words(word) == [word]:
            spellings.setdefault(stem(word), word)
    return spellings


def occurrences(texts, stems):
    """A row for each text, scaled so that long and short ones give sums of like size."""
    column = {term: at for at, term in enumerate(stems)}
    rows, columns, values = [], [], []
    for row, text in enumerate(texts):
        found = sorted({column[term] for term in terms(text) if term in column})
        rows += [row] * len(found)
        columns += found
        values += [max(len(found), 1) ** -0.7] * len(found)
    return sparse.csr_matrix((values, (rows, columns)), shape=(len(texts), len(stems)))


def fit(stems, of_words, texts, of_texts):
    of_texts = of_texts - of_texts.mean(axis=0)
    variances, axes = np.linalg.eigh(of_texts.T @ of_texts / len(texts))
    variances, axes = variances[::-1][: vectors.DIMENSIONS], axes[:, ::-1][:, : vectors.DIMENSIONS]
    rarity = np.array([[np.clip(7 - commonness(term), 0.5, 3.5) / 3.5] for term in stems])
    prior = 0.8 * rarity * unit(of_words - of_words.mean(axis=0)) @ axes
    matrix = occurrences(texts, stems)
    scale = 1 / np.sqrt(np.asarray(matrix.power(2).sum(axis=0)).ravel() + PULL)  # To converge soon.
    system = sparse.vstack([matrix, PULL**0.5 * sparse.eye(len(stems))]) @ sparse.diags(scale)
    residuals = np.vstack([of_texts @ axes - matrix @ prior, prior * 0])
    changes = [scale * lsqr(system.tocsr(), each, iter_lim=25)[0] for each in residuals.T]
    return (prior + np.array(changes).T) / variances**WHITENING * rarity**0.5


def write(stems, table):
    keys, first = np.unique([zlib.crc32(term.encode()) for term in stems], return_index=True)
    levels = (table[first] * 127 / np.percentile(abs(table), 99.99)).round().clip(-127, 127) + 128
    data = keys.astype("<u4").tobytes() + levels.astype(np.uint8).tobytes()
    Path(vectors.__file__).with_suffix(".bin").write_bytes(data)


def main():
    texts = [line for name in sys.argv[1:] for line in Path(name).read_text("utf-8").split("\n")]
    spellings = vocabulary(texts)
    stems = list(spellings)
    write(stems, fit(stems, embed_all(list(spellings.values())), texts, embed_all(texts)))


if __name__ == "__main__":
    main()
