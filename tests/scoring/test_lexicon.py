import pytest
from helpers import skill
from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.router import Router
from agent_toolkit.scoring.lexicon import Lexicon, is_within


def distance(first, second):
    """The textbook recursion, with a swap as one edit."""
    if not first or not second:
        return len(first + second)
    costs = [distance(first[1:], second) + 1, distance(first, second[1:]) + 1]
    costs.append(distance(first[1:], second[1:]) + (first[0] != second[0]))
    if len(first) > 1 and first[:2] == second[1::-1]:
        costs.append(distance(first[2:], second[2:]) + 1)
    return min(costs)


@given(st.integers(0, 2), st.text("abc", max_size=5), st.text("abc", max_size=5))
def test_edits(most, first, second):
    assert is_within(most, first, second) == (distance(first, second) <= most)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("zorbxi", {"zorbix": "typo"}),
        ("qiub", {"quib": "typo"}),
        ("qub", {}),
        ("zrobxi", {}),  # Too short for two typos.
        ("grelmwuxz", {"grelmwug": "typo"}),
        ("unzorbix", {"zorbix": "prefix"}),
        ("zorbixwugbb", {"zorbix": "prefix"}),
        ("quibwugbb", {}),  # Four letters are too few to go by.
        ("quib2", {"quib": "abbreviation"}),
        ("zorbix", {}),
        ("zorbex", {}),  # A body has it, so it is no typo.
    ],
)
def test_expansions(root, term, expected):
    skill(root / "library/a", "zorbix quib grelmwug", "zorbex")
    lexicon = Lexicon(Router(Origin(CATALOG, str(root))).snapshot().engine)
    assert {text: kind for text, kind, _ in lexicon.expansions(term)} == expected


def test_a_typo_is_mended_to_the_word_that_most_entries_have(root):
    for number, word in enumerate(["zorbax", "zorbix", "zorbix", "zorbux"]):
        skill(root / f"library/s{number}", word)
    lexicon = Lexicon(Router(Origin(CATALOG, str(root))).snapshot().engine)
    assert lexicon.expansions("zorbox") == [("zorbix", "typo", 1)]
