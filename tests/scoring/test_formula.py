"""The arithmetic, on numbers that can be followed by hand."""

from math import e

import pytest

from agent_toolkit.scoring import formula


def test_a_terms_weight():
    c = {"english_rarity": 2, "weight_power": 0.5, "too_common": 4.5, "too_common_slope": 2}
    c |= {"repeated": 0.5, "early": 3}
    rarity, everyday, emphasis = (5 + 2 * 2) ** 0.5, 1 + e**2, 2 * (1 + 3 / e)
    weight = formula.term_weight(c, idf=5, commonness=5.5, count=4, position=10)
    assert weight == pytest.approx(rarity / everyday * emphasis)


def test_a_long_field_counts_less_and_a_stub_no_more_than_a_short_body():
    c = dict.fromkeys(formula.FIELDS, 6) | {f"{field}_length": 0.5 for field in formula.FIELDS}
    lengths = {"name": 9, "description": 35, "labels": 0, "usage": 99, "body": 1, "examples": 100}
    assert formula.field_scales(c, lengths) == pytest.approx([3, 6, 12, 6, 6 / (0.5 + 1 / 12), 4])


def test_impact():
    c = {"saturation": 2, "name_alone": 3, "summary_alone": 5, "examples_alone": 7}
    c |= {"examples_saturation": 4, "no_examples": 3}
    fields = 3 * 2 / 4 + 5 * 6 / 8
    assert formula.impact(c, 2, 6, 1, 4, 0) == pytest.approx(13 / 15 + fields + 7 * 4 / 8)
    assert formula.impact(c, 2, 6, 1, 0, 0.5) == pytest.approx(9 / 11 + fields + 7 * 12 / 16)


def test_meaning_yields_to_words():
    c = {"meaning": 3, "yields_to_words": 2}
    assert formula.meaning_weight(c, 2, 0) == 6
    assert formula.meaning_weight(c, 2, 5) == 1


def test_the_small_ones():
    assert formula.score_unit(8) == 3
    assert formula.shared_discount({"shared": 2}, 1.5) == 0.25
    assert formula.logit({"bias": 1, "a": 2}, {"a": 3}) == 7
    assert (formula.sigmoid(0), round(formula.sigmoid(-1e9), 9)) == (0.5, 0)
