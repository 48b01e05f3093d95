"""The finalists' last order, whether the first fits (rule 7), and how sure we are.

Three small fitted models read the features: `ORDER` compares the finalists, `FIT` judges the first
for a caller who wants a skill, and `UNASKED` judges it for the hook.
"""

from collections.abc import Mapping
from functools import cache
from math import exp, log
from typing import Any

from agent_toolkit.scoring import constants
from agent_toolkit.scoring.candidate import Candidate, best_first
from agent_toolkit.scoring.features import Features, features_of
from agent_toolkit.scoring.formula import logit, sigmoid
from agent_toolkit.text.vectors import Vector

FINALISTS = 9
SHARPNESS = 6  # The log-odds that one unit of score is worth.
_BY_NAME = 3
_HOPELESS = 0.7  # In units of score behind the best. No reading makes up for more.
_SUREST, _SUREST_MISS = 0.99, 0.49
_LEAST_KEPT = 0.05  # Of its score, however badly a candidate reads.
# Ordinary edits share words with some skill's body, so that alone never makes the hook speak.
_STATED_PURPOSE = ("summary_words", "symptom", "in_examples", "labels")
_BODY_ALONE = -0.5


def finalists_of(ranked: list[Candidate]) -> list[Candidate]:
    """The best by score, and those whose names hold most of the task, which a short body hides."""
    if ranked:
        least = ranked[0].score - _HOPELESS * ranked[0].weighing.query.unit
        ranked = [each for each in ranked if each.score >= least]
    by_score = FINALISTS - _BY_NAME
    others = sorted(ranked[by_score:], key=lambda each: -each.weighing.name_points())
    return ranked[:by_score] + others[:_BY_NAME]


def judge(ranked: list[Candidate], unasked: bool) -> list[Candidate]:
    if not ranked:
        return []
    ordered = _reordered(ranked)
    first = ordered[0]
    features = first.weighing.features
    is_chosen = fits(first)
    in_conversation = log_odds("UNASKED", features)
    if unasked:
        odds = in_conversation - constants.BARS["with_examples"] * features["has_examples"]
        if not any(map(features.get, _STATED_PURPOSE)):
            odds = min(odds, _BODY_ALONE)
    else:
        measures = {"unasked": in_conversation, "share": features["share"]}
        odds = logit(constants.CONFIDENCE, measures)
    confidence = min(sigmoid(odds), _SUREST if is_chosen else _SUREST_MISS)
    judged = [first._replace(fits=is_chosen, confidence=confidence)]
    scale = SHARPNESS / first.weighing.query.unit
    for candidate in ordered[1:]:
        share = exp(min(candidate.score - first.score, 0) * scale)
        judged.append(candidate._replace(confidence=confidence * share))
    return judged


def fits(candidate: Candidate) -> bool:
    """Rule 7 for a finalist."""
    features = candidate.weighing.features
    if candidate.fits or not features:
        return candidate.fits
    bar = "fit_with_examples" if features["has_examples"] else "fit"
    return log_odds("FIT", features) > constants.BARS[bar]


def _reordered(ranked: list[Candidate]) -> list[Candidate]:
    """The best by score keeps its score, and the others move by how they read beside it."""
    finalists = finalists_of(ranked)
    rows = features_of(finalists)
    readings = [_network("ORDER", row) for row in rows]
    strengths = [SHARPNESS * row["score"] + at for row, at in zip(rows, readings, strict=True)]
    odds = [exp(strength - max(strengths)) for strength in strengths]
    unit = ranked[0].weighing.query.unit
    moved = {}
    for at, candidate in enumerate(finalists):
        share = odds[at] / sum(odds)
        lead = log((share + 1e-6) / (1.001 - share))
        features = rows[at] | {"strength": strengths[at], "share": share, "lead": lead}
        candidate = candidate._replace(weighing=candidate.weighing._replace(features=features))
        moved[candidate.entry.path] = _moved(
            candidate, (readings[at] - readings[0]) * unit / SHARPNESS
        )
    last = min(each.score for each in moved.values())
    others = [each for each in ranked if each.entry.path not in moved]
    behind = max([each.score for each in others], default=last)
    others = [_moved(each, each.score * min(last / behind - 1, 0)) for each in others]
    return best_first(moved.values()) + others


def _moved(candidate: Candidate, points: float) -> Candidate:
    points = max(points, (_LEAST_KEPT - 1) * candidate.score)
    if not round(points, 3):
        return candidate
    return candidate.moved("reading", points, "how it fits beside the best by words")


def log_odds(model: str, features: Features) -> float:
    """A blend of a network's opinion and a forest's, which err in different ways."""
    return blend(_network(model, features), _forest(getattr(constants, model)["trees"], features))


def blend(by_network: float, by_forest: float) -> float:
    return (by_network + 2 * by_forest) / 3


def _network(model: str, features: Mapping[str, float]) -> float:
    """One hidden layer of rectified linear units."""
    names, units, total = _layers(model)
    inputs = Vector(map(features.__getitem__, names))
    for weights, bias, output in units:
        activation = weights.dot(inputs) + bias
        if activation > 0:
            total += activation * output
    return total


@cache
def _layers(model: str) -> tuple[tuple[str, ...], list[tuple[Vector, float, float]], float]:
    numbers = getattr(constants, model)
    units = [(Vector(weights), bias, output) for weights, bias, output in numbers["units"]]
    return numbers["inputs"], units, numbers["bias"]


def _forest(trees: tuple[Any, ...], features: Mapping[str, float]) -> float:
    """A tree is a value, or a feature, a threshold, and the trees for up to it and above it."""
    total = 0.0
    for node in trees:
        while type(node) is tuple:
            feature, threshold, low, high = node
            node = low if features[feature] <= threshold else high
        total += node
    return total
