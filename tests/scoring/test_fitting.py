"""The fitting scripts do over arrays what the product does for one task."""

import json

import numpy as np
import pytest
from fit_ranking import Table
from helpers import PROJECT
from learners import fit_forest, fit_network

from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.router import Router
from agent_toolkit.scoring import confidence, constants
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.scoring.full import FullScorer
from agent_toolkit.scoring.ranker import POOL
from agent_toolkit.scoring.task import Task


def test_the_scores_of_words():
    scorer = FullScorer(Router(Origin(CATALOG, str(PROJECT))).snapshot(), Scope())
    lines = (PROJECT / "tests/data/tasks.jsonl").read_text(encoding="utf-8").splitlines()
    tasks = [json.loads(line)["task"] for line in lines]
    tasks.append("the `docker` build of src/app/main.py fails on k8s\n> error: dokcer image.yml")
    rankings = list(filter(None, (scorer.weigh(Task(task)) for task in tasks)))
    scores, units = Table(rankings).scores(constants.RANKING)
    assert len(rankings) > 50
    for ranking, row, unit in zip(rankings, scores, units, strict=True):
        own = [candidate.weighing.word_score for candidate in ranking[:POOL]]
        assert own == pytest.approx(row[: len(own)])
        assert ranking[0].weighing.query.unit == pytest.approx(unit)


def test_a_network_and_a_forest(monkeypatch):
    rng = np.random.default_rng(0)
    features = {name: rng.integers(0, 9, 400) / 4 for name in ("score", "unexplained", "lines")}
    right, rows = (
        features["score"] > features["unexplained"] * features["lines"],
        np.ones(400, bool),
    )
    network, by_network = fit_network(
        features, rows, lambda outputs, batch: outputs - right[batch], units=4, decay=0.1, steps=50
    )
    forest, by_forest = fit_forest(features, rows, right, np.ones(400), trees=5)
    monkeypatch.setattr(constants, "TRIED", network | {"trees": forest}, raising=False)
    for at in range(40):
        row = {name: values[at] for name, values in features.items()}
        expected = confidence.blend(by_network[at], by_forest[at])
        assert confidence.log_odds("TRIED", row) == pytest.approx(expected, abs=0.01)
