from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit.text.words import stem, terms, words


@given(st.text())
def test_the_index_and_the_task_share_one_tokenizer(text):
    assert terms(text) == [stem(word) for word in words(text)]
    assert all(term.split() == [term] for term in terms(text))


def test_vowel_signs_do_not_cut_words():
    assert words("अनुवाद தமிழ் বাংলা") == ["अनुवाद", "தமிழ்", "বাংলা"]
    assert words("كِتَاب") == words("كتاب")


def test_function_words_of_other_languages_are_no_terms():
    assert words("pourquoi est-ce que le serveur") == ["serveur"]
    assert words("почему это не работает") == ["работает"]
    assert words("ci os die comment") == ["ci", "os", "die", "comment"]
