from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit.text.words import stem, terms, words


@given(st.text())
def test_the_index_and_the_task_share_one_tokenizer(text):
    assert terms(text) == [stem(word) for word in words(text)]
    assert all(term.split() == [term] for term in terms(text))
