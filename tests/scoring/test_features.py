"""The fitted models are only as good as the meaning of what they are given."""

import json
from math import log

import pytest
from helpers import markdown, skill, write

from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.deciding.rules import shortlist
from agent_toolkit.router import Router
from agent_toolkit.scoring import constants
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.scoring.features import features_of
from agent_toolkit.scoring.full import FullScorer
from agent_toolkit.scoring.task import Task

RARE = 3.2  # The rarity of an invented word.
FOUR = 4 * RARE + 0.5  # All that a task of four such words says.


@pytest.fixture
def measure(root):
    skill(
        root / "library/zorbix-blorf",
        "Flumox snarp in `wug_bb` and kiln.toml.",
        "Grelm.",
        tags=["snarp"],
    )
    skill(root / "library/quib", "Zorbix photos; debug them.")
    markdown(root / "plugins/kit/agents/drax.md", description="Vlim.")
    line = {"path": "library/quib/SKILL.md", "tasks": ["trell plom", "trell dwib skorn"]}
    write(root / "routing/examples.jsonl", json.dumps(line))
    scorer = FullScorer(Router(Origin(CATALOG, str(root))).snapshot(), Scope())

    def features(task, name="zorbix-blorf"):
        ranked = shortlist(Task(task), scorer)
        at = [each.entry.id for each in ranked].index(name)
        return features_of(ranked)[at] | {"candidate": ranked[at], "best": ranked[0]}

    return features


def assert_holds(features, **expected):
    assert {name: features[name] for name in expected} == pytest.approx(expected, abs=1e-3)


def test_the_models_are_given_exactly_these(measure):
    assert set(measure("zorbix")) - {"candidate", "best"} == set(constants.ORDER["inputs"])


def test_how_much_of_the_task_is_covered(measure):
    assert_holds(
        measure("qwop zorbix flumox grelm"),
        catalog_size=log(3),
        task_rarity=log(FOUR),
        rarest_word=RARE,
        mean_rarity=FOUR / 5,
        unknown_words=RARE / FOUR,
        explained=3 * RARE / FOUR,
        unexplained=log(RARE + 1),
        in_summary=2 * RARE / FOUR,
        summary_words=2,
        opening_covered=1,
        best_clause=3 * RARE / (FOUR + 1),
        orders_in_summary=1,
        in_name=RARE / FOUR,
        name_covered=0.5,
        name_words=1,
        name_missing=RARE,
        name_position=log(2),
        name_rivals=log(2),
        name_opens=False,
        orders_in_name=1,
        body_length=log(21),
        handicap=1 / 3,
        is_skill=True,
        has_examples=False,
    )
    assert_holds(
        measure("blorf zorbix"), name_covered=1, name_missing=0, name_opens=1, name_rivals=0
    )
    assert_holds(measure("flumox"), name_covered=0, name_position=log(51), name_rivals=log(3))
    assert_holds(measure("vlim", "drax"), is_skill=False, description_length=log(3))


def test_where_the_points_come_from(measure):
    features = measure("flumox snarp grelm")
    weighing = features["candidate"].weighing
    hits, unit, total = weighing.hits, weighing.query.unit, weighing.word_score + 0.2
    described = hits["flumox"].points + hits["snarp"].points
    assert_holds(
        features,
        score=features["candidate"].score / unit,
        word_score=log(total),
        summary_points=described / unit,
        share_from_summary=described / total,
        pairs=log(hits[" flumox snarp "].impact + 0.2),
        summary_pairs=1,
        strongest_word=RARE * hits["snarp"].impact,
        labels=1,
        has_own_trigger=True,
        share_incidental=0,
        share_repaired=0,
        share_from_synonyms=0,
    )
    for task, name, share in [
        ("flumxo", "zorbix-blorf", "share_repaired"),
        ("`flumox`", "zorbix-blorf", "share_incidental"),
        ("pictures", "quib", "share_from_synonyms"),
    ]:
        features = measure(task, name)
        points = features["candidate"].weighing.word_score
        assert features[share] == pytest.approx(points / (points + 0.2))
    surely, maybe = measure("qwop crashed", "quib"), measure("qwop doesn't qwop", "quib")
    assert surely["symptom"] == pytest.approx(2 * maybe["symptom"])
    assert (surely["reports_failure"], maybe["reports_failure"]) == (1, 0.5)
    assert measure("see `wug_bb` and kiln.toml and kiln.json")["literals"] == 2


def test_a_finalist_beside_the_best(measure):
    features = measure("zorbix blorf pictures", "quib")
    assert features["score_of_best"] == features["candidate"].score / features["best"].score < 1
    assert features["closeness"] > 0.3
    assert features["closeness_behind"] == 0
    other = measure("zorbix blorf pictures")
    assert other["closeness_behind"] == features["closeness"] - other["closeness"]


def test_examples(measure):
    features = measure("trell plom qwop grelm", "quib")
    query = features["candidate"].weighing.query
    points = query.own["trell"].weight * 2 / 3 + query.own["plom"].weight / 2
    assert_holds(
        features,
        has_examples=True,
        handicap=0,
        in_examples=2 * RARE / FOUR,
        best_example=(2 * RARE / FOUR) ** 0.5,
        example_points=points / query.unit,
    )


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        (
            "zorbix",
            {"addresses_assistant": 0, "answers_assistant": 0, "is_question": 0, "lines": 0},
        ),
        ("are you zorbix", {"addresses_assistant": 1, "is_question": 1, "content_share": 1 / 3}),
        ("can you zorbix?", {"addresses_assistant": 0, "is_question": 1, "has_order": 1}),
        ("yes, zorbix it again", {"answers_assistant": 1, "points_back": 2, "clause_asks": 1}),
        ("the zorbix is qwop", {"has_order": 0, "clause_asks": 0, "reports_failure": 0}),
        (
            "zorbix\n> qwop",
            {"lines": log(2), "prose_share": 2 / 3, "task_rarity": log(1.3 * RARE + 0.5)},
        ),
    ],
)
def test_the_form_of_the_task(measure, task, expected):
    assert_holds(measure(task), **expected)


def test_the_probes_point_the_way_that_their_names_say(measure):
    chat = measure("zorbix favourite food hobbies")
    call = measure("zorbix merge the pull request")
    assert chat["task_chat"] > 0 > call["task_chat"]
    assert call["task_coding"] > chat["task_coding"]


def test_function_words_count_once_and_the_first_again(measure, monkeypatch):
    monkeypatch.setattr(constants, "WORDING", {"the": 1, "^the": 10, "is": 100, "^is": 1000})
    assert measure("the zorbix is the flumox")["wording"] == 111
