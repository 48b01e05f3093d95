"""Silence and confidence, for a caller and for the hook."""

from math import exp

import pytest
from helpers import PROJECT, chosen, skill

from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.deciding.options import Options
from agent_toolkit.deciding.rules import shortlist
from agent_toolkit.router import Router
from agent_toolkit.scoring import confidence, constants, formula
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.scoring.full import FullScorer
from agent_toolkit.scoring.task import Task

HOOK = Options(for_agent=True, unasked=True)
CLOSE_CALL = "the tests fail in the docker build on the release branch"


@pytest.fixture
def router():
    return Router(Origin(CATALOG, str(PROJECT)))


@pytest.fixture
def ranked(router):
    return shortlist(Task(CLOSE_CALL), FullScorer(router.snapshot(), Scope()))


@pytest.mark.parametrize("task", ["my docker image is huge", "the pod is in CrashLoopBackOff"])
def test_a_clear_call_is_sure_in_every_interface(router, task):
    asked, unasked = router.route(task, Options()), router.route(task, HOOK)
    assert chosen(asked) == chosen(unasked)
    assert 0.99 >= min(asked.choice.confidence, unasked.choice.confidence) > 0.7
    assert asked.runners_up == []


@pytest.mark.parametrize(
    "prompt",
    ["ok, now rename that variable too", "why did you change the second test?", "looks fine to me"],
)
def test_the_hook_is_silent_on_the_talk_of_a_working_day(router, prompt):
    assert router.route(prompt, HOOK).choice is None


def test_one_shared_word_is_not_sure_in_a_small_catalog(catalog):
    decision = Router(Origin(CATALOG, str(catalog))).route(
        "write a birthday poem for my aunt", Options(nearest=True)
    )
    assert decision.choice is None
    assert decision.nearest[0].confidence < 0.3


def test_a_body_alone_is_enough_for_a_caller_but_not_for_the_hook(catalog):
    skill(
        catalog / "library/db/locks",
        "Database help.",
        "## When to use\nDeadlock detected in InnoDB.",
    )
    router, task = Router(Origin(CATALOG, str(catalog))), "fix the innodb deadlock detected"
    assert chosen(router.route(task, Options())) == "locks"
    assert router.route(task, HOOK._replace(floor=0)).choice.confidence == pytest.approx(0.38)
    assert router.route(task, HOOK).choice is None


def test_the_users_floor_replaces_the_default(router):
    sure = router.route(CLOSE_CALL, HOOK._replace(floor=0)).choice.confidence
    assert router.route(CLOSE_CALL, HOOK._replace(floor=sure - 0.01)).choice
    assert not router.route(CLOSE_CALL, HOOK._replace(floor=sure + 0.01)).choice


def test_neither_the_length_of_the_list_nor_an_explanation_changes_the_choice(router):
    for task in (CLOSE_CALL, "write PR desc", "check the notes", "review my terraform"):
        usual = router.route(task, Options(nearest=True))
        for top in (1, 9, 30):
            other = router.route(task, Options(top=top, explain=True, nearest=True))
            first = (other.matches or other.nearest)[0]
            assert bool(other.choice) == bool(usual.choice)
            assert first._replace(explain=None) == (usual.matches or usual.nearest)[0]
    many = router.route(CLOSE_CALL, Options(top=30, nearest=True))
    scores = [match.score for match in many.matches or many.nearest]
    assert len(scores) > 24
    assert scores == sorted(scores, reverse=True)


def test_the_order_follows_the_network_and_confidence_the_order(ranked):
    judged = confidence.judge(ranked, unasked=False)
    assert {each.entry.path for each in judged} == {each.entry.path for each in ranked}
    assert next(each for each in judged if each.entry == ranked[0].entry).score == ranked[0].score
    first, second = (each.weighing.features for each in judged[:2])
    finalists = [each.weighing.features for each in judged if each.weighing.features]
    assert sum(each["share"] for each in finalists) == pytest.approx(1)
    assert first["share"] / second["share"] == pytest.approx(
        exp(first["strength"] - second["strength"])
    )
    assert judged[0].confidence / judged[1].confidence == pytest.approx(
        first["share"] / second["share"], rel=0.01
    )
    assert formula.sigmoid(first["lead"]) == pytest.approx(first["share"], abs=0.01)
    scores = [each.score for each in judged]
    assert scores == sorted(scores, reverse=True)
    assert scores[-1] > 0


def test_the_bars(ranked, monkeypatch):
    ranked = [each._replace(fits=False) for each in ranked]
    features = confidence.judge(ranked, unasked=False)[0].weighing.features
    for margin in (-0.01, 0.01):
        monkeypatch.setitem(
            constants.BARS, "fit_with_examples", confidence.log_odds("FIT", features) + margin
        )
        first = confidence.judge(ranked, unasked=False)[0]
        assert first.fits == confidence.fits(first._replace(fits=False)) == (margin < 0)
    assert first.confidence < 0.5
    monkeypatch.setitem(constants.BARS, "fit_with_examples", -99)
    odds = confidence.log_odds("UNASKED", features) - constants.BARS["with_examples"]
    assert confidence.judge(ranked, unasked=True)[0].confidence == formula.sigmoid(odds)


def test_a_name_makes_a_finalist_of_a_low_score(root):
    words = "flumox wugbb wugcc wugdd"
    skill(root / "library/zorbix", "Blorf.")
    for number in range(12):
        skill(root / f"library/s{number}", "Blorf.", body=f"zorbix {words}")
    scorer = FullScorer(Router(Origin(CATALOG, str(root))).snapshot(), Scope())
    ranked = shortlist(Task(f"zorbix {words}"), scorer)
    unit = ranked[0].weighing.query.unit
    ranked.sort(key=lambda each: each.entry.id == "zorbix")
    ranked = [each._replace(score=unit * (2 - at / 100)) for at, each in enumerate(ranked)]
    finalists = [each.entry.id for each in confidence.finalists_of(ranked)]
    assert (len(finalists), "zorbix" in finalists) == (confidence.FINALISTS, True)
    hopeless = [ranked[0], ranked[-1]._replace(score=-9)]
    assert confidence.finalists_of(hopeless) == ranked[:1]


def test_a_bad_reading_leaves_a_twentieth_of_the_score(ranked, monkeypatch):
    monkeypatch.setattr(confidence, "_network", lambda _, row: -99 * (row["score_of_best"] < 1))
    second = next(each for each in confidence.judge(ranked, False) if each.entry == ranked[1].entry)
    assert second.score == pytest.approx(ranked[1].score / 20)


def test_no_other_candidate_passes_a_finalist(ranked, monkeypatch):
    monkeypatch.setattr(confidence, "_network", lambda _, row: -2 * (row["score_of_best"] < 1))
    scores = [each.score for each in confidence.judge(ranked, False)]
    assert len(scores) > confidence.FINALISTS + 1
    assert scores == sorted(scores, reverse=True)
