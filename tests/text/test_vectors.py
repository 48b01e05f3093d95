import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit.text import abbreviations
from agent_toolkit.text.vectors import Vector, vector_of
from agent_toolkit.text.words import terms

WORDS = terms("dog puppy cluster kubernetes invoice receipt zorbixflumox slow oven")


def test_like_topics_are_close():
    dog, puppy, invoice = (vector_of(terms(word)) for word in ("dog", "puppy", "invoice"))
    assert dog.cosine(puppy) > 0.4 > 0.2 > dog.cosine(invoice)
    assert dog.cosine(vector_of(["zorbixflumox"])) == 0


@given(st.lists(st.sampled_from(WORDS)))
def test_long_integers_add_as_vectors_do(chosen):
    rows = [vector_of([term]).values for term in {*chosen, "zorbixflumox"}]
    assert vector_of(chosen).values == tuple(np.sum(rows, axis=0))


@given(st.lists(st.tuples(st.floats(-99, 99), st.floats(-99, 99)), min_size=1))
def test_the_dot_product(pairs):
    first, second = zip(*pairs, strict=True)
    assert Vector(first).dot(Vector(second)) == pytest.approx(np.dot(first, second), abs=1e-6)


def test_abbreviations_are_spelled_as_the_tokenizer_spells_them():
    assert abbreviations.other_forms(*terms("repos")) == terms("repository")
    assert list(abbreviations.shortened_phrases(terms("continuous integration"))) == ["ci"]
